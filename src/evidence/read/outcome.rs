//! Words that say a run succeeded or failed.

use super::lexer::{self, Kind, Token};
use super::words;
use crate::evidence::runs::Runs;

/// How many tokens back a negation or a number still governs a word.
const REACH: usize = 4;
/// How many tokens back a condition does.
const CONDITION_REACH: usize = 12;

/// Whose outcome it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// "Both passed", with the candidates that are listed before it.
    Each(Vec<String>),
    /// Something that a run has tested, in lower case.
    Candidate(String),
    Unnamed,
}

impl Subject {
    pub(crate) fn names(&self) -> &[String] {
        match self {
            Self::Each(names) => names,
            Self::Candidate(name) => std::slice::from_ref(name),
            Self::Unnamed => &[],
        }
    }
}

pub(crate) fn means_test(word: &str) -> bool {
    words::TESTS.has(word)
}

/// What the clause that ends in `token` is about.
pub(crate) fn subject(before: &[Token], token: &Token, runs: &Runs) -> Subject {
    let clause = lexer::tail(before, CONDITION_REACH, |token| !words::CLAUSES.has(token.text));
    let has = |words: &words::Words| clause.iter().chain([token]).any(|it| words.has(it.text));
    // In "the replacement for Traefik passed", Traefik did not.
    let mut opening = clause.iter().take_while(|token| !words::RELATIONS.has(token.text));
    let name = match before {
        [.., name, comma, which] if comma.text == "," && which.text == "which" => {
            Some(name).filter(|name| runs.have_tested(name.text))
        }
        _ => opening.find(|token| runs.have_tested(token.text)),
    };
    match name {
        _ if has(&words::BOTH) => Subject::Each(listed(before, runs)),
        Some(name) => Subject::Candidate(name.text.to_lowercase()),
        None if has(&words::ALL) => Subject::Each(Vec::new()),
        None => Subject::Unnamed,
    }
}

/// The candidates in the list that `before` ends with: "Caddy, Traefik and restic".
fn listed(before: &[Token], runs: &Runs) -> Vec<String> {
    let is_name = |token: &&Token| runs.have_tested(token.text);
    let in_list = |token: &&Token| {
        is_name(token) || words::LISTS.has(token.text) || matches!(token.text, "both" | ")")
    };
    let list = before.iter().rev().take(CONDITION_REACH).take_while(in_list);
    list.filter(is_name).map(|name| name.text.to_lowercase()).collect()
}

/// Whether `token` says that something succeeded, if it says either.
pub(crate) fn read(before: &[Token], token: &Token, after: &[Token]) -> Option<bool> {
    let (succeeded, is_negated) = match token.kind {
        Kind::Han => chinese(token.text, after)?,
        _ => english(before, token.text, after)?,
    };
    let clause = before.iter().rev().take(CONDITION_REACH).take_while(|token| token.text != ",");
    let is_condition = clause.chain([token]).any(|token| words::CONDITIONS.has(token.text));
    (!is_condition && !is_tally(before, succeeded, after)).then_some(succeeded != is_negated)
}

/// "2 checks failed" and "failed: 2" are about the checks, and a run can succeed with them.
fn is_tally(before: &[Token], succeeded: bool, after: &[Token]) -> bool {
    let near = || before.iter().rev().take(REACH).take_while(|token| token.kind != Kind::Mark);
    let is_count = |token: &Token| token.quantity().is_some_and(|number| number.is_countable());
    let is_all =
        near().any(|token| token.text.eq_ignore_ascii_case("all") || token.text.contains('全'));
    // In "Traefik 3 failed" the number counts nothing.
    let has_noun = before.last().is_some_and(|last| {
        last.text.ends_with('s') || last.quantity().is_some_and(|number| !number.is_bare())
    });
    let is_fraction = near().filter(|token| is_count(token)).count() > 1 || near().count() == 1;
    let counted = near().any(is_count) && (has_noun || is_fraction);
    (counted && !is_all)
        || (!succeeded && after.iter().find(|next| next.text != ":").is_some_and(is_count))
}

fn english(before: &[Token], word: &str, after: &[Token]) -> Option<(bool, bool)> {
    let last = before.last().map_or("", |last| last.text);
    let next = after.first().map_or("", |next| next.text);
    let succeeded = words::SUCCESSES.has(word) || describes_success(last, word, next);
    if !succeeded && !words::FAILURES.has(word) {
        return None;
    }
    let near =
        || before.iter().rev().take(REACH).take_while(|token| !words::CLAUSES.has(token.text));
    let is_negated = near().any(|token| words::NEGATIONS.has(token.text));
    let is_outcome = match &*word.to_ascii_lowercase() {
        "timed" => next == "out",
        // Nouns as often as not: "a second pass", "the complete log", "a 30 s timeout".
        "pass" | "complete" | "timeout" | "crash" if !is_negated => matches!(last, "" | ":"),
        // "A failed migration" is not the run; "the failed Traefik run" is.
        "failed" | "successful" if is_adjective(last, after) => {
            after.iter().take(2).any(|token| words::TESTS.has(token.text))
        }
        _ => !matches!(next, "rate" | "requests" | "mode" | "criteria"),
    };
    // "No requests failed" is true of many a failed run; "it didn't fail" is not.
    let denies_failure = near().take(2).any(|token| matches!(token.text, "not" | "t" | "never"));
    (is_outcome && (succeeded || !is_negated || denies_failure)).then_some((succeeded, is_negated))
}

/// "Ran cleanly", "served all traffic" and "stayed up" claim success without naming it.
fn describes_success(last: &str, word: &str, next: &str) -> bool {
    let is_praise = matches!(
        next,
        "fine" | "well" | "cleanly" | "smoothly" | "correctly" | "flawlessly" | "perfectly"
    );
    match &*word.to_ascii_lowercase() {
        "ran" => is_praise || next == "without",
        "started" | "finished" | "performed" | "went" | "works" => is_praise,
        "served" | "handled" | "processed" | "answered" | "proxied" | "survived" => {
            is_praise || matches!(next, "all" | "every" | "everything")
        }
        "stable" | "healthy" | "reliable" => {
            matches!(last, "was" | "stayed" | "remained" | "proved")
        }
        "stayed" | "held" => next == "up",
        _ => false,
    }
}

fn is_adjective(last: &str, after: &[Token]) -> bool {
    let is_noun = |next: &Token| next.kind == Kind::Word && !words::LINKS.has(next.text);
    let is_verb_phrase =
        matches!(last, "has" | "had" | "and" | "but" | "it" | "It" | "then" | "also");
    words::LINKS.has(last)
        && !is_verb_phrase
        && !words::TESTS.has(last)
        && after.first().is_some_and(is_noun)
}

fn chinese(text: &str, after: &[Token]) -> Option<(bool, bool)> {
    let (success, failure) = (words::SUCCESSES.last_in(text), words::FAILURES.last_in(text));
    let (head, word) = text.split_at(success.max(failure)?);
    let tail: String = word.chars().skip(2).take(8).collect();
    // 通过 is also "by means of", and then something follows it.
    let is_means = word.starts_with('通')
        && !tail.starts_with('了')
        && !words::TESTS.has(&tail)
        && (!tail.is_empty() || after.first().is_some_and(|next| next.kind == Kind::Word));
    let is_negated = words::NEGATIONS.ends(head.trim_end_matches(['能', '出', '现', '发', '生']));
    let succeeded = success > failure;
    let is_outcome = !is_means && !tail.starts_with(['率', '后']) && (succeeded || !is_negated);
    is_outcome.then_some((succeeded, is_negated))
}
