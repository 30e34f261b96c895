//! `herma replay`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::hosts;
use super::log::moment;
use super::output::{self, counted, grouped};
use crate::engine::policy::{Allowance, Mode, Policy, Verdict};
use crate::engine::text;
use crate::guard::{Guard, HOOK};
use crate::home::Home;
use crate::replay::history::SOURCES;
use crate::replay::{Change, Example, Group, Options, Progress, Read, Tally, replay};

const SHOWN_CHARS: usize = 120;
const BAR_WIDTH: usize = 30;
const BAR_INTERVAL: Duration = Duration::from_millis(100);

/// Judge the calls in your agents' own history; it needs no install, and runs and records nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma replay                          what the last 30 days would have been like
  herma replay --host claude --since 7d
  herma replay --config draft.toml      what a draft policy would change")]
pub(crate) struct Args {
    /// Only the history of these hosts [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = hosts::known())]
    host: Vec<String>,
    /// Only since this long ago (12h), this date in UTC or this RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = moment, default_value = "30d")]
    since: Timestamp,
    /// Judge by this policy, and show what it changes against the present one
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Show up to this many different calls for each rule
    #[arg(long, short = 'n', value_name = "N", default_value_t = 5)]
    examples: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let is_wanted =
        |name| args.host.is_empty() || args.host.iter().any(|it| it == name || it == hosts::EVERY);
    let present = HOOK.setup(home);
    let setup = present.clone().with_config(args.config.clone());
    let policy = Guard::load(&setup)?.policy;
    let options = Options {
        sources: &Vec::from_iter(SOURCES.iter().filter(|source| is_wanted(source.name))),
        since: args.since,
        examples: args.examples,
        setup: &setup,
        baseline: args.config.as_ref().map(|_| &present),
    };
    let mut bar = io::stderr().is_terminal().then(Bar::default);
    let tally = replay(&options, &mut |progress| bar.iter_mut().for_each(|it| it.draw(&progress)))?;
    drop(bar);
    tally.hosts.iter().flat_map(|read| &read.failures).for_each(output::warn);
    if args.json {
        output::json(&tally)?;
    } else {
        output::line(Page { tally: &tally, home }.render(policy))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A progress bar on stderr, which is gone when it is dropped.
#[derive(Default)]
struct Bar {
    drawn: Option<Instant>,
}

impl Bar {
    fn draw(&mut self, Progress { read, done, total }: &Progress) {
        if self.drawn.is_some_and(|drawn| drawn.elapsed() < BAR_INTERVAL) {
            return;
        }
        let share = (*done as f64 / *total.max(&1) as f64).min(1.0);
        let filled = "#".repeat((share * BAR_WIDTH as f64) as usize);
        let (host, percent, calls) = (read.host, share * 100.0, counted(read.calls, "call"));
        // A bar that cannot be drawn is no reason to stop.
        let _ = write!(io::stderr(), "\r{host} [{filled:BAR_WIDTH$}] {percent:.0}%, {calls}\x1b[K");
        self.drawn = Some(Instant::now());
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if self.drawn.is_some() {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}

struct Page<'a> {
    tally: &'a Tally,
    home: &'a Home,
}

impl Page<'_> {
    fn render(&self, policy: Policy) -> String {
        let Tally { calls, rules, changes, .. } = self.tally;
        let mut parts = vec![self.heading()];
        parts.extend(rules.iter().map(|group| self.group(group)));
        parts.extend(changes.as_deref().filter(|_| *calls > 0).map(|it| self.changes(it)));
        let in_shadow = policy.mode == Mode::Shadow;
        parts.extend(self.suggestions(policy));
        if in_shadow {
            parts.push("This policy is in shadow mode, which only logs what would ask.".into());
        }
        if *calls > 0 {
            parts.push("Files are judged as they are today, not as they were then.".into());
        }
        parts.join("\n\n")
    }

    fn heading(&self) -> String {
        let Tally { since, calls, stopped, blocked, asked, hosts, .. } = self.tally;
        let (since, all) = (since.strftime("%F"), counted(*calls, "call"));
        let [stopped, blocked, asked] = [stopped, blocked, asked].map(|it| grouped(*it));
        let title = match (calls, self.tally.stopped) {
            _ if !hosts.iter().any(|read| read.found) => "No agent's history was found.".into(),
            (0, _) => format!("No calls since {since}. `--since` looks further back."),
            (_, 0) => format!("Of {all} since {since}, none would have been stopped."),
            _ => format!(
                "Of {all} since {since}, {stopped} would have been stopped: \
                 {blocked} blocked, and {asked} until you approved."
            ),
        };
        let rows = hosts.iter().filter(|read| read.found || *calls == 0);
        rows.fold(title, |text, read| format!("{text}\n  {}", self.host(read)))
    }

    fn host(&self, Read { host, path, found, calls, unreadable, .. }: &Read) -> String {
        let path = output::from_home(path, self.home);
        let skipped = format!(", and {} that could not be read", counted(*unreadable, "record"));
        let skipped = if *unreadable > 0 { &skipped } else { "" };
        match found {
            true => format!("{host:<9} {} in {path}{skipped}", counted(*calls, "call")),
            false => format!("{host:<9} there is no {path}"),
        }
    }

    fn group(&self, Group { rule, verdict, reason, count, examples }: &Group) -> String {
        let title = format!("{verdict} {rule}, {}: {reason}", counted(*count, "call"));
        title + &self.examples(examples, *count)
    }

    fn examples(&self, examples: &[Example], of: u64) -> String {
        let more = of - examples.iter().map(|example| example.times).sum::<u64>();
        let more = (more > 0 && more < of).then(|| format!("\n  and {} more", grouped(more)));
        examples.iter().map(|it| self.example(it)).chain(more).collect()
    }

    fn example(
        &self,
        Example { time, host, folder, call, matched, times, .. }: &Example,
    ) -> String {
        let (time, folder) = (time.strftime("%F %R"), output::from_home(folder, self.home));
        let times = if *times > 1 { format!(", {} times", grouped(*times)) } else { "".into() };
        let shown = text::one_line(call, SHOWN_CHARS);
        let line = format!("\n  {time}  {shown}  ({host} in {folder}{times})");
        // What the rule is about may lie in the part that is cut off.
        match shown == *call || matched.is_empty() {
            true => line,
            false => format!("{line}\n    for: {}", text::one_line(matched, SHOWN_CHARS)),
        }
    }

    fn changes(&self, changes: &[Change]) -> String {
        let sum = |test: fn(&Change) -> bool| {
            grouped(changes.iter().filter(|it| test(it)).map(|it| it.count).sum())
        };
        let title = match changes {
            [] => "The draft changes no verdict of the present policy.".into(),
            _ => format!(
                "Against the present policy, the draft stops {} more and {} fewer.",
                sum(|it| it.from == Verdict::Allow),
                sum(|it| it.to == Verdict::Allow),
            ),
        };
        changes.iter().fold(title, |text, Change { from, to, rule, count, examples }| {
            let (calls, examples) = (counted(*count, "call"), self.examples(examples, *count));
            format!("{text}\n\n{from} becomes {to}: {rule}, {calls}{examples}")
        })
    }

    /// Whole lines, which keep what the `policy` lists already.
    fn suggestions(&self, policy: Policy) -> Option<String> {
        let line = |allowance: Allowance, mut folders: Vec<String>, gives: &str| {
            let key = allowance.key();
            let added = Vec::from_iter(self.tally.suggestions.iter().filter(|it| it.key == key));
            let spares = Vec::from_iter(added.iter().map(|it| grouped(it.spares))).join(" + ");
            folders.extend(added.iter().map(|it| it.folder.clone()));
            let folders = toml::Value::from(folders);
            (!added.is_empty())
                .then(|| format!("\n  {key} = {folders}  # spares {spares}; {gives}"))
        };
        let editable = line(Allowance::Edit, policy.editable, "deleting there still asks");
        let workspaces =
            line(Allowance::Workspace, policy.workspaces, "the agent may delete there too");
        let lines: String = editable.into_iter().chain(workspaces).collect();
        let edit = self.home.command("config edit guard");
        (!lines.is_empty()).then(|| format!("To spare the most stops (`{edit}`):{lines}"))
    }
}
