//! Hermes's record of the shell hooks that the owner has agreed to run.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::wiring::{ShellHook, is_ours};
use crate::home::Home;
use crate::{config, sys};

pub(crate) fn path(home: &Home) -> PathBuf {
    home.profile.join("shell-hooks-allowlist.json")
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Consent {
    #[serde(default)]
    approvals: Vec<Value>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Consent {
    /// Accepts a byte order mark, which Hermes does not: see [`Self::as_hermes_reads`].
    pub(crate) fn load(home: &Home) -> Result<Self> {
        let path = path(home);
        match sys::fs::read_text(&path, config::MAX_BYTES)? {
            Some(text) if !text.trim().is_empty() => serde_json::from_str(&text)
                .with_context(|| format!("cannot read {}; mend or remove it", path.display())),
            _ => Ok(Self::default()),
        }
    }

    /// Hermes takes a file that it cannot read for an empty one.
    pub(crate) fn as_hermes_reads(home: &Home) -> Self {
        let bytes = sys::fs::read(&path(home), config::MAX_BYTES).ok().flatten();
        bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub(crate) fn covers(&self, hook: &ShellHook) -> bool {
        self.approvals.iter().any(|approval| approves(approval, hook))
    }

    /// Consents to `hooks`, and to no other command of Herma's.
    pub(crate) fn for_only(mut self, hooks: &[ShellHook]) -> Self {
        self.approvals
            .retain(|entry| !is_ours(entry) || hooks.iter().any(|hook| approves(entry, hook)));
        let new: Vec<_> = hooks
            .iter()
            .filter(|hook| !self.covers(hook))
            .map(|hook| json!({"event": hook.event, "command": hook.command}))
            .collect();
        self.approvals.extend(new);
        self
    }
}

fn approves(approval: &Value, hook: &ShellHook) -> bool {
    let field = |key| approval.get(key).and_then(Value::as_str);
    field("event") == Some(hook.event) && field("command") == Some(&hook.command)
}
