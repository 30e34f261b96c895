//! What the heading of a column or a row says about the bare numbers in its cells.

use super::lexer::Token;
use super::quantity::Quantity;
use super::role::Role;
use super::terms::Vocabulary;
use super::units::{self, Unit};
use super::{identifier, terms, words};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Heading {
    Unit(Unit, Option<f64>),
    Identifiers,
    Guests,
    /// It names something that is measured.
    Label,
    Other,
}

impl Heading {
    pub(crate) fn of(cell: &[Token], vocabulary: &Vocabulary) -> Self {
        let texts: Vec<_> = cell.iter().map(|token| token.text).collect();
        let unit = match texts.as_slice() {
            [.., "(" | "[", unit, ")" | "]"] | [.., unit] if !unit.contains('_') => unit_of(unit),
            [key] => units::of_key(key),
            _ => None,
        };
        let any = |words: &words::Words| texts.iter().any(|text| words.ends(text));
        match unit {
            Some((unit, per)) => Self::Unit(unit, per),
            None if texts.iter().any(|it| terms::is_counted(it)) => Self::Unit(units::COUNT, None),
            None if texts.iter().any(|text| terms::is_known(text)) => Self::Label,
            None if any(&words::GUESTS) => Self::Guests,
            None if any(&words::LABELS) => Self::Identifiers,
            None if texts.iter().any(|it| it.ends_with('s') || vocabulary.has_label(it)) => {
                Self::Label
            }
            None => Self::Other,
        }
    }

    /// The column's heading, unless only the row's says anything.
    pub(crate) fn or(self, row: Self) -> Self {
        match (self, row) {
            (Self::Other, _) | (Self::Label, Self::Unit(..) | Self::Identifiers) => row,
            _ => self,
        }
    }

    /// Judges a number that has its cell to itself.
    pub(crate) fn judge(self, quantity: Quantity) -> (Role, Quantity) {
        match self {
            Self::Unit(unit, per) => (Role::Measurement, Quantity { unit, per, ..quantity }),
            Self::Guests if identifier::is_guest_id(quantity) => (Role::Guest, quantity),
            Self::Identifiers => (Role::Identifier, quantity),
            Self::Guests | Self::Label => (Role::Measurement, quantity),
            Self::Other => (Role::Loose, quantity),
        }
    }
}

fn unit_of(text: &str) -> Option<(Unit, Option<f64>)> {
    let (name, per) =
        text.split_once('/').map_or((text, None), |(name, per)| (name, units::period(per)));
    let rate = || units::per_second(name).map(|unit| (unit, Some(1.0)));
    let unit = units::named(name).or(per.map(|_| units::COUNT)).filter(|_| name != "min");
    unit.map(|unit| (unit, per)).or_else(rate)
}
