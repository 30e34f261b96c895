//! Judging a response that is only text, and the final answer however it comes.

use std::path::Path;

use anyhow::Result;
use serde_json::Map;

use super::config::Workflow;
use super::nudge::{self, Nudge};
use super::rescue::rescue;
use super::steps::{self, Checker};
use super::visit::Visit;
use crate::evidence::gate;
use crate::hook::{Answer, Decision, EventKind};
use crate::host::turns::{MESSAGE, RESPOND};

pub fn text(visit: Visit) -> Result<Answer> {
    let is_response = visit.event.kind == EventKind::ModelText;
    if is_response && visit.config.rescues() {
        let tools = visit.event.offered_tools().unwrap_or_default();
        let calls = rescue(&visit.event.final_text(), &tools);
        if !calls.is_empty() {
            return Ok(Decision::Calls(calls).into());
        }
    }
    // Once the model has been told to stop and report, its report must get through.
    if visit.paused || visit.stopped()?.is_some() || visit.turn().responded {
        return Ok(Decision::Pass.into());
    }
    let workflows = visit.workflows()?;
    let mut nudge = objection(&visit, &workflows)?;
    if is_response && nudge.is_none() {
        nudge = bare_text(&steps::directory(&visit.observer()?), &workflows);
    }
    Ok(match nudge {
        Some(nudge) => visit.reject(nudge),
        None => visit.pass(|visit| visit.update(|ledger| ledger.turn.rejections.end())),
    })
}

/// Why the turn may not end yet.
pub fn objection(visit: &Visit, workflows: &[Workflow]) -> Result<Option<Nudge>> {
    if !workflows.iter().any(|workflow| workflow.holds_answer() || workflow.evidence) {
        return Ok(None);
    }
    let (directory, edited) = (steps::directory(&visit.observer()?), visit.event.changed_paths());
    if let Some(nudge) = Checker::new(&visit.session).answer(&directory, &edited, workflows)? {
        return Ok(Some(nudge));
    }
    if !workflows.iter().any(|workflow| workflow.evidence && workflow.applies_in(&directory)) {
        return Ok(None);
    }
    let settings = visit.config.evidence.clone().unwrap_or_default();
    let text = visit.event.final_text();
    // A fault would let the answer out, so evidence that cannot be read is a reason to hold it.
    let reasons = gate::answer(&text, visit.event, visit.home, &settings)
        .unwrap_or_else(|error| Some(format!("This answer cannot be checked: {error:#}.")));
    Ok(reasons.map(|reasons| Nudge::new("evidence", reasons, "give a corrected answer".into())))
}

fn bare_text(directory: &Path, workflows: &[Workflow]) -> Option<Nudge> {
    let demands = |workflow: &&Workflow| workflow.respond && workflow.applies_in(directory);
    let name = &workflows.iter().find(demands)?.name;
    let problem = format!(
        "Plain text does not reach the user: the workflow `{name}` ends only with a call to \
         `{RESPOND}`."
    );
    let arguments = Map::from_iter([(MESSAGE.into(), "your whole answer".into())]);
    let next = nudge::call(RESPOND, arguments) + ", or another tool if work is left";
    Some(Nudge::new(format!("respond.{name}"), problem, next))
}
