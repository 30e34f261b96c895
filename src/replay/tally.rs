//! What a replay has found. Its size depends on the number of rules, not of calls.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Error;
use jiff::Timestamp;
use serde::Serialize;

use super::suggest::Suggestion;
use crate::engine::policy::{Allowance, Judgement, Verdict};

/// What stands for a rule where the guard would have blocked a call that it could not judge.
const FAULT: &str = "fault";
const MAX_FAILURES: usize = 20;
const MAX_CANDIDATES: usize = 1000;
const MAX_SUGGESTIONS: usize = 6;

#[derive(Serialize)]
pub(crate) struct Tally {
    pub since: Timestamp,
    pub calls: u64,
    pub stopped: u64,
    pub blocked: u64,
    pub asked: u64,
    pub unreadable: u64,
    pub hosts: Vec<Read>,
    /// Blocks first, then by how often.
    pub rules: Vec<Group>,
    pub suggestions: Vec<Suggestion>,
    /// Against the baseline, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Change>>,
}

/// What was read of one host's history.
#[derive(Serialize)]
pub(crate) struct Read {
    pub host: &'static str,
    pub path: String,
    pub found: bool,
    pub calls: u64,
    /// Lines, rows and whole files.
    pub unreadable: u64,
    /// Why whole files could not be read.
    pub failures: Vec<String>,
}

impl Read {
    pub(super) fn of(host: &'static str, path: &Path) -> Self {
        // What cannot be looked at is tried, so that the owner learns why.
        let (found, path) = (path.try_exists().unwrap_or(true), path.display().to_string());
        Self { host, path, found, calls: 0, unreadable: 0, failures: Vec::new() }
    }

    pub(super) fn fail(&mut self, why: String) {
        self.unreadable += 1;
        self.failures.extend((self.failures.len() < MAX_FAILURES).then_some(why));
    }
}

/// The calls that one rule was the first to stop.
#[derive(Serialize)]
pub(crate) struct Group {
    pub rule: String,
    pub verdict: Verdict,
    pub reason: String,
    pub count: u64,
    /// The latest different calls.
    pub examples: Vec<Example>,
}

/// The calls whose verdict under the baseline was another.
#[derive(Serialize)]
pub(crate) struct Change {
    pub from: Verdict,
    pub to: Verdict,
    /// The one that gives the stricter of the two.
    pub rule: String,
    pub count: u64,
    pub examples: Vec<Example>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Example {
    pub time: Timestamp,
    pub host: &'static str,
    pub session: String,
    pub folder: String,
    /// Redacted, like `matched`.
    pub call: String,
    pub matched: String,
    /// How often the same call was seen in that folder while it was among the examples.
    pub times: u64,
}

/// What a policy says to a call.
pub(super) struct Ruling {
    verdict: Verdict,
    rule: String,
    reason: String,
    /// The effect that the rule is about. It is not redacted.
    pub matched: String,
}

impl Ruling {
    pub(super) fn of(judged: Result<&Judgement, &Error>) -> Self {
        let (verdict, [rule, reason, matched]) = match judged.map(|it| it.findings.first()) {
            Ok(None) => (Verdict::Allow, Default::default()),
            Ok(Some(first)) => {
                let matched = format!("{} {}", first.effect.verb.name(), first.effect.target);
                (first.verdict, [first.rule.id.clone(), first.rule.reason.clone(), matched])
            }
            Err(error) => {
                let reason = "the call cannot be judged".into();
                (Verdict::Block, [FAULT.into(), reason, format!("{error:#}")])
            }
        };
        Self { verdict, rule, reason, matched }
    }
}

pub(super) struct Counter {
    most_examples: usize,
    groups: BTreeMap<String, Group>,
    changes: BTreeMap<(Verdict, Verdict, String), Change>,
    candidates: BTreeMap<(Allowance, String), u64>,
}

impl Counter {
    pub(super) fn new(most_examples: usize) -> Self {
        let (groups, changes, candidates) = Default::default();
        Self { most_examples, groups, changes, candidates }
    }

    pub(super) fn count(
        &mut self,
        ruling: &Ruling,
        baseline: Option<&Ruling>,
        example: impl Fn(&Ruling) -> Example,
    ) {
        let Ruling { verdict, rule, reason, .. } = ruling;
        if *verdict != Verdict::Allow {
            let group = self.groups.entry(rule.clone()).or_insert_with(|| Group {
                rule: rule.clone(),
                verdict: *verdict,
                reason: reason.clone(),
                count: 0,
                examples: Vec::new(),
            });
            group.count += 1;
            keep(&mut group.examples, example(ruling), self.most_examples);
        }
        if let Some(baseline) = baseline.filter(|it| it.verdict != *verdict) {
            let (from, to) = (baseline.verdict, *verdict);
            let stricter = if from > to { baseline } else { ruling };
            let rule = &stricter.rule;
            let change = self.changes.entry((from, to, rule.clone())).or_insert_with(|| Change {
                from,
                to,
                rule: rule.clone(),
                count: 0,
                examples: Vec::new(),
            });
            change.count += 1;
            keep(&mut change.examples, example(stricter), self.most_examples);
        }
    }

    pub(super) fn suggest(&mut self, addition: Option<(Allowance, String)>) {
        let Some(addition) = addition else { return };
        if self.candidates.len() >= MAX_CANDIDATES {
            let fewest = self.candidates.values().min().copied();
            self.candidates.retain(|_, spares| Some(*spares) > fewest);
        }
        *self.candidates.entry(addition).or_default() += 1;
    }

    pub(super) fn into_tally(self, since: Timestamp, hosts: Vec<Read>, compares: bool) -> Tally {
        let mut rules = Vec::from_iter(self.groups.into_values());
        rules.sort_by_key(|group| Reverse((group.verdict, group.count)));
        let mut changes = Vec::from_iter(self.changes.into_values());
        changes.sort_by_key(|change| Reverse((change.to, change.count)));
        let suggestion = |((allowance, folder), spares)| Suggestion {
            key: Allowance::key(allowance),
            folder,
            spares,
        };
        let mut suggestions = Vec::from_iter(self.candidates.into_iter().map(suggestion));
        suggestions.sort_by_key(|it| Reverse(it.spares));
        suggestions.truncate(MAX_SUGGESTIONS);
        let [blocked, asked] = [Verdict::Block, Verdict::Ask].map(|verdict| {
            rules.iter().filter(|it| it.verdict == verdict).map(|it| it.count).sum::<u64>()
        });
        Tally {
            since,
            calls: hosts.iter().map(|read| read.calls).sum(),
            stopped: blocked + asked,
            blocked,
            asked,
            unreadable: hosts.iter().map(|read| read.unreadable).sum(),
            hosts,
            rules,
            suggestions,
            changes: compares.then_some(changes),
        }
    }
}

/// Keeps the `most` latest different `examples`, the newest first.
fn keep(examples: &mut Vec<Example>, mut new: Example, most: usize) {
    let same = examples.iter().position(|it| (&it.call, &it.folder) == (&new.call, &new.folder));
    if let Some(old) = same.map(|at| examples.remove(at)) {
        let times = old.times + 1;
        new = Example { times, ..if old.time > new.time { old } else { new } };
    }
    examples.insert(examples.partition_point(|it| it.time > new.time), new);
    examples.truncate(most);
}
