//! Judging a call before it runs.

use anyhow::Result;

use super::config::Config;
use super::nudge::{self, Nudge};
use super::steps::{Activity, Checker};
use super::visit::{Visit, refuse, report};
use super::{NAME, answer, shape};
use crate::evidence::gate;
use crate::home::Home;
use crate::hook::{Answer, Decision, Event, EventKind, ToolCall};
use crate::host::tools;
use crate::host::turns::{RESPOND, WAYS_OUT};
use crate::store::Tasks;
use crate::store::audit::{self, Entry, Verdict};

/// All that is checked without a config. It keeps no state.
pub fn shape_only<'a>(event: &'a Event, home: &'a Home) -> Result<Answer<'a>> {
    let Some(call) = event.call.as_ref().filter(|_| event.kind == EventKind::BeforeTool) else {
        return Ok(Decision::Pass.into());
    };
    Ok(match shape::check(call, event.tool_schema(), &Config::default())? {
        Some(nudge) => refuse(event, home, &nudge.rule, nudge.worded(1, None)),
        None => Answer::from(Decision::Pass).then(|| log(event, home, Verdict::Allow)),
    })
}

pub fn tool<'a>(visit: Visit<'a>, call: &'a ToolCall) -> Result<Answer<'a>> {
    let (event, home) = (visit.event, visit.home);
    if visit.paused {
        return Ok(accept(visit, call));
    }
    if WAYS_OUT.contains(&call.name.as_str()) {
        // Neither a used-up budget nor damaged state may keep the model from its user.
        let open = matches!(visit.stopped(), Ok(None));
        let objection = open.then(|| objection(&visit, call).ok().flatten()).flatten();
        return Ok(match objection {
            Some(nudge) => visit.reject(nudge),
            None => accept(visit, call),
        });
    }
    if let Some(cause) = visit.stopped()? {
        return Ok(refuse(event, home, "budget", nudge::stop(&cause)));
    }
    if let Some(notice) = visit.session.skills()?.notice() {
        let told = move || report(visit.session.update_skills(|skills| skills.untold.clear()));
        return Ok(refuse(event, home, "skill", notice).then(told));
    }
    Ok(match objection(&visit, call)? {
        Some(nudge) => visit.reject(nudge),
        None => accept(visit, call),
    })
}

fn objection(visit: &Visit, call: &ToolCall) -> Result<Option<Nudge>> {
    if let Some(nudge) = shape::check(call, visit.event.tool_schema(), &visit.config)? {
        return Ok(Some(nudge));
    }
    let (workflows, prerequisites) = (visit.workflows()?, &visit.config.prerequisites);
    let finishes = workflows.iter().flat_map(|workflow| &workflow.finish);
    let mut waiting = prerequisites.iter().map(|rule| &rule.calls).chain(finishes);
    if waiting.any(|step| step.concerns(call)) {
        let (observer, actions) = (visit.observer()?, tools::actions(call, visit.home)?);
        let activity = Activity::of(call, &observer, &actions, &observer.lower(&actions));
        if let Some(nudge) =
            Checker::new(&visit.session).call(&activity, prerequisites, &workflows)?
        {
            return Ok(Some(nudge));
        }
    }
    if call.name == RESPOND {
        return answer::objection(visit, &workflows);
    }
    let Some(settings) = &visit.config.evidence else { return Ok(None) };
    let reasons = gate::before(visit.event, visit.home, settings)?;
    let next = || format!("call `{}` again once that is mended", call.name);
    Ok(reasons.map(|reasons| Nudge::new("evidence", reasons, next())))
}

fn accept<'a>(visit: Visit<'a>, call: &'a ToolCall) -> Answer<'a> {
    visit.pass(|visit| {
        log(visit.event, visit.home, if visit.paused { Verdict::Paused } else { Verdict::Allow });
        if tools::makes_calls(call) {
            Tasks::new(visit.home).link(&visit.event.ids)?;
        }
        visit.update(|ledger| {
            if call.runs_a_command() {
                ledger.departure = visit.event.terminal_cwd();
            }
            if !visit.event.is_inner_call() {
                ledger.turn.rejections.end();
                ledger.turn.responded = call.name == RESPOND;
            }
        })
    })
}

fn log(event: &Event, home: &Home, verdict: Verdict) {
    audit::record(home, Entry::call(NAME, verdict, event));
}
