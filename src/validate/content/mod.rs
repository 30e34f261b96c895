//! What a work tree held when a step passed, so that a later change shows however it was made.
//!
//! A [`Content`] is a commit and the files that differ from it. Git is asked only through
//! [`Git`], so the repository runs nothing and nothing is written to it.

mod sending;
mod staging;
mod tree;

use std::collections::BTreeMap;

pub(crate) use sending::{Gap, Sending};
use serde::{Deserialize, Serialize};
pub(crate) use staging::Staging;
pub(crate) use tree::Tree;

use crate::engine::machine::git::Git;
use crate::engine::machine::{Entry, Kind, Stat};
use crate::engine::text::digest;
use crate::store::Record;

/// Past this many, untracked files are left out. They are someone's dependencies, or data.
const MAX_UNTRACKED: usize = 5000;
/// Larger files, and those past the total, are known by their times alone.
const MAX_HASHED_BYTES: u64 = 4 << 20;
const MAX_TOTAL_BYTES: u64 = 64 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Content {
    /// `None` before the first commit.
    commit: Option<String>,
    /// The files that differed from it, by spelt path. A missing one is `None`.
    files: BTreeMap<String, Option<Version>>,
}

impl Record for Content {
    const VERSION: u32 = 1;
}

#[derive(Debug, Serialize, Deserialize)]
struct Version {
    /// Its size, inode and time of last change, which no program can set back.
    stamp: (u64, u64, i64),
    /// Of its bytes, or of where a link leads.
    digest: Option<String>,
}

impl Content {
    pub(crate) fn of(tree: &Tree) -> Self {
        let untracked = tree.untracked.iter().take(MAX_UNTRACKED);
        let mut room = MAX_TOTAL_BYTES;
        let version = |path: &String| {
            let entry = tree.git.machine.entry(path)?;
            room = room.saturating_sub(entry.stat.size.min(MAX_HASHED_BYTES));
            let digest = (room > 0).then(|| fingerprint(tree.git, path, &entry)).flatten();
            Some(Version { stamp: stamp(entry.stat), digest })
        };
        let paths: Vec<_> = tree.changed.iter().chain(untracked).cloned().collect();
        let versions: Vec<_> = paths.iter().map(version).collect();
        Self { commit: tree.commit.clone(), files: paths.into_iter().zip(versions).collect() }
    }

    /// The name under which it is stored.
    pub(crate) fn id(&self) -> String {
        digest(serde_json::json!(self).to_string())
    }

    /// The files that are no longer as they were. An untracked one is compared only if it `counts`,
    /// since a server's log may never stand still. `None` if git cannot tell.
    pub(crate) fn changes(&self, now: &Tree, counts: impl Fn(&str) -> bool) -> Option<Vec<String>> {
        let git = now.git;
        let committed = match (&self.commit, &now.commit) {
            (Some(then), Some(now)) if then != now => git.differing(then, now, &[])?,
            (None, Some(now)) => git.blobs(now, &[])?.into_keys().collect(),
            (Some(_), None) => return None,
            _ => Vec::new(),
        };
        let untracked = now.untracked.iter().filter(|path| counts(path));
        let is_tracked = |path: &String| git.machine.exists(path) && !now.untracked.contains(path);
        let listed = self.files.keys().filter(|path| is_tracked(path) || counts(path));
        let mut changes: Vec<_> =
            (committed.iter().chain(&now.changed).chain(untracked).chain(listed))
                .filter(|path| {
                    !self.files.get(*path).is_some_and(|then| is_still(git, path, then.as_ref()))
                })
                .cloned()
                .collect();
        changes.sort();
        changes.dedup();
        Some(changes)
    }
}

fn is_still(git: Git, path: &str, then: Option<&Version>) -> bool {
    match (then, git.machine.entry(path)) {
        (Some(then), Some(now)) => match &then.digest {
            Some(digest) => fingerprint(git, path, &now).as_ref() == Some(digest),
            None => then.stamp == stamp(now.stat),
        },
        (then, now) => then.is_none() && now.is_none(),
    }
}

fn stamp(stat: Stat) -> (u64, u64, i64) {
    (stat.size, stat.inode, stat.changed)
}

fn fingerprint(git: Git, path: &str, entry: &Entry) -> Option<String> {
    match &entry.kind {
        Kind::Link(target) => Some(digest(target)),
        Kind::File if entry.stat.size <= MAX_HASHED_BYTES => {
            git.machine.read(path, MAX_HASHED_BYTES).ok().map(digest)
        }
        _ => None,
    }
}
