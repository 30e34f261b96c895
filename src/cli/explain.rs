//! `herma explain`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::explanation::Explanation;
use super::output;
use crate::event::{Event, EventKind, ToolCall};
use crate::guard::{Guard, HOOK};
use crate::home::Home;
use crate::hook::{MAX_EVENT_BYTES, Setup};
use crate::host::{self, Host};
use crate::sys;
use crate::validate::outlook::{self, Outlook};

/// Show what a command would do, how it is judged and what it waits for; nothing is run or recorded
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma explain 'cd ~/Documents && rm *.txt'
  echo '{\"tool_name\":\"read_file\",\"tool_input\":{\"path\":\".env\"}}' | herma explain")]
pub(crate) struct Args {
    /// The command; without it, an event is read from stdin
    command: Option<String>,
    /// Judge it for an agent that started in this folder
    #[arg(long, value_name = "FOLDER", default_value = ".", requires = "command")]
    cwd: PathBuf,
    /// Read the event as one of this agent's: claude, codex, gemini or opencode
    #[arg(long, value_name = "NAME", value_parser = host::named, conflicts_with = "command")]
    host: Option<&'static dyn Host>,
    /// Use this policy instead of the installed one
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Explained {
    #[serde(flatten)]
    explanation: Explanation,
    #[serde(flatten)]
    outlook: Outlook,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let host = args.host.unwrap_or(host::DEFAULT);
    let setup = Setup { host, is_live: true, ..HOOK.setup(home).with_config(args.config) };
    let event = match &args.command {
        Some(command) => Event::before(ToolCall::terminal(command), &args.cwd),
        None => {
            ensure!(!io::stdin().is_terminal(), "give a command, or pipe an event in");
            let bytes = sys::fs::read_bounded(io::stdin(), MAX_EVENT_BYTES)?;
            Event { kind: EventKind::BeforeTool, ..setup.host.read_event(&bytes, home)? }
        }
    };
    let guard = Guard::load(&setup)?;
    let explanation = Explanation::of(&guard, guard.judge(&event)?);
    // A fault of `validate` blocks the call, and says nothing against the guard's verdict.
    let outlook = outlook::of_call(home, &event).unwrap_or_else(|error| Outlook {
        waits: Some(format!("{error:#}")),
        ..Outlook::default()
    });
    if args.json {
        output::json(&Explained { explanation, outlook })?;
    } else {
        output::styled(explanation.render())?;
        show(&outlook)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn show(Outlook { workflows, waits }: &Outlook) -> io::Result<()> {
    if !workflows.is_empty() {
        output::line("\nWorkflows here")?;
    }
    workflows.iter().try_for_each(|workflow| output::line(format_args!("  {workflow}")))?;
    waits.iter().try_for_each(|nudge| output::line(format_args!("\nWaits: {nudge}")))
}
