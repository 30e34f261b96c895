//! A list of file changes that is shown, or made as a whole, or not made at all.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use similar::{ChangeTag, TextDiff};

use crate::sys;
use crate::sys::fs::{Durability, entries};

/// Far above any file of settings.
const MAX_SHOWN_BYTES: u64 = 16 << 20;

struct Content {
    body: Body,
    mode: u32,
}

enum Body {
    Bytes(Vec<u8>),
    /// An open file keeps its content when its path is replaced, and an executable is large.
    Open(File),
}

impl Content {
    fn reader(&self) -> io::Result<Box<dyn BufRead + '_>> {
        Ok(match &self.body {
            Body::Bytes(bytes) => Box::new(bytes.as_slice()),
            Body::Open(file) => {
                let mut reader = BufReader::with_capacity(1 << 16, file);
                reader.rewind()?;
                Box::new(reader)
            }
        })
    }

    fn bytes(&self) -> io::Result<Vec<u8>> {
        sys::fs::read_bounded(self.reader()?, MAX_SHOWN_BYTES)
    }
}

/// What cannot be read is like nothing else.
impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        let same_bytes = || sys::fs::same_bytes(self.reader()?, other.reader()?);
        self.mode == other.mode && same_bytes().unwrap_or(false)
    }
}

struct Change {
    path: PathBuf,
    before: Option<Content>,
    after: Option<Content>,
    shows_lines: bool,
}

#[derive(Default)]
pub(crate) struct Changes {
    files: Vec<Change>,
    /// Each new link, with its target.
    links: Vec<(PathBuf, PathBuf)>,
    /// Removed at the end if they are empty, in this order.
    folders: Vec<PathBuf>,
}

impl Changes {
    /// Writes a file of Herma's own.
    pub(crate) fn write(
        &mut self,
        path: PathBuf,
        bytes: impl Into<Vec<u8>>,
        mode: u32,
    ) -> Result<()> {
        let after = Some(Content { body: Body::Bytes(bytes.into()), mode });
        self.push(Change { before: content(&path)?, path, after, shows_lines: false });
        Ok(())
    }

    pub(super) fn copy_executable(&mut self, from: &Path, path: PathBuf) -> Result<()> {
        let after = Some(Content { body: Body::Open(sys::fs::open_regular(from)?), mode: 0o755 });
        self.push(Change { before: content(&path)?, path, after, shows_lines: false });
        Ok(())
    }

    /// Changes or removes a file of the owner's, keeping its mode, any link to it, and a backup.
    pub(crate) fn edit(
        &mut self,
        path: &Path,
        text: Option<String>,
        backup: PathBuf,
    ) -> Result<()> {
        let target = || {
            fs::canonicalize(path).with_context(|| format!("{} is a broken link", path.display()))
        };
        let path = if path.is_symlink() { target()? } else { path.to_owned() };
        let before = content(&path)?;
        let mode = before.as_ref().map_or(sys::fs::PRIVATE, |before| before.mode);
        let after = text.map(|text| Content { body: Body::Bytes(text.into()), mode });
        if let Some(before) = before.as_ref().filter(|_| before != after) {
            self.write(backup, before.bytes()?, sys::fs::PRIVATE)?;
        }
        self.push(Change { path, before, after, shows_lines: true });
        Ok(())
    }

    pub(super) fn link(&mut self, path: PathBuf, target: PathBuf) {
        self.links.push((path, target));
    }

    /// Removes a file, or a folder with all that is in it.
    pub(crate) fn remove(&mut self, path: PathBuf) -> Result<()> {
        if path.is_dir() && !path.is_symlink() {
            entries(&path).into_iter().try_for_each(|entry| self.remove(entry))?;
            self.prune(path);
        } else {
            self.push(Change { before: content(&path)?, path, after: None, shows_lines: false });
        }
        Ok(())
    }

    /// Removes a folder if the other changes leave it empty.
    pub(crate) fn prune(&mut self, folder: PathBuf) {
        self.folders.push(folder);
    }

    fn push(&mut self, change: Change) {
        if change.before != change.after {
            self.files.push(change);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// A line for each file, and for the owner's files the lines that come and go.
    pub(crate) fn describe(&self, in_full: bool) -> Vec<String> {
        let link = |(path, target): &(PathBuf, PathBuf)| {
            format!("link {} to {}", path.display(), target.display())
        };
        let mut lines: Vec<_> = self.links.iter().map(link).collect();
        for change in &self.files {
            let verb = match (&change.before, &change.after) {
                (None, _) => "create",
                (_, None) => "remove",
                _ => "change",
            };
            lines.push(format!("{verb} {}", change.path.display()));
            // A new file displaces nothing of the owner's, and its lines would bury what matters.
            if change.shows_lines && (in_full || change.before.is_some() && change.after.is_some())
            {
                lines.extend(changed_lines(change));
            }
        }
        lines
    }

    /// Makes the changes and then calls `verify`. If either fails, all of them are taken back.
    pub(crate) fn apply(&self, verify: impl FnOnce() -> Result<()>) -> Result<()> {
        let (mut done, mut new_folders) = (Vec::new(), Vec::new());
        let applied = self.files.iter().try_for_each(|change| {
            let folders = change.path.ancestors().skip(1);
            new_folders.extend(folders.take_while(|folder| !folder.exists()));
            set(&change.path, change.after.as_ref()).map(|()| done.push(change))
        });
        let link = |(path, target): &(PathBuf, PathBuf)| {
            symlink(target, path).with_context(|| format!("cannot create {}", path.display()))
        };
        let applied = applied.and_then(|()| verify());
        let Err(error) = applied.and_then(|()| self.links.iter().try_for_each(link)) else {
            remove_if_empty(self.folders.iter().map(PathBuf::as_path));
            return Ok(());
        };
        for change in done.into_iter().rev() {
            set(&change.path, change.before.as_ref())
                .with_context(|| format!("{error:#}; undoing the changes failed too"))?;
        }
        new_folders.sort();
        remove_if_empty(new_folders.into_iter().rev());
        Err(error.context("nothing was changed"))
    }
}

fn content(path: &Path) -> Result<Option<Content>> {
    let Some(file) = sys::fs::open(path)? else { return Ok(None) };
    let mode = file.metadata()?.permissions().mode() & 0o777;
    Ok(Some(Content { body: Body::Open(file), mode }))
}

fn set(path: &Path, content: Option<&Content>) -> Result<()> {
    match content {
        Some(content) => {
            // Linux caches what is written in large pieces in large pages, which start faster.
            let source = BufReader::with_capacity(2 << 20, content.reader()?);
            sys::fs::replace_from(path, source, content.mode, Durability::Synced)
        }
        None => fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display())),
    }
}

fn remove_if_empty<'a>(folders: impl Iterator<Item = &'a Path>) {
    for folder in folders {
        let _ = fs::remove_dir(folder);
    }
}

fn changed_lines(change: &Change) -> Vec<String> {
    let [before, after] = [&change.before, &change.after].map(|content| {
        let bytes = content.as_ref().and_then(|content| content.bytes().ok());
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
    });
    let diff = TextDiff::from_lines(&before, &after);
    let changed = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal);
    changed.map(|line| format!("    {} {}", line.tag(), line.value().trim_end())).collect()
}
