//! The `validate` hook: is a call well formed, in order, and backed by evidence?
//!
//! `before`, `after` and `answer` handle the events. They read the state to decide, and leave all
//! writing to [`Answer::then`].

mod after;
mod answer;
mod before;
mod budget;
mod config;
mod content;
pub(crate) mod evidence;
mod nudge;
pub(crate) mod outlook;
pub(crate) mod overview;
pub mod rescue;
mod shape;
mod skills;
mod state;
mod steps;
mod turn;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use config::Config;
pub use config::PRESETS;
pub use state::Session;
use turn::TurnContext;

use crate::event::{Decision, Event, EventKind};
use crate::home::Home;
use crate::hook::{Answer, Hook, OnFault, Setup};
use crate::{approvals, audit};

const NAME: &str = "validate";

pub const HOOK: Hook = Hook {
    name: NAME,
    about: "Reads one event on stdin, and blocks a tool call that is malformed, out of \
            order or not backed by evidence",
    on_fault: OnFault::Block,
    deadline: Duration::from_secs(15),
    answer,
    blocked_by_fault: |cause| audit::fault(NAME, cause),
};

/// The events that a shell-hook wiring must send.
pub(crate) const EVENTS: &[EventKind] = &[
    EventKind::BeforeTool,
    EventKind::AfterTool,
    EventKind::TurnStart,
    EventKind::BeforeFinish,
    EventKind::SubagentStart,
];

/// Checks `text` as the config that is or will be saved at `path`.
pub fn check_config(text: &str, path: &Path, _home: &Home) -> Result<()> {
    Config::parse(text, path)?.check(text, path)
}

/// The `[evidence]` table that is in force for this profile.
pub fn evidence_settings(home: &Home) -> Result<Option<crate::evidence::Settings>> {
    Ok(load(&HOOK.setup(home))?.and_then(|config| config.evidence))
}

fn load(setup: &Setup) -> Result<Option<Config>> {
    let parse = |text: String| Config::parse(&text, &setup.config.path);
    let config = setup.config.read().and_then(|text| text.map(parse).transpose());
    config.map_err(|error| setup.config_error(NAME, error))
}

fn answer<'a>(event: &'a Event, setup: &'a Setup) -> Result<Answer<'a>> {
    let home = &setup.home;
    if event.kind == EventKind::AfterTool && !setup.dry_run {
        turn::report(evidence::after(event, home));
    }
    let paused = approvals::paused(home);
    let config = match load(setup) {
        Err(_) if paused => None,
        config => config?,
    };
    let Some(config) = config else {
        return if paused { Ok(Decision::Pass.into()) } else { before::shape_only(event, setup) };
    };
    let context = TurnContext::new(event, setup, config, paused);
    match (event.kind, &event.call) {
        (EventKind::BeforeTool, Some(call)) => before::tool(context, call),
        (EventKind::AfterTool, Some(call)) => {
            Ok(context.pass(|context| after::tool(context, call)))
        }
        (EventKind::ModelText | EventKind::BeforeFinish, _) => answer::text(context),
        (EventKind::TurnStart, _) => Ok(context.pass(after::turn_start)),
        (EventKind::SubagentStart, _) => Ok(context.pass(after::subagent_start)),
        _ => Ok(Decision::Pass.into()),
    }
}
