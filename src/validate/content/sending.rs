//! Whether what a push or a merge sends is what lies in the work tree, and so was tested.

use std::collections::BTreeSet;

use super::staging::git_arguments;
use super::{Staging, Tree};
use crate::engine::path::{file_name, join};

/// How many of the commits that are being pushed are looked into.
const MAX_COMMITS: &str = "--max-count=200";

/// A command that hands commits on.
pub(crate) enum Sending {
    /// With the local side of each refspec.
    Push(Vec<String>),
    /// Of the pull request of the current branch, or of another.
    Merge { is_current: bool },
}

/// How what is sent differs from what was tested.
pub(crate) enum Gap {
    /// Changes that are the agent's.
    Uncommitted(Vec<String>),
    /// Changes that may be the owner's.
    Unclaimed(Vec<String>),
    /// A branch that is not checked out.
    Other(String),
    /// The pull request lacks the latest commits.
    Unpushed,
}

impl Sending {
    /// `None` for any other command, and for a push that only deletes.
    pub(crate) fn of(words: &[String]) -> Option<Self> {
        if let [program, pr, merge, rest @ ..] = words
            && [file_name(program), pr, merge] == ["gh", "pr", "merge"]
        {
            return Some(Self::Merge { is_current: rest.iter().all(|it| it.starts_with('-')) });
        }
        let arguments = git_arguments(words).filter(|it| !it.has("-d|--delete"))?;
        let texts = arguments.texts();
        let refspecs = texts.strip_prefix(&["push"])?.iter().skip(1);
        let source =
            |refspec: &&str| refspec.trim_start_matches('+').split(':').next().map(Into::into);
        let sources: Vec<String> = refspecs.filter_map(source).collect();
        let only_deletes = !sources.is_empty() && sources.iter().all(String::is_empty);
        (!only_deletes).then_some(Self::Push(sources))
    }

    /// The commit that is sent, if that is not the one that is checked out.
    pub(crate) fn other_commit(&self, tree: &Tree, earlier: &Staging) -> Option<Gap> {
        let (git, head) = (tree.git, tree.commit.as_ref()?);
        let differs = |commit: &String| {
            commit != head && git.differing(head, commit, &[]).is_none_or(|it| !it.is_empty())
        };
        // A tag on a commit that the remote has sends no code.
        let is_new = |commit: &String| {
            let unpushed = git.ask(&["rev-list", "--max-count=1", commit, "--not", "--remotes"]);
            unpushed.is_none_or(|commits| !commits.is_empty())
        };
        match self {
            Self::Push(sources) => {
                let is_other =
                    |it: &&String| git.resolve(it).is_some_and(|it| differs(&it) && is_new(&it));
                sources.iter().find(is_other).cloned().map(Gap::Other)
            }
            Self::Merge { is_current: true } if !earlier.pushes => {
                git.resolve("@{push}").filter(differs).map(|_| Gap::Unpushed)
            }
            Self::Merge { .. } => None,
        }
    }
}

impl Tree<'_> {
    /// The changes that will not be in the commit that is sent, less those that are plainly the
    /// owner's: older than the session, which `began` then, and in no file that the push touches.
    pub(crate) fn uncommitted(
        &self,
        earlier: &Staging,
        is_agents: impl Fn(&str) -> bool,
        began: i64,
    ) -> Option<Gap> {
        let is_left = |path: &&String, is_tracked| {
            !earlier.commits(path, is_tracked, self.staged.contains(*path))
                && !earlier.stashes(is_tracked)
        };
        let new = self.untracked.iter().filter(|path| is_left(path, false) && is_agents(path));
        let mut own: Vec<_> = new.cloned().collect();
        let left: Vec<_> = self.changed.iter().filter(|path| is_left(path, true)).collect();
        let pushed = if left.is_empty() { BTreeSet::new() } else { self.pushed_files() };
        let mut unclaimed = Vec::new();
        for path in left {
            let is_recent = self.git.machine.entry(path).is_none_or(|it| it.stat.changed >= began);
            match (is_agents(path), is_recent, pushed.contains(path)) {
                (true, ..) | (_, true, true) => own.push(path.clone()),
                (_, false, false) => {}
                _ => unclaimed.push(path.clone()),
            }
        }
        match (own.is_empty(), unclaimed.is_empty()) {
            (false, _) => Some(Gap::Uncommitted(own)),
            (true, false) => Some(Gap::Unclaimed(unclaimed)),
            (true, true) => None,
        }
    }

    /// The files that the commits which no remote has yet change. The first commit, which adds
    /// every file, counts only if it is alone.
    fn pushed_files(&self) -> BTreeSet<String> {
        let commits = self.git.ask(&["rev-list", MAX_COMMITS, "HEAD", "--not", "--remotes"]);
        let commits = commits.unwrap_or_default();
        let mut arguments =
            vec!["diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id"];
        arguments.extend((commits.lines().count() == 1).then_some("--root"));
        let files =
            self.git.machine.ask_git(self.git.top, &arguments, &commits).unwrap_or_default();
        files.split_terminator('\0').map(|path| join(self.git.top, path)).collect()
    }
}
