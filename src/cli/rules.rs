//! `herma rules`, and the rule reference in the docs.

use std::collections::HashSet;
use std::fmt::Write;
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Result, bail};
use serde::Serialize;

use super::output;
use crate::engine::policy::{Example, Fact, Pack, Policy, Rule, Verdict};
use crate::engine::text;
use crate::guard::{Guard, HOOK};
use crate::home::Home;

/// List the guard's rules, with their verdicts under your policy
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  herma rules\n  herma rules git-discard")]
pub(crate) struct Args {
    /// Show this rule with its examples
    id: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the reference page of the built-in rules
    #[arg(long, conflicts_with_all = ["id", "json"])]
    markdown: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    if args.markdown {
        output::line(markdown()?.trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut rules = all_rules(&Guard::load(&HOOK.setup(home))?)?;
    if let Some(id) = &args.id {
        if !rules.iter().any(|rule| rule.id == *id) {
            let hint = text::hint(id, rules.iter().map(|rule| rule.id.as_str()));
            bail!("there is no rule `{id}`{}", hint.unwrap_or_default());
        }
        rules.retain(|rule| rule.id == *id);
    }
    if args.json {
        output::json(&rules)?;
        return Ok(ExitCode::SUCCESS);
    }
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    for rule in &rules {
        output::line(format!("{:width$}  {:5}  {}", rule.id, rule.verdict, rule.reason))?;
        if args.id.is_some() {
            output::line(format!(
                "\nInstead: {}\n\nStops:\n  {}\n\nPasses:\n  {}",
                rule.instead,
                rule.stops.join("\n  "),
                rule.passes.join("\n  ")
            ))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

#[derive(Serialize)]
struct Listed {
    id: String,
    /// Under the owner's policy.
    verdict: Verdict,
    pack: &'static str,
    reason: String,
    instead: String,
    stops: Vec<String>,
    passes: Vec<String>,
}

/// The built-in rules, then the policy's own.
fn all_rules(guard: &Guard) -> Result<Vec<Listed>> {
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
fn markdown() -> Result<String> {
    let packs = Pack::built_in()?;
    let specs = packs.iter().flat_map(|(_, pack)| &pack.programs);
    let programs: HashSet<&str> = specs.flat_map(|spec| spec.names.iter()).collect();
    let mut page = format!(
        "# Rule reference\n\n`herma rules --markdown` generates this page from `hooks/rules/`, which \
         has specs for over {} programs. [Writing rules](rules.md) explains the format, and \
         `herma rules ID` shows all of a rule's examples.\n",
        programs.len() / 100 * 100
    );
    let code = |examples: &[String]| {
        let first = examples.iter().find(|example| !example.contains(['\n', '`']));
        first.map(|example| format!("`{}`", example.replace('|', "\\|"))).unwrap_or_default()
    };
    for (name, pack) in &packs {
        if pack.rules.is_empty() {
            continue;
        }
        writeln!(page, "\n## [{name}](../hooks/rules/{name}.toml)")?;
        page += "\n| Rule | Verdict | Why | Example |\n|---|---|---|---|\n";
        for Listed { id, verdict, reason, stops, .. } in
            listed(name, &pack.rules, &Policy::default())
        {
            writeln!(page, "| `{id}` | {verdict} | {reason} | {} |", code(&stops))?;
        }
        let places: Vec<&str> = pack.places.keys().map(String::as_str).collect();
        if !places.is_empty() {
            writeln!(page, "\nPlaces: `{}`", places.join("`, `"))?;
        }
    }
    page += "\n## Facts\n\n| Fact | Holds when |\n|---|---|\n";
    Fact::ALL
        .iter()
        .try_for_each(|fact| writeln!(page, "| `{}` | {} |", fact.name(), fact.meaning()))?;
    Ok(page)
}
