//! Putting Herma into a host, taking it out again, and checking that it works there.

mod changes;
mod executables;
mod hermes;
mod link;
mod report;

pub(crate) use changes::Changes;
pub(crate) use executables::{DEMONSTRATIONS, Executables, check_runs, judge};
pub(crate) use hermes::{
    RESTART, Wiring, examine, install, preset_names, research, uninstall, warnings,
};
pub(crate) use link::Link;
pub(crate) use report::{Check, Report, Status};
