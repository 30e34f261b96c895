//! The `validate` hook.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::home::Home;
use crate::hook::{EventKind, Hook, OnFault};

pub const HOOK: Hook = Hook {
    name: "validate",
    about: "Not built yet",
    on_fault: OnFault::Block,
    deadline: Duration::from_secs(15),
    answer: |_, _| bail!("not built yet"),
    blocked_by_fault: |_| {},
};

/// What `extends` can name, and its TOML.
pub const PRESETS: &[(&str, &str)] = &[
    ("coding", include_str!("../../hooks/presets/validate/coding.toml")),
    ("research", include_str!("../../hooks/presets/validate/research.toml")),
];

/// The events that a shell-hook wiring must send.
pub const EVENTS: &[EventKind] = &[
    EventKind::BeforeTool,
    EventKind::AfterTool,
    EventKind::TurnStart,
    EventKind::BeforeFinish,
    EventKind::SubagentStart,
];

/// Checks `text` as the config that is or will be saved at `path`.
pub fn check_config(_text: &str, _path: &Path, _home: &Home) -> Result<()> {
    bail!("not built yet")
}
