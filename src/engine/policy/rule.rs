//! A rule: which effects it is about, and when it stops them. `docs/rules.md` has the format.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Fact;
use crate::engine::effects::Verb;
use crate::engine::effects::spec::{Program, WordList};
use crate::engine::packs::{self, Place};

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

/// What a rule can ask of an effect.
#[derive(Debug)]
pub enum Test {
    Fact(Fact),
    Place(Place),
    Verb(Verb),
}

#[derive(Debug)]
pub struct Condition {
    pub negated: bool,
    pub test: Test,
}

impl Condition {
    /// Any other word than a fact or one of `effects` is taken for a place, and `lint` refuses one
    /// that does not exist.
    pub(super) fn new(word: &str, effects: &[Verb]) -> Self {
        let name = word.trim_start_matches('!');
        let verb = || effects.iter().find(|verb| verb.name() == name).cloned().map(Test::Verb);
        let known = Fact::named(name).map(Test::Fact).or_else(verb);
        let test = known.unwrap_or_else(|| Test::Place(Place(name.to_owned().into())));
        Self { negated: (word.len() - name.len()) % 2 == 1, test }
    }
}

#[derive(Debug, Deserialize)]
#[serde(from = "WrittenRule")]
pub struct Rule {
    pub id: String,
    pub verdict: Verdict,
    pub effects: Vec<Verb>,
    /// One of these must hold, if there are any. Each is a list of conditions that hold together.
    pub when: Vec<Vec<Condition>>,
    /// None of these may hold.
    pub unless: Vec<Vec<Condition>>,
    /// A regular expression that the effect's target or its command must contain.
    pub matches: Option<String>,
    pub reason: String,
    /// What is allowed instead.
    pub instead: String,
    /// Calls that this rule must stop.
    pub stops: Vec<Example>,
    /// Calls that no rule may stop.
    pub passes: Vec<Example>,
    /// For a built-in rule that acts on the owner's settings: the `guard.toml` of its examples.
    pub policy: Option<String>,
}

/// A rule as it stands in TOML.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    id: String,
    verdict: Verdict,
    effects: WordList,
    #[serde(default)]
    when: Vec<WordList>,
    #[serde(default)]
    unless: Vec<WordList>,
    matches: Option<String>,
    reason: String,
    instead: String,
    #[serde(default)]
    stops: Vec<Example>,
    #[serde(default)]
    passes: Vec<Example>,
    policy: Option<String>,
}

impl From<WrittenRule> for Rule {
    fn from(written: WrittenRule) -> Self {
        let WrittenRule {
            id,
            verdict,
            effects,
            when,
            unless,
            matches,
            reason,
            instead,
            stops,
            passes,
            policy,
        } = written;
        let effects: Vec<_> = effects.iter().map(|name| name.to_owned().into()).collect();
        let condition = |word: &str| Condition::new(word, &effects);
        let [when, unless] = [when, unless]
            .map(|lists| lists.iter().map(|words| words.iter().map(condition).collect()).collect());
        Self { id, verdict, effects, when, unless, matches, reason, instead, stops, passes, policy }
    }
}

impl Rule {
    /// The names of the places that its conditions ask about.
    pub(super) fn places(&self) -> impl Iterator<Item = &str> + Clone {
        self.when.iter().chain(&self.unless).flatten().filter_map(|it| match &it.test {
            Test::Place(place) => Some(&*place.0),
            Test::Fact(_) | Test::Verb(_) => None,
        })
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a command, or a table with `tool` and `input`")]
pub enum Example {
    Command(String),
    Call { tool: String, input: Value },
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
pub(crate) struct Pack {
    #[serde(default, rename = "program")]
    pub programs: Vec<Program>,
    #[serde(default, rename = "rule")]
    pub rules: Vec<Rc<Rule>>,
    #[serde(default)]
    pub places: BTreeMap<String, Vec<String>>,
}

impl Pack {
    /// Every built-in pack with its name. Judging never does this: it takes what it needs from the index.
    pub(crate) fn built_in() -> Result<Vec<(&'static str, Self)>> {
        let parse =
            |(name, text): &(&'static str, &str)| Ok((*name, toml::from_str(text).context(*name)?));
        packs::SOURCES.iter().map(parse).collect()
    }
}
