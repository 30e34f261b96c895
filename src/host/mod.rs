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

pub(crate) mod coding;
pub(crate) mod hermes;
mod patch;
mod payload;
mod v4a;

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
pub use payload::Payload;
use serde_json::{Map, Value};

use crate::engine::context::HostLayout;
use crate::engine::edit::Edit;
use crate::engine::effects::Action;
use crate::engine::text::spelling::spell_path;
use crate::event::{Author, Decision, Event, EventKind, ToolCall};
use crate::home::Home;

/// The host of a hook whose wiring names none. Examples in policies are calls to its tools.
pub const DEFAULT: &dyn Host = &hermes::Hermes;
pub const ALL: [&dyn Host; 5] =
    [DEFAULT, &coding::CLAUDE, &coding::CODEX, &coding::GEMINI, &coding::OPENCODE];

/// The host that `--host` names. It is never guessed from a payload: the hosts share their keys.
pub fn named(name: &str) -> Result<&'static dyn Host> {
    ALL.into_iter().find(|host| host.name() == name).with_context(|| {
        format!("there is no host `{name}`; use one of {}", ALL.map(Host::name).join(", "))
    })
}

/// What decides whether the guard runs in any host, whichever of them is running.
pub(crate) fn layout(home: &Home) -> HostLayout {
    let mut layout = hermes::layout(home);
    layout.moved.push((spell_path(&home.data), spell_path(home.data_in_profile())));
    layout.settings.push(spell_path(&home.data));
    let mut wired = Vec::new();
    for home in [home].into_iter().chain(&Some(home.root()).filter(|root| root != home)) {
        wired.extend(coding::WiredFolders::load(home).iter());
    }
    layout.wired_folders = wired.iter().map(|(_, folder)| spell_path(folder)).collect();
    let named_here = coding::CODING_AGENTS.map(|agent| (agent, agent.folder(home)));
    for (agent, folder) in wired.into_iter().chain(named_here) {
        layout.settings.extend(agent.settings.iter().map(|file| spell_path(folder.join(file))));
        layout.moved.push((spell_path(folder), spell_path(home.user.join(agent.usual_folder))));
    }
    layout.moved.retain(|(actual, usual)| actual != usual);
    layout
}

/// A host takes any turn that its command line starts for a person's, though a timer may be all there is.
fn author(platform: String, sender: String) -> Author {
    match env::var_os("HERMA_UNATTENDED").is_some_and(|value| !value.is_empty()) {
        true => Author { platform: "cron".into(), sender: String::new() },
        false => Author { platform, sender },
    }
}

pub trait Host: Sync {
    /// As `--host` takes it.
    fn name(&self) -> &'static str;

    /// What people call it.
    fn title(&self) -> &'static str;

    /// Where it keeps the owner's settings.
    fn folder(&self, home: &Home) -> PathBuf;

    /// The adapter for a payload from another host that has loaded this one's hooks.
    fn guest(&self, _payload: &Payload) -> Option<&'static dyn Host> {
        None
    }

    /// Cheap, and first: the supervisor needs it to fail the right way. A payload that does not
    /// name its event is the one that the hook is `wired` to, or else a tool call.
    fn event_kind(&self, payload: &Payload, wired: Option<&str>) -> Result<EventKind>;

    fn event(&self, kind: EventKind, payload: &Payload, home: &Home) -> Result<Event>;

    /// Whether its event after a call holds the result as `text`, and takes another in its place.
    fn replaces_results(&self) -> bool {
        false
    }

    /// Remembers what it says only as a turn begins.
    fn begin_turn(&self, _event: &Event, _home: &Home) -> Result<()> {
        Ok(())
    }

    /// A call to one of its tools.
    fn call(&self, name: String, input: Value) -> ToolCall;

    /// What `call` asks for. An argument of the wrong type is an error.
    fn actions(&self, call: &ToolCall, home: &Home) -> Result<Vec<Action>>;

    /// The arguments that only say how to wait and report.
    fn incidentals(&self) -> &'static [&'static str];

    /// The text that a file tool would leave in each file. `None` if that is not certain.
    fn edits<'a>(&self, call: &'a ToolCall) -> Option<Vec<Edit<'a>>>;

    /// `arguments` as the tool will receive them, given the `schema` of its parameters.
    fn coerce(&self, arguments: &Map<String, Value>, _schema: &Value) -> Value {
        arguments.clone().into()
    }

    fn reply(&self, decision: &Decision) -> String;

    /// Whether it takes a hook's `reply` for a block. A verdict that it would ignore is an error.
    fn reads_as_block(&self, reply: &Map<String, Value>) -> Result<bool> {
        match reply.get("decision") {
            Some(verdict) if verdict != "block" => bail!("its verdict {verdict} is not `block`"),
            verdict => Ok(verdict.is_some()),
        }
    }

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
