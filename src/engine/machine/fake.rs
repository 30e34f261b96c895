//! A made-up machine, the same everywhere, in which examples are judged.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Context, Result};

use super::{Entry, Kind, Machine, Stat};
use crate::engine::path::below;

#[derive(Default)]
pub struct FakeMachine {
    /// Each file's content. Folders are whatever lies above one.
    files: BTreeMap<String, String>,
    committed: BTreeSet<String>,
}

impl FakeMachine {
    pub fn with_file(mut self, path: &str, content: &str) -> Self {
        self.files.insert(path.into(), content.into());
        self
    }

    pub fn with_committed(mut self, path: &str) -> Self {
        self.committed.insert(path.into());
        self.with_file(path, "")
    }
}

impl Machine for FakeMachine {
    fn entry(&self, path: &str) -> Option<Entry> {
        let rest = self.files.keys().find_map(|file| below(file, path))?;
        let size = self.files.get(path).map_or(0, |content| content.len() as u64);
        Some(Entry {
            kind: if rest.is_empty() { Kind::File } else { Kind::Folder },
            born: None,
            stat: Stat { size, ..Stat::default() },
        })
    }

    fn list(&self, folder: &str) -> Option<Vec<String>> {
        let names = self.files.keys().filter_map(|file| below(file, folder)?.split('/').next());
        let names: BTreeSet<_> = names.filter(|name| !name.is_empty()).collect();
        Some(names.into_iter().map(String::from).collect())
    }

    fn read(&self, path: &str, most: u64) -> Result<Vec<u8>> {
        let content = self.files.get(path).filter(|_| !path.starts_with("/dev/"));
        let content = content.context("it is not a regular file")?;
        Ok(content.bytes().take(most.try_into()?).collect())
    }

    fn ask_git(&self, _: &str, _: &[&str], _: &str) -> Option<String> {
        None
    }

    fn committed(&self, _: &str, _: &str, files: &[String]) -> HashSet<String> {
        files.iter().filter(|file| self.committed.contains(*file)).cloned().collect()
    }

    fn has_variable(&self, _: &str) -> bool {
        false
    }
}
