//! Putting Herma into a host, taking it out again, and checking that it works there.

mod backups;
mod changes;
pub(crate) mod coding;
mod executables;
mod hermes;
mod link;
mod rehearsal;
mod report;
pub(crate) mod shared;

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Result, ensure};
pub(crate) use changes::Changes;
pub(crate) use coding::Site;
pub(crate) use executables::{DEMONSTRATIONS, Executables, check_runs, judge};
pub(crate) use hermes::{
    RESTART, Wiring, install, is_present as has_default_host, research, uninstall, warnings,
};
pub(crate) use link::Link;
pub(crate) use report::{Check, Report, Status};

use crate::home::Home;

/// Whether any host runs the executables of `home`.
pub(crate) fn is_in_use(home: &Home) -> bool {
    Wiring::of(home).is_some() || !Site::wired(home).is_empty()
}

pub(crate) fn examine(home: &Home, live: bool) -> Report {
    Report::new(hermes::examine(home, live), coding::examine(home, live))
}

/// Files that root writes would be closed to the host, which would then run without its settings.
fn ensure_same_user(folder: &Path) -> Result<()> {
    let existing = folder.metadata().ok();
    ensure!(
        !(existing.is_some_and(|it| it.uid() != 0) && rustix::process::geteuid().is_root()),
        "{} belongs to another user; run this as that user, not as root",
        folder.display()
    );
    Ok(())
}
