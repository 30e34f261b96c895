//! Holds a report's numbers, ids and sources against what was measured.
//!
//! ```text
//! report → markdown → section → read → claims (numbers → binding, workings) → review
//! fact pack, run records → record → subjects → sources ↗ ← fetched pages
//! ```

mod address;
mod adoption;
mod arithmetic;
mod backing;
mod binding;
mod check;
mod claims;
mod exhibits;
mod facts;
mod fetched;
mod fields;
mod figures;
mod form;
mod markdown;
mod numbers;
mod read;
mod record;
mod review;
mod runs;
mod section;
mod settings;
mod sources;
mod subjects;
mod workings;

pub use check::check;
pub use fetched::Fetched;
pub(crate) use fetched::folder as fetched_folder;
pub use review::{Finding, Review};
pub use settings::Settings;
pub use sources::Evidence;
pub(crate) use sources::MAX_BYTES;
