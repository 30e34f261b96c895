//! Which files undo keeps a copy of.

use super::Facts;
use crate::engine::machine::{Entry, Kind};
use crate::engine::packs::Place;
use crate::engine::path::{below, join};
use crate::engine::secrets;

/// No private key is smaller or larger, so no other file is opened to look for one.
const KEY_SIZES: std::ops::Range<u64> = 100..16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    Copy,
    Secret,
    Excluded,
    TooLarge,
}

/// What a folder holds, going by its name and its marker files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    Work,
    /// Build output, though git may track sources in a folder of such a name.
    Output,
    Cache,
}

impl Facts<'_> {
    pub(crate) fn keep(&self, path: &str, entry: &Entry) -> Keep {
        let undo = &self.policy.undo;
        match entry.kind {
            _ if self.is_excluded(path) => Keep::Excluded,
            Kind::File if self.holds_secret(path, entry) => Keep::Secret,
            Kind::File if entry.stat.size > undo.max_file.0 => Keep::TooLarge,
            _ => Keep::Copy,
        }
    }

    pub(crate) fn is_excluded(&self, path: &str) -> bool {
        let exclude = &self.policy.undo.exclude;
        !exclude.is_empty() && self.is_among(exclude, &self.candidate(path))
    }

    /// A secret file by its name or place, or a private key under any name.
    pub(super) fn holds_secret(&self, path: &str, entry: &Entry) -> bool {
        let is_key =
            || self.machine().read(path, 64).is_ok_and(|head| secrets::starts_private_key(&head));
        self.is_secret_file(&self.candidate(path))
            || KEY_SIZES.contains(&entry.stat.size) && is_key()
    }

    /// `inside` is the folder's path in its workspace, which may itself lie below `~/build`.
    pub(crate) fn folder_holds(&self, inside: &str) -> Holds {
        match self.candidate(inside) {
            folder if self.is_in(&Place::CACHES, &folder) => Holds::Cache,
            folder if self.is_in(&Place::BUILD_OUTPUT, &folder) => Holds::Output,
            _ => Holds::Work,
        }
    }

    pub(crate) fn is_compiled(&self, path: &str) -> bool {
        self.is_in(&Place::COMPILED, &self.candidate(path))
    }

    pub(crate) fn is_litter(&self, path: &str) -> bool {
        self.is_in(&Place::LITTER, &self.candidate(path))
    }

    /// Whether a build makes it again. Outside a workspace, `build` is a name like any other.
    pub(super) fn is_output(&self, path: &str, is_folder: bool) -> bool {
        let workspace = self.workspaces().workspace_of(path);
        let folder = if is_folder { path } else { path.rsplit_once('/').map_or(path, |it| it.0) };
        let by_name = match workspace {
            Some(top) => self.folder_holds(below(folder, top).unwrap_or_default()) != Holds::Work,
            None => self.folder_holds(folder) == Holds::Cache,
        };
        let is_marked =
            || CACHE_MARKERS.iter().any(|name| self.machine().exists(&join(path, name)));
        by_name || if is_folder { is_marked() } else { self.is_compiled(path) }
    }
}

/// A folder that holds one of these says itself that it can be made again.
pub(crate) const CACHE_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
