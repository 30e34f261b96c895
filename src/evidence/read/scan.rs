//! One pass over a sentence's tokens, which finds its mentions and its pieces.

use super::citation::{self, Source};
use super::context::Context;
use super::lexer::{Kind, Token};
use super::mention::{Claim, Mention, Number, Sentence};
use super::piece::{self, Piece};
use super::plain::Plain;
use super::quantity::Quantity;
use super::role::{self, Role};
use super::table::Heading;
use super::terms::{Term, Vocabulary};
use super::{identifier, marks, outcome, plan, words};
use crate::evidence::runs::Runs;

const HOUR: f64 = 3600.0;

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    /// `None` when reading evidence, which cites nothing and whose bare numbers count things.
    pub runs: Option<&'a Runs>,
    pub vocabulary: &'a Vocabulary,
}

impl Scanner<'_> {
    /// `heading` is that of the table cell which `tokens` fill.
    pub(super) fn scan(
        self,
        plain: &Plain,
        tokens: &[Token],
        heading: Option<Heading>,
    ) -> (Sentence, Vec<Piece>) {
        let (mut sentence, mut pieces) = (Sentence::default(), Vec::new());
        let (mut clause, mut in_brackets, mut read_to, mut last_role) = (0, false, 0, None);
        for (index, token) in tokens.iter().enumerate() {
            let (before, rest) = tokens.split_at(index);
            let after = rest.get(1..).unwrap_or_default();
            if token.start < read_to {
                continue;
            }
            if let (true, [_, close, ..]) = (marks::starts_proposal(rest), after) {
                pieces.push(Piece::new(piece::Kind::Proposal, token));
                read_to = close.span().end;
                continue;
            }
            in_brackets = (in_brackets && !matches!(token.text, "]" | ")"))
                || citation::opens_list(token.text, after);
            if !in_brackets && words::CLAUSES.has(token.text) {
                clause += 1;
                pieces.push(Piece::new(piece::Kind::Break, token));
            }
            sentence.is_about_test |= words::TESTS.has(token.text);

            let mut span = token.span();
            let mut claims = Vec::new();
            if let Some((sources, length)) = self.citation(plain, before, token, in_brackets) {
                span.end = span.start + length;
                let claim = |source| match source {
                    Source::Url(url) if marks::admits_failed_fetch(before, after) => {
                        Claim::Unfetched(url)
                    }
                    source => Claim::Cites(source),
                };
                claims.extend(sources.into_iter().map(claim));
                push_citation(&mut pieces, token);
            } else if let Some(written) = token.quantity() {
                let at = Context { before, number: token, after, vocabulary: self.vocabulary };
                let number = self.number(&at, written, heading, last_role);
                last_role = Some(number.role);
                match is_factor(token, after) {
                    true => pieces.extend(factor(token, written)),
                    false => pieces.push(self.piece(&at, written, &number)),
                }
                claims.push(Claim::Number(number.into()));
            } else {
                claims.extend(self.claim(plain, before, token, after));
                let is_break = token.kind != Kind::Han && words::CLAUSES.has(token.text);
                if !is_break && !matches!(token.text, "[" | "]") {
                    pieces.push(Piece::plain(token, pieces.last()));
                }
            }
            read_to = span.end;
            let mentions =
                claims.into_iter().map(|claim| Mention { claim, span: span.clone(), clause });
            sentence.mentions.extend(mentions);
        }
        (sentence, pieces)
    }

    /// The sources that `token` begins to cite, and the length of the citation.
    fn citation(
        self,
        plain: &Plain,
        before: &[Token],
        token: &Token,
        in_brackets: bool,
    ) -> Option<(Vec<Source>, usize)> {
        if token.kind == Kind::Url {
            // In `go install example.com/tool` it names a package.
            let is_argument = !token.text.contains("://")
                && plain.is_code(token.start)
                && before.last().is_some_and(|last| plain.is_code(last.start));
            return (!is_argument)
                .then(|| (vec![Source::Url(token.text.into())], token.text.len()));
        }
        let runs = self.runs.filter(|_| matches!(token.kind, Kind::Word | Kind::Number(_)))?;
        let facts = citation::facts(token.text, in_brackets).map(|facts| (facts, token.text.len()));
        let run = || citation::run(&plain.text[token.start..], before, in_brackets, runs);
        facts.or_else(|| run().map(|(run, length)| (vec![run], length)))
    }

    /// What a token claims that is neither a citation nor a number.
    fn claim(
        self,
        plain: &Plain,
        before: &[Token],
        token: &Token,
        after: &[Token],
    ) -> Option<Claim> {
        if let Kind::Address(address) = &token.kind {
            return Some(Claim::Address(address.clone()));
        }
        if let Some(id) = identifier::guest_in(token.text) {
            return Some(Claim::Number(Number::new(Role::Guest, id).into()));
        }
        let runs = self.runs.filter(|_| !plain.is_code(token.start))?;
        let succeeded = outcome::read(before, token, after)?;
        Some(Claim::Outcome(succeeded, outcome::subject(before, token, runs)))
    }

    fn number(
        self,
        at: &Context,
        written: Quantity,
        heading: Option<Heading>,
        previous: Option<Role>,
    ) -> Number {
        let opens_cell = at.before.iter().take(3).all(|token| token.kind == Kind::Mark);
        let ends_cell = at.after.first().is_none_or(|next| matches!(next.text, "[" | "("));
        let (role, quantity) = match heading {
            Some(heading) if written.is_bare() && opens_cell && ends_cell => heading.judge(written),
            _ => role::judge(at, written, previous),
        };
        let is_report = self.runs.is_some();
        let is_planned = is_report && role == Role::Measurement && plan::holds(at, quantity);
        let is_bare_evidence = !is_report && written.is_bare();
        let unit = is_bare_evidence.then(|| role::unit_in_evidence(at, role, quantity)).flatten();
        let leading = || at.leading_period().filter(|_| quantity.seconds().is_none());
        let per = quantity.per.or_else(leading).or_else(|| at.period().filter(|_| !is_report));
        Number {
            is_estimate: is_report && plan::is_estimate(at, quantity),
            ..Number::new(
                if is_planned { Role::Loose } else { role },
                Quantity { unit: unit.unwrap_or(quantity.unit), per, ..quantity },
            )
        }
    }

    fn piece(self, at: &Context, written: Quantity, number: &Number) -> Piece {
        let measures = match number.role {
            Role::Measurement | Role::Loose => true,
            Role::Named => self.runs.is_none() && !number.quantity.is_bare(),
            _ => false,
        };
        // In "p95 over 7 days was 48 ms", the label is the second number's.
        let is_period = written.seconds().is_some_and(|seconds| seconds >= HOUR)
            && (matches!(at.back(0), "in" | "over" | "during" | "last" | "past")
                || at.back(0).ends_with(['近', '去'])
                || at.ahead(0).starts_with('内'));
        let kind = if measures && !is_period { piece::Kind::Value } else { piece::Kind::Figure };
        let mut piece = Piece::new(kind(written), at.number);
        piece.terms.extend((number.role == Role::Guest).then(|| Term::joined(at.number.text)));
        piece
    }
}

/// In `12 × 3` the sign has been read as the unit of the 12.
fn is_factor(number: &Token, after: &[Token]) -> bool {
    let is_number = |token: &Token| token.quantity().is_some();
    number.text.ends_with(['×', 'x'])
        && match after {
            [open, next, ..] if open.text == "(" => number.text.contains(' ') && is_number(next),
            _ => after.first().is_some_and(is_number),
        }
}

fn factor(number: &Token, written: Quantity) -> [Piece; 2] {
    let bare = piece::Kind::Figure(Quantity::bare(written.value, written.step));
    [Piece::new(bare, number), Piece { text: "×".into(), ..Piece::new(piece::Kind::Mark, number) }]
}

/// The `run:` that leads up to an id is a part of the citation.
fn push_citation(pieces: &mut Vec<Piece>, token: &Token) {
    pieces.pop_if(|last| last.text == ":" && last.span.end == token.start);
    pieces.pop_if(|last| last.text.is_ascii() && words::RUNS.has(&last.text));
    pieces.push(Piece::new(piece::Kind::Aside, token));
}
