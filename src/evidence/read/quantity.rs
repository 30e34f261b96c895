//! A number with its unit, and when one is a fair way to write another.

use super::units::{self, Dimension, Unit};

/// How far a round figure such as 120 may lie from what was measured.
const ROUND_FIGURE: f64 = 0.05;
/// The same after "about" or "under".
const HEDGED: f64 = 0.1;
/// How much rounding may lose on the way to another unit: 600 MB is not "1 GB".
const CONVERTED: f64 = 0.2;
/// Absorbs the error of binary fractions.
const SLACK: f64 = 1.0 + 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quantity {
    pub value: f64,
    /// What its last digit is worth.
    pub step: f64,
    pub unit: Unit,
    /// The period of a rate, in seconds.
    pub per: Option<f64>,
    pub hedged: bool,
}

impl Quantity {
    pub(crate) fn bare(value: f64, step: f64) -> Self {
        Self { value, step, unit: &[], per: None, hedged: false }
    }

    /// As something for other numbers to restate, which may round it.
    pub(crate) fn into_source(self) -> Self {
        Self { unit: if self.is_bare() { units::COUNT } else { self.unit }, ..self }
    }

    pub(crate) fn is_bare(&self) -> bool {
        self.unit.is_empty()
    }

    pub(crate) fn is_countable(&self) -> bool {
        self.is_bare() || self.unit == units::COUNT
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.step >= 1.0
    }

    pub(crate) fn seconds(&self) -> Option<f64> {
        Some(self.value * units::scale(self.unit, Dimension::Time)?)
    }

    /// Whether it could be a guess at work to come: hours, points or a percentage, but no size.
    pub(crate) fn is_estimate(&self) -> bool {
        let kinds = [Dimension::Time, Dimension::Count, Dimension::Percent];
        self.unit.iter().all(|(dimension, _)| kinds.contains(dimension))
    }

    /// Whether this is `measured`, perhaps rounded or in another unit of the same kind.
    pub(crate) fn restates(&self, measured: &Self) -> bool {
        // What evidence leaves bare is a name, and version 2.8 does not round to 3.
        if measured.is_bare() {
            return self.is_bare() && self.value == measured.value;
        }
        if self.is_bare() {
            return self.is_rounded(measured.value);
        }
        self.unit.iter().any(|&(dimension, scale)| {
            let same_kind = measured.unit.iter().filter(|(other, _)| *other == dimension);
            self.has_period_of(measured, dimension)
                && same_kind
                    .flat_map(|(_, other)| factors(dimension, other / scale))
                    .any(|factor| self.is_converted(measured.value, factor))
        })
    }

    pub(crate) fn is_same_kind(&self, other: &Self) -> bool {
        other.unit.iter().any(|(dimension, _)| units::scale(self.unit, *dimension).is_some())
    }

    /// Prose often gives the period elsewhere ("the monthly cost is $5"), but a size is no speed.
    fn has_period_of(&self, measured: &Self, dimension: Dimension) -> bool {
        match (self.per, measured.per) {
            (Some(per), None) | (None, Some(per)) => per > 1.0 || dimension != Dimension::Bytes,
            // A month may be 30 days.
            (Some(ours), Some(theirs)) => (ours - theirs).abs() <= ROUND_FIGURE * theirs,
            (None, None) => true,
        }
    }

    fn is_converted(&self, measured: f64, factor: f64) -> bool {
        let converted = measured * factor;
        self.is_rounded(converted)
            && (factor == 1.0 || (self.value - converted).abs() <= CONVERTED * converted.abs())
    }

    pub(crate) fn is_rounded(&self, measured: f64) -> bool {
        let off = (self.value - measured).abs() / SLACK;
        let round_step = (1..16)
            .map(|zeros| self.step * 10_f64.powi(zeros))
            .take_while(|step| self.is_whole() && self.value % step == 0.0)
            .last()
            .unwrap_or(self.step);
        // Nobody rounds 41 restarts to 40 without saying "about".
        let is_tally = self.value < 100.0 && self.is_countable();
        off <= self.step / 2.0
            || (!is_tally && off <= (round_step / 2.0).min(ROUND_FIGURE * measured.abs()))
            || (self.hedged && off < round_step.min(HEDGED * measured.abs()))
    }
}

/// From MB to GB people divide by 1,000 or by 1,024. From MiB to MB there is only one way.
fn factors(dimension: Dimension, factor: f64) -> impl Iterator<Item = f64> {
    let prefixes = factor.log(1000.0);
    let is_decimal = dimension == Dimension::Bytes && (prefixes - prefixes.round()).abs() < 1e-9;
    [factor].into_iter().chain(is_decimal.then(|| 1024_f64.powf(prefixes.round())))
}
