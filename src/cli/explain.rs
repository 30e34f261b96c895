//! `herma explain`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::output;
use crate::guard::{Explanation, Guard, HOOK};
use crate::home::Home;
use crate::hook::{Event, EventKind, MAX_EVENT_BYTES};
use crate::host::{tools, wire};
use crate::machine::ThisMachine;
use crate::store::files;

/// Show what a command would do and how the guard judges it; nothing is run or recorded
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma explain 'cd ~/Documents && rm *.txt'
  echo '{\"tool_name\":\"read_file\",\"tool_input\":{\"path\":\".env\"}}' | herma explain")]
pub struct Args {
    /// The command; without it, an event is read from stdin
    command: Option<String>,
    /// Judge it for an agent that started in this folder
    #[arg(long, value_name = "FOLDER", default_value = ".", requires = "command")]
    cwd: PathBuf,
    /// Use this policy instead of the installed one
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let event = match &args.command {
        Some(command) => Event::before(tools::terminal(command), &args.cwd),
        None => {
            ensure!(!io::stdin().is_terminal(), "give a command, or pipe an event in");
            let event =
                wire::Payload::parse(&files::read_bounded(io::stdin(), MAX_EVENT_BYTES)?, None)?
                    .event()?;
            Event { kind: EventKind::BeforeTool, ..event }
        }
    };
    let (guard, machine) =
        (Guard::load(&HOOK.setup(home).with_config(args.config))?, ThisMachine::default());
    let explanation = Explanation::of(&guard.open(&event, &machine)?)?;
    if args.json {
        output::json(&explanation)?;
    } else {
        output::styled(explanation.render(output::use_colour()))?;
    }
    Ok(ExitCode::SUCCESS)
}
