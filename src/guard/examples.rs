//! Judging the examples that rules and policies carry. None is ever run.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::case::Guard;
use super::policy::Policy;
use super::rule::{Example, Pack, Rule};
use super::sample::{self, SampleMachine};
use super::{HOOK, Verdict};
use crate::home::Home;
use crate::machine::{Machine, ThisMachine};
use crate::secrets::Credentials;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub passed: usize,
    /// One sentence for each example that was judged wrongly.
    pub failures: Vec<String>,
}

/// The examples of the owner's policy and of its preset, judged on this machine.
pub fn run(home: &Home) -> Result<Report> {
    of_policy(&Guard::load(&HOOK.setup(home))?)
}

/// They are judged in the policy's first workspace, or else in a folder `~/project`.
pub fn of_policy(guard: &Guard) -> Result<Report> {
    let Guard { setup, policy, .. } = guard;
    let workspace = policy.workspaces.first().map_or("~/project", String::as_str);
    let folder = match workspace.strip_prefix("$HERMES/") {
        Some(rest) => setup.home.hermes.join(rest),
        None => setup.home.expand(Path::new(workspace)),
    };
    let mut trial =
        Trial { guard, machine: &ThisMachine::default(), folder, report: Report::default() };
    trial.judge(&policy.examples.stops, Expected::Stopped)?;
    trial.judge(&policy.examples.passes, Expected::Allowed)?;
    policy.rules.iter().try_for_each(|rule| trial.judge_rule(rule))?;
    Ok(trial.report)
}

/// The examples of the built-in rules, judged in a made-up home under the standard policy.
pub fn built_in() -> Result<Report> {
    let home = Home { user: sample::HOME.into(), hermes: Path::new(sample::HOME).join(".hermes") };
    let setup = HOOK.setup(&home);
    let (machine, mut report) = (SampleMachine::default(), Report::default());
    for rule in Pack::built_in()?.iter().flat_map(|(_, pack)| &pack.rules) {
        let policy =
            Policy::parse(rule.policy.as_deref().unwrap_or_default(), Path::new(&rule.id))?;
        let guard = Guard {
            setup: setup.clone(),
            policy,
            credentials: Credentials::parse([sample::ENV_FILE]),
        };
        let mut trial = Trial {
            guard: &guard,
            machine: &machine,
            folder: setup.home.user.join("project"),
            report,
        };
        trial.judge_rule(rule)?;
        report = trial.report;
    }
    Ok(report)
}

#[derive(Clone, Copy)]
enum Expected<'a> {
    Allowed,
    Stopped,
    StoppedBy(&'a str),
}

struct Trial<'a> {
    guard: &'a Guard,
    machine: &'a dyn Machine,
    folder: PathBuf,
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
            let findings = self.guard.rule_on(example.call(), &self.folder, self.machine)?.findings;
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
    use crate::guard::lint;

    #[test]
    fn every_built_in_example_is_judged_as_it_says() {
        let report = built_in().unwrap();
        assert!(report.failures.is_empty(), "{}", report.failures.join("\n"));
    }

    #[test]
    fn every_built_in_rule_has_examples_and_names_only_what_exists() {
        let (policy, mut ids) = (Policy::default(), std::collections::HashSet::new());
        for (name, pack) in Pack::built_in().unwrap() {
            let programs =
                pack.programs.iter().filter_map(|program| lint::in_program(program, &policy));
            let mistake = programs
                .chain(pack.rules.iter().filter_map(|rule| lint::in_rule(rule, &policy)))
                .next();
            assert_eq!(mistake.map(|mistake| mistake.message), None, "{name}");
            for rule in pack.rules {
                assert!(
                    !rule.stops.is_empty() && !rule.passes.is_empty(),
                    "{} lacks examples",
                    rule.id
                );
                assert!(ids.insert(rule.id.clone()), "{} stands twice", rule.id);
            }
        }
    }
}
