//! Numbers that measure nothing although they carry no mark: those of a plain instruction ("move 2
//! sites first"), an estimate of the work, and the author's count of what was looked at.

use super::context::Context;
use super::lexer::{self, Kind, Token};
use super::quantity::Quantity;
use super::terms::{self, Term};
use super::{units, words};

/// How many tokens on each side of a number are taken for its clause.
const REACH: usize = 16;
/// A shorter time is a latency, not an amount of work.
const MINUTE: f64 = 60.0;
const DAY: f64 = 86_400.0;

pub(super) fn holds(at: &Context, number: Quantity) -> bool {
    let (head, tail) = clause(at);
    let states = head.iter().chain(tail).any(|it| is_statement(it) || it.text.ends_with("ed"));
    // "Move the 14 sites" says how many there are.
    let is_given = words::DETERMINERS.has(at.back(0)) && !matches!(at.back(0), "a" | "an");
    let is_latency = number.seconds().is_some_and(|seconds| seconds < 1.0);
    let is_spelt = at.number.text.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_plain = number.is_estimate() && !is_latency && !is_given && !states;
    is_period_ahead(at, number, head)
        || is_authors_count(at, number, head)
        || (is_plain && is_spelt && at.noun().is_some() && number.is_countable())
        || (is_plain && is_order(head) && !tells_result(at, number))
}

/// Whether it could be a guess at work to come, in a field that is meant for one.
pub(super) fn is_estimate(at: &Context, number: Quantity) -> bool {
    let is_work = number.per.is_none() && number.seconds().is_some_and(|time| time >= MINUTE);
    let follows_verb = at.back(0).len() > 3 && at.back(0).ends_with('s')
        || at.back(0).len() > 3 && !at.back(0).is_ascii();
    let is_gain = number.unit == units::PERCENT && follows_verb;
    number.is_estimate() && (is_work || !(is_gain || names_measure(at, |_| true)))
}

fn clause<'a>(at: &Context<'a>) -> (&'a [Token<'a>], &'a [Token<'a>]) {
    let goes_on = |token: &&Token| !words::CLAUSES.has(token.text) && token.text != ":";
    let length = at.after.iter().take(REACH).take_while(goes_on).count();
    (lexer::tail(at.before, REACH, goes_on), at.after.split_at(length).0)
}

fn is_statement(token: &Token) -> bool {
    words::STATEMENTS.has(token.text)
}

fn names_measure(at: &Context, counts: impl Fn(&Term) -> bool) -> bool {
    let (head, tail) = clause(at);
    let mut terms = head.iter().chain(tail).flat_map(|token| Term::all(token.text));
    terms.any(|term| term.is_known() && counts(&term))
}

/// "Migrate now to save 80%" and "move to Caddy for 65% less memory" promise a result.
fn tells_result(at: &Context, number: Quantity) -> bool {
    let is_purpose = at.back(1) == "to"
        && !words::ORDERS.has(at.back(0))
        && !at.is_hedged()
        && at.back(0) != "a";
    let is_share = matches!(at.ahead(0), "of" | "" | "." | ",")
        && at.back(0).is_ascii()
        && at.back(0) != "for"
        || matches!(at.back(0), "to" | "at" | "with")
        || words::ORDERS.ends(at.back(0))
        || at.ahead(0).starts_with(['的', '流']);
    (is_purpose && !at.follows_name())
        || (number.unit == units::PERCENT && !is_share)
        || names_measure(at, |term| !term.is_counted())
}

/// "Revisit in 3 months", "a 2-week trial".
fn is_period_ahead(at: &Context, number: Quantity, head: &[Token]) -> bool {
    let since_statement = lexer::tail(head, REACH, |token| !is_statement(token));
    let is_perfect =
        |verb: usize| verb == 0 && head.iter().any(|it| matches!(it.text, "has" | "had"));
    let verb = since_statement.iter().position(|token| words::ORDERS.has(token.text));
    let is_named =
        words::ORDERS.has(at.ahead(0)) && (at.back(0) == "a" || at.ahead(0).starts_with('后'));
    number.seconds().is_some_and(|seconds| seconds >= DAY)
        && !matches!(at.back(0), "last" | "past")
        && (verb.is_some_and(|verb| !is_perfect(verb))
            || is_named && since_statement.len() == head.len())
}

/// "I looked at 3 containers", but not "we saw 9 restarts" or "Caddy dropped 3 uploads".
fn is_authors_count(at: &Context, number: Quantity, head: &[Token]) -> bool {
    let is_author = |token: &Token| matches!(token.text, "I" | "We" | "we");
    let has_other_subject = head.iter().any(|token| {
        words::PRONOUNS.starts(token.text)
            || Term::all(token.text).iter().any(|term| at.vocabulary.names.contains(term))
    });
    let follows_deed = at.back(0).ends_with("ed") || at.back(0).ends_with('了');
    let noun = at.noun().or(Some(at.ahead(0)).filter(|it| it.starts_with(words::is_han)));
    number.is_countable()
        && number.value < 10.0
        && noun.is_some_and(|noun| !at.vocabulary.has_label(noun))
        && !terms::is_known(at.back(0))
        && !has_other_subject
        && (follows_deed || at.before.iter().rev().take(REACH).any(is_author))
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
