//! The coding agents: Claude Code, Codex, Gemini CLI and OpenCode.
//!
//! They have much the same events and tools under different names, so each is a [`CodingAgent`]:
//! two tables, and a function for each thing that it does its own way.

mod claude;
mod codex;
mod gemini;
mod guests;
mod opencode;
mod tools;
mod turns;
mod wire;
mod wired;

use std::path::PathBuf;

use anyhow::{Result, bail};
pub(crate) use claude::CLAUDE;
pub(crate) use codex::CODEX;
pub(crate) use gemini::GEMINI;
pub(crate) use opencode::OPENCODE;
use serde_json::Value;
use tools::Tool;
pub(crate) use wired::WiredFolders;

use super::{Edit, Host, Payload};
use crate::engine::effects::Action;
use crate::engine::path::file_name;
use crate::engine::text;
use crate::event::{Decision, Event, EventKind, ToolCall};
use crate::home::Home;

pub(crate) const CODING_AGENTS: [&CodingAgent; 4] = [&CLAUDE, &CODEX, &GEMINI, &OPENCODE];

pub(crate) struct CodingAgent {
    pub name: &'static str,
    pub title: &'static str,
    /// The variable that moves its folder, and the folder's path from there.
    pub moved_by: (&'static str, &'static str),
    /// Its folder's path from the owner's home, unless it was moved.
    pub usual_folder: &'static str,
    /// The files in that folder that decide whether the hooks run.
    pub settings: &'static [&'static str],
    /// Those of the kind [`EventKind::Other`] name a tool, but are known not to start one.
    pub events: &'static [(&'static str, EventKind)],
    /// Without that, no command can be shown to have succeeded.
    pub shows_exit_codes: bool,
    replaces_results: bool,
    tools: &'static [Tool],
    child_markers: &'static [&'static str],
    /// The file names of its entry points.
    programs: &'static [&'static str],
    read: fn(&Self, EventKind, &Payload, &Home) -> Result<Event>,
    write: fn(&Decision) -> Value,
    /// Who has really sent a payload, if other hosts load this one's hooks too.
    guest: fn(&Payload) -> Option<&'static dyn Host>,
}

impl CodingAgent {
    /// The value of the variable that moves its folder, if that is set.
    pub(crate) fn moved_to(&self, home: &Home) -> Option<PathBuf> {
        home.folder_in(self.moved_by.0).ok()?
    }

    fn tool(&self, name: &str) -> Option<&'static Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }
}

impl Host for CodingAgent {
    fn name(&self) -> &'static str {
        self.name
    }

    fn title(&self) -> &'static str {
        self.title
    }

    fn folder(&self, home: &Home) -> PathBuf {
        match self.moved_to(home) {
            Some(moved) => moved.join(self.moved_by.1).components().collect(),
            None => home.user.join(self.usual_folder),
        }
    }

    fn guest(&self, payload: &Payload) -> Option<&'static dyn Host> {
        (self.guest)(payload)
    }

    fn event_kind(&self, payload: &Payload, wired: Option<&str>) -> Result<EventKind> {
        let name = payload.text("hook_event_name")?;
        let Some(name) = name.as_deref().or(wired) else { return Ok(EventKind::BeforeTool) };
        match self.events.iter().find(|(known, _)| *known == name) {
            Some((_, kind)) => Ok(*kind),
            None if payload.has("tool_name") => bail!(
                "the event holds a tool call, but its name {} is none of {}'s; the hook's `--host` \
                 must name the host that runs it",
                text::quoted(name),
                self.title
            ),
            None => Ok(EventKind::Other),
        }
    }

    fn event(&self, kind: EventKind, payload: &Payload, home: &Home) -> Result<Event> {
        (self.read)(self, kind, payload, home)
    }

    fn replaces_results(&self) -> bool {
        self.replaces_results
    }

    fn begin_turn(&self, event: &Event, home: &Home) -> Result<()> {
        turns::begin(event, home)
    }

    fn call(&self, name: String, input: Value) -> ToolCall {
        tools::call(self.tool(&name), name, input)
    }

    fn actions(&self, call: &ToolCall, _: &Home) -> Result<Vec<Action>> {
        match self.tool(&call.name) {
            Some(tool) => tool.actions(call),
            None => Ok(Action::mentions(&call.input)),
        }
    }

    fn incidentals(&self) -> &'static [&'static str] {
        &tools::INCIDENTALS
    }

    fn edits<'a>(&self, call: &'a ToolCall) -> Option<Vec<Edit<'a>>> {
        self.tool(&call.name)?.edits(call)
    }

    fn reply(&self, decision: &Decision) -> String {
        (self.write)(decision).to_string()
    }

    fn child_markers(&self) -> &'static [&'static str] {
        self.child_markers
    }

    fn is_own_process(&self, words: &[String]) -> bool {
        let mut names = words.iter().filter(|it| !it.starts_with('-')).map(|it| file_name(it));
        let entry = match names.next() {
            Some("node" | "bun") => names.next(),
            program => program,
        };
        entry.is_some_and(|entry| self.programs.contains(&entry))
    }
}
