//! What the settings require of a recommendation: its fields, its verdict, and a run to justify it.

use super::claims::Judge;
use super::fields::{self, Field};
use super::review::Objection;
use super::section::Section;
use super::settings::{Name, Settings};
use crate::text;

/// How much of a run record a reason quotes.
const QUOTED_CHARS: usize = 200;

pub fn objections(
    section: &Section,
    verdicts: &[Field],
    judge: &Judge,
    settings: &Settings,
) -> Vec<Objection> {
    let mut objections = Vec::new();
    if section.is_recommendation {
        let is_missing = |name: &&Name| fields::find(section.blocks, name).is_empty();
        let lack =
            |name: &Name| (section.opening(), format!("lacks the field `{}:`", name.first()));
        objections.extend(settings.required_fields.iter().filter(is_missing).map(lack));
        objections.extend(wrong_verdict(section, verdicts, settings));
    }
    if let Some(verdict) = saying(verdicts, &settings.verdicts_to_justify())
        && let Some(why) = missing_run(section, judge)
    {
        let message = format!("needs a successful run of the candidate, and {why}");
        objections.push((verdict.span.clone(), text::one_line(&message, QUOTED_CHARS)));
    }
    objections
}

/// The first of `verdicts` that is one of `names`.
pub fn saying<'a>(verdicts: &'a [Field], names: &[Name]) -> Option<&'a Field<'a>> {
    verdicts.iter().find(|verdict| names.iter().any(|name| verdict.says(name)))
}

fn wrong_verdict(section: &Section, verdicts: &[Field], settings: &Settings) -> Option<Objection> {
    if settings.verdicts.is_empty() || saying(verdicts, &settings.verdicts).is_some() {
        return None;
    }
    let allowed = settings.verdicts.iter().map(Name::first).collect::<Vec<_>>().join(", ");
    let field = settings.verdict_field.first();
    Some(match verdicts.first() {
        Some(verdict) => {
            (verdict.span.clone(), format!("is not a verdict; give one of: {allowed}"))
        }
        None => (section.opening(), format!("lacks the field `{field}:` with one of: {allowed}")),
    })
}

/// Why none of the section's runs is a successful run of its candidate, if none is.
fn missing_run(section: &Section, judge: &Judge) -> Option<String> {
    let text: String =
        section.blocks.iter().map(|block| block.plain.text.to_lowercase() + "\n").collect();
    let mut why = "the section cites none".to_owned();
    for (id, run) in judge.runs() {
        why = match &run.candidate {
            _ if !run.succeeded() => format!("run {id} has the status \"{}\"", run.status),
            // The run's own id does not show that the section is about its candidate.
            Some(candidate) if !text.replace(&id.to_lowercase(), "").contains(&name(candidate)) => {
                format!("run {id} tested {candidate}")
            }
            _ => return None,
        };
    }
    Some(why)
}

/// `caddy` for `docker.io/library/caddy:2.8`.
fn name(candidate: &str) -> String {
    let last = candidate.rsplit('/').next().unwrap_or(candidate);
    last.chars().take_while(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}
