//! The two ways to connect the hooks to Hermes, as entries in its settings.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::{Value, json};

use super::bridge;
use super::settings::Settings;
use crate::engine::text;
use crate::event::EventKind;
use crate::home::Home;
use crate::hook::Hook;
use crate::host::hermes::event_name;
use crate::{guard, perception, recall, validate};

/// Each hook with the events it needs. `validate` goes first, so that its nudge is the one shown.
pub(crate) const HOOKS: [(&Hook, &[EventKind]); 4] = [
    (&validate::HOOK, validate::EVENTS),
    (&guard::HOOK, &[EventKind::BeforeTool, EventKind::AfterTool]),
    (&perception::HOOK, &[EventKind::TurnStart]),
    (&recall::HOOK, &[EventKind::TurnStart]),
];

/// Hermes runs the tool when a hook times out, so this must outlast the hooks' own deadline.
const TIMEOUT_SECONDS: u64 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Wiring {
    Bridge,
    ShellHooks,
}

/// One command on one event.
pub(crate) struct ShellHook {
    pub hook: &'static Hook,
    pub event: &'static str,
    pub command: String,
}

impl ShellHook {
    pub(crate) fn all(home: &Home) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for (hook, events) in HOOKS {
            let program = home.data_in_profile().join("bin").join(hook.name);
            let program = program.to_str().context("the path of the Hermes home is not UTF-8")?;
            let program = text::quoted(program);
            let events = events.iter().map(|kind| event_name(*kind));
            all.extend(events.map(|event| Self {
                hook,
                event,
                command: format!("{program} --event {event}"),
            }));
        }
        Ok(all)
    }

    pub(crate) fn entry(&self) -> Value {
        json!({"command": self.command, "timeout": TIMEOUT_SECONDS, "fail_closed": true})
    }
}

/// Whether an installer wrote this hook or consent entry, perhaps for a home that has since been
/// moved or cloned. One with other arguments is the owner's.
pub(crate) fn is_ours(entry: &Value) -> bool {
    let words = entry.get("command").and_then(Value::as_str).and_then(shlex::split);
    let program = match words.as_deref() {
        Some([program]) => program,
        Some([program, flag, _]) if flag == "--event" => program,
        _ => return false,
    };
    HOOKS
        .iter()
        .any(|(hook, _)| Path::new(program).ends_with(Path::new("herma/bin").join(hook.name)))
}

impl Wiring {
    /// The wiring that a profile's settings name, if they can be read.
    pub(crate) fn of(home: &Home) -> Option<Self> {
        let settings = Settings::load(home).ok()?;
        [Self::Bridge, Self::ShellHooks].into_iter().find(|wiring| wiring.is_in(&settings))
    }

    pub(super) fn is_in(self, settings: &Settings) -> bool {
        match self {
            Self::Bridge => runs_plugin(settings, bridge::NAME),
            Self::ShellHooks => settings
                .keys("hooks")
                .any(|event| settings.list("hooks", event).iter().any(is_ours)),
        }
    }
}

impl fmt::Display for Wiring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bridge => "the bridge plugin",
            Self::ShellHooks => "shell hooks",
        })
    }
}

pub(crate) fn runs_plugin(settings: &Settings, name: &str) -> bool {
    let is_listed = |list| settings.list("plugins", list).iter().any(|item| item == name);
    is_listed("enabled") && !is_listed("disabled")
}

/// The shell hooks that `wiring` has.
pub(crate) fn shell_hooks(wiring: Option<Wiring>, home: &Home) -> Result<Vec<ShellHook>> {
    if wiring == Some(Wiring::ShellHooks) { ShellHook::all(home) } else { Ok(Vec::new()) }
}

/// `settings` with `wiring` and no other.
pub(crate) fn rewire(
    mut settings: Settings,
    wiring: Option<Wiring>,
    home: &Home,
) -> Result<Settings> {
    let hooks = shell_hooks(wiring, home)?;
    let needed = hooks.iter().map(|hook| hook.event.to_owned());
    let events: BTreeSet<_> = settings.keys("hooks").cloned().chain(needed).collect();
    for event in events {
        let wanted = hooks.iter().filter(|hook| hook.event == event).map(ShellHook::entry);
        settings.claim(("hooks", &event), is_ours, wanted.collect())?;
    }
    let is_bridge = |name: &Value| name == bridge::NAME;
    let enabled = (wiring == Some(Wiring::Bridge)).then(|| bridge::NAME.into());
    settings.claim(("plugins", "enabled"), is_bridge, enabled.into_iter().collect())?;
    if wiring == Some(Wiring::Bridge) {
        settings.claim(("plugins", "disabled"), is_bridge, Vec::new())?;
    }
    Ok(settings)
}

/// Puts the bridge back on the list of disabled plugins, if it stood there `before` an install.
pub(crate) fn disable_as(before: &Settings, settings: &mut Settings) -> Result<()> {
    let is_bridge = |name: &Value| name == bridge::NAME;
    match before.list("plugins", "disabled").iter().any(is_bridge) {
        true => settings.claim(("plugins", "disabled"), is_bridge, vec![bridge::NAME.into()]),
        false => Ok(()),
    }
}
