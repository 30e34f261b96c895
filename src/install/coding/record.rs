//! Which folders were wired, so that the doctor misses a wiring that has gone, in any environment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Site;
use crate::home::Home;
use crate::host::coding::CODING_AGENTS;
use crate::install::changes::Changes;
use crate::{config, sys};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    folders: BTreeMap<String, BTreeSet<PathBuf>>,
}

impl Record {
    pub(super) fn load(home: &Home) -> Option<Self> {
        let bytes = sys::fs::read(&path(home), config::MAX_BYTES).ok()??;
        serde_json::from_slice(&bytes).ok().filter(|record: &Self| record.version == VERSION)
    }

    pub(super) fn of(sites: impl Iterator<Item = Site>) -> Self {
        let mut record = Self { version: VERSION, ..Self::default() };
        for Site { agent, folder } in sites {
            record.folders.entry(agent.name.into()).or_default().insert(folder);
        }
        record
    }

    pub(super) fn sites(mut self) -> Vec<Site> {
        let sites = CODING_AGENTS.into_iter().flat_map(|agent| {
            let folders = self.folders.remove(agent.name).into_iter().flatten();
            folders.map(move |folder| Site { agent, folder })
        });
        sites.collect()
    }

    pub(super) fn save(&self, changes: &mut Changes, home: &Home) -> Result<()> {
        match self.folders.is_empty() {
            true => changes.remove(path(home)),
            false => changes.write(path(home), serde_json::to_vec_pretty(self)?, sys::fs::PRIVATE),
        }
    }
}

fn path(home: &Home) -> PathBuf {
    home.data.join("hosts.json")
}
