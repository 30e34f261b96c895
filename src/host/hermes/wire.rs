//! Hermes's hook payloads and replies.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

use super::{notices, outcome, tools};
use crate::engine::context::Reported;
use crate::engine::value;
use crate::event::{Decision, Event, EventKind, Ids, OfferedTool, ToolCall, names};
use crate::home::Home;
use crate::host::{Payload, author};

const EVENTS: [(&str, EventKind); 12] = [
    ("pre_tool_call", EventKind::BeforeTool),
    ("post_tool_call", EventKind::AfterTool),
    ("transform_tool_result", EventKind::ToolResult),
    ("pre_llm_call", EventKind::TurnStart),
    ("on_session_end", EventKind::TurnEnd),
    ("post_api_request", EventKind::AfterModel),
    ("llm_response", EventKind::ModelText),
    ("pre_verify", EventKind::BeforeFinish),
    ("on_session_start", EventKind::SessionStart),
    ("on_session_reset", EventKind::SessionReset),
    ("subagent_start", EventKind::SubagentStart),
    ("subagent_stop", EventKind::SubagentStop),
];

pub(crate) fn event_kind(name: &str) -> EventKind {
    match EVENTS.iter().find(|(known, _)| *known == name) {
        Some((_, kind)) => *kind,
        None if name.is_empty() => EventKind::BeforeTool,
        None => EventKind::Other,
    }
}

pub(crate) fn event_name(kind: EventKind) -> &'static str {
    EVENTS.iter().find(|(_, known)| *known == kind).map_or("other", |(name, _)| name)
}

pub(crate) fn event(kind: EventKind, payload: &Payload, home: &Home) -> Result<Event> {
    let extra = payload.object("extra")?;
    let call = match kind {
        EventKind::BeforeTool | EventKind::AfterTool | EventKind::ToolResult => Some(tools::call(
            payload.text("tool_name")?.context("the event has no `tool_name`")?,
            payload.field("tool_input")?.unwrap_or_default(),
        )),
        _ => None,
    };
    let finished = call.as_ref().filter(|_| kind == EventKind::AfterTool);
    let said = |call: &ToolCall| Some(call.input.get(names::MESSAGE)?.as_str()?.to_owned());
    let offered: Vec<Value> = extra.hint("tools").unwrap_or_default();
    let cwd = payload.text("cwd")?.map(PathBuf::from);
    let mut event = Event {
        kind,
        ids: ids(payload.text("session_id")?.unwrap_or_default(), &extra),
        cwd: cwd.or_else(|| env::current_dir().ok()).map(|cwd| starting_folder(cwd, home)),
        terminal: terminal(&extra),
        schema: extra.hint("tool_schema"),
        outcome: finished.map(|call| outcome::of(call, &extra)).unwrap_or_default(),
        author: author(extra.label("platform"), extra.label("sender_id")),
        offered_tools: offered.into_iter().filter_map(offered_tool).collect(),
        text: match kind {
            EventKind::TurnStart => user_message(extra.hint("user_message").unwrap_or_default()),
            EventKind::ToolResult => match extra.field("result")? {
                Some(Value::String(text)) => text,
                other => other.context("the event has no `result`")?.to_string(),
            },
            EventKind::BeforeFinish => extra.label("final_response"),
            EventKind::ModelText => extra.label("text"),
            _ => call.as_ref().and_then(said).unwrap_or_default(),
        },
        changed_paths: extra.hint("changed_paths").unwrap_or_default(),
        call,
        ..Event::default()
    };
    match (kind, &event.call) {
        (EventKind::TurnStart, _) => {
            // Only the bridge sends the system prompt.
            let prompt = extra.label("system_prompt");
            event.skills =
                [&prompt, &event.text].into_iter().flat_map(|it| notices::skills(it)).collect();
            event.exits = notices::exits_in(&event.text);
        }
        (EventKind::AfterTool, Some(call)) => {
            event.exits = notices::exits_of(call, &event.outcome.result)
        }
        _ => {}
    }
    Ok(event)
}

fn ids(session: String, extra: &Payload) -> Ids {
    let (task, turn) = (extra.label("task_id"), extra.label("turn_id"));
    // No event says that compression has renamed a session, but a turn's id is
    // `SESSION:TASK:RANDOM` and outlives the change.
    let began_in = || turn.rsplit_once(':')?.0.strip_suffix(&task)?.strip_suffix(':');
    Ids {
        former_session: began_in().filter(|former| *former != session).map(Into::into),
        child_session: Some(extra.label("child_session_id")).filter(|id| !id.is_empty()),
        response: extra.label("api_request_id"),
        call: extra.label("tool_call_id"),
        session,
        task,
        turn,
    }
}

/// Only the bridge reports the folders. Shell hooks are told the back end in a variable.
fn terminal(extra: &Payload) -> Reported {
    let told = |key| extra.hint(key).filter(|text: &String| !text.is_empty());
    let folder = |key| told(key).map(|path| value::Value::literal(&path).into());
    let backend = told("terminal_backend").or_else(|| env::var("TERMINAL_ENV").ok());
    let backend = backend.filter(|name| !matches!(name.as_str(), "" | "local"));
    Reported {
        folder: folder("terminal_cwd"),
        file_folder: folder("file_cwd"),
        backend: backend.as_deref().map(value::Value::literal),
        starts_anew: false,
    }
}

/// Where the agent starts, for a Hermes process in `cwd`. A gateway service runs in its profile's
/// folder, while its agents start in the configured one, or else in the home folder.
fn starting_folder(cwd: PathBuf, home: &Home) -> PathBuf {
    if cwd != home.profile && cwd != home.root().profile {
        return cwd;
    }
    let configured = env::var_os("TERMINAL_CWD").map(|folder| home.expand(folder.as_ref()));
    configured.filter(|folder| folder.is_absolute()).unwrap_or_else(|| home.user.clone())
}

/// With an image attached, the message is a list of parts.
fn user_message(message: Value) -> String {
    match message {
        Value::String(text) => text,
        Value::Array(parts) => {
            let texts = parts.iter().filter_map(|part| part.get("text")?.as_str());
            texts.collect::<Vec<_>>().join("\n")
        }
        _ => String::new(),
    }
}

/// From a name, or from a definition with or without OpenAI's `function` envelope.
fn offered_tool(mut listing: Value) -> Option<OfferedTool> {
    if let Value::String(name) = listing {
        return Some(OfferedTool { name, schema: None });
    }
    let mut tool = listing.get_mut("function").map(Value::take).unwrap_or(listing);
    let name = tool.get("name")?.as_str()?.to_owned();
    let schema =
        ["parameters", "input_schema"].iter().find_map(|key| tool.get_mut(key).map(Value::take));
    Some(OfferedTool { name, schema: schema.filter(Value::is_object) })
}

pub(crate) fn reply(decision: &Decision) -> String {
    let reply = match decision {
        Decision::Pass => json!({}),
        Decision::Block(reason) | Decision::Prompt(reason) => {
            json!({"decision": "block", "reason": reason})
        }
        Decision::Ask { reason, code } => {
            json!({"decision": "block", "reason": reason, "code": code})
        }
        Decision::Replace(result) => json!({"result": result}),
        Decision::Context(text) => json!({"context": text}),
        Decision::Continue(message) => json!({"action": "continue", "message": message}),
        Decision::Calls(calls) => json!({"tool_calls": calls}),
    };
    reply.to_string()
}

/// A block has two spellings. Hermes takes a verdict that it does not know for no objection.
pub(crate) fn reads_as_block(reply: &Map<String, Value>) -> Result<bool> {
    let verdicts = || ["decision", "action"].iter().filter_map(|key| reply.get(*key));
    let is_known = |verdict: &Value| {
        verdict.is_null()
            || ["allow", "approve", "continue", "modify"].iter().any(|it| verdict == it)
    };
    match verdicts().find(|verdict| !is_known(verdict)) {
        _ if verdicts().any(|verdict| verdict == "block") => Ok(true),
        Some(verdict) => bail!("its verdict {verdict} is not one that Hermes knows"),
        None => Ok(false),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::Status;

    fn parse(text: &str) -> Result<Event> {
        crate::host::DEFAULT.read_event(text.as_bytes(), &Home::of("/h"))
    }

    #[test]
    fn a_bom_crlf_unknown_fields_and_bare_constants_are_accepted() {
        let text = "\u{feff}{\r\n\"tool_name\":\"t\",\"new\":1,\"tool_input\":{\"a\":NaN,\"b\":\"\\\"NaN\",\"c\":-Infinity}}\r\n";
        let event = parse(text).unwrap();
        assert_eq!(event.kind, EventKind::BeforeTool);
        assert_eq!(event.call.unwrap().input, json!({"a": null, "b": "\"NaN", "c": null}));
    }

    #[test]
    fn a_wrong_field_is_named() {
        assert!(parse(r#"{"tool_name":5}"#).unwrap_err().to_string().contains("`tool_name`"));
        assert!(parse("[]").unwrap_err().to_string().contains("JSON object"));
    }

    #[test]
    fn a_failing_command_is_ok_with_an_exit_code() {
        let text = r#"{"hook_event_name":"post_tool_call","tool_name":"terminal",
            "extra":{"status":"ok","result":"{\"exit_code\": 3, \"error\": null}"}}"#;
        let outcome = parse(text).unwrap().outcome;
        assert_eq!((outcome.status, outcome.exit_code), (Status::Ok, Some(3)));
    }
}
