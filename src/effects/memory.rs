//! What a session's calls leave behind for later ones: a folder, exports, downloads, running shells.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::bash::{Jump, State, Status as Exit};
use super::value::{Marked, UNKNOWN, Value};
use super::{Action, Lowered, Observer, paths};
use crate::hook::{Outcome, Status};
use crate::host::tools;
use crate::machine::work_tree;
use crate::store::{self, Record, Tasks};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// With more candidates than this, the terminal's folder is unknown.
const MAX_FOLDERS: usize = 4;
const MAX_READERS: usize = 32;
const MAX_TYPED_BYTES: usize = 64 << 10;
/// What the host reports for a command that it stopped.
const TIMED_OUT: i64 = 124;

/// What is remembered of one session.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// When its first call was seen.
    pub started: Option<SystemTime>,
    /// The work tree it started in, and the commit that was checked out there.
    pub commit: Option<(String, String)>,
    /// Where the terminal may be. Empty until a command has moved it.
    pub(super) folders: Vec<Value>,
    /// The variables that its commands have exported. Their values are not kept.
    pub(super) exported: BTreeSet<String>,
    /// The running commands that take their input as code, by process handle.
    pub(super) readers: BTreeMap<String, Reader>,
}

impl Record for Session {
    const VERSION: u32 = 1;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Reader {
    pub(super) command: Value,
    pub(super) folder: Value,
    pub(super) typed: Value,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Download {}

impl Record for Download {
    const VERSION: u32 = 1;
}

impl Observer<'_> {
    /// Notes when the session began and on which commit, if this is its first call.
    pub fn begin(&self) -> Result<()> {
        let tasks = Tasks::new(self.home);
        if self.event.call.as_ref().is_some_and(tools::makes_calls) {
            tasks.link(&self.event.ids)?;
        }
        if self.session.started.is_some() || self.key.is_empty() {
            return Ok(());
        }
        if store::pruning_is_due() {
            self.sessions.prune(KEPT_FOR);
            self.downloads.prune(KEPT_FOR);
            tasks.prune(KEPT_FOR);
        }
        self.sessions.put(&self.key, &self.begun())
    }

    /// The session, which begins now if it has not yet.
    pub fn begun(&self) -> Session {
        if self.session.started.is_some() {
            return self.session.clone();
        }
        let top = work_tree::enclosing(self.machine, &self.origin);
        let commit = top.and_then(|top| {
            Some((top.into(), work_tree::WorkTree::open(self.machine, top).head()?))
        });
        Session { started: Some(SystemTime::now()), commit, ..self.session.clone() }
    }

    /// Remembers what the call of an after-tool event has left behind.
    pub fn learn(&self, actions: &[Action], lowered: &Lowered) -> Result<()> {
        let outcome = self.event.outcome();
        if outcome.status == Status::Blocked {
            return Ok(());
        }
        for (path, downloaded) in &lowered.downloads {
            match downloaded {
                true => self.downloads.put(path, &Download {})?,
                false if outcome.status == Status::Ok && outcome.exit_code.unwrap_or(0) == 0 => {
                    self.downloads.remove(path);
                }
                false => {}
            }
        }
        let mut changed = self.session.clone();
        self.apply(&mut changed, actions, lowered, &outcome);
        if changed == self.session || self.key.is_empty() {
            return Ok(());
        }
        let _lock = self.sessions.lock()?;
        let mut latest = self.sessions.get(&self.key).ok().flatten().unwrap_or_default();
        self.apply(&mut latest, actions, lowered, &outcome);
        self.sessions.put(&self.key, &latest)
    }

    fn apply(
        &self,
        session: &mut Session,
        actions: &[Action],
        lowered: &Lowered,
        outcome: &Outcome,
    ) {
        match (actions, tools::process_handle(outcome)) {
            ([Action::Type { process, text }], _) => {
                if let Some(reader) = session.readers.get_mut(process) {
                    reader.typed += text;
                    if reader.typed.len() > MAX_TYPED_BYTES {
                        (reader.typed, reader.folder) = (Value::new(), UNKNOWN.into());
                    }
                }
            }
            ([Action::Shell { command, .. }], Some(handle)) if lowered.reads_keyboard => {
                if session.readers.len() >= MAX_READERS {
                    session.readers.pop_first();
                }
                session.readers.insert(
                    handle,
                    Reader {
                        command: command.clone(),
                        folder: lowered.folder.clone(),
                        typed: Value::new(),
                    },
                );
            }
            ([Action::Shell { .. }], None)
                if outcome.status == Status::Ok
                    && self.event.call.as_ref().is_some_and(tools::moves_terminal) =>
            {
                self.follow_terminal(session, lowered, outcome.exit_code);
            }
            _ => {}
        }
    }

    fn follow_terminal(&self, session: &mut Session, lowered: &Lowered, exit_code: Option<i64>) {
        let impossible = match exit_code {
            Some(TIMED_OUT) => return,
            Some(0) | None => Exit::Failed,
            Some(_) => Exit::Succeeded,
        };
        let mut possible: Vec<&State> =
            lowered.ended.iter().filter(|state| state.status != impossible).collect();
        if possible.is_empty() {
            possible = lowered.ended.iter().collect();
        }
        // The host reads the folder after the command, so a shell that exits leaves it as it was.
        let folder = |state: &&State| {
            paths::real(
                self.machine,
                if state.jump == Some(Jump::Exit) { &lowered.folder } else { &state.cwd },
            )
        };
        let mut folders: Vec<Value> =
            possible.iter().map(folder).collect::<BTreeSet<_>>().into_iter().collect();
        if folders.len() > MAX_FOLDERS || folders.iter().any(|folder| folder.has_unknown()) {
            folders = vec![UNKNOWN.into()];
        }
        if let Some(arrived) = &lowered.arrived {
            folders = vec![arrived.clone()];
        }
        let stayed = session.folders.is_empty() && folders == [self.origin.as_str()];
        if !folders.is_empty() && !stayed {
            session.folders = folders;
        }
        for state in possible {
            let is_exported = |name: &&String| {
                state.variables.get(*name).is_some_and(|variable| variable.exported)
            };
            session.exported.extend(state.assigned.iter().filter(is_exported).cloned());
        }
    }
}
