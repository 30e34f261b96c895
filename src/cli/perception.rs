//! `herma perception`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Subcommand};
use jiff::SignedDuration;

use super::output;
use crate::approvals::duration;
use crate::engine::text;
use crate::home::Home;
use crate::perception::vocabulary::{self, Word, Words};
use crate::perception::{HOOK, Person, Source, allow_list, preview, self_report};

/// Choose what the agent may know about how you are, and see what it would be told
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma perception allow cli
  herma perception report --energy low --for 2h
  herma perception preview")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Allow(Allow),
    Report(Report),
    Preview(Preview),
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    match args.command {
        Command::Allow(allow) => allow.run(home),
        Command::Report(report) => report.run(home),
        Command::Preview(preview) => preview.run(home),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// Let one sender's turns carry context
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma perception allow cli
  herma perception allow discord 4242424242 --source humon")]
struct Allow {
    /// cli, tui, discord, telegram and so on
    platform: String,
    /// Your id on that platform; the local ones have none
    #[arg(allow_negative_numbers = true)]
    sender: Option<String>,
    /// Also choose where the context comes from
    #[arg(long, conflicts_with = "remove")]
    source: Option<Source>,
    /// Take this sender off the list
    #[arg(long)]
    remove: bool,
}

impl Allow {
    fn run(self, home: &Home) -> Result<()> {
        let person = Person::named(&self.platform, &self.sender.unwrap_or_default())?;
        let settings = if self.remove {
            allow_list::remove(home, &person)
        } else {
            allow_list::add(home, &person, self.source)
        }?;
        let allowed: Vec<_> = settings.allow.iter().map(Person::to_string).collect();
        let allowed = if allowed.is_empty() { "nobody".into() } else { allowed.join(", ") };
        output::line(format_args!("Saved {}", home.config(HOOK.name).display()))?;
        output::line(format_args!("Allowed: {allowed}"))?;
        if !settings.enabled {
            output::line("The hook stays disabled until you set `enabled = true` there.")?;
        }
        Ok(())
    }
}

const STATEMENTS: [&str; 9] = [
    "mood",
    "energy",
    "focus",
    "stress",
    "availability",
    "activity",
    "tone",
    "verbosity",
    "action",
];

/// Say how you are, for a while. It replaces the last report
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("inner").multiple(true),
    group = ArgGroup::new("anything").multiple(true).required(true).args(STATEMENTS).arg("clear"),
    next_help_heading = "Report",
    override_usage = "herma perception report [OPTIONS]",
    after_help = "Example:\n  herma perception report --energy low --verbosity brief --for 2h"
)]
struct Report {
    /// How you feel
    #[arg(long, value_parser = one_of(vocabulary::MOOD), ignore_case = true, group = "inner")]
    mood: Option<Word>,
    /// How much energy you have
    #[arg(long, value_parser = one_of(vocabulary::LEVEL), ignore_case = true, group = "inner")]
    energy: Option<Word>,
    /// How well you can concentrate
    #[arg(long, value_parser = one_of(vocabulary::LEVEL), ignore_case = true, group = "inner")]
    focus: Option<Word>,
    /// How stressed you are
    #[arg(long, value_parser = one_of(vocabulary::LEVEL), ignore_case = true, group = "inner")]
    stress: Option<Word>,
    /// Whether you have time
    #[arg(long, value_parser = one_of(vocabulary::AVAILABILITY), ignore_case = true)]
    availability: Option<Word>,
    /// What you are doing
    #[arg(long, value_parser = one_of(vocabulary::ACTIVITY), ignore_case = true)]
    activity: Option<Word>,
    /// How replies should sound
    #[arg(long, value_parser = one_of(vocabulary::TONE), ignore_case = true)]
    tone: Option<Word>,
    /// How long replies should be
    #[arg(long, value_parser = one_of(vocabulary::VERBOSITY), ignore_case = true)]
    verbosity: Option<Word>,
    /// What the agent may offer; it needs a mood, energy, focus or stress
    #[arg(long, value_parser = one_of(vocabulary::ACTION), ignore_case = true, requires = "inner")]
    action: Option<Word>,
    /// How long it holds, such as 45m, 2h or 1d
    #[arg(long = "for", value_name = "DURATION", value_parser = duration, default_value = "2h")]
    lifetime: SignedDuration,
    /// Withdraw the last report
    #[arg(long, conflicts_with_all = STATEMENTS)]
    clear: bool,
}

fn one_of(words: Words) -> impl TypedValueParser<Value = Word> {
    PossibleValuesParser::new(words)
        .try_map(move |text| vocabulary::find(words, &text).context("it is not one of the choices"))
}

impl Report {
    fn run(self, home: &Home) -> Result<()> {
        if self.clear {
            let withdrawn = self_report::withdraw(home)?;
            return Ok(output::line(if withdrawn { "Withdrawn." } else { "There is no report." })?);
        }
        let statements = self.statements();
        self_report::save(home, &statements, self.lifetime)?;
        let said: Vec<_> = statements.iter().map(|(name, word)| format!("{name} {word}")).collect();
        output::line(format_args!("Reported for {:#}: {}", self.lifetime, said.join(", ")))?;
        if let Err(why) = self_report::check_audience(home) {
            output::line(format_args!("No turn will see it yet: {why:#}"))?;
        }
        Ok(())
    }

    fn statements(&self) -> Vec<(&'static str, Word)> {
        let flags = [
            ("mood", self.mood),
            ("energy", self.energy),
            ("focus", self.focus),
            ("stress", self.stress),
            ("availability", self.availability),
            ("activity", self.activity),
            ("tone", self.tone),
            ("verbosity", self.verbosity),
            ("action", self.action),
        ];
        flags.into_iter().filter_map(|(name, word)| Some((name, word?))).collect()
    }
}

/// Show what a sender's turn would get, or why nothing, and each field that was dropped
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma perception preview --platform discord --sender 4242424242
  herma perception preview --from sample.json")]
struct Preview {
    /// The turn's platform [default: the first entry of the allow-list]
    #[arg(long)]
    platform: Option<String>,
    /// The turn's sender
    #[arg(long, requires = "platform", allow_negative_numbers = true)]
    sender: Option<String>,
    /// Read this saved answer of Humon's instead of asking the source
    #[arg(long, value_name = "SAMPLE.json")]
    from: Option<PathBuf>,
}

impl Preview {
    fn run(self, home: &Home) -> Result<()> {
        let sender = self.sender.unwrap_or_default();
        let person = self.platform.map(|platform| Person::new(&platform, &sender));
        let preview = preview::preview(home, person.as_ref(), self.from.as_deref())?;
        match preview.block {
            Ok(block) => output::line(block)?,
            Err(why) => {
                output::line(format_args!("Nothing is injected: {why:#}"))?;
                if let Some(facts) = preview.facts {
                    output::line(format_args!("\nThe sample reads as:\n{facts}"))?;
                }
            }
        }
        if !preview.dropped.is_empty() {
            output::line("\nDropped:")?;
        }
        for dropped in preview.dropped {
            let field = text::one_line(&dropped.field, 120);
            output::line(format_args!("  {field}: {}", dropped.reason))?;
        }
        for note in preview.overruled {
            output::line(format_args!("\nNote: {note}"))?;
        }
        Ok(())
    }
}
