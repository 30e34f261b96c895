//! The operating system: files, child processes, git and HTTP, each within bounds.

pub(crate) mod child;
pub(crate) mod fs;
pub(crate) mod git;
pub(crate) mod http;
mod machine;

pub(crate) use machine::{RealMachine, entry_at, entry_of};
