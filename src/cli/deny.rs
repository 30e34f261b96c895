//! `herma deny`.

use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;

use super::approvals::listing;
use super::output;
use crate::approvals;
use crate::approvals::{OwnerAnswer, RequestStore, State, Ticket};
use crate::home::Home;

/// Refuse a request, or take back an approval
#[derive(clap::Args)]
#[command(after_help = "\
For an hour the agent is told of the denial and cannot ask for the same call again.

Example:
  herma deny k7m2qx9p")]
pub(crate) struct Args {
    /// The code that the agent passed on, from any profile
    code: String,
    /// Print the denied request as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    approvals::ensure_owner()?;
    let (requests, seen) = RequestStore::find(home, &args.code)?;
    deny(&requests, &seen, "terminal", args.json)?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn deny(requests: &RequestStore, seen: &Ticket, by: &str, json: bool) -> Result<()> {
    let now = Timestamp::now();
    let ticket = requests.decide(seen, OwnerAnswer::Deny, by, now)?;
    if json {
        output::json(&listing(requests, &ticket))?;
    } else {
        output::line(format_args!("Denied {}: {}", ticket.code, ticket.headline()))?;
    }
    if seen.state(now) == State::Widened && seen.until.is_none() {
        let edit = requests.home.command("config edit guard");
        output::warn(format_args!("its [[allow]] entry still stands; remove it with `{edit}`"));
    }
    Ok(())
}
