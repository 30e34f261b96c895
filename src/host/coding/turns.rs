//! What a host says when a turn begins, and leaves out of the turn's other events.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::event::Event;
use crate::home::Home;
use crate::store::{self, DAY, Record, RecordStore};

#[derive(Serialize, Deserialize)]
pub(super) struct Turn {
    pub id: String,
    pub folder: Option<PathBuf>,
}

impl Record for Turn {
    const VERSION: u32 = 1;
}

fn records(home: &Home) -> RecordStore<Turn> {
    RecordStore::new(home.state().join("turns"))
}

pub(super) fn begin(event: &Event, home: &Home) -> Result<()> {
    if event.ids.session.is_empty() {
        return Ok(());
    }
    if store::pruning_is_due() {
        records(home).prune(30 * DAY);
    }
    records(home)
        .put(&event.ids.session, &Turn { id: event.ids.turn.clone(), folder: event.cwd.clone() })
}

/// The turn that `session` is in.
pub(super) fn current(session: &str, home: &Home) -> Option<Turn> {
    records(home).intact(session)
}
