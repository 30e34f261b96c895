//! How a config names calls: as the steps of a workflow, its finish, or a prerequisite.

use std::fmt;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::engine::text;
use crate::event::names::{COMMAND, SHELL};

/// One way of taking a step.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    /// `*` stands for any run of characters, here and in `words`, `unless` and `args`.
    pub tool: String,
    /// The leading words of a command. Empty for any call of the tool.
    pub words: Vec<String>,
    /// A command with any of these words is not meant.
    pub unless: Vec<String>,
    pub args: Map<String, Value>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Step {
    /// Never empty. The first is the one that a nudge recommends.
    pub alternatives: Vec<Pattern>,
    pub stale_after_edit: bool,
    /// The argument in which a prerequisite must agree with the call that needs it.
    pub same: Option<String>,
}

/// A step as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { tool = \"read_file\" }")]
pub(super) struct Written {
    pub tool: Names,
    pub command: Names,
    pub unless: Names,
    pub args: Map<String, Value>,
    pub any_of: Vec<Step>,
    pub stale_after_edit: bool,
    pub same: Option<String>,
}

/// One string, or a list of alternatives.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Names {
    One(String),
    Several(Vec<String>),
}

impl Default for Names {
    fn default() -> Self {
        Self::Several(Vec::new())
    }
}

impl Names {
    pub fn all(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }
}

impl TryFrom<Written> for Step {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let Written { tool, command, unless, args, any_of, stale_after_edit, same } = written;
        let split = |text: &String| {
            let words = shlex::split(text).filter(|words| !words.is_empty());
            let is_operator = |word: &String| word.ends_with([';', '&', '|']);
            words.filter(|words| !words.iter().any(is_operator)).ok_or_else(|| {
                format!("`command` takes the leading words of one command, which {text:?} is not")
            })
        };
        let mut commands = command.all().iter().map(split).collect::<Result<Vec<_>, _>>()?;
        let shell = [SHELL.to_owned()];
        let tools = if tool.all().is_empty() && !commands.is_empty() { &shell } else { tool.all() };
        if tools.is_empty() == any_of.is_empty() || tools.iter().any(String::is_empty) {
            return Err("a step needs either a `tool` or `command`, or `any_of`".into());
        }
        if any_of.iter().any(|step| step.stale_after_edit || step.same.is_some()) {
            return Err("`stale_after_edit` and `same` belong beside `any_of`, not in it".into());
        }
        if tools.is_empty() && (!args.is_empty() || !unless.all().is_empty()) {
            return Err("`args` and `unless` belong in `any_of`, not beside it".into());
        }
        if commands.is_empty() {
            commands.push(Vec::new());
        }
        let mut alternatives: Vec<_> = any_of.into_iter().flat_map(|s| s.alternatives).collect();
        for tool in tools {
            alternatives.extend(commands.iter().map(|words| Pattern {
                tool: tool.clone(),
                words: words.clone(),
                unless: unless.all().to_vec(),
                args: args.clone(),
            }));
        }
        Ok(Self { alternatives, stale_after_edit, same })
    }
}

impl Step {
    /// What the owner calls it: `cargo test`, `read_file`.
    pub fn name(&self) -> String {
        self.alternative(0).to_string()
    }

    /// The alternative with this index.
    pub(crate) fn alternative(&self, index: usize) -> Pattern {
        self.alternatives.get(index).cloned().unwrap_or_default()
    }

    /// Steps share their progress exactly if the same calls take them.
    pub fn key(&self) -> String {
        let parts = |p: &Pattern| serde_json::json!([p.tool, p.words, p.unless, p.args]);
        crate::engine::text::digest(
            self.alternatives.iter().map(parts).collect::<Value>().to_string(),
        )
    }

    pub(crate) fn has_command(&self) -> bool {
        self.alternatives.iter().any(|pattern| !pattern.words.is_empty())
    }
}

impl Pattern {
    pub fn command(&self) -> Option<String> {
        let quoted = self.words.iter().map(|word| match word.contains(char::is_whitespace) {
            true => text::quoted(word).into_owned(),
            false => word.replace('*', ""),
        });
        (!self.words.is_empty()).then(|| quoted.collect::<Vec<_>>().join(" "))
    }

    /// The arguments of a call that matches, with `decorate` applied to its command.
    pub fn arguments(&self, decorate: impl Fn(String) -> String) -> Map<String, Value> {
        let command = self.command().map(|command| (COMMAND.into(), decorate(command).into()));
        self.args.clone().into_iter().chain(command).collect()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.command().unwrap_or_else(|| self.tool.clone()))?;

        self.args.iter().try_for_each(|(key, value)| write!(f, " {key}={}", text::of_json(value)))
    }
}
