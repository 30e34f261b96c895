//! Contents, each stored once under its digest.
//!
//! They are plain copies, or reflinks: `>` and `truncate` spoil a hard link, git objects take three
//! times as long, and `git stash` misses ignored files.

use std::fmt;
use std::fs::{self, Permissions};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::sys;

/// The first half of the content's SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct ObjectId(pub(super) u128);

impl ObjectId {
    pub(super) fn of(mut content: impl BufRead) -> io::Result<Self> {
        let mut hasher = Sha256::new();
        while let bytes @ [_, ..] = content.fill_buf()? {
            hasher.update(bytes);
            let count = bytes.len();
            content.consume(count);
        }
        Ok(Self(hasher.finalize().first_chunk().copied().map_or(0, u128::from_be_bytes)))
    }

    pub(super) fn of_file(path: &Path) -> io::Result<Self> {
        Self::of(BufReader::with_capacity(32 << 10, sys::fs::open_regular(path)?))
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl From<ObjectId> for String {
    fn from(id: ObjectId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for ObjectId {
    type Error = std::num::ParseIntError;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        u128::from_str_radix(&name, 16).map(Self)
    }
}

/// Only the holder of the store's lock may add to it.
pub(super) struct Objects {
    pub folder: PathBuf,
}

impl Objects {
    pub(super) fn path(&self, id: ObjectId) -> PathBuf {
        self.folder.join(id.to_string())
    }

    /// After a power cut a file can be there and empty, so its size counts too.
    pub(super) fn has(&self, id: ObjectId, size: u64) -> bool {
        self.path(id).metadata().is_ok_and(|object| object.len() == size)
    }

    /// Adds what `write` puts at the path that it is given, and names by its result.
    pub(super) fn add(
        &self,
        write: impl FnOnce(&Path) -> io::Result<ObjectId>,
    ) -> io::Result<ObjectId> {
        let draft = self.folder.join("draft");
        // A killed writer may have left one, and macOS clones only to a free name.
        let _ = fs::remove_file(&draft);
        let added = write(&draft).and_then(|id| {
            fs::set_permissions(&draft, Permissions::from_mode(sys::fs::PRIVATE))?;
            fs::rename(&draft, self.path(id)).map(|()| id)
        });
        added.inspect_err(|_| drop(fs::remove_file(&draft)))
    }
}
