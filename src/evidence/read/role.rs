//! What a number is for.
//!
//! A number measures something if it has a unit, counts a noun, or stands with a label. Any other
//! is a name, such as a version or a port, and nobody has to say which.

use super::context::Context;
use super::quantity::Quantity;
use super::units::{self, Dimension, Unit};
use super::{identifier, terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It needs evidence wherever it stands.
    Measurement,
    /// It may be a measurement, and is taken for one if its own clause cites something.
    Loose,
    /// It is marked `[proposed]`.
    Proposed,
    /// It stands in a working.
    Operand,
    /// Nothing says that it measures anything: `Debian 12`, "listens on 443".
    Named,
    /// It surely does not: `port 443`, a date, a place in a list.
    Identifier,
    Guest,
}

/// The number's role, and its quantity with whatever unit the context adds. `previous` is the role
/// of the number before it in the sentence.
pub(crate) fn judge(at: &Context, written: Quantity, previous: Option<Role>) -> (Role, Quantity) {
    let number = Quantity { hedged: at.is_hedged(), ..written };
    if !number.is_bare() {
        return with_unit(at, number, previous);
    }
    let inherited = previous.filter(|_| at.continues_list());
    if identifier::is_guest_id(number)
        && (identifier::names_guest(at) || inherited == Some(Role::Guest))
    {
        return (Role::Guest, number);
    }
    if inherited == Some(Role::Identifier) || identifier::is_certain(at, number) {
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
pub(crate) fn unit_in_evidence(at: &Context, role: Role, number: Quantity) -> Option<Unit> {
    let is_tag = at.back(0) == ":" && at.is_attached(0) && at.is_attached(1);
    let is_version = role == Role::Named && !number.is_whole() && (at.follows_name() || is_tag);
    if matches!(role, Role::Identifier | Role::Guest) || is_version || !number.is_countable() {
        return None;
    }
    Some(match at.label().rsplit('_').next().unwrap_or_default() {
        "rate" | "ratio" | "fraction" | "accuracy" if number.value <= 1.0 => units::FRACTION,
        "duration" | "elapsed" => units::COUNT_OR_SECONDS,
        // "Alerts last week: 57" counts alerts.
        _ if units::period(at.label()).is_some() && !at.label().ends_with('s') => units::COUNT,
        // "Power-on hours 31204", but not the key `errors_7_days`.
        _ => units::named(at.label()).filter(|_| at.label().len() > 3).unwrap_or(units::COUNT),
    })
}

fn with_unit(at: &Context, mut number: Quantity, previous: Option<Role>) -> (Role, Quantity) {
    let written = at.number.text;
    let is_date = (written.ends_with('年') && identifier::is_year(at, number))
        || (written.ends_with('分') && at.back(0).ends_with(['点', '时']));
    let is_count = units::scale(number.unit, Dimension::Count).is_some();
    if number.unit == units::MULTIPLE
        && terms::is_counted(at.back(0))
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
    } else {
        Role::Measurement
    };
    (role, number)
}

/// `4K video`, `a 5G modem`, `Gemma 3 270M` and `Ryzen 5600X` only look as if they had a unit.
fn is_product_name(at: &Context, previous: Option<Role>) -> bool {
    let follows_version = previous == Some(Role::Named) && at.back(0).starts_with(char::is_numeric);
    match at.number.text {
        "4K" | "4k" | "8K" => !terms::is_counted(at.ahead(0)),
        "4G" | "5G" | "2.4G" | "2.5G" => !at.follows_label(),
        written if written.ends_with(['M', 'G', 'T', 'K', 'X']) && !written.contains(' ') => {
            let is_model_number = written.len() > 4 && !written.contains(['.', ',']);
            (follows_version || at.follows_name())
                && (is_model_number || written.ends_with('M'))
                && at.noun().is_none()
        }
        _ => false,
    }
}

/// "Restart count 3", "14 sites" and `1,204`, but not "Debian 12 images" or "64-bit".
fn is_count(at: &Context, number: Quantity) -> bool {
    let is_date = at.back(0) == "in" && identifier::is_year(at, number);
    let is_named = matches!(at.subject(), "count" | "number") || terms::is_counted(at.subject());
    let counts_noun = at.noun().is_some_and(|noun| match at.ahead(0) {
        "-" => at.vocabulary.has_label(noun),
        _ => terms::is_counted(noun) || !at.follows_name(),
    });
    (is_named && !is_date && !at.is_dated())
        || (number.is_whole() && counts_noun && !identifier::is_year(at, number))
        || (number.is_whole() && at.number.text.contains(',') && !terms::is_known(at.subject()))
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

fn without_unit(at: &Context, number: Quantity, inherited: Option<Role>) -> Role {
    let is_year = identifier::is_year(at, number);
    let subject = at.subject();
    // "The load is 4" says more than "job 4" does.
    let is_labelled = (terms::is_known(subject) && !subject.starts_with("us"))
        || (subject != at.back(0) && at.is_predicate() && at.vocabulary.has_label(subject));
    if at.is_dated() || (is_year && !(is_labelled && at.back(0) != "in")) {
        Role::Identifier
    } else if is_labelled || is_score(at, number) {
        Role::Measurement
    } else if let Some(role) = inherited {
        role
    } else if at.follows_name() || matches!(at.back(0), "on" | "in" | "a") {
        Role::Named
    } else if at.is_predicate()
        || at.follows_label()
        || at.vocabulary.has_label(at.ahead(0))
        || matches!(at.ahead(0), "of" | "out" | "/")
    {
        Role::Loose
    } else {
        Role::Named
    }
}
