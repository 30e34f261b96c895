//! The fixed projection: all that may be said about a person, and when.

use super::reader::SampleReader;
use super::shape::Datum;
use super::vocabulary::{CATEGORICAL, DIRECT, HIGH, INNER, LOW, NO_ACTION, ORDINAL, Word};

/// A larger count shows as this one.
const MAX_COUNT: f64 = 999.0;

/// `None` is unknown. The type is `Copy` and borrows nothing, so it cannot hold a source's text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projection {
    pub availability: Option<Word>,
    pub activity: Option<Word>,
    pub inner: [(&'static str, Option<Inner>); 4],
    pub direct_evidence: bool,
    pub tone: Option<Word>,
    pub verbosity: Option<Word>,
    pub action: Word,
    pub phone: Phone,
    pub baseline: Baseline,
}

/// Mood, energy, focus or stress, as the person reported it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inner {
    pub value: Word,
    pub kind: Word,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Phone {
    pub source: Option<Word>,
    pub reachable: Option<bool>,
    pub interactive: Option<bool>,
    pub locked: Option<bool>,
    pub battery: Option<Word>,
    pub motion: Option<Word>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Baseline {
    pub ready: Option<bool>,
    pub direct_reports: Option<u16>,
    pub feedback_opportunities: Option<u16>,
}

impl Projection {
    pub(crate) fn read(reader: &mut SampleReader) -> Self {
        let inner = INNER.map(|name| (name, inner(reader, &format!("/inner/{name}"))));
        let direct_evidence = inner.iter().any(|(_, state)| state.is_some());
        Self {
            availability: known_word(reader, "/availability"),
            activity: known_word(reader, "/activity"),
            inner,
            direct_evidence,
            tone: reader.word("/reply/tone"),
            verbosity: reader.word("/reply/verbosity"),
            action: action(reader, direct_evidence),
            phone: Phone {
                source: reader.word("/phone/source"),
                reachable: reader.flag("/phone/reachable"),
                interactive: reader.flag("/phone/interactive"),
                locked: reader.flag("/phone/locked"),
                battery: reader.number("/phone/battery_percent").map(battery_band),
                motion: reader.word("/phone/motion"),
            },
            baseline: Baseline {
                ready: reader.flag("/baseline/ready"),
                direct_reports: count(reader, "/baseline/direct_reports"),
                feedback_opportunities: count(reader, "/baseline/feedback_opportunities"),
            },
        }
    }
}

/// The value of `group`, if the source says that it knows it.
fn known(reader: &mut SampleReader, group: &str) -> Option<Datum> {
    let field = format!("{group}/value");
    if reader.flag(&format!("{group}/known")) == Some(true) {
        return reader.get(&field);
    }
    reader.refuse(&field, "its `known` is not true");
    None
}

fn known_word(reader: &mut SampleReader, group: &str) -> Option<Word> {
    if let Datum::Word(word) = known(reader, group)? { Some(word) } else { None }
}

fn inner(reader: &mut SampleReader, group: &str) -> Option<Inner> {
    let kind = reader.word(&format!("{group}/value_kind"));
    let evidence = reader.word(&format!("{group}/evidence"));
    let state = match (kind, known(reader, group)?) {
        _ if evidence != Some(DIRECT) => Err("it has no direct evidence"),
        (Some(kind @ ORDINAL), Datum::Number(score)) => {
            Ok(Inner { value: if score < 0.5 { LOW } else { HIGH }, kind })
        }
        (Some(kind @ ORDINAL), Datum::Word(value @ (LOW | HIGH)))
        | (Some(kind @ CATEGORICAL), Datum::Word(value)) => Ok(Inner { value, kind }),
        _ => Err("its `value_kind` is missing or does not fit it"),
    };
    state.inspect_err(|reason| reader.refuse(&format!("{group}/value"), reason)).ok()
}

fn action(reader: &mut SampleReader, direct_evidence: bool) -> Word {
    let field = "/reply/action";
    let action = reader.word(field).unwrap_or(NO_ACTION);
    if direct_evidence || action == NO_ACTION {
        return action;
    }
    reader.refuse(field, "no inner value has direct evidence");
    NO_ACTION
}

fn battery_band(percent: f64) -> Word {
    match percent {
        ..=20.0 => LOW,
        ..=60.0 => "medium",
        _ => HIGH,
    }
}

fn count(reader: &mut SampleReader, field: &str) -> Option<u16> {
    reader.number(field).map(|count| count.min(MAX_COUNT) as u16)
}
