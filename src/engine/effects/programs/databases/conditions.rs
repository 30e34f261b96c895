//! Whether a `DELETE` or `UPDATE` takes every row.

use super::tokens::Token::{self, Quoted, Symbol, Word};
use crate::engine::value::marks::Marked;

/// Brackets nested deeper than this are taken to hide a condition that is always true.
const MAX_NESTING: usize = 16;

/// `tokens` follow the statement's verb.
pub(crate) fn takes_every_row(tokens: &[Token]) -> bool {
    let clauses = outermost(tokens).find(|(_, token)| token.is("where"));
    let Some(condition) = clauses.and_then(|(at, _)| tokens.get(at + 1..)) else { return true };
    let end = outermost(condition)
        .find(|(_, token)| token.is("returning order limit") || **token == Symbol(')'))
        .map_or(condition.len(), |(at, _)| at);
    is_always_true(condition.get(..end).unwrap_or_default(), 0)
}

/// The tokens outside brackets, up to and with the bracket that closes the statement.
fn outermost<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (usize, &'t Token<'a>)> {
    let mut depth = 0_isize;
    let with_depth = tokens.iter().enumerate().map(move |(at, token)| {
        let before = depth;
        depth += isize::from(*token == Symbol('(')) - isize::from(*token == Symbol(')'));
        (before, (at, token))
    });
    with_depth
        .take_while(|(depth, _)| *depth >= 0)
        .filter_map(|(depth, token)| (depth == 0).then_some(token))
}

fn split<'t, 'a>(tokens: &'t [Token<'a>], keyword: &str) -> Vec<&'t [Token<'a>]> {
    let ends = outermost(tokens).filter(|(_, token)| token.is(keyword)).map(|(at, _)| at);
    let mut start = 0;
    ends.chain([tokens.len()])
        .filter_map(|end| tokens.get(std::mem::replace(&mut start, end + 1)..end))
        .collect()
}

fn is_always_true(condition: &[Token], nesting: usize) -> bool {
    nesting > MAX_NESTING
        || split(condition, "or")
            .into_iter()
            .any(|branch| split(branch, "and").into_iter().all(|test| holds(test, nesting)))
}

fn holds(test: &[Token], nesting: usize) -> bool {
    match test {
        [Symbol('('), inner @ .., Symbol(')')] => is_always_true(inner, nesting + 1),
        [only] => only.is("true") || number(only).is_some_and(|number| number != 0),
        [not, value] => not.is("not") && value.is("false 0"),
        [_, like, Quoted("%")] => like.is("like ilike"),
        [column, is, not, null] if is.is("is") => {
            column.is("id rowid 1") && not.is("not") && null.is("null")
        }
        [left, operator @ .., right] => {
            let symbol = |token: &Token| if let Symbol(c) = token { *c } else { ' ' };
            compares(left, &operator.iter().map(symbol).collect::<String>(), right)
        }
        [] => false,
    }
}

fn compares(left: &Token, operator: &str, right: &Token) -> bool {
    // Ids start at 1, and `id > 0` is the usual way around MySQL's safe-update mode.
    let left_number = if left.is("id rowid") && right.is("0") { Some(1) } else { number(left) };
    match (left_number.zip(number(right)), operator) {
        (Some((left, right)), "<>" | "!=") => left != right,
        (Some((left, right)), ">" | ">=") if left != right => left > right,
        (Some((left, right)), "<" | "<=") if left != right => left < right,
        // Two values that are not known may well differ.
        (_, "=" | "==" | ">=" | "<=") => {
            left == right && matches!(left, Word(text) | Quoted(text) if text.is_exact())
        }
        _ => false,
    }
}

fn number(token: &Token) -> Option<u64> {
    if let Word(word) = token { word.parse().ok() } else { None }
}
