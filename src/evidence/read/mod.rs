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

pub use citation::{Source, fact_number};
pub use outcome::{Subject, means_test};
pub use plain::Plain;
pub use quantity::Quantity;
pub use role::Role;
pub use sentence::{Claim, Mention, Reader, Sentence};
pub use stance::{adopted, advises, is_estimate};
