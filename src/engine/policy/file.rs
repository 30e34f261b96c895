//! The owner's `guard.toml`.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::confine::Confinement;
use super::exception::Exception;
use super::rule::{Example, Rule, Verdict};
use super::{UndoSettings, lint};
use crate::engine::effects::spec::{Program, WordList};
use crate::engine::effects::{Action, Specs, ToolInput, Verb};
use crate::engine::packs;
use crate::engine::text::{self, wildcard};

/// What `extends` can name, and the policy that each adds to the built-in packs.
pub(crate) const PRESETS: &[(&str, &str)] = &[
    ("standard", ""),
    ("homelab", include_str!("../../../hooks/presets/guard/homelab.toml")),
    ("research", include_str!("../../../hooks/presets/guard/research.toml")),
];

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The preset that this adds to.
    pub extends: Option<String>,
    pub mode: Mode,
    pub workspaces: Vec<String>,
    /// Paths whose files may be created and edited, but not destroyed.
    pub editable: Vec<String>,
    /// Paths that the agent may not change.
    pub protected: Vec<String>,
    pub secrets: Vec<String>,
    /// Whether credentials are masked in tool results. They are unless this is `false`.
    pub mask: Option<bool>,
    /// Scripts that run unread, and that the agent may not change.
    pub trusted_scripts: Vec<String>,
    pub tools: Lists,
    pub hosts: Lists,
    /// With this, whatever it does not list is refused.
    pub confine: Option<Confinement>,
    pub undo: UndoSettings,
    /// New verdicts for rules, by id.
    pub verdicts: BTreeMap<String, Verdict>,
    /// More conditions under which rules do not apply, by id.
    pub unless: BTreeMap<String, Vec<WordList>>,
    pub places: BTreeMap<String, Vec<String>>,
    pub examples: Examples,
    #[serde(rename = "tool")]
    pub arguments: Vec<ToolArguments>,
    #[serde(rename = "allow")]
    pub exceptions: Vec<Exception>,
    #[serde(rename = "program")]
    pub programs: Vec<Rc<Program>>,
    #[serde(rename = "rule")]
    pub rules: Vec<Rc<Rule>>,
    /// Built-in rules are parsed when first needed, so that a call pays only for its own.
    #[serde(skip)]
    by_verb: RefCell<HashMap<Verb, Rules>>,
}

type Rules = Rc<[Rc<Rule>]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Enforce,
    /// Only records what the *ask* tier would have stopped.
    Shadow,
}

/// Names with `*` wildcards. If there is an `allow` list, nothing else is allowed; `deny` wins.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lists {
    pub allow: Option<Vec<String>>,
    pub deny: Vec<String>,
}

impl Lists {
    pub(crate) fn denies(&self, name: &str) -> bool {
        is_listed(&self.deny, name)
    }

    pub(crate) fn admits(&self, name: &str) -> bool {
        !self.denies(name) && self.allow.as_ref().is_none_or(|allowed| is_listed(allowed, name))
    }

    /// For a thing with two names.
    pub(crate) fn admits_either(&self, names: [&str; 2]) -> bool {
        !names.iter().any(|name| self.denies(name)) && names.iter().any(|name| self.admits(name))
    }

    fn describe(&self) -> String {
        let allowed =
            self.allow.as_ref().map_or_else(|| "any".into(), |allowed| allowed.join(", "));
        if allowed.is_empty() {
            "none".into()
        } else if self.deny.is_empty() {
            allowed
        } else {
            format!("{allowed} except {}", self.deny.join(", "))
        }
    }

    fn extend(&mut self, preset: Self) {
        self.deny.extend(preset.deny);
        if let Some(allowed) = preset.allow {
            self.allow.get_or_insert_default().extend(allowed);
        }
    }
}

pub(crate) fn is_listed(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| wildcard(&pattern.to_lowercase(), &name.to_lowercase()))
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    #[serde(alias = "block", alias = "must_block")]
    pub stops: Vec<Example>,
    #[serde(alias = "allow", alias = "must_allow")]
    pub passes: Vec<Example>,
}

/// Which arguments of a tool that Herma does not know are a command, a path or an address.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolArguments {
    name: String,
    command: Option<String>,
    /// The folder in which `command` runs.
    workdir: Option<String>,
    url: Option<String>,
    /// A path that the tool may read or write.
    path: Option<String>,
    reads: Option<String>,
    writes: Option<String>,
    deletes: Option<String>,
}

impl Policy {
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let mut policy: Self = text::toml::parse(text, path)?;
        if let Some((name, preset)) =
            PRESETS.iter().find(|(name, _)| Some(*name) == policy.extends.as_deref())
        {
            policy.extend(
                toml::from_str(preset).with_context(|| format!("the preset {name} is broken"))?,
            );
        }
        match lint::first_mistake(&policy) {
            Some(mistake) => {
                Err(text::toml::error_at(text, path, mistake.offset_in(text), &mistake.message))
            }
            None => Ok(policy),
        }
    }

    /// [`Self::parse`] for a text that is about to be saved. It builds the regular expressions too,
    /// which a hook puts off until a call needs one.
    pub fn check(text: &str, path: &Path) -> Result<()> {
        for rule in Self::parse(text, path)?.rules {
            let expression = rule.matches.as_deref().map(regex::Regex::new).transpose();
            expression.with_context(|| {
                format!("{}: `matches` of the rule `{}` is wrong", path.display(), rule.id)
            })?;
        }
        Ok(())
    }

    pub fn specs(&self) -> Specs<'_> {
        Specs { own: &self.programs }
    }

    /// The built-in rules about an effect, and then the owner's.
    pub(super) fn rules_about(&self, verb: &Verb) -> Result<Rules> {
        if let Some(rules) = self.by_verb.borrow().get(verb) {
            return Ok(rules.clone());
        }
        let parse = |json: &&str| serde_json::from_str(json).context("a built-in rule is broken");
        let own = self.rules.iter().filter(|rule| rule.effects.contains(verb)).cloned().map(Ok);
        let rules: Rules =
            packs::rules(verb.name()).iter().map(parse).chain(own).collect::<Result<_>>()?;
        self.by_verb.borrow_mut().insert(verb.clone(), rules.clone());
        Ok(rules)
    }

    fn extend(&mut self, preset: Self) {
        self.workspaces.extend(preset.workspaces);
        self.editable.extend(preset.editable);
        self.protected.extend(preset.protected);
        self.secrets.extend(preset.secrets);
        self.trusted_scripts.extend(preset.trusted_scripts);
        self.tools.extend(preset.tools);
        self.hosts.extend(preset.hosts);
        if let Some(confine) = preset.confine {
            self.confine.get_or_insert_default().extend(confine);
        }
        for (id, verdict) in preset.verdicts {
            self.verdicts.entry(id).or_insert(verdict);
        }
        for (id, conditions) in preset.unless {
            self.unless.entry(id).or_default().extend(conditions);
        }
        for (name, patterns) in preset.places {
            self.places.entry(name).or_default().extend(patterns);
        }
        self.examples.stops.extend(preset.examples.stops);
        self.examples.passes.extend(preset.examples.passes);
        self.arguments.extend(preset.arguments);
        self.programs.extend(preset.programs);
        self.rules.extend(preset.rules);
    }

    pub fn verdict(&self, rule: &Rule) -> Verdict {
        self.verdicts.get(&rule.id).copied().unwrap_or(rule.verdict)
    }

    /// A rule's advice with `{tools}`, `{hosts}` and the like replaced by what is allowed.
    pub(crate) fn fill_in(&self, advice: &str) -> String {
        let unconfined = Confinement::default();
        let start = ["the folder you started in".to_owned()];
        let paths = [
            ("{workspaces}", [&self.workspaces[..], &start].concat()),
            ("{scripts}", self.trusted_scripts.clone()),
        ];
        let listed =
            paths.into_iter().chain(self.confine.as_ref().unwrap_or(&unconfined).allowances());
        let listed = listed.map(|(name, items)| {
            (name, if items.is_empty() { "none".into() } else { items.join(", ") })
        });
        let lists = [("{tools}", self.tools.describe()), ("{hosts}", self.hosts.describe())];
        listed
            .chain(lists)
            .fold(advice.trim_end_matches('.').into(), |advice: String, (name, allowed)| {
                advice.replace(name, &allowed)
            })
    }

    /// What a call asks for, by what the owner has said of its tool's arguments.
    pub fn actions(&self, name: &str, input: &serde_json::Value) -> Result<Vec<Action>> {
        let mut actions = Vec::new();
        for tool in self.arguments.iter().filter(|tool| wildcard(&tool.name, name)) {
            let input = ToolInput::of(name, input)?;
            let text =
                |name: &Option<String>| name.as_ref().map_or(Ok(None), |name| input.value(name));
            let list = |name: &Option<String>| input.values(name.as_deref().as_slice());
            let folder = text(&tool.workdir)?;
            actions.extend(text(&tool.command)?.map(|command| Action::Shell { command, folder }));
            actions.extend(list(&tool.url)?.into_iter().map(|url| Action::Fetch { url }));
            let files = [
                (&tool.path, Verb::Show),
                (&tool.path, Verb::Write),
                (&tool.reads, Verb::Show),
                (&tool.writes, Verb::Write),
            ];
            for (name, verb) in files {
                actions.extend(
                    list(name)?.into_iter().map(|path| Action::File { verb: verb.clone(), path }),
                );
            }
            actions.extend(list(&tool.deletes)?.into_iter().map(|path| Action::Remove { path }));
        }
        Ok(actions)
    }
}
