//! Words that say a run succeeded or failed.

use super::lexer::{Kind, Token};
use super::words;

/// How many tokens back a negation or a number still governs a word.
const REACH: usize = 3;
/// How many tokens back a condition does.
const CONDITION_REACH: usize = 12;

/// Whether `token` says that something succeeded, if it says either.
pub fn read(before: &[Token], token: &Token, after: &[Token]) -> Option<bool> {
    let next = after.first().map_or("", |next| next.text);
    let (succeeded, is_negated) = match token.kind {
        Kind::Han => chinese(token.text, next)?,
        _ => english(before, token.text, next)?,
    };
    let near = || before.iter().rev().take(REACH).take_while(|token| token.kind != Kind::Mark);
    // "2 checks failed" is about the checks, and a run can succeed with it.
    let is_tally = near()
        .filter_map(Token::quantity)
        .any(|number| number.is_bare() || token.kind == Kind::Han)
        && !before.iter().rev().take(REACH + 1).any(|token| token.text.eq_ignore_ascii_case("all"));
    let is_tally = is_tally
        || after.first().and_then(Token::quantity).is_some_and(|number| number.seconds().is_none())
            && !succeeded;
    let clause = before.iter().rev().take(CONDITION_REACH).take_while(|token| token.text != ",");
    let is_condition = clause.chain([token]).any(|token| words::CONDITIONS.has(token.text));
    (!is_tally && !is_condition).then_some(succeeded != is_negated)
}

fn english(before: &[Token], word: &str, next: &str) -> Option<(bool, bool)> {
    let succeeded = words::SUCCESSES.has(word);
    if !succeeded && !words::FAILURES.has(word) {
        return None;
    }
    let near =
        before.iter().rev().take(REACH + 1).take_while(|token| !words::CLAUSES.has(token.text));
    let is_negated = near.into_iter().any(|token| words::NEGATIONS.has(token.text));
    let is_outcome = match &*word.to_ascii_lowercase() {
        "timed" => next == "out",
        // Nouns as often as not: "a second pass", "the complete log", "a 30 s timeout".
        "pass" | "complete" | "timeout" | "crash" if !is_negated => {
            before.last().is_some_and(|last| matches!(last.text, ":" | "|"))
        }
        _ => !matches!(next, "rate" | "requests" | "mode" | "criteria"),
    };
    // "No requests failed" is true of many a failed run.
    let is_about_run =
        before.iter().rev().take(2).any(|token| matches!(token.text, "not" | "t" | "never"));
    (is_outcome && (succeeded || !is_negated || is_about_run)).then_some((succeeded, is_negated))
}

fn chinese(text: &str, next: &str) -> Option<(bool, bool)> {
    let (success, failure) = (words::SUCCESSES.last_in(text), words::FAILURES.last_in(text));
    let (head, word) = text.split_at(success.max(failure)?);
    let tail: String = word.chars().skip(2).take(8).collect();
    // 通过 is also "by means of", and then something follows it.
    let is_means = word.starts_with('通')
        && !tail.starts_with('了')
        && !words::TESTS.has(&tail)
        && (!tail.is_empty() || next.starts_with(char::is_alphanumeric));
    let is_negated = words::NEGATIONS.ends(head.trim_end_matches(['能', '出', '现', '发', '生']));
    let succeeded = success > failure;
    (!is_means && !tail.starts_with(['率', '后']) && (succeeded || !is_negated))
        .then_some((succeeded, is_negated))
}
