//! Switching a profile's hooks off for a while. It reads no config, so it works when one is broken.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::ensure_owner;
use super::term::Began;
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
    began: Option<Began>,
}

impl Pause {
    fn read(path: &Path) -> Option<Self> {
        let bytes = sys::fs::read(path, 1024).ok()??;
        if !bytes.is_empty() {
            return serde_json::from_slice(&bytes).ok();
        }
        let file = path.metadata().ok()?;
        let (until, made) = (file.modified().ok()?.try_into().ok()?, file.ctime());
        // Any other empty file was last modified when it was made.
        let made = Timestamp::from_second(made).ok().filter(|_| file.mtime() > made)?;
        Some(Self { version: VERSION, until, began: Some(Began::after(made)) })
    }

    /// A full disk still has room for an empty file, whose modification time then holds the end.
    fn write(&self, path: &Path) -> Result<()> {
        let put =
            |bytes: &[u8]| sys::fs::replace(path, bytes, sys::fs::PRIVATE, Durability::Synced);
        put(&serde_json::to_vec(self)?).or_else(|_| {
            put(&[])?;
            Ok(File::open(path)?
                .set_modified(UNIX_EPOCH + self.until.as_duration().unsigned_abs())?)
        })
    }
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
    let (Pause { version, until, began }, now) = (Pause::read(&path(home))?, Timestamp::now());
    let holds = began.unwrap_or(Began::after(now)).holds(until, LONGEST, now);
    (version == VERSION && holds).then_some(until)
}

pub(crate) fn pause(home: &Home, length: SignedDuration) -> Result<Timestamp> {
    ensure_owner()?;
    ensure!(length <= LONGEST, "a pause lasts at most {LONGEST:#}");
    let now = Timestamp::now();
    let until = now + length;
    Pause { version: VERSION, until, began: Some(Began::now(now)) }.write(&path(home))?;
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
