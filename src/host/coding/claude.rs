//! Claude Code.

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::tools::{Job, Tool, tool};
use super::{CodingAgent, guests, wire};
use crate::event::{Decision, Event, EventKind, Status, ToolCall};
use crate::home::Home;
use crate::host::Payload;

pub(crate) static CLAUDE: CodingAgent = CodingAgent {
    name: "claude",
    title: "Claude Code",
    moved_by: ("CLAUDE_CONFIG_DIR", ""),
    usual_folder: ".claude",
    settings: &["settings.json"],
    events: &[
        ("PreToolUse", EventKind::BeforeTool),
        ("PostToolUse", EventKind::AfterTool),
        ("PostToolUseFailure", EventKind::AfterTool),
        ("UserPromptSubmit", EventKind::TurnStart),
        ("Stop", EventKind::BeforeFinish),
        ("PermissionRequest", EventKind::Other),
        ("PermissionDenied", EventKind::Other),
    ],
    shows_exit_codes: true,
    replaces_results: true,
    tools: TOOLS,
    child_markers: &["CLAUDECODE"],
    programs: &["claude", "claude.exe"],
    read,
    write,
    guest: guests::recognise,
};

const FILE_PATH: &[(&str, &str)] = &[("path", "file_path")];

const TOOLS: &[Tool] = &[
    tool("Bash", Job::Shell, &[("background", "run_in_background")]),
    tool("Monitor", Job::Watch, &[]),
    tool("PowerShell", Job::ForeignShell, &[]),
    tool("Read", Job::Read, FILE_PATH),
    tool("Write", Job::Write, FILE_PATH),
    tool("Edit", Job::Edit, FILE_PATH),
    tool("MultiEdit", Job::Edit, FILE_PATH),
    tool("NotebookEdit", Job::Edit, &[("path", "notebook_path")]),
    tool("Grep", Job::Search, &[("file_glob", "glob")]),
    tool("Glob", Job::List, &[]),
    tool("LS", Job::List, &[]),
    tool("WebFetch", Job::Fetch, &[]),
    tool("WebSearch", Job::WebSearch, &[]),
    tool("Agent", Job::Delegate, &[]),
    tool("Task", Job::Delegate, &[]),
    tool("AskUserQuestion", Job::AskUser, &[]),
    tool("TodoWrite", Job::Plan, &[]),
    tool("TaskCreate", Job::Plan, &[]),
    tool("TaskUpdate", Job::Plan, &[]),
    tool("ExitPlanMode", Job::Plan, &[]),
    tool("CronCreate", Job::Talk, &[]),
    tool("ReportFindings", Job::Talk, &[]),
    tool("ScheduleWakeup", Job::Talk, &[]),
    tool("SendMessage", Job::Talk, &[]),
    tool("Skill", Job::Talk, &[]),
    tool("ToolSearch", Job::Talk, &[]),
];

fn read(agent: &CodingAgent, kind: EventKind, payload: &Payload, _: &Home) -> Result<Event> {
    let mut event = wire::event(agent, kind, payload, "prompt_id")?;
    // `cwd` follows the terminal. No project can set these two variables for a hook.
    event.terminal.starts_anew = false;
    let project = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let holds_terminal = |it: &PathBuf| event.cwd.as_ref().is_some_and(|cwd| cwd.starts_with(it));
    if let Some(project) = project.filter(|it| it.is_absolute() && holds_terminal(it)) {
        event.cwd = Some(project);
    }
    event.can_prompt = env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|it| it != "0");

    if let (EventKind::AfterTool, Some(call)) = (kind, &event.call) {
        let (ending, result) = match payload.hint::<String>("error") {
            Some(error) => (failure(&error, payload), error.into()),
            None => {
                event.text = payload.json("tool_response").into();
                let response = payload.hint("tool_response").unwrap_or_default();
                (success(call, &response), response)
            }
        };
        wire::finish(agent, &mut event, ending, result);
    }
    Ok(event)
}

fn failure(error: &str, payload: &Payload) -> (Status, Option<i64>) {
    let code = || error.lines().next()?.strip_prefix("Exit code ")?.parse().ok();
    match code() {
        _ if payload.hint("is_interrupt") == Some(true) => (Status::Interrupted, None),
        Some(code) => (Status::Ok, Some(code)),
        None => (Status::Error, None),
    }
}

fn success(call: &ToolCall, response: &Value) -> (Status, Option<i64>) {
    let has = |key| response.get(key).is_some_and(|value| !value.is_null() && value != false);
    match () {
        _ if has("interrupted") => (Status::Interrupted, None),
        // A command that takes too long is moved to the background.
        _ if has("backgroundTaskId") || call.runs_in_background() => (Status::Ok, None),
        // It takes the 1 of `grep`, `diff` and `test` for success.
        _ => (Status::Ok, Some(has("returnCodeInterpretation").into())),
    }
}

fn write(decision: &Decision) -> Value {
    match decision {
        Decision::Prompt(reason) => json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "ask",
            "permissionDecisionReason": reason,
        }}),
        Decision::Replace(result) => {
            // It takes only the shape of the tool's own result. A notice gets that of a command's.
            let output = serde_json::from_str(result)
                .unwrap_or_else(|_| json!({"stdout": result, "stderr": "", "interrupted": false}));
            json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}})
        }
        other => wire::reply(other, "UserPromptSubmit"),
    }
}
