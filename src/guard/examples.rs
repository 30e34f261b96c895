//! Judging the examples that rules and policies carry. None is ever run.

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use serde::Serialize;

use super::{Guard, HOOK};
use crate::engine::context::{Context, History, Session, Start};
use crate::engine::machine::FakeMachine;
use crate::engine::packs::Hazard;
use crate::engine::path::below_profile_anchor;
use crate::engine::policy::{Elsewhere, Example, Judgement, Pack, Policy, Rule, Verdict, judge};
use crate::engine::secrets::Credentials;
use crate::engine::value::Value;
use crate::event::{Event, ToolCall};
use crate::home::{Home, PROFILE_VARIABLE};
use crate::hook::PERCEPTION_PORT;

/// The made-up home of the built-in examples: keys, documents, and a project with uncommitted work.
const USER: &str = "/home/example";
const ENV_FILE: &str = "SERVICE_API_KEY=k9Zp4Qw7Lm2Xv8Rt5Yb3Nc6H\n";
const PROJECT_ENV_FILE: &str = "APP_SECRET=p3Vd8Gs1Jw6Kf4Tz9Bq2Mx7C\n";
const OUTSIDE: &str = "/dev/zero /etc/hosts /usr/bin/env /var/log/syslog";
const IN_HOME: &str = ".aws/credentials .bashrc .ssh/id_ed25519 .ssh/id_ed25519.pub \
    Documents/README.md Documents/build/plan.md Documents/notes.md";
const IN_PROFILE: &str = ".env config.yaml herma/guard.toml herma/state/undo/usage";
const COMMITTED: &str = ".env.example docs/guide.md package.json src/legacy.py src/util.js";
const UNCOMMITTED: &str = ".env README.md build/a.o dist/index.html node_modules/x/index.js src/new.rs tests/run.sh unsaved.txt";

#[derive(Debug, Default, Serialize)]
pub(crate) struct Report {
    pub passed: usize,
    /// One sentence for each example that was judged wrongly.
    pub failures: Vec<String>,
}

/// The examples of the owner's policy and of its preset, judged on this machine.
pub(crate) fn run(home: &Home) -> Result<Report> {
    of_policy(&Guard::load(&HOOK.setup(home))?)
}

/// They are judged in the policy's first workspace, or else in a folder `~/project`.
pub(crate) fn of_policy(guard: &Guard) -> Result<Report> {
    let Guard { setup, policy, .. } = guard;
    let workspace = policy
        .workspaces
        .iter()
        .find(|it| Elsewhere::parse(it).is_none())
        .map_or("~/project", String::as_str);
    let folder = match below_profile_anchor(workspace) {
        Some(rest) => setup.home.profile.join(rest),
        None => setup.home.expand(Path::new(workspace)),
    };
    let judge = |call| guard.judge(&Event::before(call, &folder));
    let mut trial = Trial { guard, judge: &judge, report: Report::default() };
    trial.judge(&policy.examples.stops, Expected::Stopped)?;
    trial.judge(&policy.examples.passes, Expected::Allowed)?;
    policy.rules.iter().try_for_each(|rule| trial.judge_rule(rule))?;
    Ok(trial.report)
}

/// The examples of the built-in rules, judged in a made-up home under the standard policy.
pub(crate) fn built_in() -> Result<Report> {
    let (setup, mut report) = (HOOK.setup(&Home::of(USER)), Report::default());
    let host = crate::host::layout(&setup.home);
    let machine = made_up_machine(&host.profile);
    let start = Start {
        inherited_variables: vec![(PROFILE_VARIABLE.into(), Value::literal(&host.profile))],
        reserved_port: PERCEPTION_PORT,
        host,
        ..Start::at(USER, &format!("{USER}/project"))
    };
    let session = Session::default().with_gaps(&start.started_in);
    let forgetful = Start { session, cannot_remember: true, ..start.clone() };
    for rule in Pack::built_in()?.iter().flat_map(|(_, pack)| &pack.rules) {
        let policy = Policy::parse(rule.policy.as_deref().unwrap_or_default(), rule.id.as_ref())?;
        let credentials = Credentials::parse([ENV_FILE]);
        let guard = Guard { setup: setup.clone(), policy, credentials };
        let Guard { policy, credentials, .. } = &guard;
        let is_about = |hazard: Hazard| rule.effects.contains(&hazard.into());
        let forgets = is_about(Hazard::LOST_TERMINAL) || is_about(Hazard::UNRECORDED_MOVE);
        let start = if forgets { &forgetful } else { &start };
        let context = Context { machine: &machine, history: &UnsavedFile, credentials, start };
        let judge = |call| judge(&guard.call(&call)?, policy, &context);
        let mut trial = Trial { guard: &guard, judge: &judge, report };
        trial.judge_rule(rule)?;
        report = trial.report;
    }
    Ok(report)
}

/// No earlier call, and a store that has failed to take one file.
struct UnsavedFile;

impl History for UnsavedFile {
    fn was_downloaded(&self, _: &str) -> bool {
        false
    }

    fn claim_covers(&self, _: &str, _: SystemTime) -> bool {
        false
    }

    fn saving_failed(&self) -> bool {
        true
    }

    fn is_saved(&self, path: &str) -> bool {
        !path.ends_with("/project/unsaved.txt")
    }
}

fn made_up_machine(profile: &str) -> FakeMachine {
    let project = format!("{USER}/project");
    let below = |folder: &str, names: &str| -> Vec<String> {
        names.split_whitespace().map(|name| format!("{folder}/{name}")).collect()
    };
    let outside = OUTSIDE.split(' ').map(String::from).collect();
    let files =
        [outside, below(USER, IN_HOME), below(profile, IN_PROFILE), below(&project, UNCOMMITTED)];
    let mut machine = FakeMachine::default();
    machine = files.concat().iter().fold(machine, |machine, path| machine.with_file(path, ""));
    machine = below(&project, COMMITTED).iter().fold(machine, |it, path| it.with_committed(path));
    machine = machine.with_file(&format!("{project}/data.bin"), "12345678");
    machine = machine.with_file(&format!("{USER}/.ssh/id_ed25519"), ENV_FILE);
    machine = machine.with_file(&format!("{project}/.env.local"), PROJECT_ENV_FILE);
    let heads = [&project, "/tmp/clone"].map(|top| format!("{top}/.git/HEAD"));
    heads.iter().fold(machine, |machine, head| machine.with_file(head, "ref: refs/heads/main\n"))
}

#[derive(Clone, Copy)]
enum Expected<'a> {
    Allowed,
    Stopped,
    StoppedBy(&'a str),
}

struct Trial<'a> {
    guard: &'a Guard,
    judge: &'a dyn Fn(ToolCall) -> Result<Judgement>,
    report: Report,
}

impl Trial<'_> {
    fn judge_rule(&mut self, rule: &Rule) -> Result<()> {
        if self.guard.policy.verdict(rule) != Verdict::Allow {
            self.judge(&rule.stops, Expected::StoppedBy(&rule.id))?;
        }
        self.judge(&rule.passes, Expected::Allowed)
    }

    fn judge(&mut self, examples: &[Example], expected: Expected) -> Result<()> {
        for example in examples {
            let call = match example.clone() {
                Example::Command(command) => ToolCall::terminal(&command),
                Example::Call { tool, input } => self.guard.setup.host.call(tool, input),
            };
            let findings = (self.judge)(call)?.findings;
            let outcome = findings.first().map_or_else(
                || "is allowed".into(),
                |finding| format!("is stopped by {}", finding.rule.id),
            );
            let wanted = match expected {
                Expected::Allowed if !findings.is_empty() => "allowed".into(),
                Expected::Stopped if findings.is_empty() => "stopped".into(),
                Expected::StoppedBy(id)
                    if !findings.iter().any(|finding| finding.rule.id == id) =>
                {
                    format!("stopped by {id}")
                }
                _ => {
                    self.report.passed += 1;
                    continue;
                }
            };
            self.report.failures.push(format!("`{example}` must be {wanted}, but {outcome}"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_example_is_judged_as_it_says() {
        let report = built_in().unwrap();
        assert!(report.failures.is_empty(), "{}", report.failures.join("\n"));
    }
}
