//! `approvals.toml`: who may answer in a chat, and what is told of a new request.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use toml_edit::{Array, DocumentMut, table, value};

use super::notify::Notify;
use crate::config::{self, ConfigFile, draft};
use crate::engine::text;
use crate::home::Home;

const NAME: &str = "approvals";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// The senders on each platform.
    owners: BTreeMap<String, Vec<Sender>>,
    pub(super) notify: Option<Notify>,
    /// The `discord` module reads it.
    pub(super) discord: Option<IgnoredAny>,
}

/// An id, written with or without quotes.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Sender(String);

impl TryFrom<Value> for Sender {
    type Error = &'static str;

    fn try_from(id: Value) -> Result<Self, Self::Error> {
        let id = (id.is_string() || id.is_i64()).then(|| text::of_json(&id).to_string());
        id.filter(|id| is_id(id)).map(Self).ok_or("expected one sender's id")
    }
}

fn is_id(id: &str) -> bool {
    !id.is_empty() && !id.contains(|c: char| c == '*' || c.is_whitespace())
}

/// One sender on one chat platform.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Owner {
    pub platform: String,
    pub sender: String,
}

impl Owner {
    pub(crate) fn new(platform: &str, sender: &str) -> Self {
        Self { platform: platform.to_lowercase(), sender: sender.into() }
    }

    /// Those who are named in this profile or in the default one. A broken file names nobody.
    pub(crate) fn all(home: &Home) -> Vec<Self> {
        let settings = [home, &home.root()].map(Settings::load);
        let mut owners: Vec<_> = settings.iter().flatten().flat_map(Settings::owners).collect();
        owners.sort();
        owners.dedup();
        owners
    }

    /// Writes this owner into the profile's file, or takes them out. Says whether that changed it.
    pub(crate) fn set(&self, is_named: bool, home: &Home) -> Result<bool> {
        let is_name = self.platform.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        ensure!(is_name && !self.platform.is_empty(), "give a platform's name, such as telegram");
        ensure!(is_id(&self.sender), "give one sender's id");
        let path = home.config(NAME);
        draft::amend(&path, home, |old| {
            let edit = home.command("config edit approvals");
            let settings = Settings::parse(old, &path)
                .with_context(|| format!("mend the file first, with `{edit}`"))?;
            if settings.owners().any(|owner| owner == *self) == is_named {
                return Ok(old.into());
            }
            let mut document: DocumentMut = old.parse()?;
            let owners = document.entry("owners").or_insert_with(table).as_table_like_mut();
            let owners = owners.context("`owners` is no table")?;
            let key = owners
                .iter()
                .map(|(key, _)| key)
                .find(|key| key.eq_ignore_ascii_case(&self.platform));
            let key = key.unwrap_or(&self.platform).to_owned();
            let senders = owners.entry(&key).or_insert(value(Array::new())).as_array_mut();
            let senders = senders.context("the senders are no list")?;
            if is_named {
                senders.push(&self.sender);
            } else {
                senders.retain(|id| {
                    let number = id.as_integer().map(|id| id.to_string());
                    number.as_deref().or(id.as_str()) != Some(&self.sender)
                });
            }
            Ok(document.to_string())
        })
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.platform, self.sender)
    }
}

impl Settings {
    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self> {
        config::parse(text, path)
    }

    pub(super) fn load(home: &Home) -> Result<Self> {
        ConfigFile::optional(home.config(NAME)).load().map(Option::unwrap_or_default)
    }

    fn owners(&self) -> impl Iterator<Item = Owner> {
        self.owners.iter().flat_map(|(platform, senders)| {
            senders.iter().map(move |Sender(sender)| Owner::new(platform, sender))
        })
    }
}
