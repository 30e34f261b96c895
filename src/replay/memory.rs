//! What the guard would have remembered between the calls, had it been there.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::history::PastCall;
use super::recent::Recent;
use crate::engine::context::{Context, History, Reported, Session, Start};
use crate::engine::effects::{Action, Lowered, Verb};
use crate::engine::machine::Machine;
use crate::engine::path::PathPattern;
use crate::engine::redact::Redactor;
use crate::engine::text::spelling::spell_path;
use crate::engine::value::Value;
use crate::event::{Status, ToolCall};
use crate::guard::Guard;
use crate::session::Finished;

const MAX_FOLDERS: usize = 256;
const MAX_SESSIONS: usize = 1024;
const MAX_PATHS: usize = 4096;
/// A folder that was born this soon after a call that makes it was made by that call.
const MAKING_TIME: Duration = Duration::from_secs(60);

pub(super) struct Memory {
    /// How a session begins, by the folder that its agent started in.
    beginnings: RefCell<Recent<PathBuf, Start>>,
    sessions: RefCell<Recent<String, Session>>,
    /// Whether a file that was written last got a download.
    downloads: RefCell<Recent<String, bool>>,
    /// The folders that the agent made, and when.
    made: RefCell<Recent<String, SystemTime>>,
}

impl Memory {
    pub(super) fn new() -> Self {
        Self {
            beginnings: Recent::new(MAX_FOLDERS).into(),
            sessions: Recent::new(MAX_SESSIONS).into(),
            downloads: Recent::new(MAX_PATHS).into(),
            made: Recent::new(MAX_PATHS).into(),
        }
    }

    pub(super) fn start_of(
        &self,
        past: &PastCall,
        guard: &Guard,
        machine: &dyn Machine,
    ) -> Result<Start> {
        let folder = past.started_in.as_ref().unwrap_or(&guard.setup.home.user);
        let known = self.beginnings.borrow_mut().get(folder).cloned();
        let mut start = match known {
            Some(start) => start,
            None => {
                let mut start = guard.start_in(folder)?;
                let credentials = &guard.credentials;
                start.session =
                    Context { machine, history: self, credentials, start: &start }.session();
                self.beginnings.borrow_mut().insert(folder.clone(), start.clone(), 1);
                start
            }
        };
        if let Some(session) = self.sessions.borrow_mut().get(&past.session) {
            start.session.clone_from(session);
        }
        start.reported = Reported {
            folder: past.folder.as_ref().map(|folder| PathPattern::of(&spell_path(folder))),
            backend: past.backend.as_deref().map(Value::literal),
            starts_anew: past.starts_anew,
            ..Reported::default()
        };
        Ok(start)
    }

    pub(super) fn learn(
        &self,
        past: &PastCall,
        call: &ToolCall,
        actions: &[Action],
        lowered: &Lowered,
        context: &Context,
    ) {
        if past.outcome.as_ref().is_some_and(|outcome| outcome.status == Status::Blocked) {
            return;
        }
        for (path, downloaded) in lowered.downloads(self) {
            if downloaded != self.was_downloaded(path) {
                self.downloads.borrow_mut().insert(path.into(), downloaded, 1);
            }
        }
        if let Ok(time) = past.time.try_into() {
            self.claim(time, lowered, context.machine);
        }
        if let Some(outcome) = &past.outcome {
            let mut session = context.start.session.clone();
            let finished = Finished { call, outcome, actions, lowered };
            finished.apply(&mut session, context, &Redactor::new(context.credentials));
            if session != context.start.session {
                self.sessions.borrow_mut().insert(past.session.clone(), session, 1);
            }
        }
    }

    /// A file's birth tells nothing, since an edit may give it a new one. A folder's does.
    fn claim(&self, time: SystemTime, lowered: &Lowered, machine: &dyn Machine) {
        let created = lowered.effects.iter().filter(|effect| effect.verb == Verb::Create);
        for path in created.filter_map(|effect| effect.local_path()) {
            let born = machine.entry(path).and_then(|entry| entry.born);
            if born.is_some_and(|born| (time..time + MAKING_TIME).contains(&born)) {
                self.made.borrow_mut().insert(path.into(), time, 1);
            }
        }
    }
}

impl History for Memory {
    fn was_downloaded(&self, path: &str) -> bool {
        self.downloads.borrow_mut().get(path).is_some_and(|downloaded| *downloaded)
    }

    fn claim_covers(&self, root: &str, born: SystemTime) -> bool {
        self.made.borrow_mut().get(root).is_some_and(|made| *made <= born)
    }
}
