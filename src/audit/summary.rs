//! Which rules interrupt most.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Kind, Line};

#[derive(Default)]
pub struct Summary {
    pub verdicts: BTreeMap<Kind, usize>,
    rules: BTreeMap<String, RuleCount>,
}

#[derive(Default, Serialize)]
pub struct RuleCount {
    pub rule: String,
    pub stopped: usize,
    /// Would have been stopped, but for shadow mode.
    pub shadow: usize,
    /// Ran on the owner's approval: the sign of a rule that is too strict.
    pub granted: usize,
}

impl Summary {
    pub fn add(&mut self, line: &Line) {
        *self.verdicts.entry(line.verdict).or_default() += 1;
        let (shadow, granted) = (line.verdict == Kind::Shadow, line.verdict == Kind::Granted);
        if line.rule.is_empty() || !(line.verdict.stopped_a_call() || shadow || granted) {
            return;
        }
        let unseen = || RuleCount { rule: line.rule.clone(), ..RuleCount::default() };
        let count = self.rules.entry(line.rule.clone()).or_insert_with(unseen);
        count.stopped += usize::from(line.verdict.stopped_a_call());
        count.shadow += usize::from(shadow);
        count.granted += usize::from(granted);
    }

    /// The noisiest first.
    pub fn rules(&self) -> Vec<&RuleCount> {
        let mut rules: Vec<_> = self.rules.values().collect();
        rules.sort_by_key(|count| Reverse(count.stopped + count.shadow));
        rules
    }
}
