//! Judging a response that is only text, and the final answer however it comes.

use std::path::Path;

use anyhow::Result;
use serde_json::Map;

use super::config::Workflow;
use super::nudge::{self, Nudge};
use super::rescue::rescue;
use super::steps;
use super::turn::TurnContext;
use crate::event::names::{MESSAGE, RESPOND};
use crate::event::{Decision, EventKind};
use crate::hook::Answer;
use crate::validate::evidence;

pub(crate) fn text(context: TurnContext) -> Result<Answer> {
    let is_response = context.event.kind == EventKind::ModelText;
    if is_response && context.config.rescues() {
        let tools = &context.event.offered_tools;
        let calls = rescue(&context.event.text, tools);
        if !calls.is_empty() {
            return Ok(Decision::Calls(calls).into());
        }
    }
    // Once the model has been told to stop and report, its report must get through.
    if context.paused || context.stopped()?.is_some() || context.turn().responded {
        return Ok(Decision::Pass.into());
    }
    let workflows = context.workflows()?;
    let mut nudge = objection(&context, &workflows)?;
    if is_response && nudge.is_none() {
        nudge = bare_text(&steps::directory(&context.tracker()?), &workflows);
    }
    Ok(match nudge {
        Some(nudge) => context.reject(nudge),
        None => context.pass(|context| context.update(|state| state.turn.rejections.end())),
    })
}

/// Why the turn may not end yet.
pub(crate) fn objection(context: &TurnContext, workflows: &[Workflow]) -> Result<Option<Nudge>> {
    if !workflows.iter().any(|workflow| workflow.holds_answer() || workflow.evidence) {
        return Ok(None);
    }
    let (directory, edited) = (steps::directory(&context.tracker()?), &context.event.changed_paths);
    if let Some(nudge) = context.checker().answer(&directory, edited, workflows)? {
        context.ensure_writable()?;
        return Ok(Some(nudge));
    }
    if !workflows.iter().any(|workflow| workflow.evidence && workflow.applies_in(&directory)) {
        return Ok(None);
    }
    let settings = context.config.evidence.clone().unwrap_or_default();
    let text = &context.event.text;
    // A fault would let the answer out, so evidence that cannot be read is a reason to hold it.
    let reasons = evidence::answer(text, context.event, context.home, &settings)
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
