//! A credential on its way out: written into a call, saved in a file, or staged for git.

use std::slice;

use super::credentials::MAX_SECRET_FILE_BYTES;
use super::{Facts, discards, saving};
use crate::engine::effects::{Action, Effect, Site, Target, Verb, paths, strings};
use crate::engine::machine::git::Git;
use crate::engine::machine::work_tree;
use crate::engine::packs::Hazard;
use crate::engine::path::{PathPattern, below, join};
use crate::engine::secrets::{Credentials, Origin, Secret, holds_credential, masked_tokens};
use crate::engine::value::Value;

/// How much of a file is searched for what a call would write into it.
const MAX_SEARCHED_BYTES: u64 = 16 << 20;

impl Facts<'_> {
    /// The effects of the call that concern `credentials`, and the tokens that stand for them.
    pub(crate) fn leaks(&self, credentials: &Credentials) -> Vec<Effect> {
        let staged = self.effects.iter().filter(|effect| effect.verb == Verb::Run);
        let staged = staged.flat_map(|run| self.staged_secrets(run));
        self.carried(credentials).into_iter().chain(self.masks_saved()).chain(staged).collect()
    }

    fn carried(&self, credentials: &Credentials) -> Vec<Effect> {
        let written = strings(self.call.input).into_iter().flat_map(|it| credentials.all_in(it));
        // Quotes and variables can split a value that the shell then joins again.
        let started = self.effects.iter().filter(|it| it.verb == Verb::Run && it.script.is_none());
        let words = started.flat_map(|effect| effect.command.iter());
        let joined = words.flat_map(|word| credentials.all_in_value(word));
        let secrets: Vec<&Secret> = written.chain(joined).collect();
        let Some(first) = secrets.iter().min_by_key(|it| it.origin != Origin::Host) else {
            return Vec::new();
        };
        if first.origin == Origin::Host || !self.only_saves() {
            let variable = Target::Variable(first.name.to_string());
            return vec![Effect::of_call(Hazard::CREDENTIAL_IN_CALL.into(), variable)];
        }
        let exposes = |write: &&Effect| {
            write.local_path().is_none_or(|path| {
                let held = self.content_of(path);
                secrets.iter().any(|it| !it.is_written_in(&held)) && self.git_would_take(path)
            })
        };
        self.writes().filter(exposes).map(|it| instead(it, Hazard::CREDENTIAL_IN_FILE)).collect()
    }

    /// Whether the call writes files on this machine, and does nothing else with what it carries.
    fn only_saves(&self) -> bool {
        let stays = |effect: &Effect| match effect.verb {
            Verb::Request | Verb::Execute => false,
            Verb::Run => {
                let writes = |other: &Effect| other.verb.writes() || other.verb == Verb::Create;
                saving::only_reads(effect)
                    || self.effects.iter().any(|it| it.command == effect.command && writes(it))
            }
            Verb::Create | Verb::Chmod | Verb::Copy => true,
            _ => effect.verb.writes() || saving::only_reads(effect),
        };
        let is_followed =
            |action: &Action| !matches!(action, Action::Mention { .. } | Action::Code { .. });
        self.writes().next().is_some()
            && self.call.actions.iter().all(is_followed)
            && self.effects.iter().all(|effect| effect.site == Site::Local && stays(effect))
    }

    fn writes(&self) -> impl Iterator<Item = &Effect> {
        let is_device = |path: &str| below(path, "/dev").is_some();
        let writes = self.effects.iter().filter(|it| it.verb.writes() && it.script.is_none());
        writes.filter(move |effect| !effect.local_path().is_some_and(is_device))
    }

    fn content_of(&self, path: &str) -> Vec<u8> {
        self.machine().read(path, MAX_SEARCHED_BYTES).unwrap_or_default()
    }

    /// Whether git tracks `path` or would add it. Outside a repository only a secret file is safe.
    fn git_would_take(&self, path: &str) -> bool {
        let (machine, is_secret) = (self.machine(), self.is_secret_file(&self.candidate(path)));
        let Some(top) = work_tree::enclosing(machine, path) else { return !is_secret };
        let git = Git { machine, top };
        // Staging a secret file is judged by itself.
        if is_secret { git.tracks(path) } else { !git.ignores(path) }
    }

    /// The writes that would put a masking token where the file has none.
    fn masks_saved(&self) -> Vec<Effect> {
        let tokens: Vec<_> = strings(self.call.input).into_iter().flat_map(masked_tokens).collect();
        let damages = |write: &&Effect| {
            let held = write.local_path().map(|path| self.content_of(path)).unwrap_or_default();
            tokens.iter().any(|token| memchr::memmem::find(&held, token.as_bytes()).is_none())
        };
        let writes = self.writes().filter(|_| !tokens.is_empty()).filter(damages);
        writes.map(|write| instead(write, Hazard::MASK_IN_FILE)).collect()
    }

    /// The secret files with a credential that `run` would stage, if it is a `git add`.
    fn staged_secrets(&self, run: &Effect) -> Vec<Effect> {
        let is_git = run.site == Site::Local && run.program().as_deref() == Some("git");
        let Some(("add" | "stage", arguments)) =
            Some(&run.command).filter(|_| is_git).and_then(|it| discards::subcommand(it))
        else {
            return Vec::new();
        };
        let has = |options: [&str; 2]| {
            arguments.iter().filter_map(Value::exact).any(|word| options.contains(&word))
        };
        let folder = git_folder(run);
        let top = folder.as_deref().and_then(|it| work_tree::enclosing(self.machine(), it));
        let (Some(folder), Some(top), false) = (&folder, top, has(["-n", "--dry-run"])) else {
            return Vec::new();
        };
        let named = arguments.iter().filter(|word| !word.to_string().starts_with('-'));
        let named: Vec<_> = named.map(|word| paths::pathspec(folder, word)).collect();
        let is_named = |path: &String| {
            let reaches = |it: &PathPattern| it.reach(path).itself || it.reach(path).above;
            named.is_empty() || named.iter().any(|it| it.has_unknown() || reaches(it))
        };
        let (git, is_secret) = (Git { machine: self.machine(), top }, self.secret_file_test());
        // If git does not answer, nothing shows that a secret file is ignored.
        let at_top = || self.machine().list(top).into_iter().flatten().map(|it| join(top, &it));
        let files = git.addable(!has(["-u", "--update"])).unwrap_or_else(|| at_top().collect());
        let files = files.into_iter().filter(|path| is_secret(path) && is_named(path));
        let holds = |path: &String| {
            let bytes = self.machine().read(path, MAX_SECRET_FILE_BYTES);
            bytes.is_ok_and(|bytes| holds_credential(&bytes, self.layout_of(path)))
        };
        let files: Vec<_> = files.filter(holds).collect();
        let is_committed = |path: &String| {
            !self.machine().committed(top, "HEAD", slice::from_ref(path)).is_empty()
        };
        let changed = files.iter().filter(|path| !is_committed(path));
        changed.map(|path| instead(&run.on_file(path), Hazard::STAGE_SECRET)).collect()
    }
}

fn instead(effect: &Effect, hazard: Hazard) -> Effect {
    Effect { verb: hazard.into(), ..effect.clone() }
}

/// Where git runs, after any `-C`.
fn git_folder(run: &Effect) -> Option<String> {
    let mut moves = run.command.array_windows().filter(|[option, _]| option.exact() == Some("-C"));
    moves.try_fold(run.folder.exact()?.to_owned(), |folder, [_, path]| {
        Some(paths::normalize(&paths::absolute(&folder, path.exact()?)))
    })
}
