//! Hermes Agent: its wire format, tools, files and processes.

mod coerce;
mod edits;
mod notices;
mod outcome;
mod process;
mod tools;
mod web;
mod wire;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Map, Value};
pub(crate) use wire::event_name;

use super::{Edit, Host, Payload};
use crate::engine::context::HostLayout;
use crate::engine::effects::Action;
use crate::engine::text;
use crate::engine::text::spelling::spell_path;
use crate::event::{Decision, Event, EventKind, ToolCall};
use crate::home::Home;

pub(crate) struct Hermes;

impl Host for Hermes {
    fn name(&self) -> &'static str {
        "hermes"
    }

    fn title(&self) -> &'static str {
        "Hermes"
    }

    fn folder(&self, home: &Home) -> PathBuf {
        home.profile.clone()
    }

    fn event_kind(&self, payload: &Payload, wired: Option<&str>) -> Result<EventKind> {
        let name: Option<String> = payload.field("hook_event_name")?;
        let name = name.as_deref().or(wired).unwrap_or_default();
        let kind = wire::event_kind(name);
        let has_call =
            || payload.text("tool_name").map_or(true, |it| it.is_some_and(|it| !it.is_empty()));
        ensure!(
            kind != EventKind::Other || !has_call(),
            "the event holds a tool call, but its name {} is none of Hermes's. Another host needs \
             its own wiring: see `herma install --help`",
            text::quoted(name)
        );
        Ok(kind)
    }

    fn event(&self, kind: EventKind, payload: &Payload, home: &Home) -> Result<Event> {
        wire::event(kind, payload, home)
    }

    fn call(&self, name: String, input: Value) -> ToolCall {
        tools::call(name, input)
    }

    fn actions(&self, call: &ToolCall, home: &Home) -> Result<Vec<Action>> {
        tools::actions(call, home)
    }

    fn incidentals(&self) -> &'static [&'static str] {
        &["timeout", "background", "pty", "notify_on_complete", "watch_patterns", "workdir"]
    }

    fn edits<'a>(&self, call: &'a ToolCall) -> Option<Vec<Edit<'a>>> {
        edits::of(call)
    }

    fn coerce(&self, arguments: &Map<String, Value>, schema: &Value) -> Value {
        coerce::coerce(arguments, schema)
    }

    fn reply(&self, decision: &Decision) -> String {
        wire::reply(decision)
    }

    fn reads_as_block(&self, reply: &Map<String, Value>) -> Result<bool> {
        wire::reads_as_block(reply)
    }

    fn child_markers(&self) -> &'static [&'static str] {
        &process::MARKERS
    }

    fn is_own_process(&self, words: &[String]) -> bool {
        process::is_hermes(words)
    }
}

pub(super) fn layout(home: &Home) -> HostLayout {
    HostLayout {
        profile: spell_path(&home.profile),
        root: spell_path(home.root().profile),
        wiring: &["herma", "herma/guard.toml", "plugins/herma", "config.yaml", ".env"],
        key_files: &[".env"],
        code_markers: &["hermes_cli/main.py"],
        processes: &[
            "hermes gateway run",
            "hermes_cli.main gateway run",
            "hermes-agent",
            "hermes-gateway",
        ],
        ..HostLayout::default()
    }
}
