//! After a call has run: remember what it has left behind.

use anyhow::Result;

use super::Guard;
use crate::engine::effects::lower_finished;
use crate::engine::policy::Facts;
use crate::event::Event;
use crate::hook::Setup;

pub(crate) fn tool(event: &Event, setup: &Setup) -> Result<()> {
    // A pause lets calls run under a broken config, and the terminal must still be followed.
    let guard = Guard::load(setup).unwrap_or_else(|_| Guard {
        setup: setup.clone(),
        policy: Default::default(),
        credentials: Default::default(),
    });
    let (call, tracker) = guard.gather(event)?;
    let context = tracker.context(&guard.credentials);
    let lowered = lower_finished(&call.actions, guard.policy.specs(), &context);
    tracker.learn(&call.actions, &lowered)?;
    let facts = Facts::new(&call, &lowered, &guard.policy, &context);
    let started = tracker.start.session.started;
    tracker.ownership.learn(event, &tracker.machine, started, &facts.workspaces_in_use())
}
