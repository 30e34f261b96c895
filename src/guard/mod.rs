//! The `guard` hook: is this call safe under the owner's policy?
//!
//! The engine judges. This gathers what it needs, and acts on the verdict.

mod after;
mod before;
pub(crate) mod examples;
mod gather;
mod mask;
mod memory;
mod prompts;
mod secret_files;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
pub(crate) use before::summary;
pub use gather::Guard;

use crate::engine::policy::{Mode, Policy, Verdict};
use crate::engine::text;
use crate::event::{Decision, Event, EventKind, ToolCall};
use crate::home::Home;
use crate::hook::{Answer, Hook, OnFault, Setup};
use crate::{approvals, audit};

const NAME: &str = "guard";

pub const HOOK: Hook = Hook {
    name: NAME,
    about: "Stops destructive tool calls. An agent's hook: one JSON event on stdin, one decision on stdout.

Example:
  echo '{\"tool_name\":\"terminal\",\"tool_input\":{\"command\":\"rm -rf /\"}}' | guard",
    on_fault: OnFault::Withhold,
    deadline: Duration::from_secs(15),
    answer,
    blocked_by_fault,
};

fn answer<'a>(event: &'a Event, setup: &'a Setup) -> Result<Answer<'a>> {
    let (pass, home) = (Answer::from(Decision::Pass), &setup.home);
    // A pause must end a lock-out here too, but is no reason to show a key.
    let masked = || {
        let unmasked = |error| approvals::paused(home).then(|| Decision::Pass.into()).ok_or(error);
        mask::result(event, setup).or_else(unmasked)
    };
    match event.kind {
        // Before the config is read, so that a pause also ends a lock-out.
        EventKind::BeforeTool if approvals::paused(home) => {
            Ok(pass
                .then(|| audit::record(home, audit::Entry::call(NAME, audit::Kind::Paused, event))))
        }
        EventKind::BeforeTool => before::tool(event, setup),
        EventKind::AfterTool => {
            let holds_result = setup.host.replaces_results() && !event.text.is_empty();
            Ok(if holds_result { masked()? } else { pass }
                .then(|| approvals::settle(home, event))
                .then(|| prompts::settle(home, event))
                .then(|| drop(after::tool(event, setup))))
        }
        EventKind::ToolResult => masked(),
        EventKind::TurnStart => Ok(pass.then(|| drop(setup.host.begin_turn(event, home)))),
        _ => Ok(pass),
    }
}

fn blocked_by_fault(cause: &str) {
    audit::fault(NAME, cause);
    Home::from_env().iter().for_each(approvals::keep_spent);
}

/// Checks `text` as the config that is or will be saved at `path`.
pub(crate) fn check_config(text: &str, path: &Path, _: &Home) -> Result<()> {
    Policy::check(text, path)
}

/// Whether the policy lets an agent that started beside `path` write or add to it unasked.
pub(crate) fn may_write(home: &Home, path: &Path) -> Result<bool> {
    let guard = Guard::load(&HOOK.setup(home))?;
    let file = if path.is_dir() { path.join("new") } else { path.into() };
    let call = ToolCall::terminal(&format!("echo >> {}", text::quoted(&file.to_string_lossy())));
    let verdict = guard.judge(&Event::before(call, path.parent().unwrap_or(path)))?.verdict;
    Ok(verdict == Verdict::Allow || verdict == Verdict::Ask && guard.policy.mode == Mode::Shadow)
}

pub(crate) fn is_in_shadow_mode(home: &Home) -> bool {
    Guard::load(&HOOK.setup(home)).is_ok_and(|guard| guard.policy.mode == Mode::Shadow)
}

pub(crate) fn masks_results(home: &Home) -> bool {
    Guard::load_or_standard(&HOOK.setup(home)).policy.mask != Some(false)
}
