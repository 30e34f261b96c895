//! `herma recall`.

use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::home::Home;

/// Search your notes as the hook does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  herma recall 'who runs the backups?'")]
pub(crate) struct Args {
    query: Vec<String>,
}

pub(crate) fn run(_args: Args, _home: &Home) -> Result<ExitCode> {
    bail!("this build cannot search notes")
}
