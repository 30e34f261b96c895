//! `herma install`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use super::hosts::Hosts;
use super::output;
use crate::approvals;
use crate::engine::text;
use crate::home::Home;
use crate::host;
use crate::install::{self, Changes, DEMONSTRATIONS, Executables, Link, Site, Wiring, shared};

const TRY_NEXT: &str = "
Try next:
  herma doctor --live   watch your agent being stopped, with a scripted model
  herma replay          see what would have been stopped last month";

/// Install or upgrade the hooks, and wire them into Hermes or another agent
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma install --dry-run
  herma install --host claude
  herma install --host all          every agent that is found
  herma install --all-profiles
  herma install --profile research --preset research")]
pub(crate) struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// Use plain shell hooks instead of the bridge plugin
    #[arg(long)]
    shell_hooks: bool,
    /// Install into every Hermes profile
    #[arg(long, conflicts_with = "profile")]
    all_profiles: bool,
    /// Start each hook that has this preset, and no config yet, from it
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(shared::preset_names()))]
    preset: Option<String>,
    /// Show the changes without making them
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let (has_default, sites) = chosen(&args.hosts, home);
    let title = host::DEFAULT.title();
    ensure!(
        has_default || !(args.shell_hooks || args.all_profiles),
        "`--shell-hooks` and `--all-profiles` are for {title} only"
    );
    let home = &if has_default { home.clone().expecting_default_host() } else { home.clone() };
    let wiring = if args.shell_hooks { Wiring::ShellHooks } else { Wiring::Bridge };
    let homes = if args.all_profiles { home.profiles() } else { vec![home.clone()] };
    let (profiles, preset) = (if has_default { &*homes } else { &[] }, args.preset.as_deref());
    // An agent may set Herma up, but may not then swap the guard for a build of its own.
    if !args.dry_run && homes.iter().any(install::is_in_use) {
        approvals::ensure_owner()?;
    }
    let executables = Executables::beside_this_one()?;
    let (mut changes, mut warnings) = (Changes::default(), Vec::new());
    for home in &homes {
        warnings.extend(shared::install(&mut changes, home, &executables, preset)?.iter().map(
            |path| {
                format!(
                    "{} was kept as it is; set `extends` there to use the preset",
                    path.display()
                )
            },
        ));
    }
    for home in profiles {
        install::install(&mut changes, home, wiring, preset)?;
        warnings.extend(install::warnings(home, wiring));
    }
    install::coding::install(&mut changes, home, &sites)?;
    if !args.dry_run {
        changes.apply(|| homes.iter().try_for_each(install::check_runs))?;
    }
    changes.describe(args.dry_run).iter().try_for_each(output::line)?;
    make_callable(home, args.dry_run)?;
    warnings.iter().try_for_each(|warning| output::line(format_args!("Note: {warning}.")))?;
    if args.dry_run {
        output::line("This was a dry run: nothing was changed.")?;
        return Ok(ExitCode::SUCCESS);
    }
    summarise_agents(home, &sites)?;
    if has_default {
        summarise(home, profiles, wiring)?;
        demonstrate(home)?;
    }
    output::line(TRY_NEXT)?;
    for home in profiles {
        install::research::next_steps(home, preset)?.map(output::line).transpose()?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Whether the default host is meant, and which others are. `all` means those that are here, or
/// else those that may come.
fn chosen(hosts: &Hosts, home: &Home) -> (bool, Vec<Site>) {
    let found = Site::found(home);
    let is_meant =
        |site: &Site| hosts.has(site.agent.name) || found.is_empty() || found.contains(site);
    let sites = hosts.coding_agents().map(|agent| Site::of(agent, home)).filter(is_meant);
    (hosts.have_default() || hosts.are_all() && install::has_default_host(home), sites.collect())
}

fn summarise_agents(home: &Home, sites: &[Site]) -> Result<()> {
    sites.iter().flat_map(|site| site.next_steps(home)).try_for_each(output::line)?;
    let wired = [Site::wired(home), Site::wired(&home.root())].concat();
    for Site { agent, .. } in Site::found(home).iter().filter(|site| !wired.contains(site)) {
        let (title, name) = (agent.title, agent.name);
        output::line(format_args!(
            "{title} is here too: `herma install --host {name}` guards it."
        ))?;
    }
    Ok(())
}

fn make_callable(home: &Home, dry_run: bool) -> Result<()> {
    if Link::is_needless() {
        return Ok(());
    }
    if let Some(link) = Link::possible_to(home).filter(|link| dry_run || link.create().is_ok()) {
        return Ok(output::line(format_args!("create {}", link.path.display()))?);
    }
    let bin = home.bin();
    let export = format!("export PATH={}:\"$PATH\"", text::quoted(&bin.to_string_lossy()));
    Ok(output::line(format_args!(
        "\nTo call `herma` by name, add this to your shell's profile:\n  {export}\n"
    ))?)
}

fn summarise(home: &Home, guarded: &[Home], wiring: Wiring) -> Result<()> {
    for home in guarded {
        output::line(format_args!("Profile {} is guarded through {wiring}.", home.profile_name()))?;
    }
    for other in home.profiles().iter().filter(|other| Wiring::of(other).is_none()) {
        let name = other.profile_name();
        output::line(format_args!(
            "Profile {name} is left unguarded: `herma install --profile {name}` guards it."
        ))?;
    }
    Ok(output::line(format_args!("{}.", install::RESTART))?)
}

fn demonstrate(home: &Home) -> Result<()> {
    for event in DEMONSTRATIONS {
        let verdict = install::judge(home, "guard", event)?.text;
        output::line(format_args!("\n$ echo '{event}' | guard\n{verdict}"))?;
    }
    Ok(())
}
