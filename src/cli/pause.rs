//! `herma pause`.

use std::process::ExitCode;

use anyhow::Result;
use jiff::SignedDuration;

use super::output;
use crate::approvals;
use crate::home::Home;

/// Let every tool call through for a while, even if a config file is broken
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma pause 30m
  herma -p research pause 2h")]
pub(crate) struct Args {
    /// How long, up to 24h
    #[arg(value_name = "DURATION", default_value = "30m", value_parser = approvals::duration)]
    length: SignedDuration,
    /// Pause every profile
    #[arg(long)]
    all: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    for home in &chosen(home, args.all) {
        let (until, profile) = (approvals::pause(home, args.length)?, home.profile_name());
        output::line(format_args!("Profile {profile} is paused until {until:.0}."))?;
    }
    name_others(home, |other| !approvals::paused(other), "Not paused")?;
    Ok(ExitCode::SUCCESS)
}

/// This profile, and with `all` every other one that has Herma.
pub(super) fn chosen(home: &Home, all: bool) -> Vec<Home> {
    let others = home.profiles().into_iter().filter(|it| all && it != home && it.data.is_dir());
    [home.clone()].into_iter().chain(others).collect()
}

/// Points out the profiles that the owner may have meant as well.
pub(super) fn name_others(home: &Home, differs: fn(&Home) -> bool, label: &str) -> Result<()> {
    let profiles = chosen(home, true);
    let names: Vec<_> = profiles.iter().filter(|it| differs(it)).map(Home::profile_name).collect();
    if !names.is_empty() {
        output::line(format_args!("{label}: {}. Use -p NAME or --all.", names.join(", ")))?;
    }
    Ok(())
}
