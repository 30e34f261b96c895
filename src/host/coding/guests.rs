//! Cursor and Copilot CLI, which load Claude Code's hooks too. This follows their documentation,
//! and has been run against neither.
//!
//! Neither is sure to honour an *ask*, and each spells a denial its own way.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::tools::{Job, Tool, tool};
use super::{CLAUDE, CodingAgent, wire};
use crate::event::{Decision, Event, EventKind, Status};
use crate::home::Home;
use crate::host::{Host, Payload};

static GUEST: CodingAgent = CodingAgent {
    name: "guest",
    title: "Cursor or Copilot CLI",
    events: &[
        ("preToolUse", EventKind::BeforeTool),
        ("PreToolUse", EventKind::BeforeTool),
        ("postToolUse", EventKind::AfterTool),
        ("PostToolUse", EventKind::AfterTool),
        ("postToolUseFailure", EventKind::AfterTool),
        ("PostToolUseFailure", EventKind::AfterTool),
    ],
    shows_exit_codes: false,
    replaces_results: false,
    tools: TOOLS,
    read,
    write,
    guest: |_| None,
    ..CLAUDE
};

/// Copilot may send its own arguments under the name of Claude Code's tool, or that tool's.
const FILE: &[(&str, &str)] = &[
    ("path", "file_path"),
    ("path", "path"),
    ("content", "content"),
    ("content", "file_text"),
    ("old_string", "old_string"),
    ("old_string", "old_str"),
    ("new_string", "new_string"),
    ("new_string", "new_str"),
];

const TOOLS: &[Tool] = &[
    tool("Shell", Job::Shell, &[("workdir", "working_directory")]),
    tool("Bash", Job::Shell, &[]),
    tool("bash", Job::Shell, &[]),
    tool("powershell", Job::ForeignShell, &[]),
    tool("Read", Job::Read, FILE),
    tool("view", Job::Read, FILE),
    tool("Write", Job::Write, FILE),
    tool("create", Job::Write, FILE),
    tool("Edit", Job::Edit, FILE),
    tool("edit", Job::Edit, FILE),
    tool("Delete", Job::Delete, FILE),
    tool("Grep", Job::Search, &[("file_glob", "glob")]),
    tool("grep", Job::Search, &[("file_glob", "glob")]),
    tool("WebFetch", Job::Fetch, &[]),
    tool("web_fetch", Job::Fetch, &[]),
];

/// Claude Code sends none of these keys.
pub(super) fn recognise(payload: &Payload) -> Option<&'static dyn Host> {
    let keys = ["cursor_version", "conversation_id", "toolName", "sessionId", "timestamp"];
    let is_cursors = payload.label("hook_event_name") == "preToolUse";
    (is_cursors || keys.iter().any(|key| payload.has(key))).then_some(&GUEST)
}

fn read(agent: &CodingAgent, kind: EventKind, payload: &Payload, _: &Home) -> Result<Event> {
    let first = |keys: &[&str]| keys.iter().find_map(|key| payload.text(key).ok().flatten());
    let root = payload.hint::<Vec<PathBuf>>("workspace_roots").and_then(|it| it.into_iter().next());
    let mut event = wire::in_folder(agent, kind, first(&["cwd"]).map(Into::into).or(root.clone()));
    event.cwd = root.or(event.cwd);
    event.ids.session = first(&["session_id", "sessionId", "conversation_id"]).unwrap_or_default();
    event.ids.call = payload.label("tool_use_id");
    if matches!(kind, EventKind::BeforeTool | EventKind::AfterTool) {
        let name = first(&["tool_name", "toolName"]).context("the event names no tool")?;
        let input = match payload.field("tool_input")?.or(payload.field("toolArgs")?) {
            Some(Value::String(text)) => {
                serde_json::from_str(&text).context("the tool's arguments are not JSON")?
            }
            input => input.unwrap_or_default(),
        };
        event.call = Some(agent.call(name, input));
    }
    if kind == EventKind::AfterTool {
        wire::finish(agent, &mut event, (Status::Ok, None), Value::Null);
    }
    Ok(event)
}

fn write(decision: &Decision) -> Value {
    let (Decision::Block(reason) | Decision::Ask { reason, .. }) = decision else {
        return json!({});
    };
    json!({
        "decision": "block", "reason": reason,
        "permission": "deny", "agent_message": reason, "user_message": reason,
        "permissionDecision": "deny", "permissionDecisionReason": reason,
    })
}
