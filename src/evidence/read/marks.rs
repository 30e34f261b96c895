//! What a writer says of a number or a link to take it out of the check.

use super::lexer::Token;
use super::piece::{self, Kind, Piece};
use super::words;

/// Whether `tokens` start with `[proposed]`, which is three of them.
pub(super) fn starts_proposal(tokens: &[Token]) -> bool {
    let [open, word, close, ..] = tokens else { return false };
    let spellings = ["proposed", "proposal", "建议", "建议值", "提议", "拟议"];
    matches!((open.text, close.text), ("[", "]") | ("(", ")"))
        && spellings.iter().any(|spelling| word.text.eq_ignore_ascii_case(spelling))
}

/// Where the numbers start that a mark covers.
pub(super) fn proposed(pieces: &[Piece]) -> impl Iterator<Item = usize> {
    (0..pieces.len()).filter_map(|index| {
        let (before, rest) = pieces.split_at(index);
        let (piece, after) = rest.split_first()?;
        (piece.number().is_some() && is_proposed(before, after)).then_some(piece.span.start)
    })
}

/// Whether a mark in its clause covers the number between `before` and `after`. A citation that
/// comes first has the number to itself: "from 2 GB [F004] to 1 GB [proposed]".
fn is_proposed(before: &[Piece], after: &[Piece]) -> bool {
    let lead = piece::tail(before, |piece| !ends_clause(piece));
    let states = lead.iter().any(|piece| words::STATEMENTS.has(&piece.text));
    let nexts = after.iter().skip(1).map(Some).chain([None]);
    for (piece, next) in piece::head(after, |_| true).iter().zip(nexts) {
        // "2 CPUs and 512 MB [proposed]" is one clause.
        let is_listed = words::LISTS.has(&piece.text)
            && next.is_some_and(|next| next.number().is_some() || next.text == "a");
        match piece.kind {
            Kind::Proposal => return true,
            Kind::Aside if piece.text != "=" => return false,
            _ if ends_clause(piece) && (states || !is_listed) => break,
            _ => {}
        }
    }
    // A mark before the number is its own unless an earlier number has taken it.
    let mut opening = lead.iter().take_while(|piece| piece.number().is_none());
    opening.any(|piece| piece.kind == Kind::Proposal)
}

fn ends_clause(piece: &Piece) -> bool {
    piece.kind == Kind::Break || matches!(&*piece.text, "so" | "because" | "since" | "which")
}

/// Whether the words around a link say that it could not be fetched, and so do not cite it.
pub(super) fn admits_failed_fetch(before: &[Token], after: &[Token]) -> bool {
    let is_word = |token: &&Token| token.text.starts_with(char::is_alphanumeric);
    let in_clause = |token: &&Token| !matches!(token.text, "," | ";" | "but" | "and" | "so");
    let mut lead: Vec<_> =
        before.iter().rev().take(12).take_while(in_clause).filter(is_word).collect();
    lead.reverse();
    let after = match after {
        [comma, link, rest @ ..] if comma.text == "," && matches!(link.text, "but" | "which") => {
            rest
        }
        _ => after,
    };
    let trail: Vec<_> = after.iter().take(10).take_while(in_clause).filter(is_word).collect();
    let texts =
        |tokens: &[&Token]| tokens.iter().map(|it| it.text.to_lowercase()).collect::<Vec<_>>();
    let (lead, trail) = (texts(&lead), texts(&trail));
    let denies = |word: &String| {
        words::NEGATIONS.has(word) || words::FAILURES.has(word) || matches!(&**word, "t" | "unable")
    };
    // "I could not fetch URL", but not "Caddy cannot load plugins (URL)".
    let by_author = lead.iter().position(denies).is_some_and(|denial| {
        let is_author = |word: &String| matches!(&**word, "i" | "we");
        let (subject, rest) = lead.split_at(denial);
        let verb = rest.iter().take(4).position(|word| words::FETCHES.has(word));
        verb.is_some_and(|verb| {
            subject.iter().any(is_author)
                || verb + 1 == rest.len()
                || subject.iter().all(|word| words::CONDITIONS.has(word))
        })
    });
    // "URL could not be fetched", "URL returned an error", but not "URL for a common error".
    let is_verb = |word: &String| {
        words::STATEMENTS.has(word)
            || word.ends_with(['d', 's'])
            || word == "it"
            || !word.is_ascii()
    };
    let of_page = match trail.as_slice() {
        [.., last] if words::FETCHES.has(last) => trail.iter().any(denies),
        [.., last]
            if trail.len() <= 4 && (trail.len() == 1 || trail.first().is_some_and(is_verb)) =>
        {
            let is_status = last.parse::<u16>().is_ok_and(|code| (400..600).contains(&code));
            is_status || words::UNFETCHED.has(last)
        }
        _ => false,
    };
    by_author || of_page
}
