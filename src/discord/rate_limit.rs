//! How long Discord wants the next call to wait. A timer's next run must wait too.

use std::cell::Cell;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::approvals::RequestStore;
use crate::store::{Record, RecordStore};

/// A longer wait is left to the next sync.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const KEY: &str = "discord";

#[derive(Serialize, Deserialize)]
struct Closed {
    at: SystemTime,
    length: Duration,
}

impl Record for Closed {
    const VERSION: u32 = 1;
}

pub(super) struct RateLimit {
    records: RecordStore<Closed>,
    not_before: Cell<Instant>,
}

impl RateLimit {
    pub(super) fn load(requests: &RequestStore) -> Self {
        let records = requests.records::<Closed>("limits");
        // A clock that was set back leaves the rest unknown, and Discord will say it again.
        let rest = records.intact(KEY).and_then(|it| it.length.checked_sub(it.at.elapsed().ok()?));
        Self { records, not_before: Cell::new(Instant::now() + rest.unwrap_or_default()) }
    }

    pub(super) fn close_for(&self, length: Duration) {
        self.not_before.set(Instant::now() + length);
        // This run keeps to the limit even if the next cannot be told.
        let _ = self.records.put(KEY, &Closed { at: SystemTime::now(), length });
    }

    pub(super) fn wait(&self) -> Result<()> {
        let wait = self.not_before.get().saturating_duration_since(Instant::now());
        ensure!(wait <= LONGEST_WAIT, "Discord's rate limit lasts another {} s", wait.as_secs());
        thread::sleep(wait);
        Ok(())
    }
}
