//! `perception-context.toml`.

use std::num::NonZeroU64;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use super::humon::{Endpoint, MAX_TIMEOUT};
use super::mapping::{Assumed, Fields, Mapping, Values};
use super::{Person, Source};
use crate::config;
use crate::config::{ConfigFile, consent};

const DEFAULT_TIMEOUT: Duration = Duration::from_millis(350);
const DEFAULT_MAX_AGE: Duration = Duration::from_secs(5 * 60);

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub enabled: bool,
    pub source: Source,
    pub allow: Vec<Person>,
    endpoint: Option<String>,
    timeout_ms: Option<NonZeroU64>,
    max_age_seconds: Option<NonZeroU64>,
    fields: Fields,
    values: Values,
    assume: Assumed,
}

impl Settings {
    /// `None` if there is no config. One that is not private is an error.
    pub fn load(file: &ConfigFile) -> Result<Option<Self>> {
        consent::load(file)
    }

    pub(super) fn parse(text: &str, path: &Path) -> Result<Self> {
        config::parse(text, path)
    }

    pub(super) fn endpoint(&self) -> Endpoint {
        self.endpoint.as_deref().and_then(Endpoint::parse).unwrap_or_default()
    }

    pub(super) fn timeout(&self) -> Duration {
        self.asked_timeout().min(MAX_TIMEOUT)
    }

    fn asked_timeout(&self) -> Duration {
        self.timeout_ms.map_or(DEFAULT_TIMEOUT, |ms| Duration::from_millis(ms.get()))
    }

    pub(super) fn max_age(&self) -> Duration {
        self.max_age_seconds.map_or(DEFAULT_MAX_AGE, |seconds| Duration::from_secs(seconds.get()))
    }

    pub(super) fn mapping(&self) -> Mapping<'_> {
        Mapping { fields: &self.fields, values: &self.values, assumed: &self.assume }
    }

    /// The settings that a fixed boundary overrules.
    pub(super) fn overruled(&self) -> Vec<String> {
        let refused = self.endpoint.as_deref().filter(|url| Endpoint::parse(url).is_none());
        let endpoint = refused
            .map(|url| format!("the endpoint {url} is not permitted; {} is used", self.endpoint()));
        let timeout = (self.asked_timeout() > MAX_TIMEOUT)
            .then(|| format!("timeout_ms is held to {}", MAX_TIMEOUT.as_millis()));
        endpoint.into_iter().chain(timeout).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Settings {
        Settings::parse(text, Path::new("p.toml")).unwrap()
    }

    #[test]
    fn the_deadline_is_350_ms_and_never_above_a_second() {
        for (text, ms) in [("", 350), ("timeout_ms = 80", 80), ("timeout_ms = 60000", 1000)] {
            assert_eq!(parse(text).timeout(), Duration::from_millis(ms));
        }
        assert_eq!(parse("timeout_ms = 1001").overruled(), ["timeout_ms is held to 1000"]);
    }

    #[test]
    fn only_a_loopback_address_may_differ_from_the_default_endpoint() {
        let with = |url| parse(&format!("endpoint = '{url}'"));
        for url in ["http://127.3.2.1:8657/api/perception", "http://[::1]:8657/api/perception"] {
            assert_eq!(with(url).endpoint().to_string(), url);
            assert!(with(url).overruled().is_empty());
        }
        for url in [
            "",
            "https://127.0.0.2:8657/api/perception",
            "http://127.0.0.2:8658/api/perception",
            "http://127.0.0.2/api/perception",
            "http://127.0.0.2:8657/api/screenshots",
            "http://127.0.0.2:8657/api/perception?all=1",
            "http://127.0.0.2:8657/x/api/perception",
            "http://localhost:8657/api/perception",
            "http://0.0.0.0:8657/api/perception",
            "http://192.0.2.1:8657/api/perception",
            "http://[2001:db8::1]:8657/api/perception",
            "http://127.0.0.2.example.com:8657/api/perception",
            "http://127.0.0.2:8657@example.com/api/perception",
        ] {
            assert_eq!(with(url).endpoint().to_string(), "http://127.0.0.1:8657/api/perception");
            assert_eq!(with(url).overruled().len(), 1, "{url}");
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, complaint) in [
            ("enabeld = true", "did you mean `enabled`?"),
            ("source = 'self_reprot'", "did you mean `self-report`?"),
            ("timeout_ms = 0", "nonzero"),
            ("allow = ['discord']", "an entry like"),
            ("allow = [{ platform = 'discord', sendr = 1 }]", "did you mean `sender`?"),
            ("allow = [{ platform = 'discord' }]", "needs a sender's id"),
            ("allow = [{ platform = 'discord', sender = '*' }]", "no wildcards"),
            ("allow = [{ platform = 'discord', sender = 1.5 }]", "a whole number"),
            ("fields = { '/phone/motoin' = '/m' }", "did you mean `/phone/motion`?"),
            ("fields = { '/phone/motion' = 'm' }", "not a JSON pointer"),
            ("values = { '/phone' = { a = 'b' } }", "a group of fields"),
            ("values = { '/phone/motion' = { a = 'flying' } }", "`flying` is not one of still"),
            ("assume = { '/inner/mood/evidence' = 'direct' }", "only `known` and `value_kind`"),
        ] {
            let error = Settings::parse(&format!("# mine\n{text}"), Path::new("p")).unwrap_err();
            let error = error.to_string();
            assert!(error.starts_with("p, line 2: ") && error.contains(complaint), "{error}");
        }
    }
}
