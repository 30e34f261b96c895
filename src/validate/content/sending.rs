//! Whether what a push or a merge sends is what lies in the work tree, and so was tested.

use std::collections::BTreeSet;

use super::staging::git_arguments;
use super::{Staging, Tree};
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::machine::git::Git;
use crate::engine::path::{file_name, join};
use crate::engine::text::wildcard;

/// How many of the commits that are being pushed are looked into.
const MAX_COMMITS: &str = "--max-count=200";
/// The options of `gh pr merge` that take a value.
const MERGE_VALUED: &str = "-R --repo -t --subject -b --body -F --body-file -A --author-email \
                            --match-head-commit";
const BRANCHES: &str = "refs/heads/";

/// A command that hands commits on.
pub(crate) enum Sending {
    /// With the local side of each refspec, which may be a pattern.
    Push(Vec<String>),
    /// Of the pull request with this number, URL or branch, or else of the current branch.
    Merge(Option<String>),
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
        if let Some((_, rest)) = words.split_first().filter(|(it, _)| file_name(it) == "gh") {
            let texts = Arguments::parse(rest, Syntax::valued(MERGE_VALUED)).texts();
            let named = texts.strip_prefix(&["pr", "merge"])?.first();
            return Some(Self::Merge(named.copied().map(Into::into)));
        }
        let arguments = git_arguments(words).filter(|it| !it.has("-d|--delete"))?;
        let texts = arguments.texts();
        let refspecs = texts.strip_prefix(&["push"])?.iter().skip(1);
        let source =
            |refspec: &&str| refspec.trim_start_matches('+').split(':').next().map(Into::into);
        let all = arguments.has("--all|--branches|--mirror").then(|| format!("{BRANCHES}*"));
        let sources: Vec<String> = refspecs.filter_map(source).chain(all).collect();
        let only_deletes = !sources.is_empty() && sources.iter().all(String::is_empty);
        (!only_deletes).then_some(Self::Push(sources))
    }

    /// The commit that is sent, if that is not the one that is checked out.
    pub(crate) fn other_commit(&self, tree: &Tree, earlier: &Staging) -> Option<Gap> {
        let git = tree.git;
        let checked_out = earlier.branch.as_ref().and_then(|branch| git.resolve(branch));
        let head = checked_out.as_ref().or(tree.commit.as_ref())?;
        let differs = |commit: &String| {
            commit != head && git.differing(head, commit, &[]).is_none_or(|it| !it.is_empty())
        };
        // A tag on a commit that the remote has sends no code.
        let is_new = |commit: &String| {
            let unpushed = git.ask(&["rev-list", "--max-count=1", commit, "--not", "--remotes"]);
            unpushed.is_none_or(|commits| !commits.is_empty())
        };
        let is_unpushed = |branch: &str| {
            !earlier.pushes
                && git.resolve(&format!("{branch}@{{push}}")).is_some_and(|it| differs(&it))
        };
        match self {
            Self::Push(sources) => (sources.iter().filter(|source| *source != "HEAD"))
                .flat_map(|source| expand(git, source))
                .find(|name| git.resolve(name).is_some_and(|it| differs(&it) && is_new(&it)))
                .map(Gap::Other),
            Self::Merge(None) => {
                is_unpushed(earlier.branch.as_deref().unwrap_or_default()).then_some(Gap::Unpushed)
            }
            Self::Merge(Some(named)) => match differs(&git.resolve(&format!("{BRANCHES}{named}"))?)
            {
                true => Some(Gap::Other(named.clone())),
                false => is_unpushed(named).then_some(Gap::Unpushed),
            },
        }
    }
}

/// The names that `source` stands for.
fn expand(git: Git, source: &str) -> Vec<String> {
    if !source.contains('*') {
        return vec![source.into()];
    }
    let all = git.ask(&["for-each-ref", "--format=%(refname)"]).unwrap_or_default();
    let matching = all.lines().filter(|name| wildcard(source, name));
    matching.map(|name| name.trim_start_matches(BRANCHES).into()).collect()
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
                && !earlier.sets_aside(is_tracked)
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
