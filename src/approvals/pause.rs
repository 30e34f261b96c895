//! Switching a profile's hooks off for a while. It reads no config, so it works when one is broken.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::ensure_owner;
use crate::audit::{self, Entry, Kind};
use crate::home::Home;
use crate::sys;
use crate::sys::fs::Durability;

const VERSION: u32 = 1;
const LONGEST: SignedDuration = SignedDuration::from_hours(24);

#[derive(Serialize, Deserialize)]
struct Pause {
    version: u32,
    until: Timestamp,
}

fn path(home: &Home) -> PathBuf {
    home.state().join("pause.json")
}

/// Whether the owner has paused this profile's hooks. If they never did, it costs one failed `open`.
pub(crate) fn paused(home: &Home) -> bool {
    paused_until(home).is_some()
}

/// When the current pause ends. A damaged record is no pause.
pub(crate) fn paused_until(home: &Home) -> Option<Timestamp> {
    let Pause { version, until } =
        serde_json::from_slice(&sys::fs::read(&path(home), 1024).ok()??).ok()?;
    let left = Timestamp::now().duration_until(until);
    (version == VERSION && left.is_positive() && left <= LONGEST).then_some(until)
}

pub(crate) fn pause(home: &Home, length: SignedDuration) -> Result<Timestamp> {
    ensure_owner()?;
    ensure!(length <= LONGEST, "a pause lasts at most {LONGEST:#}");
    let until = Timestamp::now() + length;
    let record = serde_json::to_vec(&Pause { version: VERSION, until })?;
    sys::fs::replace(&path(home), &record, sys::fs::PRIVATE, Durability::Cached)?;
    let reason = format!("for {length:#}, until {until:.0}");
    audit::record(home, Entry::new("herma", Kind::Pause).reason(reason));
    Ok(until)
}

/// Ends the pause, and says whether there was one.
pub(crate) fn resume(home: &Home) -> Result<bool> {
    ensure_owner()?;
    if !paused(home) {
        return Ok(false);
    }
    let path = path(home);
    fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    audit::record(home, Entry::new("herma", Kind::Resume));
    Ok(true)
}
