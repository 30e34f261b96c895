//! What the host tells a hook, in words that belong to no particular host.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    BeforeTool,
    AfterTool,
    /// A user's turn is about to reach the model.
    TurnStart,
    TurnEnd,
    /// The host reports a response of the model; no reply is honoured.
    AfterModel,
    /// An agent loop asks what to do with a response that is only text.
    ModelText,
    /// The model wants to stop, and may be sent back to work.
    BeforeFinish,
    SessionStart,
    SessionReset,
    SubagentStart,
    SubagentStop,
    Other,
}

/// Each id is empty where the host sent none.
#[derive(Clone, Debug, Default)]
pub struct Ids {
    pub session: String,
    pub task: String,
    pub turn: String,
    /// Shared by the calls of one model response.
    pub response: String,
    pub call: String,
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    pub name: String,
    /// As the model wrote it: not coerced, and not necessarily an object.
    pub input: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The tool ran. A command may still have exited with a failure.
    Ok,
    Error,
    /// A hook or the host stopped the call before it ran.
    Blocked,
    /// Cancelled, timed out, or something this version does not know.
    Interrupted,
}

/// How a tool call ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Status,
    pub exit_code: Option<i64>,
    /// The tool's own result: JSON where it was JSON, else a string.
    pub result: Value,
}

#[derive(Debug)]
pub struct Event {
    pub kind: EventKind,
    pub ids: Ids,
    /// Where the agent started. It does not follow the terminal.
    pub cwd: Option<PathBuf>,
    /// Present in every tool event.
    pub call: Option<ToolCall>,
    /// Read through the accessors in [`crate::host`].
    pub extra: Extra,
}

impl Event {
    /// A call that is about to run in `cwd`, and belongs to no session.
    pub fn before(call: ToolCall, cwd: &Path) -> Self {
        let (ids, extra) = Default::default();
        Self { kind: EventKind::BeforeTool, ids, cwd: Some(cwd.into()), call: Some(call), extra }
    }
}

/// The host's remaining fields, parsed on demand: one of them is the whole conversation.
#[derive(Debug, Default)]
pub struct Extra(pub BTreeMap<String, Box<RawValue>>);

impl Extra {
    /// `None` if the field is absent, null or of another type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.0.get(key)?.get()).ok().flatten()
    }

    /// A string or a number as text; empty for anything else.
    pub fn text(&self, key: &str) -> String {
        match self.get(key) {
            Some(Value::String(text)) => text,
            Some(Value::Number(number)) => number.to_string(),
            _ => String::new(),
        }
    }
}
