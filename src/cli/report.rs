//! `herma report`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};

use super::log::moment;
use super::output::{self, counted};
use crate::engine::text;
use crate::guard::{Guard, HOOK};
use crate::home::Home;
use crate::report::{Report, Session};
use crate::session::Milestone;

const USUAL_SPAN: SignedDuration = SignedDuration::from_hours(24);
/// So many of each kind keep a session on a few lines. `--json` has them all.
const SHOWN: usize = 4;

/// Show what the agents did: files, tests, commits, what was stopped and what waits for you
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma report                  the last 24 hours
  herma report --since 12h
  herma report --session ID --markdown")]
pub(crate) struct Args {
    /// Only since this long ago (12h), this date in UTC or this RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only this session, however old
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print JSON, with nothing left out
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print Markdown
    #[arg(long)]
    markdown: bool,
}

pub(crate) fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let since =
        args.since.or_else(|| args.session.is_none().then(|| Timestamp::now() - USUAL_SPAN));
    let guard = Guard::load_or_standard(&HOOK.setup(home));
    let report =
        guard.with_facts(|facts| Report::gather(home, facts, since, args.session.as_deref()))?;
    if let Some(id) = args.session.filter(|_| args.since.is_none()) {
        ensure!(!report.sessions.is_empty(), "nothing is known of the session `{id}`");
    }
    if args.json {
        output::json(&report)?;
    } else {
        output::line(Page { markdown: args.markdown, home }.render(&report).trim_end())?;
    }
    Ok(ExitCode::SUCCESS)
}

struct Page<'a> {
    markdown: bool,
    home: &'a Home,
}

impl Page<'_> {
    fn render(&self, report: &Report) -> String {
        let mut page = String::new();
        if let Some(begins) = report.log_begins {
            page += &format!(
                "The log reaches back only to {begins:.0}, so earlier calls are missing.\n\n"
            );
        }
        if report.sessions.is_empty() {
            page += "No agent has made a call in that time.\n\n";
        }
        let (busy, quiet): (Vec<_>, Vec<_>) = report
            .sessions
            .iter()
            .map(|it| (it, self.rows(it)))
            .partition(|(_, rows)| !rows.is_empty());
        for (session, rows) in busy {
            let Session { id, host, directory, first, last, calls, .. } = session;
            let (id, place) = (self.quote(id), self.quote(&self.short(directory, "")));
            let calls = counted(*calls as u64, "call");
            let (first, last) = (first.strftime("%F %R"), last.strftime("%R"));
            let host = crate::host::named(host)
                .map(|it| format!(" of {}", it.title()))
                .unwrap_or_default();
            page += &self.section(
                &format!("Session {id}{host} in {place}, {first} to {last} UTC, {calls}"),
                &rows,
            );
        }
        if !quiet.is_empty() {
            let calls = counted(quiet.iter().map(|(it, _)| it.calls as u64).sum(), "call");
            page += &format!("Sessions that changed nothing: {}, with {calls}.\n\n", quiet.len());
        }
        let waiting = report.waiting.iter().map(|it| {
            let approve = self.quote(&self.home.command(&format!("approve {}", it.code)));
            ("waiting", format!("{approve}  {} {}", it.rule, self.quote(&it.call)))
        });
        let waiting: Vec<_> = waiting.collect();
        if !waiting.is_empty() {
            page += &self.section("For you to answer", &waiting);
        }
        page
    }

    fn rows(&self, session: &Session) -> Vec<(&'static str, String)> {
        let path = |path: &String| self.quote(&self.short(path, &session.directory));
        let paths = |paths: &[String]| paths.iter().map(path).collect();
        let result = |it: &Milestone, good: &str| match it.succeeded {
            Some(true) => format!("{}{good}", self.quote(&it.text)),
            Some(false) => format!("{} FAILED", self.quote(&it.text)),
            None => format!("{} (result not seen)", self.quote(&it.text)),
        };
        let mut tests: Vec<&Milestone> = Vec::new();
        for test in session.tests.iter().rev() {
            tests.extend(tests.iter().all(|later| later.text != test.text).then_some(test));
        }
        let unsaved = session.not_saved.iter().map(|it| {
            format!("{} ({}{})", path(&it.what), it.why, if it.lost { "; LOST" } else { "" })
        });
        let stops = session.stopped.iter().map(|it| {
            let times = if it.times > 1 { format!(", {} times", it.times) } else { String::new() };
            format!("{} ({} {}{times})", self.quote(&it.call), it.verdict, it.rule)
        });
        let rows: [(_, Vec<String>); 10] = [
            ("changed", paths(&session.changed)),
            ("deleted", paths(&session.deleted)),
            ("created", paths(&session.created)),
            ("dropped", session.dropped.iter().map(|it| self.quote(it)).collect()),
            ("not saved", unsaved.collect()),
            ("undo", session.undo.iter().map(|it| self.quote(it)).collect()),
            ("tests", tests.iter().map(|it| result(it, " passed")).collect()),
            ("commits", session.commits.iter().rev().map(|it| result(it, "")).collect()),
            ("pushes", session.pushes.iter().rev().map(|it| result(it, "")).collect()),
            ("stopped", stops.collect()),
        ];
        let filled = rows.into_iter().filter(|(_, items)| !items.is_empty());
        filled.map(|(label, items)| (label, output::some_of(&items, SHOWN))).collect()
    }

    fn section(&self, title: &str, rows: &[(&str, String)]) -> String {
        let row = |(label, text): &(&str, String)| match self.markdown {
            true => format!("- **{label}**: {text}\n"),
            false => format!("  {label:<10} {text}\n"),
        };
        let rows: String = rows.iter().map(row).collect();
        if self.markdown { format!("## {title}\n\n{rows}\n") } else { format!("{title}\n{rows}\n") }
    }

    /// The agent's text on one line; in Markdown as code, which no text can end.
    fn quote(&self, text: &str) -> String {
        let line = text::one_line(text, 120);
        let longest = line.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
        if self.markdown { format!("{fence}{gap}{line}{gap}{fence}") } else { line }
    }

    fn short(&self, path: &str, folder: &str) -> String {
        let inside = path.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
        inside
            .filter(|_| !folder.is_empty())
            .map_or_else(|| output::from_home(path, self.home), Into::into)
    }
}
