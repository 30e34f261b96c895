//! What the host tells a hook, in words that belong to no particular host.

mod call;
mod decision;

use std::path::{Path, PathBuf};

pub use call::{
    Alias, Exit, FetchedPage, OfferedTool, Outcome, Role, Status, ToolCall, ViewedSkill, names,
};
pub use decision::{Decision, RescuedCall};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::engine::context::Reported;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EventKind {
    BeforeTool,
    AfterTool,
    /// A call's result is about to reach the model, and may be replaced.
    ToolResult,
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
    #[default]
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
    /// The session in which this turn began, if the host has renamed it since.
    pub former_session: Option<String>,
    /// The session of the subagent that this event announces.
    pub child_session: Option<String>,
}

/// Who wrote a turn's message.
#[derive(Clone, Debug, Default)]
pub struct Author {
    /// `cli`, `discord`, `cron` and so on.
    pub platform: String,
    /// Empty on the local command line.
    pub sender: String,
}

/// A field that does not belong to the event's kind is empty.
#[derive(Debug, Default)]
pub struct Event {
    pub kind: EventKind,
    /// The name of the host that sent it. Empty for the default one.
    pub host: &'static str,
    pub ids: Ids,
    /// Where the agent started. It does not follow the terminal.
    pub cwd: Option<PathBuf>,
    pub terminal: Reported,
    pub call: Option<ToolCall>,
    /// The JSON Schema of the called tool's parameters. Few hooks need it parsed.
    pub schema: Option<Box<RawValue>>,
    pub outcome: Outcome,
    pub author: Author,
    /// The host can put a question about this call to the owner, and will wait for the answer.
    pub can_prompt: bool,
    pub offered_tools: Vec<OfferedTool>,
    /// The user's message at the start of a turn, what the model would say to end it, or a
    /// call's result on its way to the model.
    pub text: String,
    /// The files edited in a turn that is about to end.
    pub changed_paths: Vec<PathBuf>,
    /// The skills that the host itself has put before the model at the start of a turn.
    pub skills: Vec<ViewedSkill>,
    /// What a call's result, or a turn's message, shows to have ended.
    pub exits: Vec<Exit>,
}

impl Event {
    /// A call that is about to run in `cwd`, and belongs to no session.
    pub fn before(call: ToolCall, cwd: &Path) -> Self {
        let (cwd, call) = (Some(cwd.into()), Some(call));
        Self { kind: EventKind::BeforeTool, cwd, call, ..Self::default() }
    }

    pub(crate) fn tool_schema(&self) -> Option<Value> {
        let sent = self.schema.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok());
        sent.filter(Value::is_object).or_else(|| {
            let name = &self.call.as_ref()?.name;
            self.offered_tools.iter().find(|tool| tool.name == *name)?.schema.clone()
        })
    }

    /// Whether the model's code made this call, not the model itself.
    pub(crate) fn is_inner_call(&self) -> bool {
        !self.ids.task.is_empty() && self.ids.turn.is_empty() && self.ids.session.is_empty()
    }
}
