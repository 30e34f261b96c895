//! Appending to the log. It takes no lock: one `write` to a file opened for appending lands whole.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::reader::{MAX_FILE_BYTES, parse};
use super::{Entry, Kind, Line};
use crate::engine::redact::{MASK, Redactor};
use crate::engine::secrets::Credentials;
use crate::engine::text;
use crate::home::Home;
use crate::sys;
use crate::sys::fs::Durability;

const ACTS_KEPT_FOR: SignedDuration = SignedDuration::from_hours(366 * 24);
const ROTATE_AT_BYTES: u64 = 4 << 20;
/// How many full files are kept beside the current one.
pub(super) const GENERATIONS: u32 = 3;

/// The file being written. Older lines are in the same name with `.1` to `.3` added.
pub fn path(home: &Home) -> PathBuf {
    home.state().join("audit.jsonl")
}

/// Logs `entry` if it can. It never fails and waits for no lock.
pub fn record(home: &Home, entry: Entry) {
    match home.credentials() {
        Ok(credentials) => record_with(home, &Redactor::new(&credentials), entry),
        // Nothing tells which parts of the call are credentials, so none of it is kept.
        Err(_) => {
            let line = entry.line(&Redactor::new(Credentials::none()));
            let input = if line.input.is_null() { line.input } else { MASK.into() };
            append(&path(home), &Line { input, ..line });
        }
    }
}

/// [`record`] for a caller that has already loaded the credentials.
pub fn record_with(home: &Home, redactor: &Redactor, entry: Entry) {
    append(&path(home), &entry.line(redactor));
}

/// Logs a block by fault: `blocked_by_fault: |cause| audit::fault("guard", cause)`.
pub fn fault(hook: &str, cause: &str) {
    if let Ok(home) = Home::from_env() {
        record(&home, Entry::new(hook, Kind::Fault).reason(cause));
    }
}

fn append(path: &Path, line: &Line) {
    let write = || -> io::Result<()> {
        let json = serde_json::to_string(line)?;
        let mut file = sys::fs::open_private(path, OpenOptions::new().read(true).append(true))?;
        let size = file.metadata()?.len();
        let start = if is_torn(&file, size)? { "\n" } else { "" };
        file.write_all(format!("{start}{}\n", text::printable_json(&json)).as_bytes())?;
        if size >= ROTATE_AT_BYTES { rotate(path, &file) } else { Ok(()) }
    };
    // A log that cannot be written never changes a verdict.
    let _ = write();
}

/// Whether a full disk cut the last line short, which must not cost the next line too.
fn is_torn(file: &File, size: u64) -> io::Result<bool> {
    let mut last = *b"\n";
    file.read_at(&mut last, size.saturating_sub(1))?;
    if last == *b"\n" {
        return Ok(false);
    }
    // The line may only be on its way from another writer.
    thread::sleep(Duration::from_millis(5));
    Ok(file.metadata()?.len() == size)
}

/// Renames the full `file`, which is what log shippers expect. Of racing writers, one does.
fn rotate(path: &Path, file: &File) -> io::Result<()> {
    if file.try_lock().is_err() || fs::metadata(path)?.ino() != file.metadata()?.ino() {
        return Ok(());
    }
    // At worst they go with the rest.
    let _ = keep_owners_acts(path);
    for age in (1..GENERATIONS).rev() {
        // A young log has no such file yet.
        let _ = fs::rename(generation(path, age), generation(path, age + 1));
    }
    fs::rename(path, generation(path, 1))
}

/// Takes the owner's own acts out of the oldest file, which is about to go, and keeps them for a year.
fn keep_owners_acts(path: &Path) -> anyhow::Result<()> {
    let Some(oldest) = sys::fs::read(&generation(path, GENERATIONS), MAX_FILE_BYTES)? else {
        return Ok(());
    };
    let (kept, now) =
        (sys::fs::read(&acts(path), MAX_FILE_BYTES)?.unwrap_or_default(), Timestamp::now());
    let is_kept =
        |line: Line| line.verdict.is_owners_act() && now.duration_since(line.time) < ACTS_KEPT_FOR;
    let lines =
        [&kept, &oldest].into_iter().flat_map(|bytes| bytes.split_inclusive(|&byte| byte == b'\n'));
    let lines: Vec<_> = lines.filter(|bytes| parse(bytes).is_some_and(is_kept)).collect();
    if lines.is_empty() && kept.is_empty() {
        return Ok(());
    }
    sys::fs::replace(&acts(path), &lines.concat(), sys::fs::PRIVATE, Durability::Cached)
}

/// The owner's acts from before the oldest file.
pub(super) fn acts(path: &Path) -> PathBuf {
    path.with_extension("owner.jsonl")
}

pub(super) fn generation(path: &Path, age: u32) -> PathBuf {
    if age == 0 { path.to_owned() } else { path.with_extension(format!("jsonl.{age}")) }
}
