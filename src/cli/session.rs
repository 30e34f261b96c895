//! `herma session`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::json;

use super::output;
use crate::approvals;
use crate::audit::{self, Entry, Kind};
use crate::engine::text;
use crate::home::Home;
use crate::validate::Session;
use crate::validate::overview::{self, Overview};

/// Show which steps a session has done, waive one, or reset the session
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  herma session                       the most recently active session
  herma session list                  all of them
  herma session waive 'cargo test'    let it go on without that step
  herma session reset ID              forget its steps, reads, skills and budgets")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The session to show [default: the most recently active]
    id: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show what is done and what is pending
    Show { id: Option<String> },
    /// List the sessions, the most recently active first
    List,
    /// Let a session go on without a step
    Waive {
        /// The step, as `herma session` names it
        step: String,
        /// The session [default: the most recently active]
        #[arg(long, value_name = "ID")]
        session: Option<String>,
    },
    /// Forget a session's steps, reads, waivers, skills and budgets
    Reset { id: Option<String> },
}

pub(crate) fn run(Args { action, id, json }: Args, home: &Home) -> Result<ExitCode> {
    match action.unwrap_or(Action::Show { id: None }) {
        Action::List => list(home, json)?,
        Action::Show { id: named } => {
            let overview = overview::of(home, &find(home, named.or(id))?)?;
            if json { output::json(&overview)? } else { show(&overview)? }
        }
        Action::Waive { step, session } => {
            approvals::ensure_owner()?;
            let session = find(home, session.or(id))?;
            overview::waive(home, &session, &step)?;
            confirm(home, "session.waive", format!("Waived `{step}` in session {}.", session.id))?;
        }
        Action::Reset { id: named } => {
            approvals::ensure_owner()?;
            let session = find(home, named.or(id))?;
            session.reset()?;
            confirm(home, "session.reset", format!("Reset session {}.", session.id))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn find(home: &Home, id: Option<String>) -> Result<Session<'_>> {
    let mut listed = Session::all(home).into_iter().map(|(session, _)| session);
    let Some(id) = id else { return listed.next().context("no session is recorded yet") };
    let named = Some(Session::new(home, &id)).filter(Session::exists).map(Session::original);
    named.or_else(|| listed.find(|session| session.id == id)).with_context(|| {
        format!("no session `{id}` is recorded; `{}` shows them", home.command("session list"))
    })
}

fn list(home: &Home, json: bool) -> Result<()> {
    let mut sessions = Vec::new();
    for (session, active) in Session::all(home) {
        let active = Timestamp::try_from(active)?;
        if !json {
            output::line(format!("{active:.0}  {}", text::one_line(&session.id, 200)))?;
        }
        sessions.push(json!({"session": session.id, "active": active}));
    }
    Ok(if json { output::json(&sessions) } else { Ok(()) }?)
}

fn show(overview: &Overview) -> Result<()> {
    let plain = |text: &str| text::one_line(text, 300);
    let parent = overview.parent.as_ref().map(|id| format!(", a subagent of {}", plain(id)));
    output::line(format!("Session {}{}", plain(&overview.session), parent.unwrap_or_default()))?;
    if overview.steps.is_empty() {
        output::line("  no step is required here")?;
    }
    for step in &overview.steps {
        let status = format!("{:?}", step.status).to_lowercase();
        let rule = step.workflow.as_deref().unwrap_or("prerequisite");
        let place = step.repository.as_ref().map(|path| format!(" in {}", path.display()));
        let what = format!("{}  ({rule}{})", step.step, place.unwrap_or_default());
        output::line(format!("  {status:<8} {}", plain(&what)))?;
    }
    let Overview { rejections, tool_errors, .. } = overview;
    output::line(format!("In a row this turn: {rejections} rejected, {tool_errors} tool errors"))?;
    if let Some(cause) = &overview.stopped {
        output::line(format!("Stopped until the next message: {cause}"))?;
    }
    for problem in &overview.problems {
        output::line(format!("Not in force: {problem}"))?;
    }
    Ok(())
}

fn confirm(home: &Home, rule: &str, what: String) -> Result<()> {
    audit::record(home, Entry::new("validate", Kind::Approve).rule(rule).reason(&what));
    Ok(output::line(what)?)
}
