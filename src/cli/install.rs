//! `herma install`.

use std::process::ExitCode;

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use super::output;
use crate::approvals;
use crate::engine::text;
use crate::home::Home;
use crate::install::{self, Changes, DEMONSTRATIONS, Executables, Link, Wiring};

/// Install or upgrade the hooks, and wire them into Hermes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma install --dry-run
  herma install --all-profiles
  herma install --profile research --preset research")]
pub(crate) struct Args {
    /// Use plain shell hooks instead of the bridge plugin
    #[arg(long)]
    shell_hooks: bool,
    /// Install into every Hermes profile
    #[arg(long, conflicts_with = "profile")]
    all_profiles: bool,
    /// Start each hook that has this preset, and no config yet, from it
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(install::preset_names()))]
    preset: Option<String>,
    /// Show the changes without making them
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let wiring = if args.shell_hooks { Wiring::ShellHooks } else { Wiring::Bridge };
    let homes = if args.all_profiles { home.profiles() } else { vec![home.clone()] };
    // An agent may set Herma up, but may not then swap the guard for a build of its own.
    if !args.dry_run && homes.iter().any(|home| Wiring::of(home).is_some()) {
        approvals::ensure_owner()?;
    }
    let executables = Executables::beside_this_one()?;
    let (mut changes, mut warnings) = (Changes::default(), Vec::new());
    for home in &homes {
        let kept =
            install::install(&mut changes, home, wiring, &executables, args.preset.as_deref())?;
        warnings.extend(kept.iter().map(|path| {
            format!("{} was kept as it is; set `extends` there to use the preset", path.display())
        }));
        warnings.extend(install::warnings(home, wiring));
    }
    if !args.dry_run {
        changes.apply(|| homes.iter().try_for_each(install::check_runs))?;
    }
    changes.describe().iter().try_for_each(output::line)?;
    make_callable(home, args.dry_run)?;
    warnings.iter().try_for_each(|warning| output::line(format_args!("Note: {warning}.")))?;
    if args.dry_run {
        output::line("This was a dry run: nothing was changed.")?;
        return Ok(ExitCode::SUCCESS);
    }
    summarise(home, &homes, wiring)?;
    demonstrate(home)?;
    for home in &homes {
        install::research::next_steps(home, args.preset.as_deref())?
            .map(output::line)
            .transpose()?;
    }
    Ok(ExitCode::SUCCESS)
}

fn make_callable(home: &Home, dry_run: bool) -> Result<()> {
    let link = Link::to(home);
    if Link::is_needless() {
        return Ok(());
    }
    if link.is_possible() && (dry_run || link.create().is_ok()) {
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
    Ok(output::line(format_args!(
        "{}; `herma doctor --live` checks the result.",
        install::RESTART
    ))?)
}

fn demonstrate(home: &Home) -> Result<()> {
    for event in DEMONSTRATIONS {
        let verdict = install::judge(home, "guard", event)?.text;
        output::line(format_args!("\n$ echo '{event}' | guard\n{verdict}"))?;
    }
    Ok(())
}
