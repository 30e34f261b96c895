//! `herma rules`.

use std::process::ExitCode;

use anyhow::{Result, bail};

use super::output;
use crate::guard::{Guard, HOOK, reference};
use crate::home::Home;
use crate::text;

/// List the guard's rules, with their verdicts under your policy
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  herma rules\n  herma rules git-discard")]
pub struct Args {
    /// Show this rule with its examples
    id: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the reference page of the built-in rules
    #[arg(long, conflicts_with_all = ["id", "json"])]
    markdown: bool,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    if args.markdown {
        output::line(reference::markdown()?.trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut rules = reference::rules(&Guard::load(&HOOK.setup(home))?)?;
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
