//! What the guard knows of earlier calls: the session's records, and undo's.

use std::time::SystemTime;

use super::secret_files::SecretFiles;
use crate::engine::context::{Context, History};
use crate::engine::secrets::Credentials;
use crate::home::Home;
use crate::session::Tracker;
use crate::undo::Saver;

pub(super) struct Memory<'a> {
    pub tracker: &'a Tracker<'a>,
    pub saver: Saver<'a>,
    secret_files: SecretFiles,
}

impl<'a> Memory<'a> {
    pub(super) fn new(tracker: &'a Tracker<'a>, home: &'a Home) -> Self {
        let saver = Saver::new(home, &tracker.key, &tracker.event.ids.turn);
        Self { tracker, saver, secret_files: SecretFiles::new(home) }
    }

    pub(super) fn context<'c>(&'c self, credentials: &'c Credentials) -> Context<'c> {
        Context { history: self, ..self.tracker.context(credentials) }
    }
}

impl History for Memory<'_> {
    fn was_downloaded(&self, path: &str) -> bool {
        self.tracker.was_downloaded(path)
    }

    fn claim_covers(&self, root: &str, born: SystemTime) -> bool {
        self.tracker.claim_covers(root, born)
    }

    fn was_owners_work(&self, path: &str, changed: i64) -> bool {
        self.saver.was_owners_work(path, changed)
    }

    fn is_session_work(&self, path: &str, changed: i64) -> bool {
        self.saver.is_session_work(path, changed)
    }

    fn saving_failed(&self) -> bool {
        self.saver.has_failed()
    }

    fn is_saved(&self, path: &str) -> bool {
        self.saver.has_saved(path)
    }

    fn secret_files(&self, workspace: &str) -> Vec<String> {
        self.secret_files.last_found(workspace)
    }
}
