//! Reading the log, oldest line first, and following it across rotations.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::Line;
use super::entry::VERSION;
use super::writer::{GENERATIONS, acts, generation, path};
use crate::home::Home;
use crate::sys;

/// Far above any line that Herma writes.
const MAX_LINE_BYTES: u64 = 1 << 20;
/// Far above the size at which the log is rotated.
pub(super) const MAX_FILE_BYTES: u64 = 64 << 20;

/// When the newest line that is `wanted` was logged in this profile.
pub fn last_time(home: &Home, wanted: impl Fn(&Line) -> bool) -> Option<Timestamp> {
    let log = path(home);
    (0..=GENERATIONS).find_map(|age| {
        let bytes = sys::fs::read(&generation(&log, age), MAX_FILE_BYTES).ok()??;
        let mut lines = bytes.rsplit(|&byte| byte == b'\n').filter_map(parse);
        lines.find(&wanted).map(|line| line.time)
    })
}

/// When the calls in the log begin, if older ones may have been dropped and that is after `since`.
pub(crate) fn begins_after(home: &Home, since: Timestamp) -> Option<Timestamp> {
    let oldest = BufReader::new(sys::fs::open_regular(&generation(&path(home), GENERATIONS)).ok()?);
    let first = oldest.split(b'\n').map_while(Result::ok).find_map(|bytes| parse(&bytes))?;
    Some(first.time).filter(|begins| *begins > since)
}

pub(super) fn parse(bytes: &[u8]) -> Option<Line> {
    serde_json::from_slice(bytes).ok().filter(|line: &Line| line.version == VERSION)
}

pub struct LogReader {
    path: PathBuf,
    /// Oldest first. The last stays open, for what may yet be appended.
    files: VecDeque<BufReader<File>>,
    unfinished: Vec<u8>,
    /// How many lines were damaged or of another version.
    pub skipped: usize,
}

impl LogReader {
    pub fn open(home: &Home) -> Result<Self> {
        let mut reader =
            Self { path: path(home), files: VecDeque::new(), unfinished: Vec::new(), skipped: 0 };
        reader.catch_up()?;
        if let Some(acts) = sys::fs::open(&acts(&reader.path))? {
            reader.files.push_front(BufReader::new(acts));
        }
        Ok(reader)
    }

    /// The next line, or `None` if there is none yet. It may be called again later.
    pub(crate) fn next_line(&mut self) -> Result<Option<Line>> {
        while let Some(file) = self.files.front_mut() {
            let count = file.take(MAX_LINE_BYTES).read_until(b'\n', &mut self.unfinished)?;
            if self.unfinished.ends_with(b"\n") || count as u64 == MAX_LINE_BYTES {
                let bytes = std::mem::take(&mut self.unfinished);
                match parse(&bytes) {
                    Some(line) => return Ok(Some(line)),
                    None => self.skipped += usize::from(!bytes.trim_ascii().is_empty()),
                }
            } else if self.files.len() > 1 {
                self.files.pop_front();
                self.skipped += usize::from(!std::mem::take(&mut self.unfinished).is_empty());
            } else {
                break;
            }
        }
        Ok(None)
    }

    /// Opens the files that are newer than the ones already open.
    pub(crate) fn catch_up(&mut self) -> Result<()> {
        let inode = |file: &File| file.metadata().map(|file| file.ino()).ok();
        let newest = self.files.back().and_then(|file| inode(file.get_ref()));
        let mut newer: Vec<File> = Vec::new();
        for path in (0..=GENERATIONS).map(|age| generation(&self.path, age)) {
            let file = match sys::fs::open_regular(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                other => other.with_context(|| format!("cannot read {}", path.display()))?,
            };
            if inode(&file) == newest {
                break;
            }
            // A rotation in the middle of this loop shows one file under two names.
            if newer.iter().all(|seen| inode(seen) != inode(&file)) {
                newer.push(file);
            }
        }
        self.files.extend(newer.into_iter().rev().map(BufReader::new));
        Ok(())
    }
}
