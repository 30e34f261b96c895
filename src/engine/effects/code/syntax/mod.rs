//! From source text to the one tree that all languages share.

mod grammar;
mod javascript;
mod literals;
mod loose;
mod perl;
mod python;
mod tokens;
mod tree;

pub(crate) use tree::{Function, Node, Operator};

use super::Language;
use crate::engine::effects::lowering::{Limit, Step};
use crate::engine::shell::escapes;
use crate::engine::value::marks::MarkedText;

/// Expressions and blocks within one another.
const MAX_NESTING: usize = 200;

pub(crate) struct Parsed {
    /// What could be read, even after an error.
    pub tree: Node,
    /// The offset of the first syntax error.
    pub error: Option<usize>,
}

pub(crate) fn parse(language: Language, source: &str) -> Step<Parsed> {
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

/// The text of a quoted string, with its escapes replaced.
fn unescape(text: &str) -> MarkedText {
    escapes::decode(&text.replace("\\\n", ""))
}
