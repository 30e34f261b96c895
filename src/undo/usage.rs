//! How much the store holds, and how much the disk has left for it.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rustix::fs::Access;

use super::UndoStore;
use super::record::Moment;

/// The store never takes the last of the disk: this much, or a twentieth of a small one.
const HEADROOM: u64 = 256 << 20;

/// What the lock file holds. It may count too much, after a kill, and never too little.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub bytes: u64,
    pub oldest_save: Moment,
    /// Goes up whenever something is removed.
    pub generation: u64,
}

impl Usage {
    pub(super) fn read(file: &File) -> Option<Self> {
        let mut fields = [[0; 8]; 3];
        file.read_exact_at(fields.as_flattened_mut(), 0).ok()?;
        let [bytes, oldest_save, generation] = fields.map(u64::from_le_bytes);
        Some(Self { bytes, oldest_save: oldest_save.cast_signed(), generation })
    }

    pub(super) fn write(self, file: &File) -> io::Result<()> {
        let fields = [self.bytes, self.oldest_save.cast_unsigned(), self.generation];
        file.write_all_at(fields.map(u64::to_le_bytes).as_flattened(), 0)
    }
}

/// The bytes that the store may still take of the disk on which `file` lies.
pub(super) fn disk_room(file: &File) -> io::Result<u64> {
    let disk = rustix::fs::fstatvfs(file)?;
    let headroom = HEADROOM.min(disk.f_blocks.saturating_mul(disk.f_frsize) / 20);
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize).saturating_sub(headroom))
}

impl UndoStore {
    pub(super) fn usage_file(&self) -> PathBuf {
        self.folder.join("usage")
    }

    /// The bytes that it holds, if more can be saved. It changes nothing.
    pub(crate) fn check(&self) -> Result<u64> {
        let folder = self.objects.folder.ancestors().find(|it| it.exists()).unwrap_or(&self.folder);
        rustix::fs::access(folder, Access::WRITE_OK | Access::EXEC_OK)
            .with_context(|| format!("nothing can be saved in {}", folder.display()))?;
        ensure!(disk_room(&File::open(folder)?)? > 0, "the disk of {} is full", folder.display());
        let usage = File::open(self.usage_file()).ok().and_then(|file| Usage::read(&file));
        Ok(usage.unwrap_or_default().bytes)
    }
}
