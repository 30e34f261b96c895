//! What the coding agents' payloads and replies have in common.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{CodingAgent, turns};
use crate::engine::context::Reported;
use crate::engine::effects::strings;
use crate::engine::path::PathPattern;
use crate::engine::text::spelling::spell_path;
use crate::event::{Decision, Event, EventKind, FetchedPage, Ids, Outcome, Status};
use crate::home::Home;
use crate::host::{Host, Payload, author};

/// The event of a command hook, as far as those hosts agree on it. `turn` is the key of its id.
pub(super) fn event(
    agent: &CodingAgent,
    kind: EventKind,
    payload: &Payload,
    turn: &str,
) -> Result<Event> {
    let call = match kind {
        EventKind::BeforeTool | EventKind::AfterTool => Some(agent.call(
            payload.text("tool_name")?.context("the event has no `tool_name`")?,
            payload.field("tool_input")?.unwrap_or_default(),
        )),
        _ => None,
    };
    Ok(Event {
        ids: Ids {
            session: payload.text("session_id")?.unwrap_or_default(),
            turn: payload.label(turn),
            call: payload.label("tool_use_id"),
            ..Ids::default()
        },
        text: match kind {
            EventKind::TurnStart => payload.label("prompt"),
            EventKind::BeforeFinish => payload.label("last_assistant_message"),
            _ => String::new(),
        },
        call,
        ..in_folder(agent, kind, payload.text("cwd")?.map(PathBuf::from))
    })
}

/// An event of an agent that started in `folder`, and starts each command there anew.
pub(super) fn in_folder(agent: &CodingAgent, kind: EventKind, folder: Option<PathBuf>) -> Event {
    let pattern = |folder: &Path| PathPattern::of(&spell_path(folder));
    Event {
        kind,
        host: agent.name,
        terminal: Reported {
            folder: folder.as_deref().filter(|folder| folder.is_absolute()).map(pattern),
            starts_anew: true,
            ..Reported::default()
        },
        cwd: folder,
        author: author(agent.name.into(), String::new()),
        ..Event::default()
    }
}

/// For a host that names a turn only as it begins.
pub(super) fn join_turn(event: &mut Event, home: &Home) {
    if event.kind != EventKind::TurnStart {
        let turn = turns::current(&event.ids.session, home);
        event.ids.turn = turn.map(|turn| turn.id).unwrap_or_default();
    }
}

/// Adds how the event's call has ended. A failure of the tool itself has no `exit_code`.
pub(super) fn finish(
    agent: &CodingAgent,
    event: &mut Event,
    (status, exit_code): (Status, Option<i64>),
    result: Value,
) {
    let Some(call) = &event.call else { return };
    let tool = agent.tool(&call.name).filter(|_| status == Status::Ok);
    let urls = tool.map(|tool| tool.addresses(call)).filter(|urls| !urls.is_empty());
    let page = |urls| FetchedPage { urls, text: strings(&result).join("\n"), in_browser: false };
    event.outcome = Outcome {
        status,
        exit_code: exit_code.filter(|_| call.runs_a_command()),
        fetched: urls.map(page).into_iter().collect(),
        result,
        ..Outcome::default()
    };
}

/// The reply of a command hook whose turns begin with the event `prompt`.
///
/// No objection is never written as an explicit allow, which would skip the host's own prompt. A
/// block has no other key, because Codex runs the call if it meets one that it does not know. After a
/// call, its reason takes the place of the result.
pub(super) fn reply(decision: &Decision, prompt: &str) -> Value {
    match decision {
        Decision::Pass | Decision::Calls(_) => json!({}),
        Decision::Block(reason)
        | Decision::Ask { reason, .. }
        | Decision::Prompt(reason)
        | Decision::Replace(reason)
        | Decision::Continue(reason) => json!({"decision": "block", "reason": reason}),
        Decision::Context(text) => {
            json!({"hookSpecificOutput": {"hookEventName": prompt, "additionalContext": text}})
        }
    }
}
