//! Putting Herma into a Hermes profile, taking it out again, and checking that it works there.

mod advice;
mod bridge;
mod changes;
mod consent;
pub mod doctor;
mod executables;
mod link;
mod plan;
pub mod research;
mod settings;
mod wiring;

pub use advice::warnings;
pub use changes::Changes;
pub use executables::{DEMONSTRATIONS, Executables, check_runs, judge};
pub use link::Link;
pub use plan::{install, preset_names, uninstall};
pub use wiring::Wiring;
