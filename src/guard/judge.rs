//! From effects to findings. This changes nothing, and sees the world only through its scene.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result};
use regex::Regex;

use super::facts::Subject;
use super::rule::{Rule, Verdict};
use super::scene::Scene;
use super::scope::target_of;
use crate::effects::spec::Words;
use crate::effects::value::Marked;
use crate::effects::{Effect, ScriptFile};
use crate::packs;

/// A block needs no more reasons than this.
const MAX_BLOCKS: usize = 16;

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rc<Rule>,
    pub verdict: Verdict,
    pub effect: Effect,
}

/// The findings of the strictest verdict that any rule gives.
pub fn judge<'s>(scene: &'s Scene<'s>) -> Result<Vec<Finding>> {
    let mut judge = Judge {
        scene,
        rules: HashMap::new(),
        expressions: HashMap::new(),
        trusted: HashMap::new(),
    };
    let subjects: Vec<Subject> = scene
        .effects
        .iter()
        .enumerate()
        .map(|(index, effect)| Subject::new(scene, index, effect))
        .collect();
    // The questions behind an *ask* may run git, so they wait until no block has been found.
    let blocks = judge.findings(&subjects, Verdict::Block, MAX_BLOCKS)?;
    if blocks.is_empty() { judge.findings(&subjects, Verdict::Ask, usize::MAX) } else { Ok(blocks) }
}

struct Judge<'s> {
    scene: &'s Scene<'s>,
    /// By the name of the effect.
    rules: HashMap<&'s str, Rc<[Rc<Rule>]>>,
    expressions: HashMap<String, Regex>,
    trusted: HashMap<&'s str, bool>,
}

impl<'s> Judge<'s> {
    fn findings(
        &mut self,
        subjects: &[Subject<'s>],
        verdict: Verdict,
        most: usize,
    ) -> Result<Vec<Finding>> {
        let (policy, mut findings) = (self.scene.policy, Vec::new());
        for subject in subjects {
            let effect = subject.effect;
            for rule in self
                .rules_about(effect.verb.name())?
                .iter()
                .filter(|rule| policy.verdict(rule) == verdict)
            {
                if self.applies(rule, subject)? && !self.is_excepted(rule, verdict, effect) {
                    findings.push(Finding { rule: rule.clone(), verdict, effect: effect.clone() });
                }
            }
            if findings.len() >= most {
                break;
            }
        }
        Ok(findings)
    }

    fn rules_about(&mut self, effect: &'s str) -> Result<Rc<[Rc<Rule>]>> {
        if let Some(rules) = self.rules.get(effect) {
            return Ok(rules.clone());
        }
        let own = self
            .scene
            .policy
            .rules
            .iter()
            .filter(|rule| rule.effects.contains(effect))
            .cloned()
            .map(Ok);
        let built_in = packs::rules(effect)
            .iter()
            .map(|json| serde_json::from_str(json).context("a built-in rule is broken"));
        let rules: Rc<[_]> = built_in.chain(own).collect::<Result<_>>()?;
        self.rules.insert(effect, rules.clone());
        Ok(rules)
    }

    fn applies(&mut self, rule: &Rule, subject: &Subject) -> Result<bool> {
        let all_hold = |facts: &Words| facts.iter().all(|fact| subject.holds(fact));
        if !(rule.when.is_empty() || rule.when.iter().any(all_hold))
            || rule.unless.iter().any(all_hold)
        {
            return Ok(false);
        }
        let Some(pattern) = &rule.matches else { return Ok(true) };
        if !self.expressions.contains_key(pattern) {
            let expression = Regex::new(pattern)
                .with_context(|| format!("`matches` of the rule `{}` is wrong", rule.id))?;
            self.expressions.insert(pattern.clone(), expression);
        }
        let texts = [subject.effect.target.to_string(), subject.effect.command.join(" ").shown()];
        Ok(self
            .expressions
            .get(pattern)
            .is_some_and(|expression| texts.iter().any(|text| expression.is_match(text))))
    }

    fn is_excepted(&mut self, rule: &Rule, verdict: Verdict, effect: &'s Effect) -> bool {
        let mut exceptions =
            self.scene.policy.exceptions.iter().filter(|exception| exception.rule == rule.id);
        verdict == Verdict::Ask
            && exceptions.any(|exception| exception.target == target_of(effect, self.scene))
            || effect.script.as_deref().is_some_and(|script| self.trusts(script))
    }

    fn trusts(&mut self, script: &'s ScriptFile) -> bool {
        *self.trusted.entry(&script.path).or_insert_with(|| self.scene.trusts(script))
    }
}
