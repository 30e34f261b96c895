//! What a sentence is reduced to: the sources it cites and the claims it makes.

use std::ops::Range;

use super::citation::Source;
use super::label::Label;
use super::outcome::Subject;
use super::owner::Owner;
use super::quantity::Quantity;
use super::role::Role;
use super::working::Working;
use crate::evidence::address::Address;

#[derive(Clone, Debug)]
pub(crate) enum Claim {
    Cites(Source),
    /// A page that is said to have been out of reach.
    Unfetched(String),
    Number(Box<Number>),
    Address(Address),
    /// Something succeeded, or did not.
    Outcome(bool, Subject),
}

#[derive(Clone, Debug)]
pub(crate) struct Number {
    pub role: Role,
    pub quantity: Quantity,
    pub label: Label,
    pub owner: Owner,
    /// It could be a guess at work to come.
    pub is_estimate: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub claim: Claim,
    /// In the plain text.
    pub span: Range<usize>,
    /// Counted within the sentence.
    pub clause: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Sentence {
    /// In the order of the text.
    pub mentions: Vec<Mention>,
    pub workings: Vec<Working>,
    /// It speaks of a run or a test, though it may cite none.
    pub is_about_test: bool,
}

impl Number {
    pub(super) fn new(role: Role, quantity: Quantity) -> Self {
        let (label, owner) = Default::default();
        Self { role, quantity, label, owner, is_estimate: false }
    }
}

impl Mention {
    pub(crate) fn number(&self) -> Option<&Number> {
        match &self.claim {
            Claim::Number(number) => Some(number),
            _ => None,
        }
    }

    pub(crate) fn source(&self) -> Option<&Source> {
        match &self.claim {
            Claim::Cites(source) => Some(source),
            _ => None,
        }
    }
}

impl Sentence {
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.mentions.iter().filter_map(Mention::source)
    }

    pub(crate) fn numbers(&self) -> impl Iterator<Item = &Number> {
        self.mentions.iter().filter_map(Mention::number)
    }

    /// The number that starts at the offset `at`.
    pub(crate) fn number(&self, at: usize) -> Option<&Number> {
        self.mentions.get(self.place(at))?.number()
    }

    pub(super) fn number_mut(&mut self, at: usize) -> Option<&mut Number> {
        let place = self.place(at);
        match &mut self.mentions.get_mut(place)?.claim {
            Claim::Number(number) => Some(number),
            _ => None,
        }
    }

    fn place(&self, at: usize) -> usize {
        self.mentions.partition_point(|mention| mention.span.start < at)
    }

    pub(super) fn cites(&self) -> bool {
        self.sources().next().is_some()
    }
}
