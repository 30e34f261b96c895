//! Judging a call before it runs.

use anyhow::Result;

use super::config::{Config, Workflow};
use super::nudge::{self, Nudge};
use super::steps::{Activity, CallRecord, Ending};
use super::turn::{TurnContext, refuse, report};
use super::{NAME, answer, shape};
use crate::audit::{self, Entry, Kind};
use crate::event::{Decision, Event, EventKind, Role, ToolCall};
use crate::home::Home;
use crate::hook::{Answer, Setup};
use crate::session::TaskLinks;
use crate::validate::evidence;

/// All that is checked without a config. It keeps no state.
pub(crate) fn shape_only<'a>(event: &'a Event, setup: &'a Setup) -> Result<Answer<'a>> {
    let home = &setup.home;
    let Some(call) = event.call.as_ref().filter(|_| event.kind == EventKind::BeforeTool) else {
        return Ok(Decision::Pass.into());
    };
    Ok(match shape::check(setup.host, call, event.tool_schema(), &Config::default())? {
        Some(nudge) => refuse(event, home, &nudge.rule, nudge.worded(1, None)),
        None => Answer::from(Decision::Pass).then(|| log(event, home, Kind::Allow)),
    })
}

pub(crate) fn tool<'a>(context: TurnContext<'a>, call: &'a ToolCall) -> Result<Answer<'a>> {
    let (event, home) = (context.event, context.home);
    if context.paused {
        return Ok(accept(context, call));
    }
    if matches!(call.role, Role::Respond | Role::AskUser) {
        // Neither a used-up budget nor damaged state may keep the model from its user.
        let open = matches!(context.stopped(), Ok(None));
        let objection = open.then(|| objection(&context, call).ok().flatten()).flatten();
        return Ok(match objection {
            Some(nudge) => context.reject(nudge),
            None => accept(context, call),
        });
    }
    if let Some(cause) = context.stopped()? {
        return Ok(refuse(event, home, "budget", nudge::stop(&cause)));
    }
    if let Some(notice) = context.session.skills()?.notice() {
        let told = move || report(context.session.update_skills(|skills| skills.untold.clear()));
        return Ok(refuse(event, home, "skill", notice).then(told));
    }
    Ok(match objection(&context, call)? {
        Some(nudge) => context.reject(nudge),
        None => accept(context, call),
    })
}

fn objection(context: &TurnContext, call: &ToolCall) -> Result<Option<Nudge>> {
    if let Some(nudge) =
        shape::check(context.setup.host, call, context.event.tool_schema(), &context.config)?
    {
        return Ok(Some(nudge));
    }
    let workflows = context.workflows()?;
    if let Some(nudge) = missing_step(context, call, &workflows)? {
        return Ok(Some(nudge));
    }
    if call.role == Role::Respond {
        return answer::objection(context, &workflows);
    }
    let Some(settings) = &context.config.evidence else { return Ok(None) };
    let reasons = evidence::before(context.event, context.setup, settings)?;
    let next = || format!("call `{}` again once that is mended", call.name);
    Ok(reasons.map(|reasons| Nudge::new("evidence", reasons, next())))
}

/// Why `call` has to wait for a step, if it has to.
///
/// State that cannot be written has stopped following the session. It is then a fault to finish,
/// to be sent to a step that could not be recorded, and to undo a step unrecorded.
pub(super) fn missing_step(
    context: &TurnContext,
    call: &ToolCall,
    workflows: &[Workflow],
) -> Result<Option<Nudge>> {
    let prerequisites = &context.config.prerequisites;
    let finishes = || workflows.iter().flat_map(|workflow| &workflow.finish);
    let mut waiting = prerequisites.iter().map(|rule| &rule.calls).chain(finishes());
    let progress = context.session.progress().unwrap_or_default();
    let unrecorded = progress.successes().next().and_then(|_| context.ensure_writable().err());
    if unrecorded.is_none() && !waiting.any(|step| step.concerns(call)) {
        return Ok(None);
    }
    let (tracker, actions) = (context.tracker()?, context.setup.actions(call)?);
    let activity = Activity::of(call, &tracker, &actions, &tracker.lower(&actions));
    let record = || CallRecord::of(&activity, Ending::Succeeded, prerequisites, workflows);
    if let Some(error) = unrecorded.filter(|_| record().may_undo(&progress)) {
        return Err(error);
    }
    let nudge = context.checker().call(&activity, prerequisites, workflows)?;
    let needs_steps = prerequisites.iter().filter(|rule| rule.needs.same.is_none());
    let mut trusting = needs_steps.map(|rule| &rule.calls).chain(finishes());
    if nudge.is_some() || trusting.any(|step| !step.suspected(&activity).is_empty()) {
        context.ensure_writable()?;
    }
    Ok(nudge)
}

fn accept<'a>(context: TurnContext<'a>, call: &'a ToolCall) -> Answer<'a> {
    context.pass(|context| {
        log(context.event, context.home, if context.paused { Kind::Paused } else { Kind::Allow });
        if call.role == Role::Code {
            TaskLinks::new(context.home).link(&context.event.ids)?;
        }
        context.update(|state| {
            if call.runs_a_command() {
                state.departure = context
                    .event
                    .terminal
                    .folder
                    .as_ref()
                    .and_then(|it| it.exact().map(Into::into));
            }
            if !context.event.is_inner_call() {
                state.turn.rejections.end();
                state.turn.responded = call.role == Role::Respond;
            }
        })
    })
}

fn log(event: &Event, home: &Home, verdict: Kind) {
    audit::record(home, Entry::call(NAME, verdict, event));
}
