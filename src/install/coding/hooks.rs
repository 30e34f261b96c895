//! Which hooks a coding agent runs on which event, and by what command.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Site;
use crate::engine::text::quoted;
use crate::event::EventKind;
use crate::home::{DATA_VARIABLE, Home, PROFILE_VARIABLE};
use crate::hook::Hook;
use crate::host::coding::GEMINI;
use crate::{guard, perception, recall, validate};

const HOOKS: [(&Hook, &[EventKind]); 4] = [
    (&validate::HOOK, validate::EVENTS),
    (&guard::HOOK, &[EventKind::BeforeTool, EventKind::AfterTool, EventKind::TurnStart]),
    (&perception::HOOK, &[EventKind::TurnStart]),
    (&recall::HOOK, &[EventKind::TurnStart]),
];

/// Gemini CLI runs the tool when a hook times out, so this must outlast the hooks' own deadline.
const TIMEOUT_SECONDS: u64 = 30;

/// Every host blocks on the exit code 2 with a message, and on little else. It needs no shell's
/// own syntax, since Codex uses the owner's.
const OR_BLOCK: &str = "/bin/sh -c 'echo Blocked because a hook of Herma has failed. The owner can find out why with: herma doctor >&2; exit 2'";

pub(super) struct Wired {
    pub event: &'static str,
    kind: EventKind,
    pub hooks: Vec<&'static str>,
}

impl Site {
    /// Where no command can be seen to succeed, `validate` would wait for its steps for ever.
    pub(super) fn events(&self) -> impl Iterator<Item = Wired> {
        let works = |name| self.agent.shows_exit_codes || name != validate::HOOK.name;
        let wired = self.agent.events.iter().map(move |&(event, kind)| {
            let hooks = HOOKS.iter().filter(|(_, kinds)| kinds.contains(&kind));
            let hooks = hooks.map(|(hook, _)| hook.name).filter(|name| works(*name)).collect();
            Wired { event, kind, hooks }
        });
        wired.filter(|wired| !wired.hooks.is_empty())
    }

    /// A project can set a hook's environment, so the wiring sets all that locates the config.
    pub(super) fn variables(&self, home: &Home) -> Result<Vec<(&'static str, String)>> {
        let usual = Home::of(&home.user);
        let profile = if home.profile == usual.profile { Path::new("") } else { &home.profile };
        let (variable, inside) = self.agent.moved_by;
        let is_moved = self.folder != home.user.join(self.agent.usual_folder);
        let base = self.folder.ancestors().nth(Path::new(inside).iter().count());
        let moved = base.filter(|_| is_moved).map(|base| (variable, base));
        let all =
            [("HOME", &*home.user), (DATA_VARIABLE, &home.shared), (PROFILE_VARIABLE, profile)];
        all.into_iter().chain(moved).map(|(name, path)| Ok((name, text(path)?.into()))).collect()
    }

    /// The entries of a command hook's settings for one event.
    pub(super) fn entries(&self, wired: &Wired, home: &Home) -> Result<Vec<Value>> {
        let set = |(name, value): &(&str, String)| format!("{name}={} ", quoted(value));
        let variables: String = self.variables(home)?.iter().map(set).collect();
        let (host, event, is_gate) =
            (self.agent.name, wired.event, wired.kind == EventKind::BeforeTool);
        let entry = |hook: &&str| {
            let program = home.bin().join(hook);
            let program = quoted(text(&program)?);
            let otherwise = if is_gate { OR_BLOCK } else { "true" };
            let command =
                format!("{variables}{program} --host {host} --event {event} || {otherwise}");
            Ok(match self.is(&GEMINI) {
                true => {
                    let (name, timeout) = (format!("herma-{hook}"), TIMEOUT_SECONDS * 1000);
                    json!({"type": "command", "name": name, "command": command, "timeout": timeout})
                }
                false if is_gate => json!({
                    "type": "command", "command": command, "timeout": TIMEOUT_SECONDS, "onFailure": "block",
                }),
                false => json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}),
            })
        };
        wired.hooks.iter().map(entry).collect()
    }
}

pub(super) fn text(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("the path {} is not UTF-8", path.display()))
}

/// Whether an installer wrote this entry, perhaps for a home that has since been moved.
pub(super) fn is_ours(entry: &Value) -> bool {
    let words = entry.get("command").and_then(Value::as_str).and_then(shlex::split);
    let words = words.unwrap_or_default();
    let runs_a_hook = |[program, option]: &[String; 2]| {
        option == "--host" && HOOKS.iter().any(|(hook, _)| Path::new(program).ends_with(hook.name))
    };
    words.get(1).is_some_and(|word| word.starts_with(DATA_VARIABLE))
        && words.array_windows().any(runs_a_hook)
}
