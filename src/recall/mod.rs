//! The `recall` hook. It has no index yet, and so adds nothing.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::event::Decision;
use crate::home::Home;
use crate::hook::{Hook, OnFault};

pub const HOOK: Hook = Hook {
    name: "recall",
    about: "Adds the owner's notes that bear on a message to one reply.",
    on_fault: OnFault::Pass,
    deadline: Duration::from_secs(3),
    answer: |_, _| Ok(Decision::Pass.into()),
    blocked_by_fault: |_| {},
};

pub(crate) fn check_config(_text: &str, _path: &Path, _home: &Home) -> Result<()> {
    bail!("this build cannot search notes")
}
