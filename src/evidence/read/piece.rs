//! A sentence as the grammar sees it: words, numbers, citations and the breaks between clauses.

use std::ops::Range;

use super::lexer::{self, Token};
use super::quantity::Quantity;
use super::terms::Term;
use super::words::{self, is_han};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Word,
    /// A number that measures something, as it is written.
    Value(Quantity),
    /// A version, an id or the period that a measurement covers.
    Figure(Quantity),
    /// A citation, or a stretch of working.
    Aside,
    /// `[proposed]`.
    Proposal,
    Break,
    Mark,
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub kind: Kind,
    /// In lower case.
    pub text: String,
    pub span: Range<usize>,
    /// Empty for a word that only holds the sentence together.
    pub terms: Vec<Term>,
}

impl Piece {
    pub(super) fn new(kind: Kind, token: &Token) -> Self {
        Self { kind, text: token.text.to_lowercase(), span: token.span(), terms: Vec::new() }
    }

    /// A word or a mark that follows `last`.
    pub(super) fn plain(token: &Token, last: Option<&Self>) -> Self {
        if token.kind == lexer::Kind::Mark || last.is_some_and(|last| last.is_apostrophe(token)) {
            return Self::new(Kind::Mark, token);
        }
        let mut terms = Term::all(token.text);
        // These two tell a pair of measurements apart.
        let is_label = matches!(token.text, "before" | "after");
        let is_link = !is_label && (words::LINKS.has(token.text) || words::HEDGES.has(token.text));
        // "Logs" and "hosts" are verbs after a subject, and nouns elsewhere.
        let may_be_noun = token.text.len() > 3
            && token.text.ends_with('s')
            && !words::DETERMINERS.has(token.text)
            && last.is_none_or(|last| !last.may_be_subject());
        if token.kind == lexer::Kind::Word && is_link && !may_be_noun {
            terms.retain(Term::is_known);
        }
        Self { terms, ..Self::new(Kind::Word, token) }
    }

    fn is_apostrophe(&self, next: &Token) -> bool {
        self.text == "'" && next.text == "s" && self.span.end == next.start
    }

    fn may_be_subject(&self) -> bool {
        self.is_content() || matches!(&*self.text, "it" | "and" | "which" | "'")
    }

    pub(super) fn is_content(&self) -> bool {
        !self.terms.is_empty()
    }

    pub(super) fn is_han(&self) -> bool {
        self.kind == Kind::Word && self.text.starts_with(is_han)
    }

    /// Whether what follows it has not happened: "would serve", 可释放.
    pub(super) fn is_modal(&self) -> bool {
        let is_chinese = self.is_han() && self.text.contains(['将', '会', '能', '可']);
        self.text == "can" || is_chinese || words::CONDITIONS.has(&self.text)
    }

    pub(super) fn value(&self) -> Option<Quantity> {
        match self.kind {
            Kind::Value(quantity) => Some(quantity),
            _ => None,
        }
    }

    pub(super) fn number(&self) -> Option<Quantity> {
        match self.kind {
            Kind::Value(quantity) | Kind::Figure(quantity) => Some(quantity),
            _ => None,
        }
    }

    /// Whether the words on its two sides belong to different numbers.
    pub(super) fn parts(&self) -> bool {
        matches!(self.kind, Kind::Value(_) | Kind::Break)
    }
}

/// How many pieces away a word can still speak about a number.
const REACH: usize = 24;

/// The end of `pieces` for which `goes_on` holds.
pub(super) fn tail(pieces: &[Piece], goes_on: impl Fn(&Piece) -> bool) -> &[Piece] {
    let length = pieces.iter().rev().take(REACH).take_while(|piece| goes_on(piece)).count();
    pieces.split_at(pieces.len() - length).1
}

/// The start of `pieces` for which `goes_on` holds.
pub(super) fn head(pieces: &[Piece], goes_on: impl Fn(&Piece) -> bool) -> &[Piece] {
    pieces.split_at(pieces.iter().take(REACH).take_while(|piece| goes_on(piece)).count()).0
}

/// Each value with the pieces before and after it.
pub(super) fn values(pieces: &[Piece]) -> impl Iterator<Item = (&[Piece], &Piece, &[Piece])> {
    (0..pieces.len()).filter_map(|index| {
        let (before, rest) = pieces.split_at(index);
        let (piece, after) = rest.split_first()?;
        piece.value().map(|_| (before, piece, after))
    })
}

pub(super) fn terms(pieces: &[Piece]) -> impl Iterator<Item = Term> {
    pieces.iter().flat_map(|piece| piece.terms.iter().cloned())
}
