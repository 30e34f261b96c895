//! Records on disk: private, versioned, and safe under concurrent hooks.

mod records;

pub(crate) use records::{DAY, Record, RecordStore, pruning_is_due};
