//! A list of file changes that is shown, or made as a whole, or not made at all.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::store::files::entries;
use crate::store::files::{self, Durability};

/// Above any executable, even one built for debugging.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

#[derive(PartialEq)]
struct Content {
    bytes: Vec<u8>,
    mode: u32,
}

struct Change {
    path: PathBuf,
    before: Option<Content>,
    after: Option<Content>,
    shows_lines: bool,
}

#[derive(Default)]
pub struct Changes {
    files: Vec<Change>,
    /// Removed at the end if they are empty, in this order.
    folders: Vec<PathBuf>,
}

impl Changes {
    /// Writes a file of Herma's own.
    pub fn write(&mut self, path: PathBuf, bytes: impl Into<Vec<u8>>, mode: u32) -> Result<()> {
        let after = Some(Content { bytes: bytes.into(), mode });
        self.push(Change { before: content(&path)?, path, after, shows_lines: false });
        Ok(())
    }

    /// Changes or removes a file of the owner's, keeping its mode, any link to it, and a backup.
    pub fn edit(&mut self, path: &Path, text: Option<String>, backup: PathBuf) -> Result<()> {
        let target = || {
            fs::canonicalize(path).with_context(|| format!("{} is a broken link", path.display()))
        };
        let path = if path.is_symlink() { target()? } else { path.to_owned() };
        let before = content(&path)?;
        let mode = before.as_ref().map_or(files::PRIVATE, |before| before.mode);
        let after = text.map(|text| Content { bytes: text.into(), mode });
        if let Some(before) = before.as_ref().filter(|_| before != after) {
            self.write(backup, before.bytes.clone(), files::PRIVATE)?;
        }
        self.push(Change { path, before, after, shows_lines: true });
        Ok(())
    }

    /// Removes a file, or a folder with all that is in it.
    pub fn remove(&mut self, path: PathBuf) -> Result<()> {
        if path.is_dir() && !path.is_symlink() {
            entries(&path).into_iter().try_for_each(|entry| self.remove(entry))?;
            self.prune(path);
        } else {
            self.push(Change { before: content(&path)?, path, after: None, shows_lines: false });
        }
        Ok(())
    }

    /// Removes a folder if the other changes leave it empty.
    pub fn prune(&mut self, folder: PathBuf) {
        self.folders.push(folder);
    }

    fn push(&mut self, change: Change) {
        if change.before != change.after {
            self.files.push(change);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// A line for each file, and for the owner's files the lines that come and go.
    pub fn describe(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for change in &self.files {
            let verb = match (&change.before, &change.after) {
                (None, _) => "create",
                (_, None) => "remove",
                _ => "change",
            };
            lines.push(format!("{verb} {}", change.path.display()));
            if change.shows_lines {
                lines.extend(only_in(&change.before, &change.after, '-'));
                lines.extend(only_in(&change.after, &change.before, '+'));
            }
        }
        lines
    }

    /// Makes the changes and then calls `verify`. If either fails, all of them are taken back.
    pub fn apply(&self, verify: impl FnOnce() -> Result<()>) -> Result<()> {
        let (mut done, mut new_folders) = (Vec::new(), Vec::new());
        let applied = self.files.iter().try_for_each(|change| {
            let folders = change.path.ancestors().skip(1);
            new_folders.extend(folders.take_while(|folder| !folder.exists()));
            set(&change.path, change.after.as_ref()).map(|()| done.push(change))
        });
        let Err(error) = applied.and_then(|()| verify()) else {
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
    let Some(bytes) = files::read(path, MAX_FILE_BYTES)? else { return Ok(None) };
    Ok(Some(Content { bytes, mode: fs::metadata(path)?.permissions().mode() & 0o777 }))
}

fn set(path: &Path, content: Option<&Content>) -> Result<()> {
    match content {
        Some(Content { bytes, mode }) => files::replace(path, bytes, *mode, Durability::Synced),
        None => fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display())),
    }
}

fn remove_if_empty<'a>(folders: impl Iterator<Item = &'a Path>) {
    for folder in folders {
        let _ = fs::remove_dir(folder);
    }
}

fn only_in(this: &Option<Content>, other: &Option<Content>, mark: char) -> Vec<String> {
    let [this, other] = [this, other].map(|content| {
        String::from_utf8_lossy(content.as_ref().map_or(&[], |content| &content.bytes))
    });
    let alone = this.lines().filter(|line| !other.lines().any(|kept| kept == *line));
    alone.map(|line| format!("    {mark} {line}")).collect()
}
