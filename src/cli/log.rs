//! `herma log`.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::json;

use super::output;
use crate::approvals;
use crate::audit::{self, Kind, Line, LogReader, Merger, Summary};
use crate::engine::text;
use crate::home::Home;
use crate::host::{self, Host};

const POLL: Duration = Duration::from_millis(200);
const SCREENFUL: usize = 50;
const SHOWN_CHARS: usize = 160;

/// Show what the hooks and the owner decided
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma log --stopped --since 2h     what was stopped lately
  herma log --follow                 watch the agent work
  herma log --summary --since 7d     which rules interrupt most
  herma log --json --rule 'git*'     lines for a script")]
pub(crate) struct Args {
    /// Only calls that were stopped, or in shadow mode would have been
    #[arg(long)]
    stopped: bool,
    /// Only these verdicts
    #[arg(long, value_delimiter = ',')]
    verdict: Vec<Kind>,
    /// Only this rule; * is a wildcard here and below
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this agent: hermes, claude, codex, gemini or opencode
    #[arg(long, value_name = "NAME", value_parser = host::named)]
    host: Option<&'static dyn Host>,
    /// Only guard, validate, or herma for the owner's own acts
    #[arg(long, value_name = "NAME")]
    hook: Option<String>,
    /// Only since this long ago (2h), this date in UTC (2026-01-31) or this RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only the last N entries [default: 50 on a terminal, else all]
    #[arg(long, short = 'n', value_name = "N", alias = "limit")]
    last: Option<usize>,
    /// Keep printing new entries
    #[arg(long, short)]
    follow: bool,
    /// Count the entries by verdict and by rule
    #[arg(long, conflicts_with_all = ["follow", "last"])]
    summary: bool,
    /// Print JSON Lines, or one object with --summary
    #[arg(long)]
    json: bool,
}

pub(super) fn moment(text: &str) -> Result<Timestamp> {
    let ago = approvals::duration(text).ok().and_then(|ago| Timestamp::now().checked_sub(ago).ok());
    let moment = ago.or_else(|| text.parse().or_else(|_| format!("{text}T00:00Z").parse()).ok());
    moment.context("give a duration such as 2h, a date such as 2026-01-31, or an RFC 3339 time")
}

impl Args {
    fn wants(&self, line: &Line) -> bool {
        let patterns = [
            (&self.rule, &line.rule),
            (&self.tool, &line.tool),
            (&self.session, &line.session),
            (&self.hook, &line.hook),
        ];
        patterns
            .iter()
            .all(|(pattern, text)| pattern.as_ref().is_none_or(|it| text::wildcard(it, text)))
            && self.host.is_none_or(|it| {
                it.name() == host::named(&line.host).unwrap_or(host::DEFAULT).name()
            })
            && (self.verdict.is_empty() || self.verdict.contains(&line.verdict))
            && (!self.stopped || line.verdict.stopped_a_call() || line.verdict == Kind::Shadow)
            && self.since.is_none_or(|since| line.time >= since)
    }

    fn drain(
        &self,
        reader: &mut LogReader,
        mut take: impl FnMut(Line) -> io::Result<()>,
    ) -> Result<()> {
        let mut merger = Merger::default();
        while let Some(line) = reader.next_line()? {
            // Asked for by its name, a hook shows all its lines.
            let ready = if self.hook.is_some() { Some(line) } else { merger.push(line) };
            ready.filter(|line| self.wants(line)).map(&mut take).transpose()?;
        }
        merger.rest().filter(|line| self.wants(line)).try_for_each(take)?;
        match std::mem::take(&mut reader.skipped) {
            0 => {}
            count => output::warn(format_args!(
                "lines skipped as damaged or of another version: {count}"
            )),
        }
        Ok(())
    }
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let mut reader = LogReader::open(home)?;
    if let Some(begins) = args.since.and_then(|since| audit::begins_after(home, since)) {
        output::warn(format_args!(
            "the log reaches back only to {begins:.0}, but for your own acts"
        ));
    }
    if args.summary {
        let mut summary = Summary::default();
        args.drain(&mut reader, |line| {
            summary.add(&line);
            Ok(())
        })?;
        summarise(&summary, args.json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let print = |line: Line| if args.json { output::json(&line) } else { show(&line) };
    if let Some(most) = args.last.or(io::stdout().is_terminal().then_some(SCREENFUL)) {
        let mut last = VecDeque::new();
        args.drain(&mut reader, |line| {
            last.push_back(line);
            last.drain(..last.len().saturating_sub(most));
            Ok(())
        })?;
        last.into_iter().try_for_each(print)?;
    }
    loop {
        args.drain(&mut reader, print)?;
        if !args.follow {
            return Ok(ExitCode::SUCCESS);
        }
        thread::sleep(POLL);
        reader.catch_up()?;
    }
}

fn show(line: &Line) -> io::Result<()> {
    let colour = match line.verdict {
        Kind::Allow => Style::new(),
        Kind::Block | Kind::Fault | Kind::Deny => AnsiColor::Red.on_default(),
        Kind::Granted | Kind::Approve | Kind::Resume | Kind::Undo => AnsiColor::Green.on_default(),
        _ => AnsiColor::Yellow.on_default(),
    };
    let verdict = format!("{colour}{:<7}{colour:#}", line.verdict);
    let what = if line.tool.is_empty() { line.reason.clone() } else { audit::gist(&line.input) };
    let fields = [&line.hook, &line.host, &line.code, &line.rule, &line.tool, &what];
    let fields = fields.into_iter().filter(|field| !field.is_empty());
    let fields: Vec<_> = fields.map(|field| text::one_line(field, SHOWN_CHARS)).collect();
    output::styled(format_args!("{:.0}  {verdict}  {}", line.time, fields.join("  ")))
}

fn summarise(summary: &Summary, json: bool) -> io::Result<()> {
    let (total, rules) = (summary.verdicts.values().sum::<usize>(), summary.rules());
    if json {
        return output::json(
            &json!({"entries": total, "verdicts": summary.verdicts, "rules": rules}),
        );
    }
    let counts = summary.verdicts.iter().map(|(verdict, count)| format!(", {count} {verdict}"));
    output::line(format_args!("{total} in all{}", counts.collect::<String>()))?;
    if !rules.is_empty() {
        output::line("\nstopped  shadow  granted  rule")?;
    }
    rules.into_iter().try_for_each(|audit::RuleCount { rule, stopped, shadow, granted }| {
        let rule = text::one_line(rule, SHOWN_CHARS);
        output::line(format_args!("{stopped:>7}  {shadow:>6}  {granted:>7}  {rule}"))
    })
}
