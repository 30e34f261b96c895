//! The agent hosts that run the hooks. Each has an adapter, which alone knows its wire and tools.
//!
//! A [`Host`] turns a [`Payload`] into an [`Event`], a tool call into the engine's [`Action`]s, and
//! a [`Decision`] into its reply. Everything above it speaks of those, and of no host.
//!
//! ```
//! use herma::engine::{effects::Action, value::Value};
//! use herma::event::Decision;
//! use herma::home::Home;
//!
//! let (host, home) = (herma::host::DEFAULT, Home::of("/home/me"));
//! let payload = br#"{"tool_name":"terminal","tool_input":{"command":"ls"}}"#;
//! let call = host.read_event(payload, &home)?.call.unwrap();
//!
//! let command = Value::literal("ls");
//! assert_eq!(host.actions(&call, &home)?, [Action::Shell { command, folder: None }]);
//! assert_eq!(host.reply(&Decision::Pass), "{}");
//! # anyhow::Ok(())
//! ```

mod edit;
pub(crate) mod hermes;
mod patch;
mod payload;

use anyhow::Result;
pub use edit::Edit;
pub use payload::Payload;
use serde_json::{Map, Value};

use crate::engine::context::HostLayout;
use crate::engine::effects::Action;
use crate::event::{Decision, Event, EventKind, ToolCall};
use crate::home::Home;

/// The host of a hook whose wiring names none. Examples in policies are calls to its tools.
pub const DEFAULT: &dyn Host = &hermes::Hermes;
pub(crate) const ALL: [&dyn Host; 1] = [DEFAULT];

pub trait Host: Sync {
    /// What people call it.
    fn title(&self) -> &'static str;

    /// Cheap, and first: the supervisor needs it to fail the right way. A payload that does not
    /// name its event is the one that the hook is `wired` to, or else a tool call.
    fn event_kind(&self, payload: &Payload, wired: Option<&str>) -> Result<EventKind>;

    fn event(&self, kind: EventKind, payload: &Payload, home: &Home) -> Result<Event>;

    /// A call to one of its tools.
    fn call(&self, name: String, input: Value) -> ToolCall;

    /// What `call` asks for. An argument of the wrong type is an error.
    fn actions(&self, call: &ToolCall, home: &Home) -> Result<Vec<Action>>;

    /// The arguments that only say how to wait and report.
    fn incidentals(&self) -> &'static [&'static str];

    /// The text that a file tool would leave in each file. `None` if that is not certain.
    fn edits<'a>(&self, call: &'a ToolCall) -> Option<Vec<Edit<'a>>>;

    /// `arguments` as the tool will receive them, given the `schema` of its parameters.
    fn coerce(&self, arguments: &Map<String, Value>, schema: &Value) -> Value;

    fn reply(&self, decision: &Decision) -> String;

    /// Whether it takes a hook's `reply` for a block. A verdict that it would ignore is an error.
    fn reads_as_block(&self, reply: &Map<String, Value>) -> Result<bool>;

    fn layout(&self, home: &Home) -> HostLayout;

    /// The variables that it sets for its children.
    fn child_markers(&self) -> &'static [&'static str];

    /// Whether a command line is one of its entry points.
    fn is_own_process(&self, words: &[String]) -> bool;

    /// The event in `bytes`, for a reader that is no hook.
    fn read_event(&self, bytes: &[u8], home: &Home) -> Result<Event> {
        let payload = Payload::parse(bytes)?;
        self.event(self.event_kind(&payload, None)?, &payload, home)
    }
}
