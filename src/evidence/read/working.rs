//! Shown working: `64% (= 301.2 GiB / 467.9 GiB)`, `61 ms − 48 ms = 13 ms`.

use std::ops::Range;

use super::piece::{self, Kind, Piece};
use super::quantity::Quantity;
use super::units;

/// No working is read further, or nested deeper, so that reading stays linear.
const MOST_PIECES: usize = 96;
const MOST_DEPTH: usize = 6;
/// How many words may say what an operand is: `212,440 requests / 7 days`.
const MOST_WORDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Plus,
    Minus,
    Times,
    Over,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    /// Where its mention starts.
    pub at: usize,
    pub quantity: Quantity,
    pub is_proposed: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Operand(Operand),
    Binary(Box<Self>, Operator, Box<Self>),
}

#[derive(Clone, Debug)]
pub(crate) struct Working {
    pub expression: Expression,
    /// Where the number after its `=` starts.
    pub result: Option<usize>,
    /// Where the numbers start that it may stand behind, the nearest first.
    pub earlier: Vec<usize>,
    /// It is marked as working. Otherwise `(2 GB / 8 GB)` may be just two numbers.
    pub is_declared: bool,
}

impl Expression {
    pub(crate) fn operands(&self) -> Vec<&Operand> {
        match self {
            Self::Operand(operand) => vec![operand],
            Self::Binary(left, _, right) => [left.operands(), right.operands()].concat(),
        }
    }
}

/// Finds the workings, and folds each declared one into a single piece.
pub(super) fn take(pieces: Vec<Piece>) -> (Vec<Piece>, Vec<Working>) {
    let (mut kept, mut workings) = (Vec::with_capacity(pieces.len()), Vec::new());
    let mut rest = pieces.as_slice();
    while let [first, after @ ..] = rest {
        match read(&kept, rest) {
            Some((working, span, length)) if working.is_declared => {
                workings.push(working);
                kept.push(Piece { kind: Kind::Aside, text: "=".into(), span, terms: Vec::new() });
                rest = rest.split_at(length).1;
            }
            other => {
                workings.extend(other.map(|(working, ..)| working));
                kept.push(first.clone());
                rest = after;
            }
        }
    }
    (kept, workings)
}

/// The working that `pieces` start with, its span and its length. A result after it is no part.
fn read(before: &[Piece], pieces: &[Piece]) -> Option<(Working, Range<usize>, usize)> {
    let pieces = pieces.get(..MOST_PIECES).unwrap_or(pieces);
    let attempt = |is_bracketed: bool| {
        let mut parser = Parser { rest: pieces };
        (!is_bracketed || parser.eat(&["("])).then_some(())?;
        let follows_equals = parser.eat(&["=", "≈"]);
        let is_open = is_bracketed || follows_equals;
        (is_open || parser.rest.first().is_some_and(|it| it.kind != Kind::Word)).then_some(())?;
        let expression = parser.sum(0).filter(|it| matches!(it, Expression::Binary(..)))?;
        let result = parser.result();
        let is_closed = is_bracketed && result.is_none() && parser.eat(&[")"]);
        (result.is_some() || is_closed || (follows_equals && !is_bracketed)).then_some(())?;
        let is_declared = result.is_some() || (is_closed && follows_equals);
        let earlier = if is_open { earlier(before) } else { Vec::new() };
        let length = pieces.len() - parser.rest.len();
        let span = pieces.first()?.span.start..pieces.get(length - 1)?.span.end;
        Some((Working { expression, result, earlier, is_declared }, span, length))
    };
    // `(a − b) / a = c` starts with a bracket that does not hold it all.
    attempt(false).or_else(|| attempt(true))
}

fn earlier(before: &[Piece]) -> Vec<usize> {
    let clause = piece::tail(before, |piece| piece.kind != Kind::Break && piece.text != "=");
    clause.iter().rev().filter(|it| it.number().is_some()).map(|it| it.span.start).collect()
}

struct Parser<'a> {
    rest: &'a [Piece],
}

impl Parser<'_> {
    fn sum(&mut self, depth: usize) -> Option<Expression> {
        self.chain(&[Operator::Plus, Operator::Minus], |parser| parser.product(depth))
    }

    fn product(&mut self, depth: usize) -> Option<Expression> {
        self.chain(&[Operator::Times, Operator::Over], |parser| parser.factor(depth))
    }

    fn chain(
        &mut self,
        operators: &[Operator],
        part: impl Fn(&mut Self) -> Option<Expression>,
    ) -> Option<Expression> {
        let mut left = part(self)?;
        loop {
            let start = self.rest;
            let operator = self.operator(&left).filter(|operator| operators.contains(operator));
            let Some((operator, right)) = operator.and_then(|it| Some((it, part(self)?))) else {
                self.rest = start;
                return Some(left);
            };
            left = Expression::Binary(left.into(), operator, right.into());
        }
    }

    fn factor(&mut self, depth: usize) -> Option<Expression> {
        if depth < MOST_DEPTH && self.eat(&["("]) {
            return self.sum(depth + 1).filter(|_| self.eat(&[")"]));
        }
        self.skip_words();
        let (piece, rest) = self.rest.split_first()?;
        let (at, quantity) = (piece.span.start, piece.number()?);
        self.rest = rest;
        let is_proposed = self.skip_words();
        Some(Expression::Operand(Operand { at, quantity, is_proposed }))
    }

    fn operator(&mut self, left: &Expression) -> Option<Operator> {
        let (piece, rest) = self.rest.split_first()?;
        self.rest = rest;
        let is_share =
            matches!(left, Expression::Operand(it) if it.quantity.unit == units::PERCENT);
        operator(&piece.text)
            .map(|it| if is_share && piece.text == "of" { Operator::Times } else { it })
    }

    /// Where the number after an `=` starts. It is left to be read as a claim.
    fn result(&mut self) -> Option<usize> {
        let mut ahead = Self { rest: self.rest };
        ahead.eat(&["=", "≈"]).then_some(())?;
        ahead.eat(&["~", "-", "+"]);
        ahead.skip_words();
        ahead.rest.first().filter(|it| it.number().is_some()).map(|it| it.span.start)
    }

    fn eat(&mut self, texts: &[&str]) -> bool {
        let next = self.rest.split_first().filter(|(next, _)| texts.contains(&&*next.text));
        next.inspect(|(_, rest)| self.rest = rest).is_some()
    }

    /// Passes over words and citations. Says whether `[proposed]` was among them.
    fn skip_words(&mut self) -> bool {
        let (mut words, mut is_proposed) = (0, false);
        while let [next, rest @ ..] = self.rest {
            match next.kind {
                Kind::Word if words < MOST_WORDS && operator(&next.text).is_none() => words += 1,
                Kind::Mark if matches!(&*next.text, "'" | "s") => {}
                Kind::Proposal => is_proposed = true,
                Kind::Aside => {}
                _ => break,
            }
            self.rest = rest;
        }
        is_proposed
    }
}

fn operator(text: &str) -> Option<Operator> {
    Some(match text {
        "+" | "plus" | "加" => Operator::Plus,
        "-" | "minus" | "减" => Operator::Minus,
        "×" | "x" | "·" | "times" | "乘以" => Operator::Times,
        "/" | "÷" | "of" | "除以" => Operator::Over,
        _ => return None,
    })
}
