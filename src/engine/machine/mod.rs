//! The one interface through which judging sees files and git.

mod fake;
pub(crate) mod git;
pub(crate) mod work_tree;

use std::collections::HashSet;
use std::time::SystemTime;

use anyhow::Result;
pub use fake::FakeMachine;

use crate::engine::budget;
use crate::engine::path::join;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    /// A symbolic link to this path.
    Link(String),
    /// A device, socket or FIFO.
    Special,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    /// Not every file system records it.
    pub born: Option<SystemTime>,
    pub stat: Stat,
}

/// Times are in nanoseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stat {
    pub size: u64,
    /// The permission bits.
    pub mode: u32,
    pub inode: u64,
    pub modified: i64,
    /// When anything about it last changed. Unlike `modified`, no program can set this.
    pub changed: i64,
}

/// Paths are absolute, and [spelt](crate::engine::text::spelling) so that any name can be given.
/// Nothing here changes anything.
pub trait Machine {
    /// What is at `path`, without following a link there.
    fn entry(&self, path: &str) -> Option<Entry>;

    /// The names in a folder, or `None` if they cannot all be listed.
    fn list(&self, folder: &str) -> Option<Vec<String>>;

    /// The first `most` bytes of a regular file.
    fn read(&self, path: &str, most: u64) -> Result<Vec<u8>>;

    /// What a git command that only reads prints in `work_tree`. `None` if it fails or is slow.
    fn ask_git(&self, work_tree: &str, arguments: &[&str], input: &str) -> Option<String>;

    /// Those of `files` that are exactly as `commit` has them. If git fails or is slow, none are.
    fn committed(&self, work_tree: &str, commit: &str, files: &[String]) -> HashSet<String>;

    /// Whether the host's own environment has this variable, which its terminal then inherits.
    fn has_variable(&self, name: &str) -> bool;

    fn exists(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    fn is_folder(&self, path: &str) -> bool {
        self.entry(path).is_some_and(|entry| entry.kind == Kind::Folder)
    }
}

const MAX_ENTRIES: usize = 50_000;

/// Calls `visit` on `root` and on all below it, going into a folder only if `visit` says so.
/// `None` if that is too much, or a folder cannot be listed.
pub(crate) fn walk(
    machine: &dyn Machine,
    root: &str,
    mut visit: impl FnMut(&str, &Kind) -> bool,
) -> Option<()> {
    let mut waiting = vec![root.to_owned()];
    for _ in (0..MAX_ENTRIES).take_while(|_| budget::affords_entry()) {
        let Some(path) = waiting.pop() else { return Some(()) };
        if let Some(entry) = machine.entry(&path)
            && visit(&path, &entry.kind)
            && entry.kind == Kind::Folder
        {
            waiting.extend(machine.list(&path)?.iter().map(|name| join(&path, name)));
        }
    }
    None
}
