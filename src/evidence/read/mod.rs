//! Reads prose for what can be checked: numbers, citations, addresses and the outcomes of runs.
//!
//! Facts and reports go through the same steps, so a number means the same in both:
//!
//! ```text
//! plain → lexer → scan (role) → pieces → working, marks, label, owner → sentence
//! ```

mod citation;
mod context;
pub(crate) mod glossary;
mod identifier;
mod label;
mod lexer;
mod marks;
mod mention;
mod numeral;
mod outcome;
mod owner;
mod page;
mod piece;
mod plain;
mod plan;
mod quantity;
mod role;
mod scan;
mod sentence;
mod spelled;
mod stance;
mod table;
mod terms;
mod topic;
pub(crate) mod units;
mod words;
mod working;

pub(crate) use citation::{Source, fact_number};
pub(crate) use label::Label;
pub(crate) use mention::{Claim, Mention, Number, Sentence};
pub(crate) use outcome::{Subject, means_test};
pub(crate) use owner::{Name, Owner};
pub(crate) use page::names_as_numbers;
pub(crate) use plain::Plain;
pub(crate) use quantity::Quantity;
pub(crate) use role::Role;
pub(crate) use sentence::SentenceReader;
pub(crate) use stance::{adopted, advises};
pub(crate) use terms::{Term, Terms, Vocabulary};
pub(crate) use topic::Topic;
pub(crate) use working::{Expression, Operand, Operator, Working};
