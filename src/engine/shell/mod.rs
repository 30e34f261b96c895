//! A bounded recursive-descent parser for bash. It knows nothing of policy.
//!
//! No published parser will do. On 58 hard constructs, tree-sitter-bash hid a command in 6, rable in
//! 12 and brush-parser in 2. brush-parser is also exponential on `(` and rejects ordinary commit
//! here-documents; yash-syntax is GPL and not bash.

pub(crate) mod ast;
pub(crate) mod braces;
mod commands;
mod compound;
mod cursor;
mod dollar;
pub mod escapes;
mod redirects;
mod words;

use std::cell::Cell;
use std::fmt;

use ast::{Script, Word};
use cursor::Parser;

/// The longest command that is parsed.
pub(crate) const MAX_BYTES: usize = 8 << 20;
/// How deep commands, substitutions and quotes may nest.
pub(crate) const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// A byte offset into the source.
    pub offset: usize,
    pub message: String,
    /// The source may be valid bash, but is past a limit.
    pub past_limit: bool,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ParseError {}

pub fn parse(source: &str) -> Result<Script, ParseError> {
    with_parser(source, |parser| parser.whole_script())
}

/// The commands before the first error. Bash runs those before it gets to the error.
pub(crate) fn parse_leading(source: &str) -> Script {
    let mut script = Script::default();
    let _ = with_parser(source, |parser| parser.extend(&mut script));
    script
}

/// Parses text in which only `$` and backticks are special, like the body of a here-document.
pub(crate) fn parse_expansions(source: &str) -> Result<Word, ParseError> {
    with_parser(source, |parser| parser.expanding_text())
}

fn with_parser<T>(
    source: &str,
    parse: impl FnOnce(&mut Parser) -> Result<T, ParseError>,
) -> Result<T, ParseError> {
    // `((` can only be told from `( (` by trying. This bounds how much is read a second time.
    let rereading = Cell::new(source.len() + (64 << 10));
    let mut parser = Parser::new(source, &rereading);
    if source.len() > MAX_BYTES {
        return Err(parser.limit(format!("it is longer than {} MiB", MAX_BYTES >> 20)));
    }
    if let Some(offset) = source.find('\0') {
        return Err(ParseError { offset, message: "a NUL byte".into(), past_limit: false });
    }
    parse(&mut parser)
}

#[cfg(test)]
mod tests;
