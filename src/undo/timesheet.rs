//! When a session's calls were running. A file that changed at any other time is not its work.
//!
//! The file holds each pause between two calls as two moments. Its own time is when the last call
//! ended, or will have at the latest. Only calls that can change a file count.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use super::UndoStore;
use super::record::{LAG, Moment, moment};
use crate::sys;

/// How long a call counts as running if its end is never reported.
const LONGEST_CALL: Duration = Duration::from_secs(10 * 60);
const MAX_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct Timesheet {
    /// The start and the end of each stretch of work, in order.
    spells: Vec<(Moment, Moment)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ended {
    ReadOnly,
    /// It may have changed files.
    Changing,
    /// It would have, but it never ran.
    Stopped,
}

impl Timesheet {
    pub(super) fn covers(&self, time: Moment) -> bool {
        self.last_spell_before(time).is_some_and(|(_, end)| time <= end)
    }

    /// Whether the session had begun by then, and had no call running.
    pub(super) fn was_idle_at(&self, time: Moment) -> bool {
        self.last_spell_before(time).is_some_and(|(_, end)| time > end)
    }

    /// The last stretch of work that had begun by then.
    pub(super) fn last_spell_before(&self, time: Moment) -> Option<(Moment, Moment)> {
        let count = self.spells.partition_point(|(start, _)| *start <= time);
        self.spells.get(count.checked_sub(1)?).copied()
    }
}

impl UndoStore {
    pub(super) fn timesheet(&self, session: &str) -> Timesheet {
        let path = self.times(session);
        let bytes = sys::fs::read(&path, MAX_BYTES).ok().flatten().unwrap_or_default();
        let moments = bytes.as_chunks().0.iter().map(|it| Moment::from_le_bytes(*it));
        // The first pause is all the time before the session.
        let edges: Vec<_> = moments.skip(1).chain(modified(&path)).collect();
        Timesheet { spells: edges.as_chunks().0.iter().map(|&[start, end]| (start, end)).collect() }
    }

    /// If it fails, the call's changes are taken for the owner's, which undo then leaves alone.
    pub(super) fn note_call_running(&self, session: &str) -> io::Result<()> {
        let mut file =
            sys::fs::open_private(&self.times(session), OpenOptions::new().append(true))?;
        let (about, now) = (file.metadata()?, Timestamp::now());
        let last_end = Timestamp::try_from(about.modified()?).ok().filter(|_| about.len() > 0);
        let pause = [last_end.map_or(0, moment), moment(now) - LAG];
        if pause.is_sorted() {
            file.write_all(pause.map(Moment::to_le_bytes).as_flattened())?;
        }
        file.set_modified(SystemTime::now() + LONGEST_CALL)
    }

    pub(crate) fn note_call_ended(&self, session: &str, ended: Ended) -> io::Result<()> {
        let (file, now) = (File::open(self.times(session))?, SystemTime::now());
        if ended == Ended::Changing || ended == Ended::Stopped && file.metadata()?.modified()? > now
        {
            return file.set_modified(now);
        }
        sys::fs::open_private(&self.seen(session), OpenOptions::new().write(true))?
            .set_modified(now)
    }

    /// When the session's last call of any kind ended.
    pub(super) fn last_seen(&self, session: &str) -> Option<Moment> {
        modified(&self.times(session)).max(modified(&self.seen(session)))
    }

    fn times(&self, session: &str) -> PathBuf {
        self.activities.path(session).with_extension("times")
    }

    /// An empty file, whose time is that of the session's last call that changed nothing.
    fn seen(&self, session: &str) -> PathBuf {
        self.activities.path(session).with_extension("seen")
    }
}

fn modified(path: &Path) -> Option<Moment> {
    let time = path.metadata().ok()?.modified().ok()?;
    Some(moment(Timestamp::try_from(time.min(SystemTime::now())).ok()?))
}
