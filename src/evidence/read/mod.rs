//! Reads prose for what can be checked: numbers, citations, addresses and the outcomes of runs.
//!
//! Facts and reports go through the same steps, so a number means the same in both:
//! [`plain`] → [`lexer`] → [`role`] → [`sentence`].

mod citation;
mod context;
mod identifier;
mod lexer;
mod numeral;
mod order;
mod outcome;
mod plain;
mod quantity;
mod role;
mod sentence;
mod spelled;
mod stance;
mod table;
mod units;
mod words;

pub(crate) use citation::{Source, fact_number};
pub(crate) use outcome::{Subject, means_test};
pub(crate) use plain::Plain;
pub(crate) use quantity::Quantity;
pub(crate) use role::Role;
pub(crate) use sentence::{Claim, Mention, Sentence, SentenceReader};
pub(crate) use stance::{adopted, advises, is_estimate};
