//! From source text to the one tree that all languages share.

mod grammar;
mod javascript;
mod literals;
mod loose;
mod perl;
mod python;
mod tokens;
mod tree;

use super::Language;
use crate::effects::lowering::{Limit, Step};
use crate::effects::value::{Marked, Value, unmarked};
use crate::shell::escapes;
pub use tree::{Function, Node, Operator};

/// Expressions and blocks within one another.
const MAX_NESTING: usize = 200;

pub struct Parsed {
    /// What could be read, even after an error.
    pub tree: Node,
    /// The offset of the first syntax error.
    pub error: Option<usize>,
}

pub fn parse(language: Language, source: &str) -> Step<Parsed> {
    match language {
        Language::Python => python::parse(source),
        Language::JavaScript => javascript::parse(source),
        Language::TypeScript => Ok(Parsed { error: None, ..javascript::parse(source)? }),
        Language::Perl | Language::Ruby | Language::Php | Language::R => {
            Ok(Parsed { tree: loose::parse_at(language, source, 0)?, error: None })
        }
    }
}

fn too_deep() -> Limit {
    Limit(format!("its code is nested more than {MAX_NESTING} levels deep"))
}

/// The text of a quoted string, with its escapes replaced. None of them can spell a mark.
fn unescape(text: &str) -> Value {
    let decoded = escapes::decode(&text.replace("\\\n", ""));
    if text.is_exact() { unmarked(&decoded).into() } else { decoded }
}
