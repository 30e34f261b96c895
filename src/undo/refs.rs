//! Branches and stashes: noting where they point, and putting them back.
//!
//! Only the ids are kept. Git holds on to the commits until it prunes them, after two weeks.

use std::fmt;

use serde::Serialize;

use super::record::Refs;
use crate::engine::machine::git::Git;
use crate::engine::machine::work_tree::WorkTree;

/// One change that brings lost commits back.
#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct RefStep {
    #[serde(rename = "repository")]
    pub(super) top: String,
    /// In full, as in `refs/heads/main` or `refs/stash`.
    name: String,
    commit: String,
    /// For the reflog, and so for the list of stashes.
    #[serde(skip)]
    message: String,
}

impl Refs {
    pub(super) fn of(git: Git) -> Option<Self> {
        let pairs = |listing: String| {
            let pairs = listing.lines().filter_map(|line| line.split_once(' '));
            pairs.map(|(first, second)| (first.into(), second.into())).collect()
        };
        let branches =
            git.ask(&["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads"])?;
        // It fails where there is no stash. `log` may run a program to check signatures; this does not.
        let stashes = git.ask(&[
            "rev-list",
            "--walk-reflogs",
            "--no-commit-header",
            "--format=%H %s",
            "refs/stash",
            "--",
        ]);
        Some(Self {
            top: git.top.into(),
            branches: pairs(branches),
            stashes: pairs(stashes.unwrap_or_default()),
        })
    }

    /// What would bring back the commits that these refs held and `git`'s no longer do.
    pub(super) fn steps(&self, git: Git) -> Vec<RefStep> {
        let Some(now) = Self::of(git) else { return Vec::new() };
        let step = |name: &str, commit: &String, message: &str| RefStep {
            top: self.top.clone(),
            name: name.into(),
            commit: commit.clone(),
            message: message.into(),
        };
        let holds = |later: &str, earlier: &str| {
            git.ask(&["merge-base", "--is-ancestor", earlier, later]).is_some()
        };
        let branches = self.branches.iter().filter_map(|(name, old)| {
            let beside = format!("{name}-before-undo-{old:.8}");
            match now.branches.iter().find(|(present, _)| present == name) {
                Some((_, present)) if present == old || holds(present, old) => None,
                // It has new commits too, which must not be lost in their turn.
                Some((_, present)) if !holds(old, present) => now
                    .branches
                    .iter()
                    .all(|it| it.0 != beside)
                    .then(|| step(&beside, old, "herma undo")),
                _ => Some(step(name, old, "herma undo")),
            }
        });
        let lost =
            self.stashes.iter().rev().filter(|(old, _)| now.stashes.iter().all(|it| it.0 != *old));
        branches.chain(lost.map(|(commit, message)| step("refs/stash", commit, message))).collect()
    }
}

impl RefStep {
    /// Whether only one of the two can be taken.
    pub(super) fn rivals(&self, other: &Self) -> bool {
        self == other
            || (&self.top, &self.name) == (&other.top, &other.name) && self.name != "refs/stash"
    }

    /// `None` if git refuses, as it does once it has pruned the commit.
    pub(super) fn apply(&self, git: Git) -> Option<()> {
        let Self { name, commit, message, .. } = self;
        let checked_out =
            WorkTree::open(git.machine, git.top).branch().map(|it| format!("refs/heads/{it}"));
        let before = git.head().filter(|_| checked_out.as_ref() == Some(name));
        git.ask(&["update-ref", "--create-reflog", "-m", message, name, commit])?;
        // The index follows its branch, and keeps what is staged. The files are restored by themselves.
        before.map_or(Some(()), |before| {
            git.ask(&["read-tree", "-i", "-m", &before, commit]).map(drop)
        })
    }
}

impl fmt::Display for RefStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.name.strip_prefix("refs/heads/") {
            Some(branch) => write!(f, "branch {branch} at {:.8}", self.commit),
            None => write!(f, "stash \"{}\"", self.message),
        }
    }
}
