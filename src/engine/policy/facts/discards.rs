//! What a git discard would drop. A spelling that is not followed here drops anything.

use super::Facts;
use super::saving::only_reads;
use crate::engine::budget::affordable;
use crate::engine::effects::{Effect, Verb, paths};
use crate::engine::machine::git::{Git, Untracked};
use crate::engine::machine::work_tree::{self, WorkTree};
use crate::engine::machine::{Kind, walk};
use crate::engine::packs::Hazard;
use crate::engine::path::PathPattern;
use crate::engine::value::Value;

/// What one discard reaches.
#[derive(Default)]
struct Reach<'c> {
    /// As they are written. Without any, it is the whole work tree.
    paths: Vec<&'c Value>,
    changes: bool,
    untracked: Option<Untracked>,
    /// The commit whose files take their place, if that is not the present one.
    source: Option<&'c str>,
    moves_branch: bool,
    drops_refs: bool,
}

#[derive(Default)]
pub(crate) struct Dropped {
    /// All the files that it changes or removes.
    pub paths: Vec<String>,
    /// Those that git could not give back.
    uncommitted: Vec<String>,
    /// It takes a branch, a stash or commits that are older than the session.
    takes_history: bool,
}

/// Git's subcommand and its arguments, unless an option before them may change what it acts on.
pub(super) fn subcommand(command: &[Value]) -> Option<(&str, &[Value])> {
    let mut rest = command.get(1..)?;
    loop {
        rest = match rest.first()?.exact()? {
            "-C" => rest.get(2..)?,
            "--no-pager" | "-P" => rest.get(1..)?,
            option if option.starts_with('-') => return None,
            name => return Some((name, rest.get(1..)?)),
        };
    }
}

fn reach<'c>(command: &'c [Value], is_revision: impl Fn(&str) -> bool) -> Option<Reach<'c>> {
    let (name, words) = subcommand(command)?;
    let (before, after) =
        words.split_at(words.iter().position(|it| it.exact() == Some("--")).unwrap_or(words.len()));
    let (options, mut operands): (Vec<_>, Vec<_>) =
        before.iter().partition(|it| it.to_string().starts_with('-'));
    let options: Vec<&str> = options.iter().map(|it| it.exact()).collect::<Option<_>>()?;
    let has = |letter: char| options.iter().any(|it| !it.starts_with("--") && it.contains(letter));
    let only = |letters: &str, long: &str| {
        options.iter().all(|option| match option.strip_prefix("--") {
            Some(name) => long.split(' ').any(|listed| listed == name),
            None => option.chars().skip(1).all(|letter| letters.contains(letter)),
        })
    };
    let mut take_revision = || {
        let revision = operands.first()?.exact().filter(|word| is_revision(word))?;
        operands.remove(0);
        Some(revision)
    };
    let changes = Reach { changes: true, ..Reach::default() };
    let mut reach = match name {
        "reset" if only("q", "hard quiet") => {
            Reach { source: take_revision(), moves_branch: true, ..changes }
        }
        "checkout" | "switch" if only("fq", "force quiet discard-changes ours theirs") => {
            Reach { source: take_revision(), ..changes }
        }
        "restore" if only("SWq", "staged worktree quiet ours theirs") => changes,
        "clean" if only("dfqxX", "force quiet") => {
            let ignored =
                [('x', Untracked::All), ('X', Untracked::Ignored)].into_iter().find(|it| has(it.0));
            Reach {
                untracked: Some(ignored.map_or(Untracked::NotIgnored, |it| it.1)),
                ..Reach::default()
            }
        }
        "worktree" if only("f", "force") => {
            return Some(Reach { untracked: Some(Untracked::All), ..changes });
        }
        "branch" | "stash" => return Some(Reach { drops_refs: true, ..Reach::default() }),
        _ => return None,
    };
    reach.paths = operands.into_iter().chain(after.iter().skip(1)).collect();
    // A word that is no revision now may be one after a fetch.
    (reach.paths.is_empty()
        || !matches!(name, "reset" | "switch") && !has('f')
        || name == "clean"
        || !after.is_empty())
    .then_some(reach)
}

impl Facts<'_> {
    /// What `effect` drops, if it is a git discard or removes a linked work tree, and that is known.
    pub(crate) fn dropped_by(&self, effect: &Effect) -> Option<Dropped> {
        let (machine, folder) = (self.machine(), effect.local_path()?);
        let git = Git { machine, top: work_tree::enclosing(machine, folder)? };
        let removes_tree =
            effect.verb == Verb::Delete || subcommand(&effect.command)?.0 == "worktree";
        if removes_tree && (folder != git.top || !WorkTree::open(machine, folder).is_linked()) {
            return None;
        }
        let reach = match effect.verb {
            Verb::Delete => {
                Reach { changes: true, untracked: Some(Untracked::All), ..Reach::default() }
            }
            _ if effect.is_git_discard() => {
                reach(&effect.command, |word| git.resolve(word).is_some())?
            }
            _ => return None,
        };
        // What runs before it in the call may bring other work within its reach.
        let mut earlier = affordable(self.effects).take_while(|it| !std::ptr::eq(*it, effect));
        if !earlier
            .all(|it| only_reads(it) || it.command == effect.command || self.is_discarding(it))
        {
            return None;
        }
        let only_here = reach.paths.is_empty() && !reach.changes;
        let scope: Option<Vec<_>> =
            reach.paths.iter().map(|path| self.scope_of(folder, path)).collect();
        let scope = if only_here { vec![folder.to_owned()] } else { scope? };
        self.dropped_in(git, &reach, &scope.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Whether `effect` belongs to a discard that moves nothing else, which is judged by itself.
    fn is_discarding(&self, effect: &Effect) -> bool {
        let moves_nothing = |it: &Effect| {
            reach(&it.command, |word| word == "HEAD").is_some_and(|it| !it.drops_refs)
        };
        let mut same_command = affordable(self.effects).filter(|it| it.command == effect.command);
        same_command.any(|it| it.verb == Hazard::DISCARD_WORK.into() && moves_nothing(it))
    }

    /// The file or folder that holds all that a pathspec can match.
    fn scope_of(&self, folder: &str, pathspec: &Value) -> Option<String> {
        let written = pathspec.to_string();
        if pathspec.has_unknown() || written.starts_with(':') {
            return None;
        }
        let plain =
            PathPattern::glob(&paths::absolute(folder, pathspec.exact().unwrap_or(&written)));
        (!plain.may_climb() || plain.exact().is_some()).then(|| paths::normalize(plain.root()))
    }

    fn dropped_in(&self, git: Git, reach: &Reach, scope: &[&str]) -> Option<Dropped> {
        let mut dropped = Dropped { takes_history: reach.drops_refs, ..Dropped::default() };
        if reach.changes {
            dropped.uncommitted.extend(git.changed(scope)?);
        }
        for root in reach.untracked.map_or(Some(Vec::new()), |which| git.untracked(which, scope))? {
            walk(self.machine(), &root, |path, kind| {
                let is_work = !self.is_output(path, *kind == Kind::Folder);
                dropped
                    .uncommitted
                    .extend((is_work && *kind != Kind::Folder).then(|| path.to_owned()));
                is_work
            })?;
        }
        if let Some(source) = reach.source {
            dropped.paths = git.differing("HEAD", source, scope)?;
            let tracked = git.blobs("HEAD", scope)?;
            let in_the_way =
                |path: &&String| !tracked.contains_key(*path) && self.machine().exists(path);
            dropped.uncommitted.extend(dropped.paths.iter().filter(in_the_way).cloned());
            if reach.moves_branch {
                let times = git.ask(&[
                    "rev-list",
                    "--timestamp",
                    "HEAD",
                    "--not",
                    source,
                    "--remotes",
                    "--",
                ])?;
                dropped.takes_history = times.lines().any(|line| self.is_before_session(line));
            }
        }
        dropped.paths.extend(dropped.uncommitted.iter().cloned());
        Some(dropped)
    }

    /// `line` starts with a commit's time, in whole seconds.
    fn is_before_session(&self, line: &str) -> bool {
        let made = line.split(' ').next().and_then(|seconds| seconds.parse().ok());
        let made =
            made.map(|seconds| std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds));
        made.zip(self.context.start.session.started).is_none_or(|(made, started)| made < started)
    }

    /// Whether nothing of the owner's is lost: the files are clean or build output, or all their
    /// changes were made in this session and are saved.
    pub(super) fn loses_nothing(&self, effect: &Effect) -> bool {
        let Some(dropped) = self.policy.undo.enabled.then(|| self.dropped_by(effect)).flatten()
        else {
            return false;
        };
        let is_session_work = |path: &String| {
            let entry = self.machine().entry(path);
            self.context.history.is_session_work(path, entry.map_or(0, |it| it.stat.changed))
        };
        !dropped.takes_history
            && dropped.uncommitted.iter().all(is_session_work)
            && (dropped.uncommitted.is_empty() || self.rely_on_saving(&dropped.uncommitted))
    }
}
