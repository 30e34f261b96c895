//! `herma test`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::output;
use crate::guard::{Guard, HOOK, examples};
use crate::home::Home;

/// Judge the examples in your guard.toml and in the built-in rules; none is run
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  herma test\n  herma test --config draft.toml")]
pub(crate) struct Args {
    /// Test this policy instead of the installed one
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let home = &Home { temp: None, ..home.clone() };
    let policy = examples::of_policy(&Guard::load(&HOOK.setup(home).with_config(args.config))?)?;
    let built_in = examples::built_in()?;
    if args.json {
        output::json(&serde_json::json!({"policy": policy, "built_in": built_in}))?;
    } else {
        for (name, report) in [("Your policy", &policy), ("Built-in rules", &built_in)] {
            report.failures.iter().try_for_each(output::line)?;
            output::line(format!(
                "{name}: {} examples right, {} wrong",
                report.passed,
                report.failures.len()
            ))?;
        }
    }
    Ok(if policy.failures.is_empty() && built_in.failures.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
