//! Recording what a session's calls leave behind: a folder, exports, downloads, running shells.

use std::mem;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::tracker::stored_session;
use super::{TaskLinks, Tracker};
use crate::engine::context::{Context, RunningShell, Session, Start};
use crate::engine::effects::{Action, Lowered};
use crate::engine::path::PathPattern;
use crate::engine::redact::Redactor;
use crate::engine::value::Value;
use crate::event::{Outcome, Role, Status, ToolCall};
use crate::store::{self, Record};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MAX_RUNNING_SHELLS: usize = 32;
const MAX_TYPED_BYTES: usize = 64 << 10;
/// What the host reports for a command that it stopped.
const TIMED_OUT: i64 = 124;

impl Record for Session {
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
pub(super) struct Download {}

impl Record for Download {
    const VERSION: u32 = 1;
}

impl Tracker<'_> {
    /// Notes when the session began and on which commit, if this is its first call.
    pub(crate) fn begin(&self) -> Result<()> {
        let tasks = TaskLinks::new(self.home);
        if self.event.call.as_ref().is_some_and(|call| call.role == Role::Code) {
            tasks.link(&self.event.ids)?;
        }
        if self.start.session.started.is_some() || self.key.is_empty() {
            return Ok(());
        }
        if store::pruning_is_due() {
            self.sessions.prune(KEPT_FOR);
            self.downloads.prune(KEPT_FOR);
            tasks.prune(KEPT_FOR);
        }
        let Session { started, commit, .. } = self.plain_context().session();
        // A call that runs beside this one may have ended, and left something behind, by now.
        self.change(|session| {
            if session.started.is_none() {
                (session.started, session.commit) = (started, commit);
            }
        })
    }

    /// Where only the record tells the terminal's folder, one that cannot be written may be stale.
    pub(crate) fn doubt_if_unwritable(&mut self) {
        let Start { reported, session, started_in, cannot_remember, .. } = &mut self.start;
        if reported.folder.is_none() && !self.key.is_empty() && !self.sessions.is_writable() {
            (*session, *cannot_remember) = (mem::take(session).with_gaps(started_in), true);
        }
    }

    fn change(&self, change: impl FnOnce(&mut Session)) -> Result<()> {
        let _lock = self.sessions.lock()?;
        let mut latest = stored_session(&self.sessions, &self.key, &self.start.started_in);
        change(&mut latest);
        self.sessions.put(&self.key, &latest)
    }

    /// Remembers what the call of an after-tool event has left behind.
    pub(crate) fn learn(
        &self,
        actions: &[Action],
        lowered: &Lowered,
        redactor: &Redactor,
    ) -> Result<()> {
        let outcome = &self.event.outcome;
        if outcome.status == Status::Blocked {
            return Ok(());
        }
        for (path, downloaded) in lowered.downloads(self) {
            match downloaded {
                true => self.downloads.put(path, &Download {})?,
                false if outcome.status == Status::Ok && outcome.exit_code.unwrap_or(0) == 0 => {
                    self.downloads.remove(path);
                }
                false => {}
            }
        }
        let Some(call) = &self.event.call else { return Ok(()) };
        let (finished, context) =
            (Finished { call, outcome, actions, lowered }, self.plain_context());
        let mut changed = self.start.session.clone();
        finished.apply(&mut changed, &context, redactor);
        if changed == self.start.session || self.key.is_empty() {
            return Ok(());
        }
        self.change(|latest| finished.apply(latest, &context, redactor))
            .inspect_err(|_| self.sessions.spoil(&self.key))
    }
}

/// A call that has run.
pub(crate) struct Finished<'a> {
    pub call: &'a ToolCall,
    pub outcome: &'a Outcome,
    pub actions: &'a [Action],
    pub lowered: &'a Lowered,
}

impl Finished<'_> {
    /// Changes `session` by what the call has left in the terminal.
    pub(crate) fn apply(&self, session: &mut Session, context: &Context, redactor: &Redactor) {
        let Self { call, outcome: Outcome { status, exit_code, process, .. }, actions, lowered } =
            *self;
        let shells = &mut session.running_shells;
        match (actions, process) {
            ([Action::Type { process, text }], _) => {
                if let Some(shell) = shells.get_mut(process) {
                    shell.typed = redactor.value(&shell.typed.followed_by(text));
                    if shell.typed.size() > MAX_TYPED_BYTES {
                        (shell.typed, shell.folder) = (Value::default(), PathPattern::unknown());
                    }
                }
            }
            ([Action::Shell { command, .. }], Some(handle)) if lowered.reads_keyboard => {
                if shells.len() >= MAX_RUNNING_SHELLS {
                    shells.pop_first();
                }
                let (command, folder) = (redactor.value(command), lowered.folder.clone());
                shells.insert(
                    handle.clone(),
                    RunningShell { command, folder, typed: Value::default() },
                );
            }
            ([Action::Shell { .. }], None)
                if *status == Status::Ok
                    && *exit_code != Some(TIMED_OUT)
                    && !context.start.reported.starts_anew
                    && call.moves_terminal() =>
            {
                lowered.follow_terminal(session, exit_code.unwrap_or(0) == 0, context);
            }
            _ => {}
        }
    }
}
