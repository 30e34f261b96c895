//! The fields of a sample, and what each may hold.

use std::fmt;
use std::ops::RangeInclusive;

use serde_json::Value;

use super::freshness;
use super::vocabulary::{self as words, Words};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Time,
    Flag,
    Word(Words),
    /// A score from 0 to 1, or one of the words.
    ScoreOrWord(Words),
    Percent,
    Count,
}

/// Every field that is ever read, by its JSON pointer in the documented shape.
pub(crate) const FIELDS: [(&str, Kind); 33] = [
    ("/generated_at", Kind::Time),
    ("/availability/known", Kind::Flag),
    ("/availability/value", Kind::Word(words::AVAILABILITY)),
    ("/activity/known", Kind::Flag),
    ("/activity/value", Kind::Word(words::ACTIVITY)),
    ("/inner/mood/known", Kind::Flag),
    ("/inner/mood/value", Kind::ScoreOrWord(words::MOOD)),
    ("/inner/mood/value_kind", Kind::Word(words::VALUE_KIND)),
    ("/inner/mood/evidence", Kind::Word(words::EVIDENCE)),
    ("/inner/energy/known", Kind::Flag),
    ("/inner/energy/value", Kind::ScoreOrWord(words::LEVEL)),
    ("/inner/energy/value_kind", Kind::Word(words::VALUE_KIND)),
    ("/inner/energy/evidence", Kind::Word(words::EVIDENCE)),
    ("/inner/focus/known", Kind::Flag),
    ("/inner/focus/value", Kind::ScoreOrWord(words::LEVEL)),
    ("/inner/focus/value_kind", Kind::Word(words::VALUE_KIND)),
    ("/inner/focus/evidence", Kind::Word(words::EVIDENCE)),
    ("/inner/stress/known", Kind::Flag),
    ("/inner/stress/value", Kind::ScoreOrWord(words::LEVEL)),
    ("/inner/stress/value_kind", Kind::Word(words::VALUE_KIND)),
    ("/inner/stress/evidence", Kind::Word(words::EVIDENCE)),
    ("/reply/tone", Kind::Word(words::TONE)),
    ("/reply/verbosity", Kind::Word(words::VERBOSITY)),
    ("/reply/action", Kind::Word(words::ACTION)),
    ("/phone/source", Kind::Word(words::PHONE_SOURCE)),
    ("/phone/reachable", Kind::Flag),
    ("/phone/interactive", Kind::Flag),
    ("/phone/locked", Kind::Flag),
    ("/phone/battery_percent", Kind::Percent),
    ("/phone/motion", Kind::Word(words::MOTION)),
    ("/baseline/ready", Kind::Flag),
    ("/baseline/direct_reports", Kind::Count),
    ("/baseline/feedback_opportunities", Kind::Count),
];

/// A valid value. It has no room for a source's text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Datum {
    Time(jiff::Timestamp),
    Flag(bool),
    Word(words::Word),
    Number(f64),
}

impl Kind {
    pub(crate) fn of(field: &str) -> Option<Self> {
        FIELDS.iter().find(|(name, _)| *name == field).map(|(_, kind)| *kind)
    }

    pub(crate) fn accept(self, value: &Value) -> Option<Datum> {
        let word = |choices| words::find(choices, value.as_str()?).map(Datum::Word);
        let number = |range: RangeInclusive<f64>| value.as_f64().filter(|n| range.contains(n));
        match self {
            Self::Time => freshness::timestamp(value).map(Datum::Time),
            Self::Flag => value.as_bool().map(Datum::Flag),
            Self::Word(choices) => word(choices),
            Self::ScoreOrWord(choices) => word(choices).or(number(0.0..=1.0).map(Datum::Number)),
            Self::Percent => number(0.0..=100.0).map(Datum::Number),
            Self::Count => number(0.0..=f64::MAX).filter(|n| n.fract() == 0.0).map(Datum::Number),
        }
    }
}

/// Completes "it is not …".
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Time => write!(f, "an RFC 3339 or epoch time"),
            Self::Flag => write!(f, "true or false"),
            Self::Word(words) => write!(f, "one of {}", words.join(", ")),
            Self::ScoreOrWord(words) => write!(f, "a score from 0 to 1 or {}", Self::Word(words)),
            Self::Percent => write!(f, "a number from 0 to 100"),
            Self::Count => write!(f, "a count"),
        }
    }
}

/// What is left of `pointer` below `group`: empty if they are equal, `None` if it lies elsewhere.
pub(crate) fn below<'a>(pointer: &'a str, group: &str) -> Option<&'a str> {
    pointer.strip_prefix(group).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}
