//! The audit log: one private line of JSON for each verdict and each act of the owner.
//!
//! A hook logs once its answer is out:
//!
//! ```text
//! let entry = Entry::call("guard", Kind::Block, event).rule(id).reason(&reason);
//! Answer::from(decision).then(move || audit::record_with(home, &redactor, entry))
//! ```

mod entry;
mod merge;
mod reader;
mod summary;
mod writer;

pub(crate) use entry::gist;
pub use entry::{Entry, Kind, Line};
pub(crate) use merge::Merger;
pub(crate) use reader::begins_after;
pub use reader::{LogReader, last_time};
pub use summary::{RuleCount, Summary};
pub use writer::{fault, path, record, record_with};
