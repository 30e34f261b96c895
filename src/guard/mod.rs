//! The `guard` hook.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::home::Home;
use crate::hook::{Hook, OnFault};

pub const HOOK: Hook = Hook {
    name: "guard",
    about: "Not built yet",
    on_fault: OnFault::Block,
    deadline: Duration::from_secs(15),
    answer: |_, _| bail!("not built yet"),
    blocked_by_fault: |_| {},
};

/// Checks `text` as the config that is or will be saved at `path`.
pub fn check_config(_text: &str, _path: &Path, _home: &Home) -> Result<()> {
    bail!("not built yet")
}
