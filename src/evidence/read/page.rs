//! The numbers of a page that the reader of evidence passes over.

use super::lexer::{self, Kind};
use super::plain::Plain;
use super::quantity::Quantity;
use super::{numeral, spelled, units};

/// A report may write `three` as 3, and `v2.8.4` as 2.8.
pub(crate) fn names_as_numbers(plain: &Plain) -> impl Iterator<Item = Quantity> {
    let words = lexer::tokens(&plain.text).into_iter().filter(|token| token.kind == Kind::Word);
    words.filter_map(|word| match spelled::english(word.text) {
        Some((value, _)) => Some(Quantity { unit: units::COUNT, ..Quantity::bare(value, 1.0) }),
        None => numeral::read(word.text.trim_start_matches('v')).map(|(number, _)| number),
    })
}
