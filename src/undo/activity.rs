//! When a session was at work, and what it found when it came.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, OpenOptions};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::UndoStore;
use super::record::{Moment, Tree, moment};
use crate::store::Record;
use crate::sys;

/// How long a call counts as running if its end is never reported.
const LONGEST_CALL: Duration = Duration::from_secs(10 * 60);

/// The time of its file is when the session's last call ended, or will have at the latest.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Activity {
    pub started: Moment,
    /// For each workspace, the turn in which the net was last cast there, and when.
    pub nets: BTreeMap<String, (String, Moment)>,
    /// Each tree as the session first found it, by its top.
    pub found: BTreeMap<String, Tree>,
    /// The files that someone else changed between its calls.
    pub changed_by_others: BTreeSet<String>,
}

impl Record for Activity {
    const VERSION: u32 = 1;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ended {
    ReadOnly,
    /// It may have changed files.
    Changing,
    /// It would have, but it never ran.
    Stopped,
}

impl UndoStore {
    /// When the session's last call that could change a file ended; now, if one is running.
    pub(super) fn last_call(&self, session: &str) -> Option<Moment> {
        modified(&self.activities.path(session))
    }

    pub(super) fn note_call_running(&self, session: &str) {
        self.note(session, SystemTime::now() + LONGEST_CALL);
    }

    /// The same for a call of any kind.
    pub(super) fn last_seen(&self, session: &str) -> Option<Moment> {
        self.last_call(session).max(modified(&self.seen(session)))
    }

    pub(crate) fn note_call_ended(&self, session: &str, ended: Ended) {
        let (now, record) = (SystemTime::now(), self.activities.path(session).metadata());
        match record.and_then(|record| record.modified()) {
            Ok(noted) if ended == Ended::Changing || ended == Ended::Stopped && noted > now => {
                self.note(session, now);
            }
            Ok(_) => {
                let seen =
                    sys::fs::open_private(&self.seen(session), OpenOptions::new().write(true));
                let _ = seen.and_then(|file| file.set_modified(now));
            }
            Err(_) => {}
        }
    }

    /// An empty file, whose time is that of the session's last call that changed nothing.
    fn seen(&self, session: &str) -> PathBuf {
        self.activities.path(session).with_extension("seen")
    }

    /// If it fails, later changes are taken for the owner's, which undo then leaves alone.
    fn note(&self, session: &str, time: SystemTime) {
        let _ = File::open(self.activities.path(session)).and_then(|file| file.set_modified(time));
    }
}

fn modified(path: &Path) -> Option<Moment> {
    let time = path.metadata().ok()?.modified().ok()?;
    Some(moment(Timestamp::try_from(time.min(SystemTime::now())).ok()?))
}
