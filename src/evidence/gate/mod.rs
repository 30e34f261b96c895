//! Where `validate` applies the check: before a write, after a fetch, and on a final answer.

mod writes;

use std::fmt::Write;

use anyhow::{Context, Result, ensure};

use super::{Evidence, Fetched, MAX_BYTES, Settings, check};
use crate::effects::Observer;
use crate::home::Home;
use crate::hook::Event;
use crate::host::web;
use crate::machine::ThisMachine;
use crate::store::Tasks;
use crate::text;

/// A model mends a short list, and is told the rest when it tries again.
const MAX_REASONS: usize = 30;

const LONGEST_PATH: usize = 300;

const UNKNOWABLE: &str = "and the resulting text cannot be checked against the evidence beforehand. \
                          Write the whole report with the file tool, or patch it with text that \
                          matches exactly once. Drafts in other folders are not checked.";
const ADVICE: &str = "Mend or remove each claim: put the id of its fact or run beside each number, \
                      as in [F001] or [run:ID], copy the number and its unit from there, and work \
                      nothing out yourself.";

/// Why the event's tool call must not run, if it would leave a report that the evidence does not
/// back, or one whose text cannot be known beforehand.
pub fn before(event: &Event, home: &Home, settings: &Settings) -> Result<Option<String>> {
    if settings.reports.is_empty() {
        return Ok(None);
    }
    let machine = ThisMachine::default();
    let observer = Observer::new("validate", event, home, &machine)?;
    for (path, report) in writes::to_reports(&observer, &settings.report_paths(home))? {
        let path = text::one_line(&path, LONGEST_PATH);
        let Some(report) = report else {
            return Ok(Some(format!("This call may write the report {path}, {UNKNOWABLE}")));
        };
        if let Some(reasons) = objections(&report, event, home, settings)? {
            return Ok(Some(format!(
                "The evidence does not back the report {path}, so it was not written.\n{reasons}{ADVICE}"
            )));
        }
    }
    Ok(None)
}

/// Remembers the URLs that a finished call fetched. It takes no settings, because
/// `herma evidence --session` needs the record even where there is no config.
pub fn after(event: &Event, home: &Home) -> Result<()> {
    let urls = web::fetched(event);
    if urls.is_empty() {
        return Ok(());
    }
    Fetched::from_iter(urls).save(home, &session(event, home))
}

/// Why the final answer `text` must not go out, if it must not.
pub fn answer(
    text: &str,
    event: &Event,
    home: &Home,
    settings: &Settings,
) -> Result<Option<String>> {
    let reasons = objections(text, event, home, settings)?;
    Ok(reasons.map(|reasons| format!("The evidence does not back this answer.\n{reasons}{ADVICE}")))
}

fn session(event: &Event, home: &Home) -> String {
    event.former_session().map_or_else(|| Tasks::new(home).session(&event.ids), str::to_owned)
}

/// The reasons to withhold any part of `report`, one on each line.
fn objections(
    report: &str,
    event: &Event,
    home: &Home,
    settings: &Settings,
) -> Result<Option<String>> {
    ensure!(
        report.len() as u64 <= MAX_BYTES,
        "the report is larger than the limit of {MAX_BYTES} bytes"
    );
    let report = text::decode(report.into())?;
    let fetched = Fetched::load(home, &session(event, home))?;
    let evidence = Evidence::load(
        &settings.facts_path(home),
        settings.existing_runs(home).as_deref(),
        fetched,
    )
    .context("the evidence cannot be read, which only the owner can mend")?;
    let review = check(&report, &evidence, settings)?;
    let mut findings = review
        .withheld()
        .flat_map(|section| section.findings.iter().map(move |finding| (section, finding)));
    let mut reasons = String::new();
    for (section, finding) in findings.by_ref().take(MAX_REASONS) {
        writeln!(reasons, "- {}, {finding}", text::one_line(&section.title, 60))?;
    }
    if let more @ 1.. = findings.count() {
        writeln!(reasons, "- and {more} more")?;
    }
    Ok(Some(reasons).filter(|reasons| !reasons.is_empty()))
}
