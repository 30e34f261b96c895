//! Keeping the pages that a session has fetched.

use anyhow::{Context, Result};

use crate::event::FetchedPage;
use crate::evidence::{Fetched, fetched_folder};
use crate::home::Home;
use crate::store::{DAY, Record, RecordStore};
use crate::validate::Session;

impl Record for Fetched {
    const VERSION: u32 = 1;
}

pub(crate) fn load(home: &Home, session: &str) -> Result<Fetched> {
    let fetched = RecordStore::new(fetched_folder(home)).get(&owner(home, session));
    Ok(fetched.context("the record of fetched URLs must be deleted")?.unwrap_or_default())
}

/// Adds `pages` to the session's.
pub(crate) fn save(pages: &[FetchedPage], home: &Home, session: &str) -> Result<()> {
    let (records, session) =
        (RecordStore::<Fetched>::new(fetched_folder(home)), &owner(home, session));
    if !records.path(session).exists() {
        records.prune(30 * DAY);
    }
    records.update(session, |known| pages.iter().for_each(|page| known.add(page)))
}

/// A session shares one record with its subagents, and keeps it when compression renames it.
fn owner(home: &Home, session: &str) -> String {
    let session = Session::new(home, session).original();
    session.root().unwrap_or(session).id
}
