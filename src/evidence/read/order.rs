//! Numbers in instructions. "Move 2 sites first" plans something, and measures nothing.

use super::context::Context;
use super::lexer::{self, Kind, Token};
use super::quantity::Quantity;
use super::words;

/// How many tokens on each side of a number are taken for its clause.
const REACH: usize = 16;

pub(crate) fn holds(at: &Context, number: Quantity) -> bool {
    let goes_on = |token: &&Token| !words::CLAUSES.has(token.text) && token.text != ":";
    let head = lexer::tail(at.before, REACH, goes_on);
    let tells_result =
        head.iter().chain(at.after.iter().take(REACH).take_while(goes_on)).any(|it| {
            let lists = [&words::GAINS, &words::MEASURES, &words::STATEMENTS];
            lists.iter().any(|words| words.has(it.text)) || it.text.ends_with("ed")
        });
    // "Move the 14 sites" says how many there are.
    let is_given = matches!(at.back(0), "the" | "all" | "its" | "our" | "your" | "those" | "these");
    let is_latency = number.seconds().is_some_and(|seconds| seconds < 1.0);
    number.is_estimate() && !is_latency && !is_given && !tells_result && is_order(head)
}

fn is_order(head: &[Token]) -> bool {
    let is_filler = |token: &&Token| words::LEAD_INS.has(token.text);
    let mut words = head.iter().skip_while(is_filler);
    match (words.next(), words.next()) {
        (Some(first), _) if first.kind == Kind::Han => words::ORDERS.has(first.text),
        // These open as many statements as orders: "Run time 3 days".
        (Some(verb), object) if words::TESTS.has(verb.text) => {
            object.is_some_and(|object| {
                words::LINKS.has(object.text) || object.text.starts_with(char::is_uppercase)
            }) && words::ORDERS.has(verb.text)
        }
        (verb, _) => verb.is_some_and(|verb| words::ORDERS.has(verb.text)),
    }
}
