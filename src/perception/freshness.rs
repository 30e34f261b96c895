//! Whether a sample is recent enough to use.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::reader::SampleReader;

const MAX_CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(1);
/// As seconds this is the year 5138, and as milliseconds 1973, so no real time is ambiguous.
const MAX_EPOCH_SECONDS: f64 = 1e11;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Freshness {
    Fresh,
    /// Over five minutes old, which only a raised `max_age_seconds` lets through.
    Older,
    SelfReport,
}

impl Freshness {
    /// The error says why the sample must not be used.
    pub(crate) fn read(
        reader: &mut SampleReader,
        now: Timestamp,
        max_age: Duration,
    ) -> Result<Self> {
        let field = "/generated_at";
        let taken = reader.time(field).with_context(|| {
            format!("the sample has no RFC 3339 or epoch timestamp at {}", reader.locate(field))
        })?;
        Self::of(now.duration_since(taken), max_age)
    }

    fn of(age: SignedDuration, max_age: Duration) -> Result<Self> {
        let spell =
            |time: SignedDuration| format!("{:#}", SignedDuration::from_secs(time.as_secs()));
        ensure!(age >= -MAX_CLOCK_SKEW, "the sample is dated {} in the future", spell(-age));
        ensure!(
            age.is_negative() || age.unsigned_abs() <= max_age,
            "the sample is stale: it is {} old, and max_age_seconds is {}",
            spell(age),
            max_age.as_secs()
        );
        Ok(if age <= SignedDuration::from_mins(5) { Self::Fresh } else { Self::Older })
    }
}

/// RFC 3339, or an epoch in seconds, milliseconds, microseconds or nanoseconds.
pub(crate) fn timestamp(value: &Value) -> Option<Timestamp> {
    match value {
        Value::String(text) => text.parse().ok().or_else(|| from_epoch(text.parse().ok()?)),
        other => from_epoch(other.as_f64()?),
    }
}

fn from_epoch(count: f64) -> Option<Timestamp> {
    let mut in_seconds = [1.0, 1e3, 1e6, 1e9].into_iter().map(|unit| count / unit);
    let seconds = in_seconds.find(|seconds| seconds.abs() < MAX_EPOCH_SECONDS)?;
    Timestamp::from_millisecond((seconds * 1e3).round() as i64).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_sample_lasts_from_a_minute_ahead_to_its_maximum_age() {
        let of = |age, most| {
            Freshness::of(SignedDuration::from_secs(age), Duration::from_secs(most)).ok()
        };
        assert_eq!([of(-60, 10), of(0, 300), of(300, 300)], [Some(Freshness::Fresh); 3]);
        assert_eq!([of(-61, 300), of(301, 300), of(11, 10)], [None; 3]);
        assert_eq!(of(301, u64::MAX), Some(Freshness::Older));
    }

    #[test]
    fn every_spelling_of_a_time_gives_the_same_instant() {
        for value in [
            json!("2026-12-25T04:00:00Z"),
            json!("2026-12-25T05:30:00.000+01:30"),
            json!("2026-12-25 04:00:00+00:00"),
            json!("1798171200"),
            json!(1_798_171_200),
            json!(1_798_171_200.0),
            json!(1_798_171_200_000_u64),
            json!(1_798_171_200_000_000_u64),
            json!(1_798_171_200_000_000_000_u64),
        ] {
            assert_eq!(timestamp(&value), Timestamp::from_second(1_798_171_200).ok(), "{value}");
        }
        for value in [json!("2026-12-25T04:00:00"), json!("NaN"), json!(1e300), json!(true)] {
            assert_eq!(timestamp(&value), None, "{value}");
        }
    }
}
