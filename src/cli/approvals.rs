//! `herma approvals`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{io, thread};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::output;
use crate::approvals::{Owner, RequestStore, Review, State, Subject, Ticket};
use crate::audit::{self, Entry, Kind};
use crate::discord::{self, Client, Round, Settings};
use crate::engine::text;
use crate::home::Home;
use crate::{approvals, sys};

const MAX_REVIEW_BYTES: u64 = 16 << 20;

/// List the requests that wait for you, or choose where you answer them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma approvals                    what is waiting, in every profile
  herma approvals --all --json       outcomes too, for a script
  herma approvals owner telegram 12  answer in your direct chat with the agent
  herma approvals sync --watch       keep Discord and this profile in step")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Include requests that were answered or have lapsed
    #[arg(long, short)]
    all: bool,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Name a sender who may answer requests in their direct chat with the agent
    #[command(after_help = "\
Send /herma in that chat to learn your id.

Example:
  herma approvals owner telegram 12345")]
    Owner {
        /// telegram, discord, signal, slack and so on
        platform: String,
        /// Your user id there
        sender: String,
        /// Take this sender out again
        #[arg(long)]
        remove: bool,
    },
    /// Post this profile's pending requests on Discord, and read the owner's reactions
    #[command(after_help = "Example:\n  herma -p research approvals sync --no-post")]
    Sync {
        /// Keep going until interrupted
        #[arg(long)]
        watch: bool,
        /// The time between two rounds of --watch
        #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = approvals::duration)]
        interval: SignedDuration,
        /// Print the messages once, and send nothing
        #[arg(long)]
        no_post: bool,
    },
    /// Hand in the recommendations that passed an evidence check
    #[command(after_help = "\
Example:
  herma evidence report.md --facts facts.txt --json | herma approvals submit -")]
    Submit {
        /// The output of `herma evidence --json`, or - for stdin
        file: PathBuf,
        /// Print what would be handed in, and store nothing
        #[arg(long)]
        no_post: bool,
    },
}

pub(crate) fn run(Args { action, all, json }: Args, home: &Home) -> Result<ExitCode> {
    let requests = RequestStore::new(home);
    match action {
        None => list(&RequestStore::everywhere(home), all, json)?,
        Some(Action::Owner { platform, sender, remove }) => {
            name_owner(&Owner::new(&platform, &sender), !remove, home)?;
        }
        Some(Action::Submit { file, no_post }) => submit(&requests, &file, no_post, json)?,
        Some(Action::Sync { no_post: true, .. }) => rehearse(&requests, json)?,
        Some(Action::Sync { watch, interval, .. }) => {
            return sync(&requests, watch.then_some(interval), json);
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A request as `--json` shows it.
pub(super) fn listing(requests: &RequestStore, ticket: &Ticket) -> Value {
    let mut listing = match &ticket.subject {
        Subject::Call(call) => json!({
            "kind": "call", "tool": call.tool, "input": call.input, "directory": call.directory,
            "session": call.session, "findings": call.findings,
        }),
        Subject::Recommendation { title, text, evidence } => {
            json!({"kind": "recommendation", "title": title, "text": text, "evidence": evidence})
        }
    };
    let common = json!({
        "code": ticket.code, "profile": requests.home.profile_name(), "asked": ticket.asked,
        "state": ticket.state(Timestamp::now()), "until": ticket.until, "decided_by": ticket.decided_by,
    });
    if let (Some(listing), Value::Object(common)) = (listing.as_object_mut(), common) {
        listing.extend(common);
    }
    listing
}

fn row(requests: &RequestStore, ticket: &Ticket) -> String {
    let (state, profile) = (ticket.state(Timestamp::now()), requests.home.profile_name());
    let rule = Some(ticket.rule()).filter(|rule| !rule.is_empty()).unwrap_or("recommendation");
    let Ticket { code, asked, .. } = ticket;
    format!("{code}  {state:<8}  {asked:.0}  {profile}  {rule}  {}", ticket.headline())
}

pub(super) fn list(stores: &[RequestStore], all: bool, json: bool) -> Result<()> {
    let now = Timestamp::now();
    let tickets = stores
        .iter()
        .flat_map(|requests| requests.tickets().into_iter().map(move |it| (requests, it)));
    let shown: Vec<_> = tickets.filter(|(_, it)| all || it.state(now) == State::Pending).collect();
    if json {
        output::json(
            &shown.iter().map(|(requests, it)| listing(requests, it)).collect::<Vec<_>>(),
        )?;
    } else if shown.is_empty() {
        output::line("Nothing is waiting.")?;
    } else {
        shown.iter().try_for_each(|(requests, ticket)| output::line(row(requests, ticket)))?;
    }
    Ok(())
}

fn name_owner(owner: &Owner, is_named: bool, home: &Home) -> Result<()> {
    approvals::ensure_owner()?;
    let changed = owner.set(is_named, home)?;
    let news = match Owner::all(home).contains(owner) {
        true if !is_named => format!("{owner} is still named in the default profile"),
        true => format!("{owner} may answer requests in their direct chat"),
        false => format!("{owner} may not answer requests"),
    };
    if changed {
        audit::record(home, Entry::new("herma", Kind::Config).reason(&news));
    }
    Ok(output::line(format_args!("{news}."))?)
}

fn submit(requests: &RequestStore, file: &Path, no_post: bool, json: bool) -> Result<()> {
    approvals::ensure_owner()?;
    let text = match file.to_str() {
        Some("-") => text::decode(sys::fs::read_bounded(io::stdin(), MAX_REVIEW_BYTES)?)?,
        _ => sys::fs::read_text(file, MAX_REVIEW_BYTES)?
            .with_context(|| format!("{} does not exist", file.display()))?,
    };
    let review = Review::parse(&text).with_context(|| format!("cannot read {}", file.display()))?;
    let tickets = if no_post { review.tickets(requests)? } else { requests.submit(&review)? };
    if json {
        let requests: Vec<_> = tickets.iter().map(|ticket| listing(requests, ticket)).collect();
        let report = json!({"review": review.tally(), "stored": !no_post, "requests": requests});
        return Ok(output::json(&report)?);
    }
    output::line(review.tally())?;
    for ticket in &tickets {
        output::line(if no_post {
            format!("\n{}", ticket.whole())
        } else {
            row(requests, ticket)
        })?;
    }
    Ok(())
}

fn rehearse(requests: &RequestStore, json: bool) -> Result<()> {
    let settings = Settings::load(&requests.home)?;
    if let Err(error) = settings.token() {
        output::warn(format_args!("a real sync would fail: {error:#}"));
    }
    let messages = discord::rehearse(requests, &settings);
    if json {
        return Ok(output::json(&json!({"would_post": messages}))?);
    }
    messages.iter().try_for_each(|message| output::line(format_args!("{message}\n")))?;
    let (count, channel) = (messages.len(), settings.channel);
    Ok(output::line(format_args!("Nothing was sent. Messages for channel {channel}: {count}."))?)
}

fn sync(requests: &RequestStore, interval: Option<SignedDuration>, json: bool) -> Result<ExitCode> {
    approvals::ensure_owner()?;
    let settings = Settings::load(&requests.home)?;
    let client = Client::new(&settings, requests)?;
    loop {
        let mut round = Round::default();
        let outcome = discord::sync(requests, &settings, &client, &mut round);
        // A round that failed has not been through them all.
        let waits = |ticket: &&Ticket| ticket.state(Timestamp::now()) == State::Pending;
        let waiting = requests.tickets().iter().filter(waits).count();
        report(&round, waiting, interval.is_some() || outcome.is_err(), json)?;
        match (outcome, interval) {
            (Ok(()), None) => {
                return Ok(ExitCode::from(if round.errors.is_empty() { 0 } else { 2 }));
            }
            (Err(error), _) if interval.is_none() || discord::is_lasting(&error) => {
                return Err(error);
            }
            (Err(error), _) => output::warn(format_args!("{error:#}")),
            (Ok(()), Some(_)) => {}
        }
        thread::sleep(interval.unwrap_or_default().unsigned_abs());
    }
}

fn report(round: &Round, waiting: usize, only_news: bool, json: bool) -> io::Result<()> {
    let Round { reviews, posted, approved, denied, errors, .. } = round;
    errors.iter().for_each(output::warn);
    let news =
        [("review", reviews), ("posted", posted), ("approved", approved), ("denied", denied)];
    if only_news && news.iter().all(|(_, items)| items.is_empty()) {
        return Ok(());
    }
    if json {
        return output::json(round);
    }
    for (what, items) in news {
        items.iter().try_for_each(|item| output::line(format_args!("{what:<8}  {item}")))?;
    }
    output::line(format_args!("{waiting} waiting"))
}
