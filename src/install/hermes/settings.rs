//! A profile's `config.yaml`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Map, Value};

use crate::engine::text;
use crate::home::Home;
use crate::{config, sys, yaml};

const BOM: &str = "\u{feff}";

pub(crate) fn path(home: &Home) -> PathBuf {
    home.profile.join("config.yaml")
}

#[derive(Clone)]
pub(crate) struct Settings {
    path: PathBuf,
    /// The file as it was read, with its own line ends.
    saved: Option<String>,
    data: Map<String, Value>,
}

impl Settings {
    pub(crate) fn load(home: &Home) -> Result<Self> {
        Self::parse(sys::fs::read(&path(home), config::MAX_BYTES)?, home)
    }

    /// A profile without the file has no settings.
    pub(crate) fn parse(bytes: Option<Vec<u8>>, home: &Home) -> Result<Self> {
        let path = path(home);
        let read = || -> Result<_> {
            let saved = bytes.map(String::from_utf8).transpose();
            let saved = saved.map_err(|_| anyhow!("it is not saved as UTF-8"))?;
            Ok((yaml::read(&plain(saved.as_deref())?)?, saved))
        };
        let (data, saved) = read().with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path, saved, data })
    }

    pub(crate) fn get(&self, section: &str, key: &str) -> Option<&Value> {
        self.data.get(section)?.get(key)
    }

    /// The keys of a section.
    pub(crate) fn keys(&self, section: &str) -> impl Iterator<Item = &String> {
        self.data.get(section).and_then(Value::as_object).into_iter().flat_map(Map::keys)
    }

    pub(crate) fn top(&self, key: &str) -> Option<&Value> {
        self.data.get(key).filter(|value| !value.is_null())
    }

    /// The items of a list. Like Hermes, it takes anything else for an empty one.
    pub(crate) fn list(&self, section: &str, key: &str) -> &[Value] {
        self.get(section, key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Makes `wanted` the only items of a list that `is_ours`, and leaves the others alone.
    pub(crate) fn claim(
        &mut self,
        (section, key): (&str, &str),
        is_ours: impl Fn(&Value) -> bool,
        wanted: Vec<Value>,
    ) -> Result<()> {
        let (ours, mut items): (Vec<_>, Vec<_>) =
            self.list(section, key).iter().cloned().partition(is_ours);
        if ours == wanted {
            return Ok(());
        }
        items.extend(wanted);
        let path = self.path.display();
        let mut entries = match self.data.remove(section) {
            Some(Value::Object(entries)) => entries,
            Some(other) if !is_blank(&other) => bail!("{path}: `{section}` must be a mapping"),
            _ => Map::new(),
        };
        if entries.remove(key).is_some_and(|old| !old.is_array() && !is_blank(&old)) {
            bail!("{path}: `{section}.{key}` must be a list");
        }
        if !items.is_empty() {
            entries.insert(key.into(), items.into());
        }
        if !entries.is_empty() {
            self.data.insert(section.into(), entries.into());
        }
        Ok(())
    }

    /// The file with the changes made, saved the way it was; `None` if there need be none.
    pub(crate) fn to_text(&self) -> Result<Option<String>> {
        let plain = plain(self.saved.as_deref())?;
        let edited = yaml::rewrite(&plain, &self.data).with_context(|| {
            let path = self.path.display();
            format!("cannot edit {path} safely; write its `hooks` and `plugins` as plain YAML")
        })?;
        if edited == plain {
            return Ok(self.saved.clone());
        }
        let saved = self.saved.as_deref().unwrap_or_default();
        let bom = if saved.starts_with(BOM) { BOM } else { "" };
        let line_end = if saved.contains("\r\n") { "\r\n" } else { "\n" };
        Ok(Some(format!("{bom}{}", edited.replace('\n', line_end))))
    }
}

fn plain(saved: Option<&str>) -> Result<String> {
    text::decode(saved.unwrap_or_default().into())
}

/// The ways people write "nothing yet".
fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value == ""
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(Map::is_empty)
}
