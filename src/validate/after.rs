//! Recording what has happened. None of these events takes an answer.

use std::path::Path;

use anyhow::Result;

use super::budget::Turn;
use super::config::Workflow;
use super::skills::{self, Skills};
use super::state::SessionState;
use super::steps::{self, Activity, CallRecord, Ending, tested};
use super::turn::{TurnContext, report};
use crate::engine::effects::{Action, paths};
use crate::engine::redact::Redactor;
use crate::engine::secrets::Credentials;
use crate::engine::value::Value;
use crate::event::{Outcome, Status, ToolCall, ViewedSkill};

pub(crate) fn tool(context: &TurnContext, call: &ToolCall) -> Result<()> {
    let outcome = &context.event.outcome;
    if outcome.never_ran {
        return Ok(());
    }
    let ending = Ending::of(call, outcome);
    if ending == Ending::Succeeded {
        learn_skills(context, outcome.skill.as_slice(), |_, _| true);
    }
    report(end_processes(context));
    let workflows = context.workflows().unwrap_or_else(|_| context.config.workflows.clone());
    let tracker = context.tracker()?;
    report(count(context, outcome, ending, &steps::directory(&tracker), &workflows));
    // Arguments that cannot be read made the tool fail, so there is nothing to learn from them.
    let mut actions = context.setup.actions(call).unwrap_or_default();
    let SessionState { ancestors, departure, .. } = context.session.state().unwrap_or_default();
    if let (Some(start), [Action::Shell { folder, .. }]) = (departure, actions.as_mut_slice())
        && let Some(named) = folder.as_ref().map_or(Some("."), Value::exact)
        && !named.starts_with('~')
    {
        *folder = Some(Value::spelt(&paths::absolute(&start, named)));
    }
    let lowered = tracker.lower(&actions);
    if call.moves_terminal() {
        // A command in the foreground leaves no text behind, so there is nothing to redact.
        let redactor = Redactor::new(Credentials::none());
        report(tracker.begin().and_then(|()| tracker.learn(&actions, &lowered, &redactor)));
    }
    if workflows.is_empty() && context.config.prerequisites.is_empty() {
        return Ok(());
    }
    let activity = Activity::of(call, &tracker, &actions, &lowered);
    let mut record = CallRecord::of(&activity, ending, &context.config.prerequisites, &workflows);
    if context.is_local() {
        record.tie(|place| {
            tested::remember(&context.session, place).map_err(|error| report(Err(error))).ok()?
        });
    }
    for session in ancestors.iter().chain([&context.session.id]).map(|id| context.session.named(id))
    {
        report(record.facts.iter().try_for_each(|fact| session.see(fact)));
    }
    context
        .session
        .root()?
        .update(|state| record.apply(&mut state.progress, outcome.process.as_deref()))
}

/// Puts in force the workflows of those of `skills` that are `wanted`.
fn learn_skills(context: &TurnContext, skills: &[ViewedSkill], wanted: fn(&Skills, &str) -> bool) {
    for ViewedSkill { name, text } in skills {
        if let Some(declaration) = skills::declaration(name, text) {
            report(context.session.update_skills(|known| {
                if wanted(known, name) {
                    known.add(name, declaration);
                }
            }));
        }
    }
}

/// A step that was left running counts now that its end has been seen.
fn end_processes(context: &TurnContext) -> Result<()> {
    let exits = &context.event.exits;
    if exits.is_empty() {
        return Ok(());
    }
    context.session.root()?.update(|state| {
        exits.iter().for_each(|exit| state.progress.end(&exit.process, exit.code == 0));
    })
}

/// Keeps the budgets, and stops the turn at one tool error too many.
fn count(
    context: &TurnContext,
    outcome: &Outcome,
    ending: Ending,
    directory: &Path,
    workflows: &[Workflow],
) -> Result<()> {
    if context.event.is_inner_call() {
        return Ok(());
    }
    let asks = |workflow: &Workflow| workflow.tool_errors && workflow.applies_in(directory);
    // A command that ran and exited with a failure is the tool working as it should.
    let is_error =
        outcome.status == Status::Error && outcome.exit_code.is_none_or(|code| code <= 0);
    let tolerated = (is_error && !context.paused)
        .then(|| context.config.tolerated_tool_errors(workflows.iter().any(asks)))
        .flatten();
    context.update(|state| {
        state.directory = directory.to_str().map(String::from);
        if tolerated.is_some() {
            state.turn.tool_errors.extend(&context.event.ids.response);
        } else if ending != Ending::Failed {
            state.turn.tool_errors.end();
            state.turn.rejections.end();
        }
    })?;
    match tolerated.map(|tolerated| (context.turn().tool_errors.count, tolerated)) {
        Some((count, tolerated)) if count > tolerated => {
            context.stop(format!("{count} tool calls in a row ended in an error"))
        }
        _ => Ok(()),
    }
}

pub(crate) fn turn_start(context: &TurnContext) -> Result<()> {
    context.session.lift_stop();
    let id = &context.event.ids.turn;
    context.update(|state| state.turn = Turn { id: id.clone(), ..Turn::default() })?;
    // A preloaded skill comes with every turn, and its mistake is told only once.
    learn_skills(context, &context.event.skills, |known, name| !known.broken.contains_key(name));
    end_processes(context)
}

/// A subagent's steps count for its parent, and the parent's skills bind it.
pub(crate) fn subagent_start(context: &TurnContext) -> Result<()> {
    let Some(id) = &context.event.ids.child_session else { return Ok(()) };
    let (parent, child) = (&context.session, context.session.named(id));
    let inherited = parent.skills()?;
    if inherited != Skills::default() {
        child.update_skills(|skills| *skills = inherited)?;
    }
    let ancestors =
        [vec![parent.id.clone()], parent.state().unwrap_or_default().ancestors].concat();
    child.update(|state| state.ancestors.clone_from(&ancestors))
}
