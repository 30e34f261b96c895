//! `herma relay`: how the bridge plugin passes on what the owner says in a prompt or a chat.
//!
//! The bridge vouches for who spoke. Whether that is the owner is decided here.

use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::{Parser, Subcommand};
use jiff::Timestamp;
use serde_json::json;

use super::{allow, approvals as listing, approve, deny, output, report};
use crate::approvals::{self, Owner, OwnerAnswer, RequestStore, State, Ticket};
use crate::home::Home;

/// About eight chat messages. Nobody reads more on a phone.
const MAX_SHOWN_CHARS: usize = 12_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A chat platform, or the interface on this machine
    #[arg(long)]
    platform: String,
    /// The other end of a direct chat
    #[arg(long)]
    sender: Option<String>,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Print what to show the owner, or `{}` if the request is not for them to answer here
    Offer {
        code: String,
    },
    Yes {
        code: String,
    },
    No {
        code: String,
    },
    /// What followed `/herma`
    Typed {
        #[arg(last = true)]
        words: Vec<String>,
    },
}

/// Without a command, it lists what waits
#[derive(Parser)]
#[command(name = "/herma", bin_name = "/herma", no_binary_name = true, color = clap::ColorChoice::Never)]
struct Typed {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show the whole of a request
    Show { code: String },
    /// Let a stopped call through
    Approve {
        code: String,
        #[command(flatten)]
        extent: approve::Extent,
    },
    /// Refuse a request, or take back an approval
    Deny { code: String },
    /// Let the agent change the files in a folder without asking
    Allow(allow::Args),
    /// Show what the agents did
    Report(report::Args),
}

/// Whoever spoke, and the profiles whose requests they may answer.
struct Speaker {
    name: String,
    stores: Vec<RequestStore>,
}

impl Speaker {
    fn new(platform: &str, sender: Option<&str>, home: &Home) -> Result<Self> {
        let Some(sender) = sender else {
            ensure!(matches!(platform, "cli" | "tui"), "a chat needs a sender");
            return Ok(Self { name: platform.into(), stores: vec![RequestStore::new(home)] });
        };
        let (owner, mut stores) = (Owner::new(platform, sender), RequestStore::everywhere(home));
        stores.retain(|requests| Owner::all(&requests.home).contains(&owner));
        Ok(Self { name: owner.to_string(), stores })
    }

    fn find(&self, code: &str) -> Result<(&RequestStore, Ticket)> {
        match self.stores.iter().find_map(|requests| Some((requests, requests.ticket(code)?))) {
            Some(found) => Ok(found),
            None => bail!("no request has the code `{code}`; /herma lists them"),
        }
    }

    fn offered(&self, code: &str) -> Option<(&RequestStore, Ticket)> {
        let waits = |ticket: &Ticket| ticket.state(Timestamp::now()) == State::Pending;
        self.find(code).ok().filter(|(_, ticket)| waits(ticket) && fits(ticket))
    }

    fn answer(&self, code: &str, answer: OwnerAnswer) -> Result<()> {
        let Some((requests, ticket)) = self.offered(code) else { bail!("{code} no longer waits") };
        requests.decide(&ticket, answer, &self.name, Timestamp::now()).map(drop)
    }
}

fn fits(ticket: &Ticket) -> bool {
    ticket.whole().chars().count() <= MAX_SHOWN_CHARS
}

pub(crate) fn run(Args { platform, sender, action }: Args, home: &Home) -> Result<ExitCode> {
    approvals::ensure_bridge()?;
    let speaker = Speaker::new(&platform, sender.as_deref(), home)?;
    match action {
        Action::Offer { code } => output::json(&match speaker.offered(&code) {
            Some((_, ticket)) => {
                let (call, grounds) = ticket.halves();
                json!({"call": call, "grounds": grounds, "headline": ticket.headline()})
            }
            None => json!({}),
        })?,
        Action::Yes { code } => speaker.answer(&code, OwnerAnswer::Once)?,
        Action::No { code } => speaker.answer(&code, OwnerAnswer::Deny)?,
        Action::Typed { words } => {
            let own = speaker.stores.iter().find(|it| it.home.profile == home.profile);
            let Some(first) = own.or(speaker.stores.first()) else {
                let name = format!("approvals owner {platform} {}", sender.unwrap_or_default());
                bail!(
                    "only the owner may do this. If that is you, run `{}` in a terminal",
                    home.command(&name)
                );
            };
            match Typed::try_parse_from(words) {
                Ok(Typed { command }) => obey(command, &speaker, &first.home)?,
                Err(help) => output::line(help.to_string().trim_end())?,
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn obey(command: Option<Command>, speaker: &Speaker, home: &Home) -> Result<()> {
    let whole = |code: &str| {
        let (requests, ticket) = speaker.find(code)?;
        let advice = format!("run `herma approve {}` in a terminal", ticket.code);
        ensure!(fits(&ticket), "the request is too long to show here; {advice}");
        output::line(format_args!("{}\n", ticket.whole()))?;
        Ok((requests, ticket))
    };
    match command {
        None => listing::list(&speaker.stores, false, false),
        Some(Command::Show { code }) => whole(&code).map(drop),
        Some(Command::Approve { code, extent }) => {
            let (requests, seen) = whole(&code)?;
            let ticket =
                requests.decide(&seen, extent.answer(), &speaker.name, Timestamp::now())?;
            Ok(output::line(approve::outcome(&ticket))?)
        }
        Some(Command::Deny { code }) => {
            let (requests, seen) = speaker.find(&code)?;
            deny::deny(requests, &seen, &speaker.name, false)
        }
        Some(Command::Allow(args)) => allow::allow(args, &speaker.name, home),
        Some(Command::Report(args)) => report::run(args, home).map(drop),
    }
}
