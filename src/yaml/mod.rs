//! YAML as Hermes reads it, and edits that keep the owner's comments and layout.

mod edit;
mod read;

pub use edit::rewrite;
pub use read::read;
