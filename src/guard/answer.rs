//! The guard as a hook: judging first, and only then approvals, state and the log.

use std::path::Path;

use anyhow::Result;

use super::case::{Case, Guard, Ruling};
use super::policy::Mode;
use super::scope::target_of;
use super::{HOOK, Verdict};
use crate::approvals::{self, Request, Standing};
use crate::effects::value::Marked;
use crate::hook::{Answer, Decision, Event, EventKind, Setup};
use crate::machine::ThisMachine;
use crate::store::audit::{self, Entry};

pub fn answer<'a>(event: &'a Event, setup: &'a Setup) -> Result<Answer<'a>> {
    let pass = Answer::from(Decision::Pass);
    match event.kind {
        // Before the config is read, so that a pause also ends a lock-out.
        EventKind::BeforeTool if approvals::paused(&setup.home) => Ok(pass.then(|| {
            audit::record(&setup.home, Entry::call(HOOK.name, audit::Verdict::Paused, event))
        })),
        EventKind::BeforeTool => before_tool(event, setup),
        EventKind::AfterTool => Ok(pass
            .then(|| approvals::settle(&setup.home, event))
            .then(|| drop(after_tool(event, setup)))),
        _ => Ok(pass),
    }
}

fn before_tool<'a>(event: &'a Event, setup: &'a Setup) -> Result<Answer<'a>> {
    let (guard, machine) = (Guard::load(setup)?, ThisMachine::default());
    let case = guard.open(event, &machine)?;
    let ruling = case.rule()?;
    let entry = |verdict| {
        let rule = ruling.findings.first().map_or("", |finding| &finding.rule.id);
        Entry::call(HOOK.name, verdict, event).rule(rule).reason(&ruling.reason)
    };
    let block = |more: &str| Decision::Block(format!("{} {more}", ruling.reason).trim_end().into());
    let (decision, entry) = match ruling.verdict {
        Verdict::Allow => (Decision::Pass, entry(audit::Verdict::Allow)),
        Verdict::Block => (block(""), entry(audit::Verdict::Block)),
        Verdict::Ask if guard.policy.mode == Mode::Shadow => {
            (Decision::Pass, entry(audit::Verdict::Shadow))
        }
        Verdict::Ask if setup.dry_run => {
            (block("The owner could approve it."), entry(audit::Verdict::Ask))
        }
        Verdict::Ask => match consult(&case, &ruling, setup) {
            Ok(standing) => match standing.sentence() {
                None => (Decision::Pass, entry(audit::Verdict::Granted).code(standing.code())),
                Some(sentence) => {
                    (block(&sentence), entry(audit::Verdict::Ask).code(standing.code()))
                }
            },
            Err(_) => (block(approvals::UNRECORDED), entry(audit::Verdict::Ask)),
        },
    };
    if !setup.dry_run {
        // What is not remembered only makes later calls ask, so a failure here changes no verdict.
        let _ = case.observer.begin();
        if decision == Decision::Pass {
            let _ = case.scene().watch(&case.lowered.folder);
        }
    }
    drop(case);
    Ok(Answer::from(decision)
        .then(move || audit::record_with(&setup.home, &guard.credentials, entry)))
}

fn consult(case: &Case, ruling: &Ruling, setup: &Setup) -> Result<Standing> {
    let scene = case.scene();
    let describe = |finding: &super::Finding| approvals::Finding {
        rule: finding.rule.id.clone(),
        reason: finding.rule.reason.clone(),
        target: target_of(&finding.effect, &scene),
    };
    let mut findings: Vec<_> = ruling.findings.iter().map(describe).collect();
    findings.dedup();
    let directory = case.lowered.folder.shown();
    let request = Request {
        call: case.call,
        ids: &case.observer.event.ids,
        directory: Path::new(&directory),
        fingerprint: &case.fingerprint(),
        findings: &findings,
        policy: &setup.config.path,
    };
    approvals::consult(&setup.home, &request)
}

fn after_tool(event: &Event, setup: &Setup) -> Result<()> {
    // A pause lets calls run under a broken config, and the terminal must still be followed.
    let standard = || Guard {
        setup: setup.clone(),
        policy: Default::default(),
        credentials: Default::default(),
    };
    let (guard, machine) =
        (Guard::load(setup).unwrap_or_else(|_| standard()), ThisMachine::default());
    let case = guard.open(event, &machine)?;
    case.observer.learn(&case.actions, &case.lowered)?;
    case.scene().learn_made(&case.lowered.folder)
}
