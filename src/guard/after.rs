//! After a call has run: remember what it has left behind.

use anyhow::Result;

use super::Guard;
use crate::engine::effects::lower_finished;
use crate::engine::policy::Facts;
use crate::event::Event;
use crate::hook::Setup;
use crate::undo::{Ended, UndoStore};

pub(crate) fn tool(event: &Event, setup: &Setup) -> Result<()> {
    // A pause lets calls run under a broken config, and the terminal must still be followed.
    let guard = Guard::load_or_standard(setup);
    let (call, tracker) = guard.gather(event)?;
    let context = tracker.context(&guard.credentials);
    let lowered = lower_finished(&call.actions, guard.policy.specs(), &context);
    let facts = Facts::new(&call, &lowered, &guard.policy, &context);
    let ended = match event.outcome.never_ran {
        _ if facts.is_read_only() => Ended::ReadOnly,
        true => Ended::Stopped,
        false => Ended::Changing,
    };
    // It fails where the session has saved nothing.
    let _ = UndoStore::new(&setup.home).note_call_ended(&tracker.key, ended);
    tracker.learn(&call.actions, &lowered, &facts.redactor())?;
    tracker.note_milestones(&lowered, &facts.redactor())?;
    let started = tracker.start.session.started;
    tracker.ownership.learn(event, &tracker.machine, started, &facts.workspaces_in_use())
}
