//! What the model is told when a call is stopped.

use super::Finding;
use super::facts::Facts;
use crate::engine::effects::{Target, Verb};
use crate::engine::redact::Redactor;
use crate::engine::text;

const MAX_RULES: usize = 3;
const MAX_QUOTED: usize = 160;
const MAX_SETTINGS_BYTES: usize = 2000;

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
    let redactor = facts.redactor().after(facts.call.input);
    let mut sentences: Vec<_> = told.iter().map(|it| sentences(facts, &redactor, it)).collect();
    sentences.extend(settings(facts, first));
    let stopped = if first.verdict == super::Verdict::Block { "Blocked" } else { "Stopped" };
    format!(
        "{stopped} by Herma's guard. {} Rephrasing the same action, or using another tool for it, will not help.",
        sentences.join(" ")
    )
}

fn sentences(facts: &Facts, redactor: &Redactor, Finding { rule, effect, .. }: &Finding) -> String {
    let quote = |text: &str| text::one_line(&redactor.start(text, 4 * MAX_QUOTED), MAX_QUOTED);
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

/// What may be told of a dotenv file that was not to be shown, so that the agent can go on.
fn settings(facts: &Facts, Finding { rule, effect, .. }: &Finding) -> Option<String> {
    let is_plain_read = effect.verb == Verb::Show && rule.id == "print-secret";
    let settings = facts.settings_at(effect.local_path().filter(|_| is_plain_read)?)?;
    let listed = settings.into_iter().map(|(name, value)| match value {
        Some(value) if facts.context.credentials.find_in(&value).is_none() => {
            format!("{name}={value}")
        }
        _ => format!("{name} (hidden)"),
    });
    let listed = listed.collect::<Vec<_>>().join(", ");
    Some(format!("The file sets: {}.", text::one_line(&listed, MAX_SETTINGS_BYTES)))
}
