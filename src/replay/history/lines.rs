//! Histories that are files of JSON lines.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::Sink;
use crate::engine::text::without_bom;
use crate::sys;

const MAX_LINE_BYTES: u64 = 64 << 20;
/// No host keeps a session deeper down, and a link may lead in a circle.
const MAX_DEPTH: usize = 6;

/// Reads the lines of one session.
pub(super) trait Reader {
    fn begin(&mut self, file: &Path);

    /// `None` if the line cannot be read.
    fn line(&mut self, line: &[u8], sink: &mut dyn Sink) -> Option<()>;

    fn end(&mut self, _sink: &mut dyn Sink) {}
}

pub(super) fn is_json_lines(file: &Path) -> bool {
    file.extension().is_some_and(|it| it == "jsonl")
}

/// Reads each file below the `roots` that is a session and has changed `since`.
pub(super) fn read_all(
    roots: &[&Path],
    is_session: fn(&Path) -> bool,
    since: Timestamp,
    reader: &mut impl Reader,
    sink: &mut dyn Sink,
) -> Result<()> {
    let mut files = Vec::new();
    roots.iter().for_each(|root| find(root, MAX_DEPTH, since, &mut files, sink));
    files.retain(|(file, _)| is_session(file));
    let (mut done, total) = (0, files.iter().map(|(_, size)| size).sum());
    for (file, _) in files {
        if !is_json_lines(&file) {
            sink.failed(&file, anyhow!("only sessions in plain JSON lines can be read"));
            continue;
        }
        reader.begin(&file);
        let read = for_each_line(&file, |line, size| {
            if line.and_then(|line| reader.line(line, sink)).is_none() {
                sink.unreadable();
            }
            done += size;
            sink.progress(done, total);
        });
        reader.end(sink);
        read.unwrap_or_else(|error| sink.failed(&file, error.into()));
    }
    Ok(())
}

fn find(
    folder: &Path,
    depth: usize,
    since: Timestamp,
    files: &mut Vec<(PathBuf, u64)>,
    sink: &mut dyn Sink,
) {
    if let Err(error) = folder.read_dir() {
        return sink.failed(folder, error.into());
    }
    let is_older = |time| Timestamp::try_from(time).is_ok_and(|time| time < since);
    for path in sys::fs::entries(folder) {
        let Ok(about) = path.metadata() else { continue };
        if about.is_dir() && depth > 0 {
            find(&path, depth - 1, since, files, sink);
        } else if !about.modified().is_ok_and(is_older) {
            files.push((path, about.len()));
        }
    }
}

/// Gives each line that is not blank, or `None` for one that is too long, and its size on disk.
fn for_each_line(file: &Path, mut take: impl FnMut(Option<&[u8]>, u64)) -> io::Result<()> {
    let mut file = BufReader::with_capacity(64 << 10, sys::fs::open_regular(file)?);
    let mut line = Vec::new();
    loop {
        line.clear();
        let size = file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
        match without_bom(&line).trim_ascii() {
            _ if size == 0 => return Ok(()),
            _ if size == MAX_LINE_BYTES && !line.ends_with(b"\n") => {
                take(None, size + file.skip_until(b'\n')? as u64);
            }
            [] => {}
            line => take(Some(line), size),
        }
    }
}
