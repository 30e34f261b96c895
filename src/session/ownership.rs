//! Recording what the agent makes.
//!
//! A claim says that whatever was born at or below a path within some window of time is the
//! agent's. Going by birth keeps out a file that the owner later puts in the same place.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::engine::machine::{Kind, Machine};
use crate::event::{Event, Status};
use crate::home::Home;
use crate::store::{self, DAY, Record, RecordStore};

/// File times come from a clock that ticks this much more coarsely than ours, at worst.
const TICK: Duration = Duration::from_millis(20);
const MAX_WINDOWS: usize = 200;

#[derive(Default, Serialize, Deserialize)]
struct Claim {
    windows: Vec<(SystemTime, SystemTime)>,
}

impl Record for Claim {
    const VERSION: u32 = 1;
}

/// The paths that were absent, or the agent's already, just before a call.
#[derive(Serialize, Deserialize)]
struct Watch {
    since: SystemTime,
    paths: BTreeSet<String>,
}

impl Record for Watch {
    const VERSION: u32 = 1;
}

pub(crate) struct OwnershipStore {
    claims: RecordStore<Claim>,
    watches: RecordStore<Watch>,
    read: RefCell<HashMap<String, Claim>>,
}

impl OwnershipStore {
    pub(super) fn new(home: &Home) -> Self {
        let folder = home.state().join("guard");
        let (claims, watches) =
            (RecordStore::new(folder.join("made")), RecordStore::new(folder.join("watched")));
        Self { claims, watches, read: RefCell::default() }
    }

    /// A damaged claim is no claim, which only makes the guard ask.
    pub(super) fn covers(&self, root: &str, born: SystemTime) -> bool {
        let mut read = self.read.borrow_mut();
        let claim = read
            .entry(root.into())
            .or_insert_with(|| self.claims.get(root).ok().flatten().unwrap_or_default());
        claim.windows.iter().any(|(from, until)| *from < born && born <= *until)
    }

    /// Before a call runs: notes what it may make. Nothing is believed until [`Self::learn`].
    pub(crate) fn watch(&self, event: &Event, paths: BTreeSet<String>) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        self.watches.put(&call_key(event), &Watch { since: SystemTime::now(), paths })
    }

    /// After a call has run: claims what has appeared, and what was born in its `workspaces` since
    /// the session `started`.
    pub(crate) fn learn(
        &self,
        event: &Event,
        machine: &dyn Machine,
        started: Option<SystemTime>,
        workspaces: &BTreeSet<&str>,
    ) -> Result<()> {
        let (key, now) = (call_key(event), SystemTime::now());
        let watch = self.watches.get(&key).ok().flatten().filter(|_| self.watches.remove(&key));
        if event.outcome.status == Status::Blocked {
            return Ok(());
        }
        if let Some(Watch { since, paths }) = &watch {
            for (path, entry) in paths.iter().filter_map(|it| Some((it, machine.entry(it)?))) {
                let born = entry.born.filter(|_| entry.kind != Kind::Folder);
                self.claim(path, *since - TICK, born.map_or(now, |born| born.min(now)))?;
            }
        }
        if let Some(started) = started {
            workspaces.iter().try_for_each(|workspace| self.claim(workspace, started, now))?;
        }
        if store::pruning_is_due() {
            self.watches.prune(DAY);
            self.claims.prune(365 * DAY);
        }
        Ok(())
    }

    fn claim(&self, root: &str, from: SystemTime, until: SystemTime) -> Result<()> {
        let _lock = self.claims.lock()?;
        let mut claim = self.claims.get(root).ok().flatten().unwrap_or_default();
        claim.windows.retain(|(start, _)| *start != from);
        claim.windows.insert(0, (from, until));
        claim.windows.truncate(MAX_WINDOWS);
        self.claims.put(root, &claim)
    }
}

fn call_key(event: &Event) -> String {
    let tool = event.call.as_ref().map_or("", |call| &call.name);
    format!("{}\n{}\n{}\n{tool}", event.ids.session, event.ids.task, event.ids.call)
}
