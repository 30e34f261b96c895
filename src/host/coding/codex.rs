//! Codex CLI.

use std::env;
use std::path::PathBuf;

use anyhow::Result;

use super::tools::{Job, tool};
use super::{CodingAgent, turns, wire};
use crate::event::{Event, EventKind, Status};
use crate::home::Home;
use crate::host::Payload;

pub(crate) static CODEX: CodingAgent = CodingAgent {
    name: "codex",
    title: "Codex",
    moved_by: ("CODEX_HOME", ""),
    usual_folder: ".codex",
    settings: &["hooks.json", "config.toml"],
    events: &[
        ("PreToolUse", EventKind::BeforeTool),
        ("PostToolUse", EventKind::AfterTool),
        ("UserPromptSubmit", EventKind::TurnStart),
        ("PermissionRequest", EventKind::Other),
    ],
    shows_exit_codes: false,
    replaces_results: true,
    tools: &[
        tool("Bash", Job::Shell, &[]),
        tool("apply_patch", Job::Patch, &[("patch", "command")]),
        tool("view_image", Job::Read, &[]),
        tool("spawn_agent", Job::Delegate, &[]),
        tool("collaborationspawn_agent", Job::Delegate, &[]),
        tool("request_user_input", Job::AskUser, &[]),
        tool("update_plan", Job::Plan, &[]),
    ],
    child_markers: &["CODEX_THREAD_ID", "CODEX_SANDBOX"],
    programs: &["codex", "codex.js"],
    read,
    write: |decision| wire::reply(decision, "UserPromptSubmit"),
    guest: |_| None,
};

fn read(agent: &CodingAgent, kind: EventKind, payload: &Payload, home: &Home) -> Result<Event> {
    let mut event = wire::event(agent, kind, payload, "turn_id")?;
    // A call's `cwd` is wherever the model has asked to run it, which makes that no workspace.
    if event.call.is_some() {
        let began_in = turns::current(&event.ids.session, home).and_then(|turn| turn.folder);
        event.cwd = began_in.or_else(|| session_folder(payload)).or(event.cwd);
    }
    if kind == EventKind::AfterTool {
        event.text = payload.rendered("tool_response");
        let result = payload.hint("tool_response").unwrap_or_default();
        wire::finish(agent, &mut event, (Status::Ok, None), result);
    }
    Ok(event)
}

/// Codex starts its hooks in the session's folder. An event that is piped in has no transcript.
fn session_folder(payload: &Payload) -> Option<PathBuf> {
    let transcript: PathBuf = payload.hint("transcript_path")?;
    env::current_dir().ok().filter(|_| transcript.is_file())
}
