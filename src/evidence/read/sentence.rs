//! Sentences, each reduced to the sources it cites and the claims it makes.

use std::ops::Range;

use super::citation::{self, Source};
use super::context::Context;
use super::lexer::{self, Kind, Token};
use super::outcome::Subject;
use super::plain::Plain;
use super::quantity::Quantity;
use super::role::{self, Role};
use super::table::Heading;
use super::{identifier, order, outcome, words};
use crate::evidence::address::Address;
use crate::evidence::runs::Runs;

/// "Source: URL" and "See [F001]" belong to the sentence before them.
const LONGEST_POINTER: usize = 3;

#[derive(Clone, Debug)]
pub(crate) enum Claim {
    Cites(Source),
    Number(Role, Quantity),
    Address(Address),
    /// Something succeeded, or did not.
    Outcome(bool, Subject),
}

#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub claim: Claim,
    /// In the plain text.
    pub span: Range<usize>,
    /// Counted within the sentence.
    pub clause: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Sentence {
    pub mentions: Vec<Mention>,
    /// It speaks of a run or a test, though it may cite none.
    pub is_about_test: bool,
}

impl Sentence {
    fn has(&self, is_wanted: impl Fn(&Claim) -> bool) -> bool {
        self.mentions.iter().any(|mention| is_wanted(&mention.claim))
    }

    fn cites(&self) -> bool {
        self.has(|claim| matches!(claim, Claim::Cites(_)))
    }

    fn cites_run(&self) -> bool {
        self.has(|claim| matches!(claim, Claim::Cites(Source::Run(_))))
    }

    fn measures(&self) -> bool {
        self.has(|claim| matches!(claim, Claim::Number(Role::Measurement, _)))
    }
}

pub(crate) struct SentenceReader<'a> {
    /// `None` when reading evidence, which cites nothing and whose bare numbers count things.
    runs: Option<&'a Runs>,
    columns: Vec<Heading>,
}

impl<'a> SentenceReader<'a> {
    pub(crate) fn of_report(runs: &'a Runs) -> Self {
        Self { runs: Some(runs), columns: Vec::new() }
    }

    pub(crate) fn of_evidence() -> Self {
        Self { runs: None, columns: Vec::new() }
    }

    pub(crate) fn prose(&self, plain: &Plain) -> Vec<Sentence> {
        let tokens = lexer::tokens(&plain.text);
        let mut sentences = Vec::<Sentence>::new();
        let mut start = 0;
        for end in (1..=tokens.len()).filter(|&end| ends_sentence(&tokens, end)) {
            let tokens = tokens.get(start..end).unwrap_or_default();
            start = end;
            let mut sentence = self.sentence(plain, tokens, None);
            sentence.is_about_test |=
                tokens.first().is_some_and(|first| words::PRONOUNS.starts(first.text))
                    && sentences.last().is_some_and(Sentence::cites_run);
            let words = tokens.iter().filter(|token| matches!(token.kind, Kind::Word | Kind::Han));
            let is_pointer = sentence.cites()
                && !sentence.has(|claim| !matches!(claim, Claim::Cites(_)))
                && words.count() <= LONGEST_POINTER + sentence.mentions.len();
            match sentences.last_mut() {
                Some(last) if is_pointer && !last.cites() => {
                    last.mentions.extend(sentence.mentions)
                }
                _ => sentences.push(sentence),
            }
        }
        sentences
    }

    /// Reads the first row of a table, and remembers what it says of each column.
    pub(crate) fn header(&mut self, plain: &Plain) -> Vec<Sentence> {
        self.columns = cells(&lexer::tokens(&plain.text)).map(Heading::of).collect();
        self.prose(plain)
    }

    /// A cell that holds both a number and its source stands alone. The others share their row's.
    pub(crate) fn row(&self, plain: &Plain) -> Vec<Sentence> {
        let tokens = lexer::tokens(&plain.text);
        let row_heading = cells(&tokens).next().map_or(Heading::Other, Heading::of);
        let (mut sentences, mut shared) = (Vec::new(), Sentence::default());
        for (index, cell) in cells(&tokens).enumerate() {
            let column = self.columns.get(index).copied().unwrap_or(Heading::Other);
            let cell = self.sentence(plain, cell, Some(column.or(row_heading)));
            if cell.cites() && cell.measures() {
                sentences.push(cell);
            } else {
                shared.is_about_test |= cell.is_about_test;
                shared.mentions.extend(
                    cell.mentions.into_iter().map(|mention| Mention { clause: 0, ..mention }),
                );
            }
        }
        sentences.push(shared);
        sentences
    }

    fn sentence(&self, plain: &Plain, tokens: &[Token], heading: Option<Heading>) -> Sentence {
        let mut sentence = Sentence::default();
        let (mut clause, mut in_brackets, mut read_to, mut last_role) = (0, false, 0, None);
        for (index, token) in tokens.iter().enumerate() {
            let (before, rest) = tokens.split_at(index);
            let after = rest.get(1..).unwrap_or_default();
            if token.start < read_to {
                continue;
            }
            in_brackets = (in_brackets && !matches!(token.text, "]" | ")"))
                || citation::opens_list(token.text, after);
            clause += usize::from(!in_brackets && words::CLAUSES.has(token.text));
            sentence.is_about_test |= words::TESTS.has(token.text);

            let mut span = token.span();
            let mut claims = Vec::new();
            if let Some((sources, length)) = self.citation(plain, before, token, in_brackets) {
                span.end = span.start + length;
                claims.extend(sources.into_iter().map(Claim::Cites));
            } else if let Some(quantity) = token.quantity() {
                let context = Context { before, number: token, after };
                let (role, quantity) = self.number(&context, quantity, heading, last_role.as_ref());
                last_role = Some(role.clone());
                claims.push(Claim::Number(role, quantity));
            } else if let Kind::Address(address) = &token.kind {
                claims.push(Claim::Address(address.clone()));
            } else if let Some(id) = identifier::guest_in(token.text) {
                claims.push(Claim::Number(Role::Guest, id));
            } else if let Some(runs) = self.runs.filter(|_| !plain.is_code(token.start)) {
                let claim =
                    |succeeded| Claim::Outcome(succeeded, outcome::subject(before, token, runs));
                claims.extend(outcome::read(before, token, after).map(claim));
            }
            read_to = span.end;
            let mentions =
                claims.into_iter().map(|claim| Mention { claim, span: span.clone(), clause });
            sentence.mentions.extend(mentions);
        }
        sentence
    }

    /// The sources that `token` begins to cite, and the length of the citation.
    fn citation(
        &self,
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

    fn number(
        &self,
        context: &Context,
        written: Quantity,
        heading: Option<Heading>,
        previous: Option<&Role>,
    ) -> (Role, Quantity) {
        let opens_cell = context.before.iter().take(3).all(|token| token.kind == Kind::Mark);
        let ends_cell = context.after.first().is_none_or(|next| matches!(next.text, "[" | "("));
        let (role, quantity) = match heading {
            Some(heading) if written.is_bare() && opens_cell && ends_cell => heading.judge(written),
            _ => role::judge(context, written, previous),
        };
        let is_claim = self.runs.is_some() && matches!(role, Role::Measurement | Role::Loose);
        let role = if is_claim && order::holds(context, quantity) { Role::Planned } else { role };
        let is_bare_evidence = self.runs.is_none() && written.is_bare();
        let unit =
            is_bare_evidence.then(|| role::unit_in_evidence(context, &role, quantity)).flatten();
        let leading = || context.leading_period().filter(|_| quantity.seconds().is_none());
        let per = quantity
            .per
            .or_else(leading)
            .or_else(|| context.period().filter(|_| self.runs.is_none()));
        (role, Quantity { unit: unit.unwrap_or(quantity.unit), per, ..quantity })
    }
}

fn cells<'t>(tokens: &'t [Token<'t>]) -> impl Iterator<Item = &'t [Token<'t>]> {
    let leading_bar = usize::from(tokens.first().is_some_and(|first| first.text == "|"));
    tokens.split(|token| token.text == "|").skip(leading_bar)
}

/// Whether a sentence ends with the first `count` tokens.
fn ends_sentence(tokens: &[Token], count: usize) -> bool {
    match tokens.split_at(count) {
        (_, []) => true,
        ([.., word, stop], [next, ..]) => {
            matches!(stop.text, "." | "!" | "?")
                && next.start > stop.span().end
                && !words::ABBREVIATIONS.has(word.text)
        }
        _ => false,
    }
}
