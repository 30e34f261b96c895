//! `herma uninstall`.

use std::fs;
use std::process::ExitCode;

use anyhow::Result;

use super::output;
use crate::approvals;
use crate::home::Home;
use crate::install::{self, Changes, Link, Wiring};

/// Take the hooks out of Hermes; your configs, state and log stay
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma uninstall --dry-run
  herma uninstall --all-profiles")]
pub(crate) struct Args {
    /// Uninstall from every Hermes profile
    #[arg(long, conflicts_with = "profile")]
    all_profiles: bool,
    /// Show the changes without making them
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    approvals::ensure_owner()?;
    let homes = if args.all_profiles { home.profiles() } else { vec![home.clone()] };
    let timers: Vec<_> = homes.iter().filter_map(install::research::how_to_stop).collect();
    let mut changes = Changes::default();
    homes.iter().try_for_each(|home| install::uninstall(&mut changes, home))?;
    if !args.dry_run {
        changes.apply(|| Ok(()))?;
    }
    changes.describe().iter().try_for_each(output::line)?;
    if args.dry_run {
        output::line("This was a dry run: nothing was changed.")?;
        return Ok(ExitCode::SUCCESS);
    }

    let guarded: Vec<_> =
        home.profiles().into_iter().filter(|home| Wiring::of(home).is_some()).collect();
    if let Some(link) = homes.iter().map(Link::to).find(Link::exists) {
        fs::remove_file(link.path)?;
        guarded.first().map(|other| Link::to(other).create()).transpose()?;
    }
    if changes.is_empty() {
        output::line("Herma is not installed there.")?;
    } else {
        output::line(format_args!("Herma is uninstalled. {}.", install::RESTART))?;
    }
    for stop in timers {
        output::line(format_args!("If you started the review's timers, run: {stop}"))?;
    }
    for kept in homes.iter().map(|home| &home.data).filter(|folder| folder.exists()) {
        output::line(format_args!(
            "Your configs, state and backups are still in {}.",
            kept.display()
        ))?;
    }
    for other in guarded {
        output::line(format_args!("Profile {} is still guarded.", other.profile_name()))?;
    }
    Ok(ExitCode::SUCCESS)
}
