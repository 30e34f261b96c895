//! Adding to the store, under its lock and within its caps.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::UndoStore;
use super::objects::ObjectId;
use super::record::{Content, Moment, Save, Unsaved, Version, Worth, moment};
use super::usage::{Usage, disk_room};
use crate::engine::machine::{Entry, Kind};
use crate::engine::policy::{Facts, Keep, UndoSettings};
use crate::engine::text::spelling;
use crate::sys;

/// Longer than another hook's net takes, and well inside a hook's deadline.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);
/// Every file takes whole blocks.
const BLOCK: u64 = 4096;
const HOUR: Moment = 3600 * 1_000_000_000;

/// How much a new copy may push out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// It is the agent's own earlier version.
    Intermediate,
    /// It is the owner's, and may be at stake.
    Precaution,
    /// It is the owner's, and is about to be lost.
    Loss,
}

pub(super) struct Writer<'a> {
    pub store: &'a UndoStore,
    pub settings: &'a UndoSettings,
    pub session: &'a str,
    pub usage: Usage,
    /// The objects and chunks that a save which is not yet written refers to.
    pub held: HashSet<ObjectId>,
    pub held_chunks: Vec<ObjectId>,
    /// The greatest need for which no room could be made.
    pub refused: Option<Need>,
    disk_room: u64,
    lock: File,
}

pub(super) fn blocks(bytes: u64) -> u64 {
    bytes.max(1).next_multiple_of(BLOCK)
}

impl<'a> Writer<'a> {
    pub(super) fn open(
        store: &'a UndoStore,
        settings: &'a UndoSettings,
        session: &'a str,
    ) -> Result<Self> {
        let path = store.usage_file();
        let lock = sys::fs::open_private(&path, OpenOptions::new().read(true).write(true))
            .and_then(|file| sys::fs::lock(&file, LOCK_PATIENCE).map(|()| file))
            .with_context(|| format!("cannot lock {}", path.display()))?;
        let usage = Usage::read(&lock);
        let mut writer = Self {
            store,
            settings,
            session,
            usage: usage.unwrap_or_default(),
            held: HashSet::new(),
            held_chunks: Vec::new(),
            refused: None,
            disk_room: disk_room(&lock)?,
            lock,
        };
        sys::fs::create_private_dir(&store.objects.folder)?;
        // With an hour's grace, so that a store in daily use is not swept for every call.
        if usage.is_none() || writer.usage.oldest_save < writer.expiry() - HOUR {
            writer.evict(0, Need::Intermediate)?;
        }
        Ok(writer)
    }

    /// Saves from before this moment are past their time.
    pub(super) fn expiry(&self) -> Moment {
        moment(Timestamp::now())
            .saturating_sub((24 * HOUR).saturating_mul(self.settings.days.into()))
    }

    pub(super) fn write_usage(&self) -> io::Result<()> {
        self.usage.write(&self.lock)
    }

    /// Counts `size` bytes before they are written, and makes room for them.
    pub(super) fn reserve(&mut self, size: u64, need: Need) -> Result<(), Unsaved> {
        let (size, most) = (blocks(size), self.settings.max_total.0);
        if self.usage.bytes + size > most && size <= most && self.refused < Some(need) {
            self.evict(size, need).map_err(|_| Unsaved::Failed)?;
        }
        if self.usage.bytes + size > most || size > self.disk_room {
            return Err(Unsaved::NoRoom);
        }
        self.disk_room -= size;
        self.usage.bytes += size;
        self.write_usage().map_err(|_| Unsaved::Failed)
    }

    /// What `entry` holds, with a copy of it in the store if it is a file that may be kept.
    pub(super) fn keep(&mut self, path: &str, entry: &Entry, facts: &Facts, need: Need) -> Content {
        match (&entry.kind, facts.keep(path, entry)) {
            (_, Keep::Excluded) => Content::Unsaved(Unsaved::Excluded),
            (_, Keep::Secret) => Content::Unsaved(Unsaved::Secret),
            (_, Keep::TooLarge) => Content::Unsaved(Unsaved::TooLarge),
            (Kind::File, _) => match self.copy(path, entry, need) {
                Ok(id) => Content::Stored(id),
                // A parallel call has just removed it.
                Err(_) if !spelling::path(path).exists() => Content::Absent,
                Err(cause) => Content::Unsaved(cause),
            },
            (Kind::Link(target), _) => Content::Link(target.clone()),
            (Kind::Folder, _) => Content::Folder,
            (Kind::Special, _) => Content::Unsaved(Unsaved::Failed),
        }
    }

    fn copy(&mut self, path: &str, entry: &Entry, need: Need) -> Result<ObjectId, Unsaved> {
        let source = spelling::path(path);
        let id = ObjectId::of_file(&source).map_err(|_| Unsaved::Failed)?;
        self.add(id, entry.stat.size, need, |draft| {
            // This makes a reflink where the file system has them, and never a hard link.
            let copied = fs::copy(&source, draft)?;
            match sys::entry_at(path) {
                Some(now) if now.stat == entry.stat => Ok(id),
                _ if blocks(copied) > blocks(entry.stat.size) => {
                    Err(io::Error::other("it is growing"))
                }
                _ => ObjectId::of_file(draft),
            }
        })
    }

    /// Stores a list of versions.
    pub(super) fn add_chunk(
        &mut self,
        versions: &[Version],
        need: Need,
    ) -> Result<ObjectId, Unsaved> {
        let json = serde_json::to_vec(versions).map_err(|_| Unsaved::Failed)?;
        let id = ObjectId::of(json.as_slice()).map_err(|_| Unsaved::Failed)?;
        self.add(id, json.len() as u64, need, |draft| fs::write(draft, &json).map(|()| id))
    }

    fn add(
        &mut self,
        mut id: ObjectId,
        size: u64,
        need: Need,
        write: impl FnOnce(&std::path::Path) -> io::Result<ObjectId>,
    ) -> Result<ObjectId, Unsaved> {
        if !self.store.objects.has(id, size) {
            self.reserve(size, need)?;
            id = self.store.objects.add(write).map_err(|_| Unsaved::Failed)?;
        }
        self.held.insert(id);
        Ok(id)
    }

    /// Writes the record last, so that it never names what is not there.
    pub(super) fn finish(&mut self, save: &Save) -> Result<()> {
        let need = if save.worth == Worth::Intermediate { Need::Intermediate } else { Need::Loss };
        self.usage.oldest_save = self.usage.oldest_save.min(moment(save.time));
        self.reserve(serde_json::to_vec(save)?.len() as u64 + 32, need)
            .map_err(anyhow::Error::msg)?;
        self.store.saves.put(&save.id, save)
    }
}
