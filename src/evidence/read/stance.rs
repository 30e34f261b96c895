//! Whether words give advice, and whether a number is the author's own estimate.

use std::ops::Range;

use super::lexer::{self, Kind, Token};
use super::quantity::Quantity;
use super::words::{self, Words};
use crate::evidence::runs::Runs;

/// How many characters on each side of a number can speak about it.
const REACH: usize = 60;
/// A shorter time is a latency, not an amount of work.
const MINUTE: f64 = 60.0;

/// "We recommend Traefik" and "Switch to Traefik", but not "There are two recommendations".
pub(crate) fn advises(text: &str) -> bool {
    let mut last = "";
    lexer::tokens(text).iter().any(|token| {
        let urges = matches!(last, "" | "." | "!" | ":" | "should" | "must");
        if token.text != "be" {
            last = token.text;
        }
        words::ADVICE.has(token.text) || (urges && words::CHANGES.has(token.text))
    })
}

/// The names that `text` urges the reader to adopt: "Adopt Traefik", "we should switch to Traefik".
/// A move can lead to many things, so it counts only if it leads to something that was tested.
pub(crate) fn adopted(text: &str, runs: &Runs) -> Vec<Range<usize>> {
    let tokens = lexer::tokens(text);
    let sentences = tokens.split(|token| matches!(token.text, "." | "!" | "?" | ";" | "|"));
    let is_firm = |tokens: &&[Token]| !tokens.iter().any(|it| words::RESERVATIONS.has(it.text));
    let mut names = Vec::new();
    for sentence in sentences.filter(is_firm) {
        let (mut last, mut urges_change) = ("", false);
        for (index, pair) in sentence.windows(2).enumerate() {
            let [word, name] = pair else { continue };
            let urges = match word.kind {
                Kind::Han => words::ADVICE.has(word.text) || word.text.starts_with("建议"),
                _ => matches!(last, "" | ":" | "should" | "must") || words::ADVICE.has(last),
            };
            urges_change |= urges && (word.kind == Kind::Han || words::CHANGES.has(word.text));
            let adopts = urges
                && words::ADOPTS.ends(word.text)
                && name.text.contains(char::is_uppercase)
                && !sentence.get(index + 2).is_some_and(makes_it_a_means);
            if adopts
                || urges_change && words::TOWARDS.ends(word.text) && runs.have_tested(name.text)
            {
                names.push(name.span());
            }
            last = word.text;
        }
    }
    names
}

/// 采用Docker部署 is "deploy by means of Docker".
fn makes_it_a_means(next: &Token) -> bool {
    next.kind == Kind::Han && !next.text.starts_with(['替', '取', '代', '作'])
}

/// Whether the `number` at the offset `at` could be a guess at work to come. "2 hours" could, but
/// "saves 80% of memory" is a result in whichever field it stands.
pub(crate) fn is_estimate(text: &str, at: usize, number: &Quantity) -> bool {
    let (before, after) = text.split_at(at);
    let start = before.char_indices().rev().nth(REACH).map_or(0, |(start, _)| start);
    let end = after.char_indices().nth(REACH).map_or(after.len(), |(end, _)| end);
    let (before, after) = (lexer::tokens(&before[start..]), lexer::tokens(&after[..end]));
    let goes_on = |token: &&Token| !matches!(token.text, "," | ";" | "." | "|" | "—");
    let has = |words: &Words| {
        let clause = before.iter().rev().take_while(goes_on);
        clause.chain(after.iter().take_while(goes_on)).any(|token| words.has(token.text))
    };
    let is_work = number.seconds().is_some_and(|seconds| seconds >= MINUTE);
    number.is_estimate() && !has(&words::GAINS) && (is_work || !has(&words::RESOURCES))
}
