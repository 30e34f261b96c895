//! What the settings require of a recommendation: its fields, its verdict, and a run to justify it.

use super::adoption;
use super::claims::Judge;
use super::fields::{self, Field};
use super::review::Objection;
use super::section::Section;
use super::settings::{Name, Settings};

pub(crate) fn objections(
    section: &Section,
    verdicts: &[Field],
    judge: &Judge,
    settings: &Settings,
) -> Vec<Objection> {
    let mut objections = Vec::new();
    if section.is_recommendation {
        let is_missing = |name: &&Name| fields::find(section.blocks, name).is_empty();
        let lack = |name: &Name| {
            (
                section.opening(),
                format!("lacks the field `{0}:`; add a line `{0}: …`", name.first()),
            )
        };
        objections.extend(settings.required_fields.iter().filter(is_missing).map(lack));
        objections.extend(wrong_verdict(section, verdicts, settings));
    }
    let to_justify = settings.verdicts_to_justify();
    if let Some(verdict) = saying(verdicts, &to_justify) {
        objections.extend(adoption::by_verdict(section, verdict, judge));
    } else if !to_justify.is_empty() {
        objections.extend(adoption::in_prose(section, &judge.evidence.runs));
    }
    objections
}

/// The first of `verdicts` that is one of `names`.
pub(crate) fn saying<'a>(verdicts: &'a [Field], names: &[Name]) -> Option<&'a Field<'a>> {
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
