//! Where undo's files lie, and reading them. Readers take no lock.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::activity::Activity;
use super::objects::{ObjectId, Objects};
use super::record::{Save, Tree, Version};
use crate::home::Home;
use crate::store::RecordStore;
use crate::sys;

const MAX_CHUNK_BYTES: u64 = 64 << 20;

pub(crate) struct UndoStore {
    pub(super) folder: PathBuf,
    pub(super) objects: Objects,
    /// By id.
    pub(super) saves: RecordStore<Save>,
    /// By session.
    pub(super) activities: RecordStore<Activity>,
}

impl UndoStore {
    pub(crate) fn new(home: &Home) -> Self {
        let folder = home.state().join("undo");
        Self {
            objects: Objects { folder: folder.join("objects") },
            saves: RecordStore::new(folder.join("saves")),
            activities: RecordStore::new(folder.join("sessions")),
            folder,
        }
    }

    /// Oldest first, and what is wrong with each record that cannot be read.
    pub(crate) fn all(&self) -> (Vec<Save>, Vec<anyhow::Error>) {
        let (mut saves, mut damage) = (Vec::new(), Vec::new());
        self.saves
            .all()
            .for_each(|save| save.map_or_else(|it| damage.push(it), |it| saves.push(it)));
        saves.sort_by_key(|save: &Save| save.time);
        (saves, damage)
    }

    /// The versions that a tree lists.
    pub(crate) fn listed(&self, tree: &Tree) -> Result<Vec<Version>> {
        let chunks: Result<Vec<_>> = tree.chunks.iter().map(|id| self.chunk(*id)).collect();
        Ok(chunks?.into_iter().flatten().collect())
    }

    pub(super) fn chunk(&self, id: ObjectId) -> Result<Vec<Version>> {
        let path = self.objects.path(id);
        let bytes = sys::fs::read(&path, MAX_CHUNK_BYTES)?.unwrap_or_default();
        serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged", path.display()))
    }

    pub(super) fn caches(&self) -> PathBuf {
        self.folder.join("caches")
    }
}
