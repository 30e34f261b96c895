//! What the net found in one tree last time, so that a file which has not changed is not read again.
//!
//! It is only ever a short cut: a cache that is missing or damaged costs time, and nothing else.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::UndoStore;
use super::objects::ObjectId;
use super::record::Tree;
use super::writer::{Need, Writer, blocks};
use crate::engine::machine::Stat;
use crate::engine::text::digest;
use crate::sys;
use crate::sys::fs::Durability;

/// A file is the length of the header, the header in JSON, and rows in the order of their keys.
const ROW_BYTES: usize = 8 + 1 + 16;
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// Stands for one state of one file.
pub(super) fn key(path: &str, stat: &Stat) -> u64 {
    hash((path, stat))
}

pub(super) fn hash(what: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    hasher.finish()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Known {
    Stored(ObjectId),
    /// It is the blob whose id starts so.
    Blob(u128),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// Stands for the settings, and for the generation of the store.
    pub basis: u64,
    /// Stands for all that was found, if the `tree` holds all of that.
    pub summary: Option<u64>,
    pub tree: Tree,
}

pub(super) struct StatCache {
    pub header: Header,
    file: File,
    rows_start: u64,
    rows: u64,
}

fn path(store: &UndoStore, top: &str) -> PathBuf {
    store.caches().join(digest(top))
}

fn decode(row: &[u8; ROW_BYTES]) -> Option<(u64, Known)> {
    let (key, rest) = row.split_first_chunk()?;
    let id = u128::from_le_bytes(*rest.last_chunk()?);
    let known =
        if rest.first() == Some(&0) { Known::Stored(ObjectId(id)) } else { Known::Blob(id) };
    Some((u64::from_le_bytes(*key), known))
}

impl StatCache {
    pub(super) fn open(store: &UndoStore, top: &str) -> Option<Self> {
        let file = sys::fs::open_regular(&path(store, top)).ok()?;
        let mut length = [0; 8];
        file.read_exact_at(&mut length, 0).ok()?;
        let length = Some(u64::from_le_bytes(length)).filter(|it| *it <= MAX_HEADER_BYTES)?;
        let mut header = vec![0; length as usize];
        file.read_exact_at(&mut header, 8).ok()?;
        let rows = (file.metadata().ok()?.len() - 8 - length) / ROW_BYTES as u64;
        Some(Self {
            header: serde_json::from_slice(&header).ok()?,
            file,
            rows_start: 8 + length,
            rows,
        })
    }

    /// Looks one file up without reading the others.
    pub(super) fn get(&self, key: u64) -> Option<Known> {
        let (mut low, mut high) = (0, self.rows);
        while low < high {
            let (middle, mut row) = (low.midpoint(high), [0; ROW_BYTES]);
            self.file.read_exact_at(&mut row, self.rows_start + middle * ROW_BYTES as u64).ok()?;
            match decode(&row)? {
                (found, known) if found == key => return Some(known),
                (found, _) if found < key => low = middle + 1,
                _ => high = middle,
            }
        }
        None
    }

    pub(super) fn all(&self) -> Vec<(u64, Known)> {
        let mut rows = vec![[0; ROW_BYTES]; self.rows as usize];
        let read = self.file.read_exact_at(rows.as_flattened_mut(), self.rows_start);
        read.map(|()| rows.iter().filter_map(decode).collect()).unwrap_or_default()
    }
}

impl Writer<'_> {
    pub(super) fn write_cache(
        &mut self,
        header: &Header,
        mut rows: Vec<(u64, Known)>,
    ) -> Option<()> {
        let json = serde_json::to_vec(header).ok()?;
        let mut bytes = [&(json.len() as u64).to_le_bytes(), json.as_slice()].concat();
        rows.sort_unstable_by_key(|(key, _)| *key);
        for (key, known) in rows {
            let (kind, id) = match known {
                Known::Stored(id) => (0, id.0),
                Known::Blob(id) => (1, id),
            };
            bytes.extend(key.to_le_bytes().into_iter().chain([kind]).chain(id.to_le_bytes()));
        }
        let path = path(self.store, &header.tree.top);
        if let Ok(old) = path.metadata() {
            std::fs::remove_file(&path).ok()?;
            self.usage.bytes = self.usage.bytes.saturating_sub(blocks(old.len()));
        }
        self.reserve(bytes.len() as u64, Need::Intermediate).ok()?;
        sys::fs::replace(&path, &bytes, sys::fs::PRIVATE, Durability::Cached).ok()
    }
}
