//! The list of rules, for `herma rules` and the rule reference in the docs.

use std::fmt::Write;
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::case::Guard;
use super::facts::FACTS;
use super::policy::Policy;
use super::rule::{Example, Pack, Rule, Verdict};

#[derive(Serialize)]
pub struct Listed {
    pub id: String,
    /// Under the owner's policy.
    pub verdict: Verdict,
    pub pack: &'static str,
    pub reason: String,
    pub instead: String,
    pub stops: Vec<String>,
    pub passes: Vec<String>,
}

/// The built-in rules, then the policy's own.
pub fn rules(guard: &Guard) -> Result<Vec<Listed>> {
    let built_in = Pack::built_in()?;
    let packs = built_in
        .iter()
        .map(|(name, pack)| (*name, &pack.rules))
        .chain([("guard.toml", &guard.policy.rules)]);
    Ok(packs.flat_map(|(pack, rules)| listed(pack, rules, &guard.policy)).collect())
}

fn listed(pack: &'static str, rules: &[Rc<Rule>], policy: &Policy) -> Vec<Listed> {
    let shown = |examples: &[Example]| examples.iter().map(Example::to_string).collect();
    let describe = |rule: &Rc<Rule>| Listed {
        id: rule.id.clone(),
        verdict: policy.verdict(rule),
        pack,
        reason: rule.reason.clone(),
        instead: policy.fill_in(&rule.instead),
        stops: shown(&rule.stops),
        passes: shown(&rule.passes),
    };
    rules.iter().map(describe).collect()
}

/// The text of `docs/rule-reference.md`.
pub fn markdown() -> Result<String> {
    let mut page = String::from(
        "# Rule reference\n\n`herma rules --markdown` generates this page from `hooks/rules/`. \
         [Writing rules](rules.md) explains the format, and `herma rules ID` shows all of a rule's examples.\n",
    );
    let code = |examples: &[String]| {
        let first = examples.iter().find(|example| !example.contains(['\n', '`']));
        first.map(|example| format!("`{}`", example.replace('|', "\\|"))).unwrap_or_default()
    };
    for (name, pack) in Pack::built_in()? {
        writeln!(page, "\n## {name}")?;
        if !pack.rules.is_empty() {
            page += "\n| Rule | Verdict | Why | Stops | Passes |\n|---|---|---|---|---|\n";
        }
        for Listed { id, verdict, reason, stops, passes, .. } in
            listed(name, &pack.rules, &Policy::default())
        {
            writeln!(
                page,
                "| `{id}` | {verdict} | {reason} | {} | {} |",
                code(&stops),
                code(&passes)
            )?;
        }
        let programs: std::collections::BTreeSet<&str> =
            pack.programs.iter().flat_map(|program| program.names.iter()).collect();
        for (title, names) in [
            ("Programs", Vec::from_iter(programs)),
            ("Places", pack.places.keys().map(String::as_str).collect()),
        ] {
            if !names.is_empty() {
                writeln!(page, "\n{title}: `{}`", names.join("`, `"))?;
            }
        }
    }
    page += "\n## Facts\n\n| Fact | Holds when |\n|---|---|\n";
    FACTS.iter().try_for_each(|fact| writeln!(page, "| `{}` | {} |", fact.name, fact.meaning))?;
    Ok(page)
}
