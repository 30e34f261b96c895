//! What Herma keeps on disk: private, versioned, and safe under concurrent hooks.

pub mod audit;
pub mod files;
mod sessions;
mod shelf;

pub use sessions::Tasks;
pub use shelf::{Record, Shelf, digest, pruning_is_due};
