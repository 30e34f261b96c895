//! A rule: which effects it is about, and when it stops them. `docs/rules.md` has the format.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::effects::spec::{Program, Words};
use crate::hook::ToolCall;
use crate::host::tools;
use crate::packs;

/// Ordered from the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allow,
    /// A block that the owner may lift for one call.
    Ask,
    Block,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    pub verdict: Verdict,
    pub effects: Words,
    /// One of these must hold, if there are any. Each is a list of facts that hold together.
    #[serde(default)]
    pub when: Vec<Words>,
    /// None of these may hold.
    #[serde(default)]
    pub unless: Vec<Words>,
    /// A regular expression that the effect's target or its command must contain.
    pub matches: Option<String>,
    pub reason: String,
    /// What is allowed instead.
    pub instead: String,
    /// Calls that this rule must stop.
    #[serde(default)]
    pub stops: Vec<Example>,
    /// Calls that no rule may stop.
    #[serde(default)]
    pub passes: Vec<Example>,
    /// For a built-in rule that acts on the owner's settings: the `guard.toml` of its examples.
    pub policy: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a command, or a table with `tool` and `input`")]
pub enum Example {
    Command(String),
    Call { tool: String, input: Value },
}

impl Example {
    pub fn call(&self) -> ToolCall {
        match self {
            Self::Command(command) => tools::terminal(command),
            Self::Call { tool, input } => ToolCall { name: tool.clone(), input: input.clone() },
        }
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(command) => f.write_str(command),
            Self::Call { tool, input } => write!(f, "{tool} {input}"),
        }
    }
}

/// One file of `hooks/rules/`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    #[serde(default, rename = "program")]
    pub programs: Vec<Program>,
    #[serde(default, rename = "rule")]
    pub rules: Vec<Rc<Rule>>,
    #[serde(default)]
    pub places: BTreeMap<String, Vec<String>>,
}

impl Pack {
    /// Every built-in pack with its name. Judging never does this: it takes what it needs from the index.
    pub fn built_in() -> Result<Vec<(&'static str, Self)>> {
        let parse =
            |(name, text): &(&'static str, &str)| Ok((*name, toml::from_str(text).context(*name)?));
        packs::SOURCES.iter().map(parse).collect()
    }
}
