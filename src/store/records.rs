//! A folder of small versioned JSON records, one file for each key.
//!
//! A file is replaced whole, so readers need no lock; opening SQLite would cost as much as several
//! process starts. A record of another version is never read as if it were this one, and ids from
//! an event are hashed before they name a file.

use std::fs::{self, File, OpenOptions};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::engine::text::digest;
use crate::sys;
use crate::sys::fs::Durability;

pub(crate) const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_RECORD_BYTES: u64 = 32 << 20;
/// Long enough for 64 hooks to take turns on a busy machine, and well inside a hook's deadline.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// A stored format.
pub(crate) trait Record: Serialize + DeserializeOwned {
    const VERSION: u32;
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    record: T,
}

/// True for about one caller in 32. Pruning is the one cost that grows with a store, so few pay it.
pub(crate) fn pruning_is_due() -> bool {
    UNIX_EPOCH.elapsed().is_ok_and(|time| time.subsec_micros() % 32 == 0)
}

/// Readers take no lock, because a record is only ever replaced whole.
pub(crate) struct RecordStore<T> {
    folder: PathBuf,
    record: PhantomData<T>,
}

impl<T: Record> RecordStore<T> {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder, record: PhantomData }
    }

    pub(crate) fn path(&self, key: &str) -> PathBuf {
        self.folder.join(digest(key) + ".json")
    }

    /// A damaged record is an error, never an absent one.
    pub(crate) fn get(&self, key: &str) -> Result<Option<T>> {
        Self::read(&self.path(key))
    }

    /// Takes a damaged record for an absent one, where that grants nothing.
    pub(crate) fn intact(&self, key: &str) -> Option<T> {
        self.get(key).ok().flatten()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Result<T>> {
        let is_record = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "json");
        self.files().filter(is_record).filter_map(|path| Self::read(&path).transpose())
    }

    /// Replaces a record whatever it held. Use [`Self::update`] when the old value matters.
    pub(crate) fn put(&self, key: &str, record: &T) -> Result<()> {
        let bytes = serde_json::to_vec(&Versioned { version: T::VERSION, record })?;
        sys::fs::replace(&self.path(key), &bytes, sys::fs::PRIVATE, Durability::Cached)
    }

    /// Changes a record under the store's lock, so that concurrent hooks lose no update.
    pub(crate) fn update<R>(&self, key: &str, change: impl FnOnce(&mut T) -> R) -> Result<R>
    where
        T: Default,
    {
        let _lock = self.lock()?;
        let mut record = self.get(key)?.unwrap_or_default();
        let outcome = change(&mut record);
        self.put(key, &record)?;
        Ok(outcome)
    }

    /// Excludes every [`Self::update`] until the returned file is dropped.
    pub(crate) fn lock(&self) -> Result<File> {
        let path = self.folder.with_extension("lock");
        sys::fs::open_private(&path, OpenOptions::new().write(true))
            .and_then(|file| sys::fs::lock(&file, LOCK_PATIENCE).map(|()| file))
            .with_context(|| format!("cannot lock {}", path.display()))
    }

    /// Whether a record could be written now, as far as that shows without trying.
    pub(crate) fn is_writable(&self) -> bool {
        sys::fs::has_room(&self.folder)
    }

    /// Leaves a damaged record in the place of one that could not be brought up to date. An empty
    /// file needs no room.
    pub(crate) fn spoil(&self, key: &str) {
        let _ =
            sys::fs::open_private(&self.path(key), OpenOptions::new().write(true).truncate(true));
    }

    /// Whether this call removed the record: of several racing callers, exactly one does.
    pub(crate) fn remove(&self, key: &str) -> bool {
        fs::remove_file(self.path(key)).is_ok()
    }

    pub(crate) fn clear(&self) {
        self.files().for_each(|path| drop(fs::remove_file(path)));
    }

    /// Removes the records, and the drafts of killed writers, that are older than `age`.
    pub(crate) fn prune(&self, age: Duration) {
        sys::fs::prune(&self.folder, age);
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        sys::fs::entries(&self.folder).into_iter()
    }

    fn read(path: &Path) -> Result<Option<T>> {
        let Some(bytes) = sys::fs::read(path, MAX_RECORD_BYTES)? else { return Ok(None) };
        let damaged = || format!("{} is damaged", path.display());
        let Versioned { version, record } =
            serde_json::from_slice::<Versioned<&RawValue>>(&bytes).with_context(damaged)?;
        ensure!(
            version == T::VERSION,
            "{} has format version {version}, and this Herma reads version {}",
            path.display(),
            T::VERSION
        );
        serde_json::from_str(record.get()).with_context(damaged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Default, Serialize, Deserialize)]
    struct Count(u32);

    impl Record for Count {
        const VERSION: u32 = 1;
    }

    #[test]
    fn concurrent_updates_are_all_kept() {
        let folder = tempfile::tempdir().unwrap();
        let records = RecordStore::<Count>::new(folder.path().join("counts"));
        std::thread::scope(|scope| {
            for _ in 0..32 {
                scope.spawn(|| records.update("../key", |count| count.0 += 1).unwrap());
            }
        });
        assert_eq!(records.get("../key").unwrap().unwrap().0, 32);
        assert_eq!(records.all().count(), 1);
    }

    #[test]
    fn damage_and_other_versions_are_errors() {
        let folder = tempfile::tempdir().unwrap();
        let records = RecordStore::<Count>::new(folder.path().into());
        for (text, complaint) in
            [("{\"ver", "damaged"), (r#"{"version":2,"record":1}"#, "version 2")]
        {
            fs::write(records.path("key"), text).unwrap();
            assert!(records.get("key").unwrap_err().to_string().contains(complaint));
        }
    }
}
