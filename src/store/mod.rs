//! Records on disk: private, versioned, and safe under concurrent hooks.

mod code;
mod records;

pub(crate) use code::new_code;
pub(crate) use records::{DAY, Record, RecordStore, pruning_is_due};
