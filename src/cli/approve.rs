//! `herma approve`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};

use super::approvals::listing;
use super::output;
use crate::approvals;
use crate::approvals::{OwnerAnswer, RequestStore, Subject, Ticket};
use crate::home::Home;

/// Let a stopped call through, or accept a recommendation
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma approve k7m2qx9p             one retry of that call, within 15 minutes
  herma approve k7m2qx9p --for 1h    that rule and target, for an hour
  herma approve k7m2qx9p --always    that rule and target, written into guard.toml")]
pub(crate) struct Args {
    /// The code that the agent passed on, from any profile
    code: String,
    #[command(flatten)]
    extent: Extent,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Print the approved request as JSON
    #[arg(long, requires = "yes")]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct Extent {
    /// Allow the same rule and target for this long
    #[arg(long = "for", value_name = "DURATION", value_parser = approvals::duration)]
    length: Option<SignedDuration>,
    /// Allow the same rule and target from now on
    #[arg(long, conflicts_with = "length")]
    always: bool,
}

impl Extent {
    pub(super) fn answer(&self) -> OwnerAnswer {
        let usual = if self.always { OwnerAnswer::Always } else { OwnerAnswer::Once };
        self.length.map_or(usual, OwnerAnswer::For)
    }
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    approvals::ensure_owner()?;
    let (requests, ticket) = RequestStore::find(home, &args.code)?;
    let answer = args.extent.answer();
    let question = match (answer, &ticket.subject) {
        (OwnerAnswer::Always, _) => "Always allow each rule on its target?".into(),
        (OwnerAnswer::For(length), _) => format!("Allow each rule on its target for {length:#}?"),
        (_, Subject::Call(_)) => "Let this call run once?".into(),
        (_, Subject::Recommendation { .. }) => "Accept this recommendation?".into(),
    };
    answer.check(&ticket, Timestamp::now())?;
    if !args.json {
        let (code, profile, asked) = (&ticket.code, requests.home.profile_name(), ticket.asked);
        output::line(format_args!("Request {code}, made in profile {profile} at {asked:.0}\n"))?;
        output::line(format_args!("{}\n", ticket.whole()))?;
    }
    if !args.yes
        && !output::confirm(&question)?.context("nothing was approved; a script needs --yes")?
    {
        output::line("Not approved.")?;
        return Ok(ExitCode::FAILURE);
    }
    let ticket = requests.decide(&ticket, answer, "terminal", Timestamp::now())?;
    if args.json {
        output::json(&listing(&requests, &ticket))?;
    } else {
        output::line(outcome(&ticket))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// What the owner is told of a request that they have approved.
pub(super) fn outcome(ticket: &Ticket) -> String {
    match (&ticket.subject, ticket.until) {
        (Subject::Recommendation { .. }, _) => "Approved.".into(),
        (Subject::Call(_), Some(until)) => {
            format!("Approved. Tell the agent to retry the call before {until:.0}.")
        }
        (Subject::Call(call), None) => format!(
            "Approved and written to {}. Tell the agent to retry the call.",
            call.policy.display()
        ),
    }
}
