//! Gemini CLI.

use anyhow::Result;
use serde_json::Value;

use super::tools::{Job, Tool, tool};
use super::{CodingAgent, wire};
use crate::event::{Decision, Event, EventKind, Status};
use crate::home::Home;
use crate::host::Payload;

pub(crate) static GEMINI: CodingAgent = CodingAgent {
    name: "gemini",
    title: "Gemini CLI",
    moved_by: ("GEMINI_CLI_HOME", ".gemini"),
    usual_folder: ".gemini",
    settings: &["settings.json", "trustedFolders.json"],
    events: &[
        ("BeforeTool", EventKind::BeforeTool),
        ("AfterTool", EventKind::AfterTool),
        ("BeforeAgent", EventKind::TurnStart),
        ("AfterAgent", EventKind::BeforeFinish),
    ],
    shows_exit_codes: true,
    replaces_results: true,
    tools: TOOLS,
    child_markers: &["GEMINI_CLI"],
    programs: &["gemini", "gemini.js"],
    read,
    write,
    guest: |_| None,
};

const SEARCH: &[(&str, &str)] = &[("path", "dir_path"), ("file_glob", "include_pattern")];

const TOOLS: &[Tool] = &[
    tool(
        "run_shell_command",
        Job::Shell,
        &[("workdir", "dir_path"), ("background", "is_background")],
    ),
    tool("read_file", Job::Read, &[("path", "file_path")]),
    tool("read_many_files", Job::ReadMany, &[]),
    tool("write_file", Job::Write, &[("path", "file_path")]),
    tool("replace", Job::Edit, &[("path", "file_path"), ("replace_all", "allow_multiple")]),
    tool("grep_search", Job::Search, SEARCH),
    tool("search_file_content", Job::Search, SEARCH),
    tool("glob", Job::List, SEARCH),
    tool("list_directory", Job::List, SEARCH),
    tool("web_fetch", Job::FetchFromProse, &[]),
    tool("google_web_search", Job::WebSearch, &[]),
    tool("invoke_agent", Job::Delegate, &[]),
    tool("ask_user", Job::AskUser, &[]),
    tool("write_todos", Job::Plan, &[]),
    tool("save_memory", Job::Talk, &[]),
    tool("update_topic", Job::Talk, &[]),
];

/// Opens the reason for holding an answer. That comes back as a prompt, and begins no turn.
const HELD: &str = "[Herma has held your answer] ";

fn read(agent: &CodingAgent, kind: EventKind, payload: &Payload, home: &Home) -> Result<Event> {
    let mut event = wire::event(agent, kind, payload, "timestamp")?;
    wire::join_turn(&mut event, home);
    match kind {
        EventKind::TurnStart if event.text.starts_with(HELD) => event.kind = EventKind::Other,
        EventKind::BeforeFinish => event.text = payload.label("prompt_response"),
        EventKind::AfterTool => {
            let response = payload.object("tool_response").unwrap_or_default();
            event.text = response.rendered("llmContent");
            let result: Value = response.hint("llmContent").unwrap_or_default();
            let code = result.as_str().and_then(exit_code);
            let has_failed = response.has("error") && code.unwrap_or(0) == 0;
            let status = if has_failed { Status::Error } else { Status::Ok };
            wire::finish(agent, &mut event, (status, code), result);
        }
        _ => {}
    }
    Ok(event)
}

/// From the lines that close a command's result. Success has no line of its own.
fn exit_code(result: &str) -> Option<i64> {
    let (before, _) = result.rsplit_once("\nProcess Group PGID: ")?;
    let last = before.lines().rfind(|line| !line.starts_with("Background PIDs: "))?;
    match last.strip_prefix("Exit Code: ") {
        Some(code) => code.parse().ok(),
        None => (!last.starts_with("Signal: ")).then_some(0),
    }
}

fn write(decision: &Decision) -> Value {
    let held = match decision {
        Decision::Continue(message) => Some(Decision::Continue(format!("{HELD}{message}"))),
        _ => None,
    };
    wire::reply(held.as_ref().unwrap_or(decision), "BeforeAgent")
}
