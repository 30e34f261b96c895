//! What a turn would get, and why. It takes the hook's own steps, and keeps the reasons.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::reader::Dropped;
use super::source::{self, Sample};
use super::{NOT_CONFIGURED, Person, Settings, config_file};
use crate::approvals;
use crate::home::Home;

pub struct Preview {
    /// The block, or why there is none.
    pub block: Result<String>,
    /// What the sample says, whether or not it may be used.
    pub facts: Option<String>,
    pub dropped: Vec<Dropped>,
    /// The settings that a fixed boundary overrules.
    pub overruled: Vec<String>,
}

/// The turn is `person`'s, or else that of the first person allowed. A `saved` sample stands in
/// for the source, and is read even without consent, so that a mapping can be tried out first.
pub fn preview(home: &Home, person: Option<&Person>, saved: Option<&Path>) -> Result<Preview> {
    let settings = Settings::load(&config_file(home)).context("nothing is injected")?;
    let consent = settings.as_ref().context(NOT_CONFIGURED).and_then(|settings| {
        ensure!(!approvals::paused(home), "the hooks are paused; `herma resume` ends that");
        settings.consent(person)
    });
    let (sample, refusal) = match (saved, consent) {
        (Some(path), consent) => (Ok(Sample::from_file(path)?), consent.err()),
        (None, consent) => (consent.and_then(|consent| source::ask(&consent, home)), None),
    };
    let settings = settings.unwrap_or_default();
    let overruled = settings.overruled();
    Ok(match sample {
        Err(why) => Preview { block: Err(why), facts: None, dropped: Vec::new(), overruled },
        Ok(sample) => {
            let reading = sample.read(&settings, Timestamp::now());
            let (facts, dropped) = (Some(reading.projection.to_string()), reading.dropped());
            Preview {
                block: refusal.map_or_else(|| reading.block(), Err),
                facts,
                dropped,
                overruled,
            }
        }
    })
}
