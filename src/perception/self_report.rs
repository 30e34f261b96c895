//! The embedded source: what the owner said about themselves, until it expires.

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::vocabulary::{CATEGORICAL, DIRECT, HIGH, INNER, LOW, ORDINAL, Word};
use super::{NOT_CONFIGURED, Settings, Source, config_file};
use crate::home::Home;
use crate::store::{Record, RecordStore};

/// A report is about now. One that outlived a week would be a profile.
const MAX_LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);
const KEY: &str = "self-report";

#[derive(Serialize, Deserialize)]
struct Report {
    expires: Timestamp,
    /// In the shape of a Humon answer, so that it passes through the same projection.
    sample: Value,
}

impl Record for Report {
    const VERSION: u32 = 1;
}

fn records(home: &Home) -> RecordStore<Report> {
    RecordStore::new(home.state().join("perception"))
}

/// Replaces any earlier report with these statements, such as `("energy", "low")`.
pub fn save(home: &Home, statements: &[(&str, Word)], lifetime: SignedDuration) -> Result<()> {
    ensure!(
        lifetime.is_positive() && lifetime <= MAX_LIFETIME,
        "a report must last longer than zero and at most 7 days"
    );
    let expires = Timestamp::now().checked_add(lifetime)?;
    records(home).put(KEY, &Report { expires, sample: sample(statements) })
}

fn sample(statements: &[(&str, Word)]) -> Value {
    let [mut sample, mut inner, mut reply] = [Map::new(), Map::new(), Map::new()];
    for &(name, value) in statements {
        let kind = if matches!(value, LOW | HIGH) { ORDINAL } else { CATEGORICAL };
        let (group, field) = match name {
            "availability" | "activity" => (&mut sample, json!({"known": true, "value": value})),
            _ if INNER.contains(&name) => (
                &mut inner,
                json!({"known": true, "value": value, "value_kind": kind, "evidence": DIRECT}),
            ),
            _ => (&mut reply, json!(value)),
        };
        group.insert(name.into(), field);
    }
    sample.extend([("inner".into(), inner.into()), ("reply".into(), reply.into())]);
    sample.into()
}

/// Whether there was a report to withdraw.
pub(crate) fn withdraw(home: &Home) -> Result<bool> {
    let records = records(home);
    let (removed, path) = (records.remove(KEY), records.path(KEY));
    ensure!(!path.exists(), "cannot remove {}", path.display());
    Ok(removed)
}

/// The error says why no turn would see a report.
pub(crate) fn check_audience(home: &Home) -> Result<()> {
    let settings = Settings::load(&config_file(home))?.context(NOT_CONFIGURED)?;
    settings.consent(None)?;
    ensure!(settings.source != Source::Humon, r#"the source is "humon"; set `source = "auto"`"#);
    Ok(())
}

pub(super) fn in_force(home: &Home) -> Result<Option<Value>> {
    let report = records(home).get(KEY).context("the self-report cannot be read")?;
    Ok(report.filter(|report| Timestamp::now() < report.expires).map(|report| report.sample))
}

/// Why no report is in force.
pub(super) fn absence(home: &Home) -> String {
    match records(home).get(KEY) {
        Ok(Some(report)) => format!("the self-report expired at {:.0}", report.expires),
        _ => "there is no self-report".into(),
    }
}
