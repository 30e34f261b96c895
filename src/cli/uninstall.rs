//! `herma uninstall`.

use std::process::ExitCode;

use anyhow::Result;

use super::hosts::Hosts;
use super::output;
use crate::approvals;
use crate::home::Home;
use crate::install::{self, Changes, Link, Site, Wiring, shared};

/// Take the hooks out of Hermes or another agent; your configs, state and log stay
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma uninstall --dry-run
  herma uninstall --host all
  herma uninstall --all-profiles")]
pub(crate) struct Args {
    #[command(flatten)]
    hosts: Hosts,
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
    let has_default = args.hosts.have_default() || args.hosts.are_all();
    let profiles = if has_default { &*homes } else { &[] };
    let timers: Vec<_> = profiles.iter().filter_map(install::research::how_to_stop).collect();
    let mut changes = Changes::default();
    profiles.iter().try_for_each(|home| install::uninstall(&mut changes, home))?;
    for home in &homes {
        let is_meant =
            |site: &Site| args.hosts.coding_agents().any(|it| it.name == site.agent.name);
        let (going, staying): (Vec<_>, Vec<_>) = Site::wired(home).into_iter().partition(is_meant);
        install::coding::uninstall(&mut changes, home, &going)?;
        if staying.is_empty() && (has_default || Wiring::of(home).is_none()) {
            shared::uninstall(&mut changes, home)?;
        }
    }
    if !args.dry_run {
        changes.apply(|| Ok(()))?;
    }
    changes.describe(args.dry_run).iter().try_for_each(output::line)?;
    if args.dry_run {
        output::line("This was a dry run: nothing was changed.")?;
        return Ok(ExitCode::SUCCESS);
    }

    let in_use: Vec<_> = home.profiles().into_iter().filter(install::is_in_use).collect();
    if let Some(link) = homes.iter().filter(|it| !in_use.contains(it)).find_map(Link::existing_to) {
        link.give_up(in_use.first())?;
    }
    output::line(match has_default {
        _ if changes.is_empty() => "Herma is not installed there.".into(),
        true if args.hosts.coding_agents().next().is_none() => {
            format!("Herma is uninstalled. {}.", install::RESTART)
        }
        _ => "Herma is uninstalled. Restart the agents that are running.".to_owned(),
    })?;
    for stop in timers {
        output::line(format_args!("If you started the review's timers, run: {stop}"))?;
    }
    for kept in homes.iter().map(|home| &home.data).filter(|folder| folder.exists()) {
        output::line(format_args!(
            "Your configs, state and backups are still in {}.",
            kept.display()
        ))?;
    }
    for other in in_use.iter().filter(|home| Wiring::of(home).is_some()) {
        output::line(format_args!("Profile {} is still guarded.", other.profile_name()))?;
    }
    for site in in_use.iter().flat_map(Site::wired) {
        output::line(format_args!("{} is still guarded.", site.agent.title))?;
    }
    Ok(ExitCode::SUCCESS)
}
