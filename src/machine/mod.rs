//! The one interface through which judging sees files and git.

mod git;
mod this;
pub mod work_tree;

use std::collections::HashSet;
use std::time::SystemTime;

use anyhow::Result;

pub use this::ThisMachine;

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
}

/// Paths are absolute. Nothing here changes anything.
pub trait Machine {
    /// What is at `path`, without following a link there.
    fn entry(&self, path: &str) -> Option<Entry>;

    /// The names in a folder, or `None` if they cannot all be listed.
    fn list(&self, folder: &str) -> Option<Vec<String>>;

    /// The first `most` bytes of a regular file.
    fn read(&self, path: &str, most: u64) -> Result<Vec<u8>>;

    /// Those of `files` that are exactly as `commit` has them. If git fails or is slow, none are.
    fn committed(&self, work_tree: &str, commit: &str, files: &[String]) -> HashSet<String>;

    /// Whether Hermes's own environment has this variable, which its terminal then inherits.
    fn has_variable(&self, name: &str) -> bool;

    fn exists(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    fn is_folder(&self, path: &str) -> bool {
        self.entry(path).is_some_and(|entry| entry.kind == Kind::Folder)
    }
}
