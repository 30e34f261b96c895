//! The sessions as a whole: listing them, and forgetting idle ones.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::{ONLY, Session, SessionState};
use crate::home::Home;
use crate::store::RecordStore;

const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// Each new session looks at this many others, so that its start does not slow with their number.
const PRUNED_AT_ONCE: usize = 32;

impl<'a> Session<'a> {
    /// Every session, the most recently active first. A damaged one goes by its folder's name.
    pub fn all(home: &'a Home) -> Vec<(Self, SystemTime)> {
        let open = |folder: PathBuf| {
            let id = match RecordStore::<SessionState>::new(folder.join("ledger")).get(ONLY) {
                Ok(state) => state.filter(|state| state.continues.is_none())?.id,
                Err(_) => folder.file_name()?.to_string_lossy().into(),
            };
            let session = Self { home, id, folder };
            session.last_active().map(|active| (session, active))
        };
        let mut all: Vec<_> = entries(home).map(|entry| entry.path()).filter_map(open).collect();
        all.sort_by_key(|(_, active)| std::cmp::Reverse(*active));
        all
    }

    /// Forgets other sessions that have long been idle. It looks at those whose folders' names follow
    /// its own, and names are digests, so each gets its turn.
    pub(crate) fn prune_others(&self) {
        let own = self.folder.file_name().unwrap_or_default();
        let mut names: Vec<_> = entries(self.home).map(|entry| entry.file_name()).collect();
        if names.len() > PRUNED_AT_ONCE {
            names.select_nth_unstable_by(PRUNED_AT_ONCE, |a, b| (a < own, a).cmp(&(b < own, b)));
        }
        for name in names.iter().take(PRUNED_AT_ONCE).filter(|name| *name != own) {
            let other = Self { folder: self.folder.with_file_name(name), ..self.clone() };
            let idle = other.last_active().and_then(|active| active.elapsed().ok());
            if idle.is_some_and(|idle| idle > MAX_IDLE) {
                // Whatever is left is tried again at a later pruning.
                let _ = other.reset();
            }
        }
    }

    fn last_active(&self) -> Option<SystemTime> {
        let state = self.records::<SessionState>("ledger").path(ONLY);
        state.metadata().or_else(|_| self.folder.metadata()).ok()?.modified().ok()
    }
}

pub(super) fn folder(home: &Home) -> PathBuf {
    home.state().join("validate/sessions")
}

fn entries(home: &Home) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(folder(home)).into_iter().flatten().flatten()
}
