//! Hermes's hook payloads and replies.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::hook::{Decision, Event, EventKind, Extra, Ids, Outcome, Status, ToolCall};
use crate::text::without_bare_constants;

const EVENTS: [(&str, EventKind); 11] = [
    ("pre_tool_call", EventKind::BeforeTool),
    ("post_tool_call", EventKind::AfterTool),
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

pub fn event_kind(name: &str) -> EventKind {
    match EVENTS.iter().find(|(known, _)| *known == name) {
        Some((_, kind)) => *kind,
        None if name.is_empty() => EventKind::BeforeTool,
        None => EventKind::Other,
    }
}

pub fn event_name(kind: EventKind) -> &'static str {
    EVENTS.iter().find(|(_, known)| *known == kind).map_or("other", |(name, _)| name)
}

/// A payload whose kind is known, though its other fields may yet prove wrong.
pub struct Payload<'a> {
    pub kind: EventKind,
    fields: BTreeMap<String, Cow<'a, RawValue>>,
}

impl<'a> Payload<'a> {
    /// A payload that does not name its event is the one `wired_to`, or else a tool call.
    pub fn parse(bytes: &'a [u8], wired_to: Option<&str>) -> Result<Self> {
        let bytes = without_bom(bytes);
        let fields = match serde_json::from_slice::<BTreeMap<String, &RawValue>>(bytes) {
            Ok(fields) => {
                fields.into_iter().map(|(key, value)| (key, Cow::Borrowed(value))).collect()
            }
            Err(_) => serde_json::from_slice(&without_bare_constants(bytes))
                .context("the event is not one JSON object")?,
        };
        let mut payload = Self { kind: EventKind::BeforeTool, fields };
        let name: Option<String> = payload.field("hook_event_name")?;
        payload.kind = event_kind(name.as_deref().or(wired_to).unwrap_or_default());
        Ok(payload)
    }

    pub fn event(self) -> Result<Event> {
        let extra = Extra(self.field("extra")?.unwrap_or_default());
        let call = match self.kind {
            EventKind::BeforeTool | EventKind::AfterTool => Some(ToolCall {
                name: self.text("tool_name")?.context("the event has no `tool_name`")?,
                input: self.field("tool_input")?.unwrap_or_default(),
            }),
            _ => None,
        };
        let ids = Ids {
            session: self.text("session_id")?.unwrap_or_default(),
            task: extra.text("task_id"),
            turn: extra.text("turn_id"),
            response: extra.text("api_request_id"),
            call: extra.text("tool_call_id"),
        };
        Ok(Event { kind: self.kind, ids, cwd: self.text("cwd")?.map(PathBuf::from), call, extra })
    }

    fn text(&self, key: &str) -> Result<Option<String>> {
        Ok(self.field(key)?.filter(|text: &String| !text.is_empty()))
    }

    fn field<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let raw = self.fields.get(key).map_or("null", |raw| raw.get());
        serde_json::from_str(raw).with_context(|| format!("the event's `{key}` cannot be read"))
    }
}

impl Event {
    /// The chat platform of a turn: `cli`, `discord`, `cron` and so on.
    pub fn platform(&self) -> String {
        self.extra.text("platform")
    }

    /// Who wrote the turn's message. It is empty on the local command line.
    pub fn sender(&self) -> String {
        self.extra.text("sender_id")
    }

    /// The terminal's true directory, which only the bridge can report.
    pub fn terminal_cwd(&self) -> Option<String> {
        self.extra.get("terminal_cwd").filter(|path: &String| !path.is_empty())
    }

    /// Where a file tool resolves relative paths, if the bridge knows that to be elsewhere.
    pub fn file_cwd(&self) -> Option<String> {
        self.extra.get("file_cwd").filter(|path: &String| !path.is_empty())
    }

    /// The terminal's back end, if the bridge reports one: `local`, `docker`, `ssh` and so on.
    pub fn terminal_backend(&self) -> Option<String> {
        self.extra.get("terminal_backend").filter(|name: &String| !name.is_empty())
    }

    /// How the call of an [`EventKind::AfterTool`] event ended.
    pub fn outcome(&self) -> Outcome {
        let result = match self.extra.get("result").unwrap_or_default() {
            Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
            other => other,
        };

        let status = match self.extra.text("status").as_str() {
            "" if has_error(&result) => Status::Error,
            "" | "ok" => Status::Ok,
            "error" => Status::Error,
            "blocked" => Status::Blocked,
            _ => Status::Interrupted,
        };
        Outcome { status, exit_code: result.get("exit_code").and_then(Value::as_i64), result }
    }
}

/// Whether a tool's result, or one item of it, names an error.
pub(super) fn has_error(result: &Value) -> bool {
    result.get("error").is_some_and(|error| !error.is_null() && error != "")
}

pub fn encode(decision: &Decision) -> String {
    let reply = match decision {
        Decision::Pass => json!({}),
        Decision::Block(reason) => json!({"decision": "block", "reason": reason}),
        Decision::Context(text) => json!({"context": text}),
        Decision::Continue(message) => json!({"action": "continue", "message": message}),
        Decision::Calls(calls) => json!({"tool_calls": calls}),
    };
    reply.to_string()
}

/// Whether Hermes reads `reply` as a block, in either of its spellings.
pub fn is_block(reply: &Map<String, Value>) -> bool {
    ["decision", "action"].iter().any(|key| reply.get(*key).is_some_and(|value| value == "block"))
}

/// The verdict in `reply` that Hermes does not know, and would take for no objection.
pub fn unknown_verdict(reply: &Map<String, Value>) -> Option<&Value> {
    let is_known = |value: &&Value| {
        value.is_null()
            || ["allow", "approve", "continue", "modify"].iter().any(|known| *value == known)
    };
    ["decision", "action"]
        .iter()
        .filter_map(|key| reply.get(*key))
        .find(|value| !is_known(value) && !is_block(reply))
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Event> {
        Payload::parse(text.as_bytes(), None)?.event()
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
        let outcome = parse(text).unwrap().outcome();
        assert_eq!((outcome.status, outcome.exit_code), (Status::Ok, Some(3)));
    }
}
