//! File primitives that never hang, never read without a bound and never leave half a file.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, BufRead, ErrorKind, Read};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::fs::{Access, StatVfs, access, statvfs};

use crate::engine::text;

/// The mode of a file that only its owner may read.
pub(crate) const PRIVATE: u32 = 0o600;

/// Opens a regular file for reading. A FIFO or a device is refused without waiting for it.
pub(crate) fn open_regular(path: &Path) -> io::Result<File> {
    let file =
        OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)?;
    if file.metadata()?.is_file() {
        Ok(file)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

/// Everything `source` holds, unless that is more than `limit` bytes.
pub(crate) fn read_bounded(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        let message = format!("it is larger than the limit of {limit} bytes");
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}

/// Opens a regular file, or gives `None` if there is no such file.
pub(crate) fn open(path: &Path) -> Result<Option<File>> {
    match open_regular(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// The bytes of a regular file, or `None` if there is no such file.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let bytes = open(path)?.map(|file| read_bounded(file, limit)).transpose();
    bytes.with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn same_bytes(mut one: impl BufRead, mut other: impl BufRead) -> io::Result<bool> {
    loop {
        let (these, those) = (one.fill_buf()?, other.fill_buf()?);
        let count = these.len().min(those.len());
        if count == 0 || these.get(..count) != those.get(..count) {
            return Ok(these.is_empty() && those.is_empty());
        }
        one.consume(count);
        other.consume(count);
    }
}

/// Like [`read`], for text that a person saved; see [`text::decode`].
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    let decode =
        |bytes| text::decode(bytes).with_context(|| format!("cannot read {}", path.display()));
    read(path, limit)?.map(decode).transpose()
}

pub(crate) fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens a private file with `options`, creating it and its folder if need be.
pub(crate) fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.create(true).mode(PRIVATE).custom_flags(libc::O_NONBLOCK);
    in_parent(path, |_| options.open(path))
}

/// Whether a replaced file must survive a power cut. State that is rewritten on every call need not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    Synced,
    Cached,
}

/// Replaces `path` in one step, so that a reader sees the old bytes or the new ones.
pub(crate) fn replace(path: &Path, bytes: &[u8], mode: u32, durability: Durability) -> Result<()> {
    replace_from(path, bytes, mode, durability)
}

pub(crate) fn replace_from(
    path: &Path,
    mut source: impl Read,
    mode: u32,
    durability: Durability,
) -> Result<()> {
    let mut write = || -> io::Result<()> {
        let mut draft = in_parent(path, |folder| tempfile::NamedTempFile::new_in(folder))?;
        io::copy(&mut source, draft.as_file_mut())?;
        draft.as_file().set_permissions(Permissions::from_mode(mode))?;
        if durability == Durability::Synced {
            draft.as_file().sync_all()?;
        }
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Takes `file`'s exclusive lock, which lasts until it is closed, waiting at most `patience`.
pub(crate) fn lock(file: &File, patience: Duration) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if started.elapsed() >= patience => {
                return Err(io::Error::new(ErrorKind::TimedOut, "another process holds its lock"));
            }
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
        }
    }
}

/// Runs `create` in the folder of `path`, which is made only on failure: it nearly always exists.
fn in_parent<T>(path: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<T> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    match create(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            create_private_dir(folder)?;
            create(folder)
        }
        other => other,
    }
}

/// Whether `folder`, or else the nearest one above it that exists, would take a small new file.
pub(crate) fn has_room(folder: &Path) -> bool {
    let Some(nearest) = folder.ancestors().find(|path| path.exists()) else { return false };
    let is_full = |disk: StatVfs| disk.f_blocks > 0 && disk.f_bavail == 0;
    nearest.is_dir()
        && access(nearest, Access::WRITE_OK).is_ok()
        && !statvfs(nearest).is_ok_and(is_full)
}

/// What a folder holds, in order; nothing if it cannot be listed.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = listing.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Removes the files of `folder` that have not been written for `age`.
pub(crate) fn prune(folder: &Path, age: Duration) {
    let idle = |path: &Path| path.metadata().and_then(|file| file.modified()).ok()?.elapsed().ok();
    for path in entries(folder).iter().filter(|path| idle(path).is_some_and(|idle| idle > age)) {
        // Whatever is left is tried again at the next pruning.
        let _ = fs::remove_file(path);
    }
}
