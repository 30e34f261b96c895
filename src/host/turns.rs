//! Hermes's turn, model and subagent events, and the tools that steer a turn.

use std::path::PathBuf;

use serde_json::Value;

use super::wire::has_error;
use crate::hook::{Event, EventKind, Outcome, Status, ToolCall};

/// The tool with which a model gives its final answer. The bridge offers it.
pub const RESPOND: &str = "respond";
/// The tools with which a model turns to its user.
pub const WAYS_OUT: [&str; 2] = [RESPOND, "clarify"];
pub const SHELL: &str = "terminal";
pub const COMMAND: &str = "command";
pub const READ_FILE: &str = "read_file";
pub const PATH: &str = "path";
pub const MESSAGE: &str = "message";

/// A tool that the model may call.
#[derive(Debug)]
pub struct OfferedTool {
    pub name: String,
    /// The JSON Schema of its parameters.
    pub schema: Option<Value>,
}

impl OfferedTool {
    /// From a name, or from a definition with or without OpenAI's `function` envelope.
    fn from_listing(mut listing: Value) -> Option<Self> {
        if let Value::String(name) = listing {
            return Some(Self { name, schema: None });
        }
        let mut tool = listing.get_mut("function").map(Value::take).unwrap_or(listing);
        let name = tool.get("name")?.as_str()?.to_owned();
        let schema = ["parameters", "input_schema"]
            .iter()
            .find_map(|key| tool.get_mut(key).map(Value::take));
        Some(Self { name, schema: schema.filter(Value::is_object) })
    }
}

/// The main page of a skill, as the model was shown it.
pub struct ViewedSkill<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Event {
    /// The tools on offer, if the event lists them.
    pub fn offered_tools(&self) -> Option<Vec<OfferedTool>> {
        let listings: Vec<Value> = self.extra.get("tools")?;
        Some(listings.into_iter().filter_map(OfferedTool::from_listing).collect())
    }

    /// The JSON Schema of the called tool's parameters, if the event brings it.
    pub fn tool_schema(&self) -> Option<Value> {
        self.extra.get("tool_schema").filter(Value::is_object).or_else(|| {
            let name = &self.call.as_ref()?.name;
            self.offered_tools()?.into_iter().find(|tool| tool.name == *name)?.schema
        })
    }

    /// What the model would say to end its turn.
    pub fn final_text(&self) -> String {
        let said = |call: &ToolCall| Some(call.input.get(MESSAGE)?.as_str()?.to_owned());
        match self.kind {
            EventKind::BeforeFinish => self.extra.text("final_response"),
            EventKind::ModelText => self.extra.text("text"),
            _ => self.call.as_ref().and_then(said).unwrap_or_default(),
        }
    }

    /// The files edited in a turn that is about to end.
    pub fn changed_paths(&self) -> Vec<PathBuf> {
        self.extra.get("changed_paths").unwrap_or_default()
    }

    /// The session of the subagent that this event announces.
    pub fn child_session(&self) -> Option<String> {
        Some(self.extra.text("child_session_id")).filter(|id| !id.is_empty())
    }

    /// The session in which this turn began, if compression has renamed it since. No event says
    /// so, but a turn's id is `SESSION:TASK:RANDOM` and outlives the change.
    pub fn former_session(&self) -> Option<&str> {
        let (head, _) = self.ids.turn.rsplit_once(':')?;
        let session = head.strip_suffix(&self.ids.task)?.strip_suffix(':')?;
        (session != self.ids.session).then_some(session)
    }

    /// Whether the model's code made this call, not the model itself.
    pub fn is_inner_call(&self) -> bool {
        !self.ids.task.is_empty() && self.ids.turn.is_empty() && self.ids.session.is_empty()
    }
}

impl ToolCall {
    /// Whether the call may run commands without being the terminal: typed into a shell, or from code.
    pub fn runs_commands_indirectly(&self) -> bool {
        matches!(self.name.as_str(), "process" | "process_manage" | "execute_code")
    }

    pub fn runs_a_command(&self) -> bool {
        self.name == SHELL
    }

    pub fn viewed_skill<'a>(&'a self, outcome: &'a Outcome) -> Option<ViewedSkill<'a>> {
        let field = |key| outcome.result.get(key).and_then(Value::as_str);
        let is_main_page = field("file").is_none_or(|file| file.ends_with("SKILL.md"));
        let name = field("name").or_else(|| self.input.get("name")?.as_str())?;
        let text = field("content")?;
        (self.name == "skill_view" && is_main_page).then_some(ViewedSkill { name, text })
    }
}

impl Outcome {
    /// Whether a hook stopped the call, or Hermes's own check of dangerous commands did.
    pub fn never_ran(&self) -> bool {
        let own = self.result.get("status").and_then(Value::as_str);
        let refused = matches!(own, Some("blocked" | "pending_approval" | "approval_required"));
        self.status == Status::Blocked || (refused && self.exit_code == Some(-1))
    }

    /// Some tools report a failure in their result alone, under the status `ok`.
    pub fn admits_failure(&self) -> bool {
        let items = self.result.get("results").and_then(Value::as_array);
        self.result.get("success").is_some_and(|success| success == false)
            || items.is_some_and(|items| !items.is_empty() && items.iter().all(has_error))
    }
}
