//! Where a sample comes from.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::consent::Consent;
use super::freshness::Freshness;
use super::humon::MAX_BODY_BYTES;
use super::mapping::Mapping;
use super::projection::Projection;
use super::reader::{Dropped, SampleReader};
use super::{Settings, block, self_report};
use crate::engine::text;
use crate::home::Home;
use crate::sys;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// A self-report while one is in force, otherwise Humon
    #[default]
    Auto,
    /// The Humon service alone
    Humon,
    /// `herma perception report` alone
    SelfReport,
}

/// What a source said. Nothing in it is trusted.
pub(crate) enum Sample {
    Humon(Value),
    SelfReport(Value),
}

/// The error says why there is no sample.
pub(crate) fn ask(consent: &Consent, home: &Home) -> Result<Sample> {
    let settings = consent.settings();
    if settings.source != Source::Humon
        && let Some(report) = self_report::in_force(home)?
    {
        return Ok(Sample::SelfReport(report));
    }
    ensure!(settings.source != Source::SelfReport, self_report::absence(home));
    let endpoint = settings.endpoint();
    endpoint.fetch(settings.timeout()).and_then(Sample::parse).with_context(|| {
        let unanswered = format!("Humon gave no usable answer at {endpoint}");
        match settings.source {
            Source::Auto => format!("{}, and {unanswered}", self_report::absence(home)),
            _ => unanswered,
        }
    })
}

impl Sample {
    /// A saved answer of Humon's, under the same limits as a live one.
    pub(crate) fn from_file(path: &Path) -> Result<Self> {
        let bytes = sys::fs::read(path, MAX_BODY_BYTES)?.context("the file does not exist");
        bytes.and_then(Self::parse).with_context(|| path.display().to_string())
    }

    fn parse(bytes: Vec<u8>) -> Result<Self> {
        let body: Value =
            serde_json::from_slice(&text::without_bare_constants(text::decode(bytes)?.as_bytes()))
                .context("it is not JSON")?;
        ensure!(body.is_object(), "it is not a JSON object");
        Ok(Self::Humon(body))
    }

    pub(crate) fn read<'a>(&'a self, settings: &'a Settings, now: Timestamp) -> Reading<'a> {
        let (reader, freshness) = match self {
            Self::Humon(body) => {
                let mut reader = SampleReader::new(body, settings.mapping());
                let freshness = Freshness::read(&mut reader, now, settings.max_age());
                (reader, freshness)
            }
            // The owner's remapping describes their service, not our own format.
            Self::SelfReport(body) => {
                (SampleReader::new(body, Mapping::NONE), Ok(Freshness::SelfReport))
            }
        };
        Reading::new(reader, freshness)
    }
}

/// A sample after projection.
pub(crate) struct Reading<'a> {
    freshness: Result<Freshness>,
    pub projection: Projection,
    reader: SampleReader<'a>,
}

impl<'a> Reading<'a> {
    fn new(mut reader: SampleReader<'a>, freshness: Result<Freshness>) -> Self {
        Self { freshness, projection: Projection::read(&mut reader), reader }
    }

    /// The error says why the sample is not fit for use.
    pub(crate) fn block(self) -> Result<String> {
        Ok(block::render(self.freshness?, &self.projection))
    }

    pub(crate) fn dropped(&self) -> Vec<Dropped> {
        self.reader.dropped()
    }
}
