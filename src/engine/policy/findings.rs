//! From effects to findings.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result};
use regex::Regex;

use super::facts::{EffectFacts, Facts};
use super::rule::{Condition, Rule, Verdict};
use crate::engine::budget;
use crate::engine::effects::{Effect, ScriptFile};
use crate::engine::value;

/// A block needs no more reasons than this.
const MAX_BLOCKS: usize = 16;
/// What it costs to hold an effect against a rule, beside the paths that are matched.
const RULE_COST: usize = 2;

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rc<Rule>,
    pub verdict: Verdict,
    pub effect: Effect,
    /// The effect's place among those that were judged.
    pub(super) index: usize,
}

/// The findings of the strictest verdict that any rule gives, as far as the [`budget`] lasts.
pub(super) fn strictest<'s>(facts: &'s Facts<'s>) -> Result<Vec<Finding>> {
    let mut matcher = Matcher { facts, expressions: HashMap::new(), trusted: HashMap::new() };
    let all: Vec<EffectFacts> = facts
        .effects
        .iter()
        .enumerate()
        .map(|(index, effect)| EffectFacts::new(facts, index, effect))
        .collect();
    // The questions behind an *ask* may run git, so they wait until no block has been found.
    let blocks = matcher.findings(&all, Verdict::Block, MAX_BLOCKS)?;
    if blocks.is_empty() { matcher.findings(&all, Verdict::Ask, usize::MAX) } else { Ok(blocks) }
}

struct Matcher<'s> {
    facts: &'s Facts<'s>,
    expressions: HashMap<String, Regex>,
    trusted: HashMap<&'s str, bool>,
}

impl<'s> Matcher<'s> {
    fn findings(
        &mut self,
        all: &[EffectFacts<'s>],
        verdict: Verdict,
        most: usize,
    ) -> Result<Vec<Finding>> {
        let (policy, mut findings) = (self.facts.policy, Vec::new());
        for (index, of_effect) in all.iter().enumerate() {
            let effect = of_effect.effect;
            for rule in policy
                .rules_about(&effect.verb)?
                .iter()
                .filter(|rule| policy.verdict(rule) == verdict)
            {
                let holds =
                    self.applies(rule, of_effect)? && !self.is_excepted(rule, verdict, effect);
                if !budget::affords(RULE_COST) {
                    return Ok(findings);
                }
                if holds {
                    findings.push(Finding {
                        rule: rule.clone(),
                        verdict,
                        effect: effect.clone(),
                        index,
                    });
                }
            }
            if findings.len() >= most {
                break;
            }
        }
        Ok(findings)
    }

    fn applies(&mut self, rule: &Rule, of_effect: &EffectFacts) -> Result<bool> {
        let all_hold =
            |conditions: &Vec<Condition>| conditions.iter().all(|it| of_effect.meets(it));
        let mut added = self.facts.policy.unless.get(&rule.id).into_iter().flatten();
        let meets = |word: &str| of_effect.meets(&Condition::new(word, &rule.effects));
        if !(rule.when.is_empty() || rule.when.iter().any(all_hold))
            || rule.unless.iter().any(all_hold)
            || added.any(|words| words.iter().all(meets))
        {
            return Ok(false);
        }
        let Some(pattern) = &rule.matches else { return Ok(true) };
        if !self.expressions.contains_key(pattern) {
            let expression = Regex::new(pattern)
                .with_context(|| format!("`matches` of the rule `{}` is wrong", rule.id))?;
            self.expressions.insert(pattern.clone(), expression);
        }
        let texts = [of_effect.effect.target.to_string(), value::line(&of_effect.effect.command)];
        Ok(self
            .expressions
            .get(pattern)
            .is_some_and(|expression| texts.iter().any(|text| expression.is_match(text))))
    }

    fn is_excepted(&mut self, rule: &Rule, verdict: Verdict, effect: &'s Effect) -> bool {
        let mut exceptions =
            self.facts.policy.exceptions.iter().filter(|exception| exception.rule == rule.id);
        verdict == Verdict::Ask && exceptions.any(|exception| exception.covers(effect, self.facts))
            || effect.script.as_deref().is_some_and(|script| self.trusts(script))
    }

    fn trusts(&mut self, script: &'s ScriptFile) -> bool {
        *self.trusted.entry(&script.path).or_insert_with(|| self.facts.trusts(script))
    }
}
