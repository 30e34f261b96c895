//! What the model is told when a call is stopped.

use super::judge::Finding;
use super::scene::Scene;
use crate::effects::{Target, Verb};
use crate::text;

const MAX_RULES: usize = 3;
const MAX_QUOTED: usize = 160;

pub fn for_model(scene: &Scene, findings: &[Finding], source: &str) -> String {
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
    let sentences: Vec<String> =
        told.iter().map(|finding| sentences(scene, finding, source)).collect();
    let stopped = if first.verdict == super::Verdict::Block { "Blocked" } else { "Stopped" };
    format!(
        "{stopped} by Herma's guard. {} Rephrasing the same action, or using another tool for it, will not help.",
        sentences.join(" ")
    )
}

fn sentences(scene: &Scene, Finding { rule, effect, .. }: &Finding, source: &str) -> String {
    let quote = |text: &str| {
        text::one_line(&scene.credentials.redact_start(text, 4 * MAX_QUOTED), MAX_QUOTED)
    };
    let written = source.get(effect.span.start..effect.span.end).unwrap_or_default();
    let target = quote(&effect.target.to_string());
    let mut matched = match (&effect.verb, &effect.target) {
        (Verb::Named(_), Target::Command(_) | Target::Text(_)) => target,
        (verb, _) => format!("{} {target}", verb.name()),
    };
    if let Some(script) = &effect.script {
        matched += &format!(", in the script {}", quote(&script.path));
    }
    if !written.is_empty() && quote(written) != matched {
        matched = format!("`{}` ({matched})", quote(written));
    }
    let instead = scene.policy.fill_in(&rule.instead);
    format!(
        "Rule {}: {}. Matched: {matched}. Instead: {instead}.",
        rule.id,
        rule.reason.trim_end_matches('.')
    )
}
