//! Listing the notes on disk, without opening any.

use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::note::without_extension;
use super::scope::Scope;

/// Changes whenever a file's content or mode may have.
pub(super) type Stamp = i64;

pub(super) struct Listed {
    pub path: String,
    pub stamp: Stamp,
    pub bytes: u64,
    /// Why it cannot be read, if the listing shows that already.
    pub problem: Option<String>,
}

#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<Listed>,
    /// How many names the folders hold, notes or not.
    pub entries: usize,
}

fn hash(value: impl Hash) -> i64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish().cast_signed()
}

fn stamp(file: &Metadata) -> Stamp {
    hash([
        file.mtime(),
        file.mtime_nsec(),
        file.ctime(),
        file.ctime_nsec(),
        file.size().cast_signed(),
    ])
}

pub(super) fn is_unchanged(path: &Path, since: Stamp) -> bool {
    path.symlink_metadata().is_ok_and(|file| stamp(&file) == since)
}

impl Listing {
    /// `None` once the folders prove to hold more than `most` entries.
    pub(super) fn of(scope: &Scope, most: usize) -> Option<Self> {
        let mut roots: Vec<_> = scope.roots.iter().map(|root| root.real.clone()).collect();
        roots.sort();
        roots.dedup();
        let (mut listing, mut folders) = (Self::default(), roots.clone());
        while let Some(folder) = folders.pop() {
            match listing.read(&folder, most) {
                Ok(below) => folders.extend(below.into_iter().filter(|it| !roots.contains(it))),
                Err(error) => listing.skip(&folder, error.to_string()),
            }
            if listing.entries > most {
                return None;
            }
        }
        Some(listing)
    }

    /// The same for the same files, in whatever order.
    pub(super) fn digest(&self) -> i64 {
        self.files.iter().map(|file| hash((&file.path, file.stamp))).fold(0, i64::wrapping_add)
    }

    /// Adds the notes of `folder`, and returns its folders.
    fn read(&mut self, folder: &Path, most: usize) -> io::Result<Vec<PathBuf>> {
        let mut folders = Vec::new();
        for entry in fs::read_dir(folder)?.take(most.saturating_add(1) - self.entries) {
            self.entries += 1;
            let entry = entry?;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if name.starts_with('.') || name == "node_modules" {
                continue;
            }
            let (kind, is_note) = (entry.file_type()?, without_extension(&name).is_some());
            if kind.is_dir() {
                folders.push(entry.path());
            } else if kind.is_symlink() && (is_note || entry.path().is_dir()) {
                // It could lead anywhere, and whoever can write a note can make one.
                self.skip(&entry.path(), "it is a link; name its folder in `notes`".into());
            } else if is_note {
                match (entry.metadata(), entry.path().into_os_string().into_string()) {
                    (Ok(file), Ok(path)) => self.files.push(Listed {
                        path,
                        stamp: stamp(&file),
                        bytes: file.size(),
                        problem: None,
                    }),
                    (Err(error), _) => self.skip(&entry.path(), error.to_string()),
                    (_, Err(_)) => self.skip(&entry.path(), "its name is not UTF-8".into()),
                }
            }
        }
        Ok(folders)
    }

    fn skip(&mut self, path: &Path, problem: String) {
        let path = path.to_str().map_or_else(|| format!("{path:?}"), Into::into);
        self.files.push(Listed { path, stamp: hash(&problem), bytes: 0, problem: Some(problem) });
    }
}
