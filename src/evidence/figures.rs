//! The numbers that stand on a page, in a form that can be stored.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::markdown::{self, Kind};
use super::read::{self, Quantity, SentenceReader, Vocabulary, units};

/// A hook reads this much of a page well within its deadline. A model is shown far less.
const MOST_BYTES: usize = 512 << 10;
const MOST_FIGURES: usize = 5000;

/// Each is a value, a unit and the period of a rate, with a space between them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Figures(BTreeSet<String>);

impl Figures {
    pub(crate) fn of(page: &str) -> Self {
        let vocabulary = Vocabulary::default();
        let mut reader = SentenceReader::of_evidence(&vocabulary);
        let mut numbers = Vec::new();
        for block in markdown::blocks(&page[..page.floor_char_boundary(MOST_BYTES)]) {
            let sentences = match block.kind {
                Kind::Header => reader.header(&block.plain),
                Kind::Row => reader.row(&block.plain),
                _ => reader.prose(&block.plain),
            };
            numbers.extend(sentences.iter().flat_map(|it| it.numbers()).map(|it| it.quantity));
            numbers.extend(read::names_as_numbers(&block.plain));
        }
        Self(numbers.into_iter().map(write).collect())
    }

    pub(crate) fn add(&mut self, more: &Self) {
        let new: Vec<_> = more.0.difference(&self.0).cloned().collect();
        let room = MOST_FIGURES.saturating_sub(self.0.len());
        self.0.extend(new.into_iter().take(room));
    }

    pub(crate) fn hold(&self, claimed: Quantity) -> bool {
        self.0.iter().filter_map(|figure| parse(figure)).any(|figure| claimed.restates(&figure))
    }
}

fn write(number: Quantity) -> String {
    let unit = units::spelling(number.unit).unwrap_or_default();
    let per = number.per.map(|per| per.to_string()).unwrap_or_default();
    format!("{} {unit} {per}", number.value).trim_end().into()
}

fn parse(figure: &str) -> Option<Quantity> {
    let mut parts = figure.split(' ');
    let bare = Quantity::bare(parts.next()?.parse().ok()?, 1.0);
    let unit = parts.next().and_then(units::named).unwrap_or(units::COUNT);
    Some(Quantity { unit, per: parts.next().and_then(|per| per.parse().ok()), ..bare })
}
