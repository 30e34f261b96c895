//! `herma doctor`.

use std::process::ExitCode;

use anyhow::Result;

use super::output;
use crate::home::Home;
use crate::install::{self, Check, Report, Status};

/// Check that the guard is wired and working, and say how to mend what is not
#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if it finds a fault.

Examples:
  herma doctor
  herma doctor --live
  herma doctor --profile research --json")]
pub(crate) struct Args {
    /// Also watch each of your real agents being stopped, in a throwaway home with a scripted model
    #[arg(long)]
    live: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let report = install::examine(home, args.live);
    let printed = if args.json { output::json(&report) } else { show(&report) };
    // A closed pipe must not turn a fault into success.
    if report.ok { Ok(printed.map(|()| ExitCode::SUCCESS)?) } else { Ok(ExitCode::FAILURE) }
}

fn show(report: &Report) -> std::io::Result<()> {
    let profiles = report.profiles.iter();
    let profiles = profiles.map(|it| (format!("Profile {} ({})", it.name, it.home), &it.checks));
    let hosts = report.hosts.iter().map(|it| (format!("{} ({})", it.title, it.home), &it.checks));
    for (heading, checks) in profiles.chain(hosts) {
        output::line(heading)?;
        for Check { name, status, detail, fix } in checks {
            let mark = match status {
                Status::Ok => "ok",
                Status::Note => "note",
                Status::Fault => "FAULT",
            };
            output::line(format_args!("  {mark:<6} {name:<12} {detail}"))?;
            fix.iter().try_for_each(|fix| output::line(format_args!("{:22}fix: {fix}", "")))?;
        }
    }
    output::line(match report.faults {
        0 => "No faults.".into(),
        count => output::counted(count as u64, "fault") + ".",
    })
}
