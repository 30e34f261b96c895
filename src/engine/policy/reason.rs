//! What the model is told when a call is stopped.

use super::Finding;
use super::facts::Facts;
use crate::engine::effects::Target;
use crate::engine::text;

const MAX_RULES: usize = 3;
const MAX_QUOTED: usize = 160;

pub(crate) fn for_model(facts: &Facts, findings: &[Finding]) -> String {
    let Some(first) = findings.first() else { return String::new() };
    let mut told: Vec<&Finding> = Vec::new();
    for finding in findings {
        // One reason for each part of the call is enough, and the first rule is the most telling.
        let is_new = |other: &&Finding| {
            other.rule.id != finding.rule.id && other.effect.target != finding.effect.target
        };
        if told.len() < MAX_RULES && told.iter().all(is_new) {
            told.push(finding);
        }
    }
    let sentences: Vec<String> = told.iter().map(|finding| sentences(facts, finding)).collect();
    let stopped = if first.verdict == super::Verdict::Block { "Blocked" } else { "Stopped" };
    format!(
        "{stopped} by Herma's guard. {} Rephrasing the same action, or using another tool for it, will not help.",
        sentences.join(" ")
    )
}

fn sentences(facts: &Facts, Finding { rule, effect, .. }: &Finding) -> String {
    let quote = |text: &str| {
        text::one_line(&facts.context.credentials.redact_start(text, 4 * MAX_QUOTED), MAX_QUOTED)
    };
    let written = &facts.lowered.source_at(effect.span).to_string();
    let target = quote(&effect.target.to_string());
    let mut matched = match (&effect.verb, &effect.target) {
        (verb, Target::Command(_) | Target::Text(_)) if verb.is_special() => target,
        (verb, _) => format!("{} {target}", verb.name()),
    };
    if let Some(script) = &effect.script {
        matched += &format!(", in the script {}", quote(&text::spelling::shown(&script.path)));
    }
    if !written.is_empty() && quote(written) != matched {
        matched = format!("`{}` ({matched})", quote(written));
    }
    let instead = facts.policy.fill_in(&rule.instead);
    format!(
        "Rule {}: {}. Matched: {matched}. Instead: {instead}.",
        rule.id,
        rule.reason.trim_end_matches('.')
    )
}
