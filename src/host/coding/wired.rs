//! Which folders of the coding agents were wired. A variable may have named one, and that is not
//! set for the other agents, nor always for the doctor.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CODING_AGENTS, CodingAgent};
use crate::home::Home;
use crate::sys;

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct WiredFolders {
    version: u32,
    folders: BTreeMap<String, BTreeSet<PathBuf>>,
}

impl WiredFolders {
    pub(crate) fn path(home: &Home) -> PathBuf {
        home.data.join("hosts.json")
    }

    /// Empty if the file cannot be read.
    pub(crate) fn load(home: &Home) -> Self {
        let bytes = sys::fs::read(&Self::path(home), MAX_BYTES).ok().flatten();
        let record = bytes.and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        record.filter(|record| record.version == VERSION).unwrap_or_default()
    }

    pub(crate) fn of(all: impl Iterator<Item = (&'static CodingAgent, PathBuf)>) -> Self {
        let mut record = Self { version: VERSION, ..Self::default() };
        for (agent, folder) in all {
            record.folders.entry(agent.name.into()).or_default().insert(folder);
        }
        record
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'static CodingAgent, PathBuf)> {
        CODING_AGENTS.into_iter().flat_map(|agent| {
            let folders = self.folders.get(agent.name).into_iter().flatten();
            folders.map(move |folder| (agent, folder.clone()))
        })
    }
}
