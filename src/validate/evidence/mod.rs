//! Where `validate` applies the check: before a write, after a fetch, and on a final answer.

pub(crate) mod fetched;
mod writes;

use std::fmt::Write;

use anyhow::{Context, Result, ensure};

use crate::engine::text;
use crate::event::Event;
use crate::evidence::{Evidence, MAX_BYTES, Settings, check};
use crate::home::Home;
use crate::hook::Setup;
use crate::session::TaskLinks;

/// A model mends a short list, and is told the rest when it tries again.
const MAX_REASONS: usize = 30;

const LONGEST_PATH: usize = 300;

const UNKNOWABLE: &str = "and the resulting text cannot be checked against the evidence beforehand. \
                          Write the whole report with the file tool, or patch it with text that \
                          matches exactly once. Drafts in other folders are not checked.";
const ADVICE: &str = "Mend each claim as its reason says, or remove it. A measured number is copied \
                      with its unit, its subject and its label, and followed by the id of its source.";

/// Why the event's tool call must not run, if it would leave a report that the evidence does not
/// back, or one whose text cannot be known beforehand.
pub(crate) fn before(event: &Event, setup: &Setup, settings: &Settings) -> Result<Option<String>> {
    if settings.reports.is_empty() {
        return Ok(None);
    }
    let (home, tracker) = (&setup.home, setup.tracker(super::NAME, event)?);
    for (path, report) in writes::to_reports(&tracker, setup, &settings.report_paths(home))? {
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

/// Remembers the pages that a finished call fetched. It takes no settings, because
/// `herma evidence --session` needs the record even where there is no config.
pub(crate) fn after(event: &Event, home: &Home) -> Result<()> {
    let pages = &event.outcome.fetched;
    if pages.is_empty() {
        return Ok(());
    }
    fetched::save(pages, home, &session(event, home))
}

/// Why the final answer `text` must not go out, if it must not.
pub(crate) fn answer(
    text: &str,
    event: &Event,
    home: &Home,
    settings: &Settings,
) -> Result<Option<String>> {
    let reasons = objections(text, event, home, settings)?;
    Ok(reasons.map(|reasons| format!("The evidence does not back this answer.\n{reasons}{ADVICE}")))
}

fn session(event: &Event, home: &Home) -> String {
    event.ids.former_session.clone().unwrap_or_else(|| TaskLinks::new(home).session(&event.ids))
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
    let fetched = fetched::load(home, &session(event, home))?;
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
