//! The operating system: files, child processes and git, each within bounds.

pub(crate) mod child;
pub(crate) mod fs;
mod git;
mod machine;

pub(crate) use machine::RealMachine;
