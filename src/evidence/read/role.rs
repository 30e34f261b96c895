//! What a number is for.

use super::context::Context;
use super::quantity::Quantity;
use super::units::{self, Dimension, Unit};
use super::{identifier, words};

const DAY: f64 = 86_400.0;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It needs evidence wherever it stands.
    Measurement,
    /// Nothing says what it is, so it is checked only beside a citation.
    Loose,
    /// It stands in an instruction, and is checked only if its own clause cites something.
    Planned,
    /// It follows a word that may be a name (`postgres 16`) or a measure (`snapshots 16`). It is
    /// checked only against a fact that puts a number after the same word.
    After(String),
    /// It follows a name: `Debian 12`.
    Named,
    /// A version, a port, a date or a place in a list.
    Identifier,
    Guest,
}

/// The number's role, and its quantity with whatever unit the context adds. `previous` is the role
/// of the number before it in the sentence.
pub(crate) fn judge(at: &Context, written: Quantity, previous: Option<&Role>) -> (Role, Quantity) {
    let number = Quantity { hedged: at.is_hedged(), ..written };
    if !number.is_bare() {
        return with_unit(at, number, previous);
    }
    let inherited = previous.filter(|_| at.continues_list());
    if identifier::is_guest_id(number)
        && (identifier::names_guest(at) || inherited == Some(&Role::Guest))
    {
        return (Role::Guest, number);
    }
    if inherited == Some(&Role::Identifier) || identifier::is_certain(at, number) {
        return (Role::Identifier, number);
    }
    match at.implied_unit() {
        Some((unit, per)) => with_unit(at, Quantity { unit, per, ..number }, previous),
        None if is_count(at, number) => {
            (Role::Measurement, Quantity { unit: units::COUNT, ..number })
        }
        None => (without_unit(at, number, inherited), number),
    }
}

/// The unit of a number that a script wrote bare. Unless it is a name, it measures something.
pub(crate) fn unit_in_evidence(at: &Context, role: &Role, number: Quantity) -> Option<Unit> {
    let is_name = matches!(role, Role::Identifier | Role::Guest)
        || (*role == Role::Named && !number.is_whole());
    if is_name || !number.is_countable() {
        return None;
    }
    Some(match at.label().rsplit('_').next().unwrap_or_default() {
        "rate" | "ratio" | "fraction" | "accuracy" if number.value <= 1.0 => units::FRACTION,
        "duration" | "elapsed" => units::COUNT_OR_SECONDS,
        // "Power-on hours 31204", but not the key `errors_7_days`.
        _ => units::named(at.label()).filter(|_| at.label().len() > 3).unwrap_or(units::COUNT),
    })
}

fn with_unit(at: &Context, mut number: Quantity, previous: Option<&Role>) -> (Role, Quantity) {
    let written = at.number.text;
    let is_date = (written.ends_with('年') && identifier::is_year(at, number))
        || (written.ends_with('分') && at.back(0).ends_with(['点', '时']));
    let is_count = units::scale(number.unit, Dimension::Count).is_some();
    if number.unit == units::MULTIPLE
        && words::TALLIES.has(at.back(0))
        && !at.ahead(0).ends_with("er")
    {
        number.unit = units::COUNT;
    }
    let role = if is_date
        || at.back(0).ends_with('第')
        || (is_count && identifier::counts_parts_of_report(at))
    {
        Role::Identifier
    } else if is_product_name(at, previous) {
        Role::Named
    } else if is_plan(at, number) {
        Role::Loose
    } else {
        Role::Measurement
    };
    (role, number)
}

/// `4K video`, `a 5G modem`, `Gemma 3 270M` and `Ryzen 5600X` only look as if they had a unit.
fn is_product_name(at: &Context, previous: Option<&Role>) -> bool {
    let follows_version =
        previous == Some(&Role::Named) && at.back(0).starts_with(char::is_numeric);
    match at.number.text {
        "4K" | "4k" | "8K" => !words::TALLIES.has(at.ahead(0)),
        "4G" | "5G" | "2.4G" | "2.5G" => !at.recently(&words::MEASURES),
        written if written.ends_with(['M', 'G', 'T', 'K', 'X']) && !written.contains(' ') => {
            let is_model_number = written.len() > 4 && !written.contains(['.', ',']);
            (follows_version || at.follows_name())
                && (is_model_number || written.ends_with('M'))
                && at.noun().is_none()
        }
        _ => false,
    }
}

/// "Revisit in 3 months" measures nothing.
fn is_plan(at: &Context, number: Quantity) -> bool {
    number.seconds().is_some_and(|seconds| seconds >= DAY)
        && !matches!(at.back(0), "last" | "past")
        && (at.recently(&words::PLANS)
            || (at.back(0) == "a" && at.recently(&words::NEXT))
            || (at.ahead(0).starts_with('后') && words::PLANS.has(at.ahead(0))))
}

/// "Restart count 3", "14 sites" and `1,204`, but not "Debian 12 images".
fn is_count(at: &Context, number: Quantity) -> bool {
    let is_date = at.back(0) == "in" && identifier::is_year(at, number);
    let counts_noun = at.noun().is_some_and(|noun| words::TALLIES.has(noun) || !at.follows_name());
    (words::TALLIES.has(at.subject()) && !is_date)
        || (number.is_whole() && counts_noun && !identifier::is_year(at, number))
        || (number.is_whole() && at.number.text.contains(',') && !words::MEASURES.has(at.subject()))
}

/// "9.8/10" and "4 out of 5", but not "Debian 9/10" or the author's own "Risk: 2/5".
fn is_score(at: &Context, number: Quantity) -> bool {
    let scale = match (at.ahead(0), at.ahead(1)) {
        ("/", scale) => scale,
        ("out", "of") => at.ahead(2),
        _ => return false,
    };
    let may_be_other = number.is_whole() && (at.back(0) == ":" || at.follows_name());
    matches!(scale, "5" | "10" | "100") && !may_be_other
}

fn without_unit(at: &Context, number: Quantity, inherited: Option<&Role>) -> Role {
    let is_year = identifier::is_year(at, number);
    let is_version = !number.is_whole() && matches!(at.label(), "in" | "on" | "run" | "runs");
    let is_measure = words::MEASURES.has(at.subject()) && !(is_year && at.back(0) == "in");
    if is_measure || is_score(at, number) {
        Role::Measurement
    } else if at.follows_name() || inherited == Some(&Role::Named) {
        Role::Named
    } else if is_year || is_version || at.recently(&words::UPGRADES) {
        Role::Identifier
    } else if at.follows_unknown_word() {
        if number.is_whole() { Role::After(at.label().to_lowercase()) } else { Role::Named }
    } else if at.recently(&words::MEASURES) || at.recently(&words::TALLIES) {
        Role::Measurement
    } else {
        Role::Loose
    }
}
