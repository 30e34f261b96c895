//! Holds a report's numbers, ids and sources against what was measured.

mod fetched;
mod settings;

pub use settings::Settings;
