//! YAML as Hermes reads it, and edits that keep the owner's comments and layout.

mod edit;
mod read;

pub(crate) use edit::rewrite;
pub(crate) use read::read;
