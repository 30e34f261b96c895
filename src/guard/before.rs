//! Before a call runs: gather, judge, resolve the verdict into a decision, and prepare for the call.
//!
//! Undo saves before the answer is out, because the call starts as soon as it is.
//!
//! If saving fails, the call is judged again. Judging changes nothing: grants, state and the log are
//! later steps, which `explain`, `test` and the doctor never take, and the log follows the answer.

use anyhow::{Context as _, Result};

use super::memory::Memory;
use super::{Guard, NAME, prompts};
use crate::approvals::{self, Request, RequestStatus, Ticket};
use crate::audit::{self, Entry, Kind};
use crate::engine::context::Context;
use crate::engine::effects::Action;
use crate::engine::policy::{
    self, Call, Facts, Finding, Judgement, Mode, Verdict, approval_target, judge,
};
use crate::engine::redact::Redactor;
use crate::event::{Decision, Event};
use crate::hook::{Answer, Setup};
use crate::session::Tracker;

const MAX_SUMMARY_BYTES: usize = 200;

pub(crate) fn tool<'a>(event: &'a Event, setup: &'a Setup) -> Result<Answer<'a>> {
    let guard = Guard::load(setup)?;
    let mut filed = None;
    let (decision, entry, credentials) = {
        let (call, tracker) = guard.gather(event)?;
        let memory = Memory::new(&tracker, &setup.home);
        let (policy, context) = (&guard.policy, &memory.context(&guard.credentials));
        let save = |judgement: &Judgement| {
            let facts = Facts::new(&call, &judgement.lowered, policy, context);
            let pin = policy.undo.allow && judgement.relies_on_saving;
            let summary = || summary(&call, &guard.redactor(&judgement.credentials));
            if setup.dry_run { Ok(()) } else { memory.saver.save(&facts, summary, pin) }
        };
        let mut judgement = judge(&call, policy, context)?;
        let mut saved = (judgement.verdict == Verdict::Allow).then(|| save(&judgement));
        // The verdict took it for granted that saving works.
        if context.history.saving_failed() {
            judgement = judge(&call, policy, context)?;
        }
        let knowing = Context { credentials: &judgement.credentials, ..*context };
        let facts = Facts::new(&call, &judgement.lowered, policy, &knowing);
        let (decision, mut entry) = resolve(event, setup, &judgement, &facts, &mut filed);
        if decision.may_run()
            && let Err(error) = saved.get_or_insert_with(|| save(&judgement))
        {
            entry = entry.unsaved(format!("{error:#}"));
        }
        if !setup.dry_run {
            prepare(&tracker, &facts, &decision);
        }
        (decision, entry, judgement.credentials.clone())
    };
    Ok(Answer::from(decision)
        .then(move || audit::record_with(&setup.home, &guard.redactor(&credentials), entry))
        .then(move || filed.iter().for_each(|ticket| approvals::notify(&setup.home, ticket))))
}

/// What shadow mode and the owner's approvals make of a verdict, and how that is logged.
/// A request that is new is left in `filed`.
fn resolve<'a>(
    event: &'a Event,
    setup: &Setup,
    judgement: &Judgement,
    facts: &Facts,
    filed: &mut Option<Ticket>,
) -> (Decision, Entry<'a>) {
    let Judgement { verdict, findings, reason, .. } = judgement;
    let rule = findings.first().map_or("", |finding| &finding.rule.id);
    let entry = |kind| Entry::call(NAME, kind, event).rule(rule).reason(reason);
    let is_ask = *verdict == Verdict::Ask && facts.policy.mode == Mode::Enforce;
    let spared_by = is_ask.then(|| policy::sparing(facts, findings)).flatten();
    let spared_by = spared_by.map(|arguments| setup.home.command(&arguments));
    let block = |more: &str| Decision::Block(format!("{reason} {more}").trim_end().into());
    match verdict {
        Verdict::Allow => (Decision::Pass, entry(Kind::Allow)),
        Verdict::Block => (block(""), entry(Kind::Block)),
        Verdict::Ask if facts.policy.mode == Mode::Shadow => (Decision::Pass, entry(Kind::Shadow)),
        Verdict::Ask if setup.dry_run => (block("The owner could approve it."), entry(Kind::Ask)),
        Verdict::Ask => match consult(event, setup, findings, facts, spared_by.as_deref()) {
            Ok(None) => {
                prompts::note(&setup.home, event, rule);
                (Decision::Prompt(reason.clone()), entry(Kind::Ask))
            }
            Ok(Some((status, new))) => {
                *filed = new;
                let (decision, kind) = match (status.sentence(&setup.home), &status) {
                    (None, _) => (Decision::Pass, Kind::Granted),
                    (Some(sentence), RequestStatus::Pending { code }) => {
                        let tip = spared_by
                            .map(|it| format!(" If such calls are routine, they can run `{it}`."));
                        let reason = format!("{reason} {sentence}{}", tip.unwrap_or_default());
                        (Decision::Ask { reason, code: code.clone() }, Kind::Ask)
                    }
                    (Some(sentence), _) => (block(&sentence), Kind::Ask),
                };
                (decision, entry(kind).code(status.code()))
            }
            Err(_) => {
                approvals::keep_spent(&setup.home);
                (block(approvals::UNRECORDED), entry(Kind::Ask))
            }
        },
    }
}

/// `None` if the host is to ask the owner itself.
fn consult(
    event: &Event,
    setup: &Setup,
    findings: &[Finding],
    facts: &Facts,
    spared_by: Option<&str>,
) -> Result<Option<(RequestStatus, Option<Ticket>)>> {
    let describe = |finding: &Finding| approvals::Finding {
        rule: finding.rule.id.clone(),
        reason: finding.rule.reason.clone(),
        target: approval_target(&finding.effect, facts),
        bare_target: policy::bare_target(&finding.effect, facts),
    };
    let mut findings: Vec<_> = findings.iter().map(describe).collect();
    findings.dedup();
    let directory = facts.lowered.folder.to_string();
    let request = Request {
        call: event.call.as_ref().context("the event holds no tool call")?,
        ids: &event.ids,
        directory: directory.as_ref(),
        fingerprint: &policy::fingerprint(facts.call, facts.lowered),
        findings: &findings,
        policy: &setup.config.path,
        redactor: &facts.redactor(),
        spared_by,
    };
    let prompts = event.can_prompt && !approvals::is_answered(&setup.home, &request);
    (!prompts).then(|| approvals::consult(&setup.home, &request)).transpose()
}

/// What is not remembered only makes later calls ask, so a failure here changes no decision.
fn prepare(tracker: &Tracker, facts: &Facts, decision: &Decision) {
    let _ = tracker.begin();
    if decision.may_run() {
        let _ = tracker.ownership.watch(tracker.event, facts.may_make());
    }
}

/// The call in a line, by which the owner knows it.
pub(crate) fn summary(call: &Call, redactor: &Redactor) -> String {
    let named = call.actions.iter().find_map(|action| match action {
        Action::Shell { command, .. } => Some(command.to_string()),
        Action::File { path, .. } | Action::Write { path, .. } => {
            Some(format!("{} {path}", call.tool))
        }
        _ => None,
    });
    let whole = named.unwrap_or_else(|| format!("{} {}", call.tool, audit::gist(call.input)));
    redactor.start(&whole, MAX_SUMMARY_BYTES)
}
