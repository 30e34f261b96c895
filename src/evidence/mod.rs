//! Holds a report's numbers, ids and sources against what was measured.
//!
//! ```text
//! report → markdown → section → read → backing → claims → review
//! fact pack, run records, fetched URLs → sources ↗
//! ```

mod address;
mod adoption;
mod backing;
mod check;
mod claims;
mod facts;
mod fetched;
mod fields;
mod form;
mod markdown;
mod read;
mod record;
mod review;
mod runs;
mod section;
mod settings;
mod sources;

pub use check::check;
pub use fetched::Fetched;
pub(crate) use fetched::folder as fetched_folder;
pub use review::{Finding, Review};
pub use settings::Settings;
pub use sources::Evidence;
pub(crate) use sources::MAX_BYTES;
