//! Splits a block into sentences, and binds each number to the words around it.

use super::citation::Source;
use super::lexer::{self, Kind, Token};
use super::mention::{Mention, Sentence};
use super::owner::{self, Owner};
use super::piece::{self, Piece};
use super::plain::Plain;
use super::role::Role;
use super::scan::Scanner;
use super::table::Heading;
use super::terms::Vocabulary;
use super::topic::Topic;
use super::{label, marks, words, working};
use crate::evidence::runs::Runs;

/// "Source: URL" and "See [F001]" belong to the sentence before them.
const LONGEST_POINTER: usize = 3;

/// Reads the blocks of one section in order, because one may lean on those before it.
pub(crate) struct SentenceReader<'a> {
    scanner: Scanner<'a>,
    /// What the header of the latest table says of each column.
    columns: Vec<(Heading, Vec<Piece>)>,
    /// What "it" stands for at the start of a block.
    theme: Owner,
}

impl<'a> SentenceReader<'a> {
    pub(crate) fn of_report(runs: &'a Runs, vocabulary: &'a Vocabulary) -> Self {
        Self::new(Scanner { runs: Some(runs), vocabulary })
    }

    /// `vocabulary` is empty, since the evidence is what fills it.
    pub(crate) fn of_evidence(vocabulary: &'a Vocabulary) -> Self {
        Self::new(Scanner { runs: None, vocabulary })
    }

    fn new(scanner: Scanner<'a>) -> Self {
        Self { scanner, columns: Vec::new(), theme: Owner::default() }
    }

    /// What a fact says that it is about.
    pub(crate) fn topic(&self, plain: &Plain) -> Topic {
        Topic::of(&plain.text, &self.scanner.scan(plain, &lexer::tokens(&plain.text), None).1)
    }

    /// A heading that names something in use makes that the "it" of what follows. One that names a
    /// candidate does not, because the text goes on to speak of what that would replace.
    pub(crate) fn heading(&mut self, plain: &Plain) -> Vec<Sentence> {
        let (_, pieces) = self.scanner.scan(plain, &lexer::tokens(&plain.text), None);
        self.theme = Owner::of(piece::head(&pieces, |_| true), self.scanner.vocabulary);
        let is_tested = |name: &str| self.scanner.runs.is_some_and(|runs| runs.have_tested(name));
        self.theme.names.retain(|name| !is_tested(&name.text));
        self.prose(plain)
    }

    pub(crate) fn prose(&mut self, plain: &Plain) -> Vec<Sentence> {
        let tokens = lexer::tokens(&plain.text);
        let mut sentences = Vec::<Sentence>::new();
        let (mut start, mut topic) = (0, self.theme.clone());
        for end in (1..=tokens.len()).filter(|&end| ends_sentence(&tokens, end)) {
            let tokens = tokens.get(start..end).unwrap_or_default();
            start = end;
            let (sentence, pieces) = self.scanner.scan(plain, tokens, None);
            let mut sentence = self.bind(sentence, pieces, &mut topic);
            sentence.is_about_test |=
                tokens.first().is_some_and(|first| words::PRONOUNS.starts(first.text))
                    && sentences.last().is_some_and(cites_run);
            let words = tokens.iter().filter(|token| matches!(token.kind, Kind::Word | Kind::Han));
            let is_pointer = sentence.cites()
                && sentence.sources().count() == sentence.mentions.len()
                && words.count() <= LONGEST_POINTER + sentence.mentions.len();
            match sentences.last_mut() {
                Some(last) if is_pointer && !last.cites() => {
                    let clause = last.mentions.last().map_or(0, |mention| mention.clause);
                    let moved = sentence.mentions.into_iter().map(|it| Mention { clause, ..it });
                    last.mentions.extend(moved);
                }
                _ => sentences.push(sentence),
            }
        }
        // Once the text has turned to something else, "it" may be that.
        if !topic.names.is_empty() {
            self.theme = Owner { names: self.theme.names.clone(), ..topic };
        }
        sentences
    }

    /// Reads the first row of a table, and remembers what it says of each column.
    pub(crate) fn header(&mut self, plain: &Plain) -> Vec<Sentence> {
        let tokens = lexer::tokens(&plain.text);
        let column = |cell| {
            let heading = Heading::of(cell, self.scanner.vocabulary);
            (heading, as_heading(self.scanner.scan(plain, cell, None).1))
        };
        self.columns = cells(&tokens).map(column).collect();
        self.prose(plain)
    }

    /// A cell that holds both a number and its source stands alone. The others share their row's.
    /// Each is read as if its headings stood before it.
    pub(crate) fn row(&self, plain: &Plain) -> Vec<Sentence> {
        let tokens = lexer::tokens(&plain.text);
        let first = cells(&tokens).next().unwrap_or_default();
        let row_heading = Heading::of(first, self.scanner.vocabulary);
        let (mut sentences, mut shared) = (Vec::new(), Sentence::default());
        let mut row_words = Vec::new();
        for (index, cell) in cells(&tokens).enumerate() {
            let (column, column_words) = self
                .columns
                .get(index)
                .map_or((Heading::Other, &[][..]), |(it, words)| (*it, words));
            let (cell, pieces) = self.scanner.scan(plain, cell, Some(column.or(row_heading)));
            let headed = [&row_words, column_words, &pieces].concat();
            if pieces.iter().all(|piece| piece.value().is_none()) {
                row_words = as_heading([row_words, pieces].concat());
            }
            let cell = self.bind(cell, headed, &mut Owner::default());
            if cell.cites() && cell.numbers().any(|number| number.role == Role::Measurement) {
                sentences.push(cell);
            } else {
                shared.is_about_test |= cell.is_about_test;
                shared.workings.extend(cell.workings);
                let mentions = cell.mentions.into_iter();
                shared.mentions.extend(mentions.map(|mention| Mention { clause: 0, ..mention }));
            }
        }
        sentences.push(shared);
        sentences
    }

    fn bind(&self, mut sentence: Sentence, pieces: Vec<Piece>, topic: &mut Owner) -> Sentence {
        let (pieces, workings) = match self.scanner.runs {
            Some(_) => working::take(pieces),
            None => (pieces, Vec::new()),
        };
        let declared = workings.iter().filter(|working| working.is_declared);
        for operand in declared.flat_map(|working| working.expression.operands()) {
            if let Some(number) = sentence.number_mut(operand.at) {
                number.role = if operand.is_proposed { Role::Proposed } else { Role::Operand };
            }
        }
        let labels = label::all(&pieces, self.scanner.vocabulary);
        let owners = owner::all(&pieces, self.scanner.vocabulary, topic);
        for ((_, piece, _), bound) in piece::values(&pieces).zip(labels.into_iter().zip(owners)) {
            if let Some(number) = sentence.number_mut(piece.span.start) {
                (number.label, number.owner) = bound;
            }
        }
        for at in marks::proposed(&pieces).filter(|_| self.scanner.runs.is_some()) {
            let number = sentence.number_mut(at);
            if let Some(number) =
                number.filter(|it| matches!(it.role, Role::Measurement | Role::Loose))
            {
                number.role = Role::Proposed;
            }
        }
        Sentence { workings, ..sentence }
    }
}

fn cites_run(sentence: &Sentence) -> bool {
    sentence.sources().any(|source| matches!(source, Source::Run(_)))
}

/// The words of a cell, to stand before those of another.
fn as_heading(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.retain(|piece| piece.is_content() || piece.kind == piece::Kind::Proposal);
    pieces.truncate(8);
    let colon = Token { kind: Kind::Mark, text: ":", start: 0 };
    pieces.extend((!pieces.is_empty()).then(|| Piece::new(piece::Kind::Mark, &colon)));
    pieces.into_iter().map(|piece| Piece { span: 0..0, ..piece }).collect()
}

fn cells<'t>(tokens: &'t [Token<'t>]) -> impl Iterator<Item = &'t [Token<'t>]> {
    let leading_bar = usize::from(tokens.first().is_some_and(|first| first.text == "|"));
    tokens.split(|token| token.text == "|").skip(leading_bar)
}

/// Whether a sentence ends with the first `count` tokens. A mark after the stop is still its own.
fn ends_sentence(tokens: &[Token], count: usize) -> bool {
    let is_stop = |token: &Token| matches!(token.text, "." | "!" | "?");
    match tokens.split_at(count) {
        (_, []) => true,
        (_, rest) if rest.len() == 3 && marks::starts_proposal(rest) => false,
        ([.., word, stop], [next, ..]) => {
            is_stop(stop) && next.start > stop.span().end && !words::ABBREVIATIONS.has(word.text)
        }
        _ => false,
    }
}
