//! Walking one tree for what the net has to keep.

use std::collections::VecDeque;
use std::fs;
use std::time::Instant;

use crate::engine::machine::git::Git;
use crate::engine::machine::{Entry, Kind};
use crate::engine::path::{below, join};
use crate::engine::policy::{CACHE_MARKERS, Facts, Holds};
use crate::engine::text::spelling::{self, spell_path};
use crate::sys;

/// This bounds the memory that a tree takes.
const MAX_ENTRIES: usize = 150_000;

#[derive(Default)]
pub(super) struct Scan {
    /// Files and links.
    pub files: Vec<(String, Entry)>,
    pub folders: Vec<(String, Entry)>,
    /// The work trees inside, which are trees of their own.
    pub nested: Vec<String>,
    pub is_complete: bool,
}

pub(super) struct Scanner<'a, 'f> {
    pub facts: &'a Facts<'f>,
    /// Herma's own folder, which a workspace may hold.
    pub own_folder: &'a str,
    pub deadline: Instant,
}

impl Scanner<'_, '_> {
    /// Shallow files come first, in case the walk is cut short.
    pub(super) fn scan(&self, top: &str, git: Option<Git>) -> Scan {
        let mut scan = Scan { is_complete: true, ..Scan::default() };
        let (mut waiting, mut output) = (VecDeque::from([(top.to_owned(), None)]), Vec::new());
        while let Some((folder, entry)) = waiting.pop_front() {
            let has_time = Instant::now() < self.deadline && scan.files.len() < MAX_ENTRIES;
            let Some(inside) = has_time.then(|| list(&folder)).flatten() else {
                scan.is_complete = false;
                continue;
            };
            let holds = |name: &str| {
                inside.iter().any(|(path, _)| {
                    path.strip_suffix(name).is_some_and(|it| it.len() == folder.len() + 1)
                })
            };
            if let Some(entry) = entry {
                if holds(".git") {
                    scan.nested.push(folder);
                    continue;
                } else if CACHE_MARKERS.into_iter().any(holds) {
                    continue;
                }
                scan.folders.push((folder, entry));
            }
            for (path, entry) in inside.into_iter().filter(|(path, _)| !path.ends_with("/.git")) {
                match entry.kind {
                    Kind::File | Kind::Link(_) => scan.files.push((path, entry)),
                    Kind::Folder if path == self.own_folder || self.facts.is_excluded(&path) => {}
                    Kind::Folder => {
                        match self.facts.folder_holds(below(&path, top).unwrap_or(&path)) {
                            Holds::Work => waiting.push_back((path, Some(entry))),
                            Holds::Output => output.push(path),
                            Holds::Cache => {}
                        }
                    }
                    Kind::Special => {}
                }
            }
        }
        if let Some(git) = git.filter(|_| !output.is_empty()) {
            self.add_sources_in(&output, git, &mut scan);
        }
        scan
    }

    /// A folder named `build` or `tmp` is output only as far as git ignores it.
    fn add_sources_in(&self, output: &[String], git: Git, scan: &mut Scan) {
        let sources = git.not_ignored(&output.iter().map(String::as_str).collect::<Vec<_>>());
        scan.is_complete &= sources.is_some();
        let is_cache = |path: &str| {
            self.facts.folder_holds(below(path, git.top).unwrap_or(path)) == Holds::Cache
        };
        for path in sources.into_iter().flatten().filter(|path| !is_cache(path)) {
            let entry =
                sys::entry_at(&path).filter(|it| matches!(it.kind, Kind::File | Kind::Link(_)));
            if scan.files.len() >= MAX_ENTRIES {
                scan.is_complete = false;
                return;
            }
            scan.files.extend(entry.map(|entry| (path, entry)));
        }
    }
}

fn list(folder: &str) -> Option<Vec<(String, Entry)>> {
    let describe = |found: fs::DirEntry| {
        let path = join(folder, &spell_path(found.file_name()));
        let entry = sys::entry_of(&path, &found.metadata().ok()?)?;
        Some((path, entry))
    };
    Some(
        fs::read_dir(spelling::path(folder))
            .ok()?
            .take(MAX_ENTRIES)
            .flatten()
            .filter_map(describe)
            .collect(),
    )
}
