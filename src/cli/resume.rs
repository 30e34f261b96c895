//! `herma resume`.

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use super::pause::{chosen, name_others};
use crate::approvals;
use crate::home::Home;

/// End a pause early
#[derive(clap::Args)]
#[command(after_help = "Example:\n  herma resume --all")]
pub(crate) struct Args {
    /// Resume every profile
    #[arg(long)]
    all: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    for home in &chosen(home, args.all) {
        let news = if approvals::resume(home)? { "is no longer paused" } else { "was not paused" };
        output::line(format_args!("Profile {} {news}.", home.profile_name()))?;
    }
    name_others(home, approvals::paused, "Still paused")?;
    Ok(ExitCode::SUCCESS)
}
