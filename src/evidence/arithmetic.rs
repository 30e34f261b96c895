//! Does a working come to its result, with units and the usual rounding?

use std::iter;

use super::read::units::{self, Dimension};
use super::read::{Expression, Operand, Operator, Quantity};

/// The numbers by which units are converted, and the kinds that each converts.
const CONVERSIONS: [(&[f64], &[Dimension]); 2] = [
    (
        &[7.0, 12.0, 24.0, 30.0, 52.0, 60.0, 365.0, 3600.0, 8760.0, 86_400.0],
        &[Dimension::Time, Dimension::Power],
    ),
    (
        &[8.0, 1000.0, 1024.0],
        &[Dimension::Bytes, Dimension::Bits, Dimension::Time, Dimension::Power],
    ),
];

/// What an operand turned out to be.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    /// A number of the evidence, in the source's unit if it was written without one.
    Given(Quantity),
    /// The 1 and the 100 of a percentage, or the number of things in an average.
    Plain(f64),
    /// The 12 that turns months into a year.
    Conversion(Quantity),
}

pub(crate) enum Fault {
    Units,
    /// What it comes to, in the unit of the result.
    Value(f64),
}

impl Input {
    /// What `operand` is if no source holds it. `numbers` are those of its working.
    pub(crate) fn constant(
        operand: Quantity,
        numbers: &[Quantity],
        addends: usize,
    ) -> Option<Self> {
        let has = |kinds: &[Dimension]| {
            numbers.iter().any(|number| {
                kinds.iter().any(|kind| units::scale(number.unit, *kind).is_some())
                    || number.per.is_some() && kinds.contains(&Dimension::Time)
            })
        };
        let converts = |(values, kinds): &(&[f64], &[Dimension])| {
            values.contains(&operand.value) && has(kinds)
        };
        match operand.value {
            100.0 if operand.unit == units::PERCENT => Some(Self::Given(operand)),
            value @ (1.0 | 100.0) if operand.is_bare() => Some(Self::Plain(value)),
            value if operand.is_bare() && value == addends as f64 => Some(Self::Plain(value)),
            _ if !operand.is_bare() && operand.seconds().is_none() => None,
            _ => CONVERSIONS.iter().any(converts).then_some(Self::Conversion(operand)),
        }
    }
}

/// How many things `expression` adds up, if it is a sum divided by something.
pub(crate) fn addends(expression: &Expression) -> usize {
    match expression {
        Expression::Binary(sum, Operator::Over, _) => sum.operands().len(),
        _ => 0,
    }
}

pub(crate) fn check(
    expression: &Expression,
    input: &dyn Fn(&Operand) -> Input,
    result: Quantity,
) -> Result<(), Fault> {
    let inputs: Vec<_> = expression.operands().into_iter().map(input).collect();
    let converts = inputs.iter().any(|input| matches!(input, Input::Conversion(_)));
    let has_hundred = inputs.iter().any(|input| matches!(input, Input::Plain(100.0)));
    let given = inputs.iter().filter_map(|input| match input {
        Input::Given(quantity) => Some(*quantity),
        _ => None,
    });
    // The figures alone will do where they hide no unit, or the writer converts by hand.
    let by_figures = converts || is_uniform(given.chain([result]).collect());
    let is_percent = result.unit == units::PERCENT;
    let is_share = |it: &Input| matches!(it, Input::Given(it) if it.unit == units::PERCENT);
    let is_points = result.is_countable()
        && matches!(expression, Expression::Binary(_, Operator::Plus | Operator::Minus, _))
        && inputs.iter().any(is_share);
    let mut fault = Fault::Units;
    for reading in Reading::all(&inputs, result) {
        let Some(amount) = evaluate(expression, input, reading) else { continue };
        // In "3.5 kWh a day (= 145 W × 24 h)" the working is for one such period.
        let units =
            [result.per, None].map(|per| reading.amount(Quantity { value: 1.0, per, ..result }));
        let [unit, _] = units;
        let unit = units.into_iter().find(|unit| unit.kind == amount.kind).unwrap_or(unit);
        let is_exact = amount.kind == unit.kind;
        let fits =
            result.is_bare() || amount.kind.is_mixed || amount.kind.is_but_for_time(unit.kind);
        let values = [
            (is_exact && is_points, amount.base * 100.0),
            (is_exact && !converts && !(is_percent && has_hundred), amount.base / unit.base),
            (is_exact && is_percent && has_hundred, amount.base),
            (
                fits && by_figures && (!is_exact || converts || has_hundred),
                amount.figure * if is_percent && !has_hundred { 100.0 } else { 1.0 },
            ),
            (is_exact && converts, amount.base / unit.base),
        ];
        for value in
            values.into_iter().filter_map(|(applies, value)| applies.then_some(value.abs()))
        {
            if value.is_finite()
                && (Quantity { value: result.value.abs(), ..result }).is_rounded(value)
            {
                return Ok(());
            }
            if matches!(fault, Fault::Units) {
                fault = Fault::Value(value);
            }
        }
    }
    Err(fault)
}

/// Whether numbers of one kind are all in one unit.
fn is_uniform(numbers: Vec<Quantity>) -> bool {
    let is_scaled = |number: &Quantity| {
        units::scale(number.unit, Dimension::Count).is_some_and(|scale| scale > 1.0)
    };
    numbers.iter().all(|one| {
        !is_scaled(one)
            && numbers.iter().all(|other| !one.is_same_kind(other) || one.unit == other.unit)
    })
}

/// One way to take the units that can be taken in several.
#[derive(Clone, Copy)]
struct Reading {
    /// Which meaning: `M` is a million, a megabyte or a mebibyte.
    meaning: usize,
    /// A GB is 1,024 MB.
    is_binary: bool,
}

impl Reading {
    fn all(inputs: &[Input], result: Quantity) -> impl Iterator<Item = Self> {
        let given = inputs.iter().filter_map(|input| match input {
            Input::Given(quantity) => Some(quantity),
            _ => None,
        });
        let mut sizes =
            given.chain([&result]).filter_map(|it| units::scale(it.unit, Dimension::Bytes));
        // Beside MiB, an MB is no mebibyte.
        let may_be_binary = sizes.all(|scale| scale.log10().fract() == 0.0);
        let bases = iter::once(false).chain(may_be_binary.then_some(true));
        bases.flat_map(|is_binary| (0..3).map(move |meaning| Self { meaning, is_binary }))
    }

    fn amount(self, quantity: Quantity) -> Amount {
        let meaning = quantity.unit.get(self.meaning).or(quantity.unit.last());
        let (dimension, scale) = meaning.copied().unwrap_or((Dimension::Count, 1.0));
        let of = |stuff, time| Kind { stuff: Some((stuff, 1)), time, is_mixed: false };
        let (mut kind, scale) = match dimension {
            Dimension::Count | Dimension::Multiple => (Kind::default(), scale),
            Dimension::Percent => (Kind::default(), scale / 100.0),
            Dimension::Time => (Kind { time: 1, ..Kind::default() }, scale),
            Dimension::Bytes if self.is_binary => {
                (of(dimension, 0), 1024_f64.powf(scale.log(1000.0)))
            }
            Dimension::Bits => (of(Dimension::Bytes, 0), scale / 8.0),
            Dimension::Power => (of(Dimension::Energy, -1), scale / 3600.0),
            _ => (of(dimension, 0), scale),
        };
        kind.time -= i32::from(quantity.per.is_some());
        let share = if dimension == Dimension::Percent { 100.0 } else { 1.0 };
        let base = quantity.value * scale / quantity.per.unwrap_or(1.0);
        Amount { base, figure: quantity.value / share, kind }
    }
}

/// A power of one dimension, such as bytes, times a power of time.
#[derive(Clone, Copy, Default, PartialEq)]
struct Kind {
    stuff: Option<(Dimension, i32)>,
    time: i32,
    /// A second dimension was left out: a price for each gigabyte goes as a price.
    is_mixed: bool,
}

impl Kind {
    /// A period is often left to the words: "a daily average of 30,349".
    fn is_but_for_time(self, other: Self) -> bool {
        self.stuff == other.stuff
    }

    /// The kind of a product with `other` to the given `power`.
    fn times(self, other: Self, power: i32) -> Self {
        let stuff = match (self.stuff, other.stuff) {
            (Some((one, ours)), Some((two, theirs))) if one == two => {
                Some((one, ours + theirs * power)).filter(|(_, power)| *power != 0)
            }
            (Some(ours), _) => Some(ours),
            (None, theirs) => theirs.map(|(stuff, theirs)| (stuff, theirs * power)),
        };
        let differ = self.stuff.zip(other.stuff).is_some_and(|((one, _), (two, _))| one != two);
        let is_mixed = self.is_mixed || other.is_mixed || differ;
        Self { stuff, time: self.time + other.time * power, is_mixed }
    }
}

#[derive(Clone, Copy)]
struct Amount {
    /// In bytes, seconds and so on.
    base: f64,
    /// From the figures as they are written.
    figure: f64,
    kind: Kind,
}

/// `None` if it adds things of different kinds.
fn evaluate(
    expression: &Expression,
    input: &dyn Fn(&Operand) -> Input,
    reading: Reading,
) -> Option<Amount> {
    let (left, operator, right) = match expression {
        Expression::Binary(left, operator, right) => (left, operator, right),
        Expression::Operand(operand) => {
            return Some(reading.amount(match input(operand) {
                Input::Given(quantity) | Input::Conversion(quantity) => quantity,
                Input::Plain(value) => Quantity::bare(value, 1.0),
            }));
        }
    };
    let is_conversion = |side: &Expression| matches!(side, Expression::Operand(it) if matches!(input(it), Input::Conversion(_)));
    let may_add = !is_conversion(left) && !is_conversion(right);
    let (left, right) = (evaluate(left, input, reading)?, evaluate(right, input, reading)?);
    let sum = Some(left.kind).filter(|kind| may_add && *kind == right.kind);
    let (apply, kind): (fn(f64, f64) -> f64, _) = match operator {
        Operator::Plus => (|a, b| a + b, sum?),
        Operator::Minus => (|a, b| a - b, sum?),
        Operator::Times => (|a, b| a * b, left.kind.times(right.kind, 1)),
        Operator::Over => (|a, b| a / b, left.kind.times(right.kind, -1)),
    };
    Some(Amount {
        base: apply(left.base, right.base),
        figure: apply(left.figure, right.figure),
        kind,
    })
}
