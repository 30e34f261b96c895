//! What undo must save before a call, and what it cannot.

use std::collections::BTreeSet;

use super::{Facts, Keep};
use crate::engine::effects::{Action, Effect, Location, Site, Verb};
use crate::engine::machine::{Entry, Kind, walk, work_tree};
use crate::engine::packs::Place;
use crate::engine::path::components;

/// Programs that change no file, unless their effects say so. Any other may change anything.
const READERS: &str = "[ basename bat cat cd cmp column comm cut date df diff dirname du echo egrep \
    env export false fd file find free grep head hostname id jq ls md5sum nl nproc pgrep \
    printenv printf ps pwd readlink realpath rg sed seq set sha256sum sleep sort stat tac tail test \
    tr true type uname uniq uptime wc which whoami xargs";
const GIT_READERS: &str = "blame cat-file describe diff fetch grep log ls-files ls-remote ls-tree \
    merge-base rev-list rev-parse shortlog show status";

/// The existing files, links and folders that an effect changes.
#[derive(Default)]
pub(crate) struct Touched {
    pub paths: Vec<String>,
    /// There may be more: a folder is too large, or cannot be listed.
    pub is_partial: bool,
}

impl Facts<'_> {
    /// Whether the call is known to change no file.
    pub(crate) fn is_read_only(&self) -> bool {
        let is_followed = |action: &Action| {
            matches!(
                action,
                Action::Shell { .. }
                    | Action::File { .. }
                    | Action::Search { .. }
                    | Action::Fetch { .. }
            )
        };
        self.call.actions.iter().all(is_followed) && self.effects.iter().all(only_reads)
    }

    /// The workspaces that the call may change without naming what it changes.
    pub(crate) fn workspaces_at_stake(&self) -> BTreeSet<&str> {
        let targets =
            self.effects.iter().filter_map(Effect::location).filter(|it| it.site == Site::Local);
        let folders = self.effects.iter().filter(|it| it.site == Site::Local).map(|it| &it.folder);
        let paths: BTreeSet<_> =
            (targets.map(|at| &at.path).chain(folders).chain([&self.lowered.folder]))
                .map(|path| path.root())
                .collect();
        let entered = paths.into_iter().filter_map(|path| self.workspaces().workspace_of(path));
        entered.chain(self.workspaces().own).collect()
    }

    /// What `effect` changes, but for build output and the temp folder.
    pub(crate) fn touched_by(&self, effect: &Effect) -> Touched {
        let is_ours = |at: &&Location| at.site == Site::Local && !self.workspaces().is_temp(at);
        let Some(at) = effect.changes().filter(is_ours).filter(|at| !at.path.root().is_empty())
        else {
            return Touched::default();
        };
        let mut paths = Vec::new();
        let walked = walk(self.machine(), at.path.root(), |path, kind| {
            let (reach, is_folder) = (at.path.reach(path), *kind == Kind::Folder);
            if *kind == Kind::Special || self.is_output(path, is_folder) {
                return false;
            }
            let is_taken = reach.itself || reach.above && at.tree;
            paths.extend(is_taken.then(|| path.to_owned()));
            let may_match_below = at.path.is_deep() && !path.ends_with("/.git")
                || components(path).count() < at.path.depth() && at.path.may_lie_in(path);
            is_taken && at.tree || may_match_below
        });
        Touched { paths, is_partial: walked.is_none() }
    }

    /// Whether `effect` destroys a file of the owner's that git cannot restore, and that meets `test`.
    pub(super) fn destroys_any(
        &self,
        effect: &Effect,
        test: impl Fn(&str, &Entry) -> bool,
    ) -> bool {
        // Copying into a folder, or editing what a search picks, may well leave a file alone.
        let is_sure = |at: &Location| match effect.verb {
            Verb::Delete => true,
            _ => {
                !at.path.is_selection()
                    && !at.path.exact().is_some_and(|it| self.machine().is_folder(it))
            }
        };
        if !self.policy.undo.enabled || !effect.location().is_some_and(is_sure) {
            return false;
        }
        self.touched_by(effect).paths.into_iter().any(|path| {
            let entry = self.machine().entry(&path).filter(|entry| entry.kind == Kind::File);
            entry.is_some_and(|entry| test(&path, &entry))
                && self.is_owners(&path)
                && !self.is_committed(&path)
                && !self.needs_target_absent(effect)
        })
    }

    pub(super) fn is_too_large(&self, effect: &Effect) -> bool {
        self.destroys_any(effect, |path, entry| {
            entry.stat.size > self.policy.undo.max_file.0
                && self.keep(path, entry) == Keep::TooLarge
        })
    }

    pub(super) fn was_not_saved(&self, effect: &Effect) -> bool {
        let history = self.context.history;
        history.saving_failed()
            && self.destroys_any(effect, |path, entry| {
                !history.is_saved(path) && self.keep(path, entry) == Keep::Copy
            })
    }

    /// Under `[undo] allow`: whether all that `effect` takes is saved, and is nothing but plain files.
    pub(super) fn is_recoverable(&self, effect: &Effect) -> bool {
        let is_plain = |at: &Location| at.site == Site::Local && !at.path.has_unknown();
        if !self.policy.undo.allow || !effect.location().is_some_and(is_plain) {
            return false;
        }
        let touched = match effect.verb {
            Verb::Hazard(_) => self.dropped_by(effect).map(|dropped| dropped.paths),
            _ => Some(self.touched_by(effect)).filter(|it| !it.is_partial).map(|it| it.paths),
        };
        let delicate =
            [Place::SYSTEM, Place::START_UP, Place::SCHEDULED_JOBS, Place::DATABASE_FILES];
        let is_delicate = |path: &String| self.is_in_any(&delicate, &self.candidate(path));
        touched.is_some_and(|paths| !paths.iter().any(is_delicate) && self.rely_on_saving(&paths))
    }

    /// Whether undo keeps all of `paths`. A verdict that rests on it must be given again if that fails.
    pub(super) fn rely_on_saving(&self, paths: &[String]) -> bool {
        let history = self.context.history;
        let is_kept = |path: &String| {
            self.machine().entry(path).is_none_or(|entry| self.keep(path, &entry) == Keep::Copy)
        };
        let holds =
            self.policy.undo.enabled && !history.saving_failed() && paths.iter().all(is_kept);
        self.known.relies_on_saving.update(|relies| relies || holds);
        holds
    }

    pub(crate) fn relies_on_saving(&self) -> bool {
        self.known.relies_on_saving.get()
    }

    /// An edit may give a file a new birth, which does not make it the agent's.
    pub(super) fn is_owners(&self, path: &str) -> bool {
        let changed = self.machine().entry(path).map_or(0, |entry| entry.stat.changed);
        !self.is_own(path) || self.context.history.was_owners_work(path, changed)
    }

    fn is_committed(&self, path: &str) -> bool {
        let machine = self.machine();
        let top = work_tree::enclosing(machine, path);
        top.is_some_and(|top| !machine.committed(top, "HEAD", &[path.into()]).is_empty())
    }
}

pub(super) fn only_reads(effect: &Effect) -> bool {
    let lists = |list: &str, word: &str| list.split_whitespace().any(|listed| listed == word);
    match effect.verb {
        Verb::Run => match effect.program().as_deref() {
            Some("git") => super::discards::subcommand(&effect.command)
                .is_some_and(|(name, _)| lists(GIT_READERS, name)),
            name => name.is_some_and(|name| lists(READERS, name)),
        },
        Verb::List | Verb::Read | Verb::Show | Verb::ShowNames | Verb::Mention | Verb::Request => {
            true
        }
        _ => false,
    }
}
