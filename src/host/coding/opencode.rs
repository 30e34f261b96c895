//! OpenCode. It has no command hooks, so a plugin passes on the two arguments of each of its own.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::tools::{Job, Tool, tool};
use super::{CodingAgent, wire};
use crate::event::{Decision, Event, EventKind, Status};
use crate::home::Home;
use crate::host::{Host, Payload};

pub(crate) static OPENCODE: CodingAgent = CodingAgent {
    name: "opencode",
    title: "OpenCode",
    moved_by: ("XDG_CONFIG_HOME", "opencode"),
    usual_folder: ".config/opencode",
    settings: &["plugins/herma.js"],
    events: &[
        ("tool.execute.before", EventKind::BeforeTool),
        ("tool.execute.after", EventKind::AfterTool),
        ("chat.message", EventKind::TurnStart),
        ("session.created", EventKind::SubagentStart),
    ],
    shows_exit_codes: true,
    replaces_results: true,
    tools: TOOLS,
    child_markers: &["OPENCODE_PID"],
    programs: &["opencode", ".opencode", "opencode.exe"],
    read,
    write,
    guest: |_| None,
};

const FILE: &[(&str, &str)] = &[
    ("path", "filePath"),
    ("old_string", "oldString"),
    ("new_string", "newString"),
    ("replace_all", "replaceAll"),
];

const TOOLS: &[Tool] = &[
    tool("bash", Job::Shell, &[("workdir", "workdir")]),
    tool("read", Job::Read, FILE),
    tool("write", Job::Write, FILE),
    tool("edit", Job::Edit, FILE),
    tool("multiedit", Job::Edit, FILE),
    tool("apply_patch", Job::Patch, &[("patch", "patchText")]),
    tool("patch", Job::Patch, &[("patch", "patchText")]),
    tool("grep", Job::Search, &[("file_glob", "include")]),
    tool("glob", Job::List, &[]),
    tool("list", Job::List, &[]),
    tool("webfetch", Job::Fetch, &[]),
    tool("websearch", Job::WebSearch, &[]),
    tool("task", Job::Delegate, &[]),
    tool("question", Job::AskUser, &[]),
    tool("todowrite", Job::Plan, &[]),
];

fn read(agent: &CodingAgent, kind: EventKind, payload: &Payload, home: &Home) -> Result<Event> {
    let (input, output) = (payload.object("input")?, payload.object("output")?);
    let mut event = wire::in_folder(agent, kind, payload.text("directory")?.map(PathBuf::from));
    event.ids.session = input.text("sessionID")?.unwrap_or_default();
    event.ids.call = input.label("callID");
    wire::join_turn(&mut event, home);
    let call = |arguments: &Payload| {
        let name = input.text("tool")?.context("the event has no `input.tool`")?;
        anyhow::Ok(Some(agent.call(name, arguments.field("args")?.unwrap_or_default())))
    };
    match kind {
        EventKind::BeforeTool => event.call = call(&output)?,
        EventKind::AfterTool => {
            event.call = call(&input)?;
            event.text = output.rendered(if output.has("output") { "output" } else { "content" });
            let code = output.object("metadata").ok().and_then(|about| about.hint("exit"));
            let status = if output.has("error") { Status::Error } else { Status::Ok };
            let result = ["output", "content", "error"].iter().find_map(|key| output.hint(key));
            wire::finish(agent, &mut event, (status, code), result.unwrap_or_default());
        }
        EventKind::TurnStart => {
            event.ids.turn = output.object("message")?.label("id");
            let parts: Vec<Value> = output.hint("parts").unwrap_or_default();
            let typed =
                parts.iter().filter(|part| part.get("synthetic").is_none_or(|it| it != true));
            let texts: Vec<_> = typed.filter_map(|part| part.get("text")?.as_str()).collect();
            event.text = texts.join("\n");
        }
        EventKind::SubagentStart => event.ids.child_session = output.text("sessionID")?,
        _ => {}
    }
    Ok(event)
}

fn write(decision: &Decision) -> Value {
    match decision {
        Decision::Context(text) => json!({"context": text}),
        Decision::Replace(result) => json!({"result": result}),
        other => wire::reply(other, ""),
    }
}
