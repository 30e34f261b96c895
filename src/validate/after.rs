//! Recording what has happened. None of these events takes an answer.

use std::path::Path;

use anyhow::Result;

use super::budget::Turn;
use super::config::Workflow;
use super::skills::{self, Skills};
use super::state::Ledger;
use super::steps::{self, Activity, Ending, Lesson};
use super::visit::{Visit, report};
use crate::effects::{Action, paths};
use crate::hook::{Outcome, Status, ToolCall};
use crate::host::tools;

pub fn tool(visit: &Visit, call: &ToolCall) -> Result<()> {
    let outcome = visit.event.outcome();
    if outcome.never_ran() {
        return Ok(());
    }
    let ending = Ending::of(call, &outcome);
    if let Some(skill) = call.viewed_skill(&outcome).filter(|_| ending == Ending::Succeeded)
        && let Some(declaration) = skills::declaration(skill.name, skill.text)
    {
        report(visit.session.update_skills(|skills| skills.add(skill.name, declaration)));
    }
    let workflows = visit.workflows().unwrap_or_else(|_| visit.config.workflows.clone());
    let observer = visit.observer()?;
    report(count(visit, &outcome, ending, &steps::directory(&observer), &workflows));
    // Arguments that cannot be read made the tool fail, so there is nothing to learn from them.
    let mut actions = tools::actions(call, visit.home).unwrap_or_default();
    let Ledger { ancestors, departure, .. } = visit.session.ledger().unwrap_or_default();
    if let (Some(start), [Action::Shell { folder, .. }]) = (departure, actions.as_mut_slice())
        && !folder.as_ref().is_some_and(|folder| folder.starts_with('~'))
    {
        *folder = Some(paths::absolute(&start, folder.as_deref().unwrap_or(".")));
    }
    let lowered = observer.lower(&actions);
    if tools::moves_terminal(call) {
        report(observer.begin().and_then(|()| observer.learn(&actions, &lowered)));
    }
    if workflows.is_empty() && visit.config.prerequisites.is_empty() {
        return Ok(());
    }
    let activity = Activity::of(call, &observer, &actions, &lowered);
    let lesson = Lesson::of(&activity, ending, &visit.config.prerequisites, &workflows);
    for session in ancestors.iter().chain([&visit.session.id]).map(|id| visit.session.named(id)) {
        report(lesson.facts.iter().try_for_each(|fact| session.see(fact)));
    }
    visit.session.root()?.update(|ledger| lesson.apply(&mut ledger.progress))
}

/// Keeps the budgets, and stops the turn at one tool error too many.
fn count(
    visit: &Visit,
    outcome: &Outcome,
    ending: Ending,
    directory: &Path,
    workflows: &[Workflow],
) -> Result<()> {
    if visit.event.is_inner_call() {
        return Ok(());
    }
    let asks = |workflow: &Workflow| workflow.tool_errors && workflow.applies_in(directory);
    // A command that ran and exited with a failure is the tool working as it should.
    let is_error =
        outcome.status == Status::Error && outcome.exit_code.is_none_or(|code| code <= 0);
    let tolerated = (is_error && !visit.paused)
        .then(|| visit.config.tolerated_tool_errors(workflows.iter().any(asks)))
        .flatten();
    visit.update(|ledger| {
        ledger.directory = directory.to_str().map(String::from);
        if tolerated.is_some() {
            ledger.turn.tool_errors.extend(&visit.event.ids.response);
        } else if ending != Ending::Failed {
            ledger.turn.tool_errors.end();
            ledger.turn.rejections.end();
        }
    })?;
    match tolerated.map(|tolerated| (visit.turn().tool_errors.count, tolerated)) {
        Some((count, tolerated)) if count > tolerated => {
            visit.stop(format!("{count} tool calls in a row ended in an error"))
        }
        _ => Ok(()),
    }
}

pub fn turn_start(visit: &Visit) -> Result<()> {
    visit.session.lift_stop();
    visit.session.prune_others();
    let id = &visit.event.ids.turn;
    visit.update(|ledger| ledger.turn = Turn { id: id.clone(), ..Turn::default() })
}

/// A subagent's steps count for its parent, and the parent's skills bind it.
pub fn subagent_start(visit: &Visit) -> Result<()> {
    let Some(id) = visit.event.child_session() else { return Ok(()) };
    let (parent, child) = (&visit.session, visit.session.named(&id));
    let inherited = parent.skills()?;
    if inherited != Skills::default() {
        child.update_skills(|skills| *skills = inherited)?;
    }
    let ancestors =
        [vec![parent.id.clone()], parent.ledger().unwrap_or_default().ancestors].concat();
    child.update(|ledger| ledger.ancestors.clone_from(&ancestors))
}
