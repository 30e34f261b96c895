//! Whose turns may carry context.

use std::fmt;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Settings;

/// The platforms at the owner's own keyboard, where a turn has no sender.
const LOCAL_PLATFORMS: [&str; 4] = ["cli", "tui", "desktop", "acp"];

/// The author of a turn.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Entry")]
pub struct Person {
    pub(super) platform: String,
    /// Empty on a local platform.
    pub(super) sender: String,
}

impl Person {
    pub fn new(platform: &str, sender: &str) -> Self {
        Self { platform: platform.trim().to_ascii_lowercase(), sender: sender.into() }
    }

    /// An entry for the allow-list, which must name exactly one person.
    pub fn named(platform: &str, sender: &str) -> Result<Self> {
        let person = Self::new(platform, sender.trim());
        let Self { platform, sender } = &person;
        ensure!(!platform.is_empty(), "the platform is empty");
        ensure!(platform != "*" && sender != "*", "there are no wildcards; name each sender");
        ensure!(
            person.has_identity(),
            "`{platform}` needs a sender's id; only {} have none",
            LOCAL_PLATFORMS.join(", ")
        );
        Ok(person)
    }

    fn has_identity(&self) -> bool {
        !self.sender.is_empty() || LOCAL_PLATFORMS.contains(&self.platform.as_str())
    }
}

/// As `herma perception allow` takes it.
impl fmt::Display for Person {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(format!("{} {}", self.platform, self.sender).trim_end())
    }
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = r#"an entry like { platform = "discord", sender = "42" }"#
)]
struct Entry {
    platform: String,
    sender: Option<Sender>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a sender is a string or a whole number")]
enum Sender {
    Text(String),
    Signed(i64),
    Unsigned(u64),
}

impl TryFrom<Entry> for Person {
    type Error = anyhow::Error;

    fn try_from(entry: Entry) -> Result<Self> {
        let sender = match entry.sender {
            Some(Sender::Text(text)) => text,
            Some(Sender::Signed(number)) => number.to_string(),
            Some(Sender::Unsigned(number)) => number.to_string(),
            None => String::new(),
        };
        Self::named(&entry.platform, &sender)
    }
}

/// Proof that the allow-list was checked. No source can be asked without it.
pub(crate) struct Consent<'a>(&'a Settings);

impl Consent<'_> {
    pub(crate) fn settings(&self) -> &Settings {
        self.0
    }
}

impl Settings {
    /// Whether `person` gets context or, without one, whether anybody does. The error says why not.
    pub(super) fn consent(&self, person: Option<&Person>) -> Result<Consent<'_>> {
        ensure!(self.enabled, "the hook is disabled; set `enabled = true`");
        let person = person.or(self.allow.first()).context("nobody is on the allow-list")?;
        ensure!(person.has_identity(), "a turn on `{person}` without a sender has no identity");
        ensure!(
            self.allow.contains(person),
            "`{person}` is not on the allow-list; `herma perception allow {person}` adds it"
        );
        Ok(Consent(self))
    }
}
