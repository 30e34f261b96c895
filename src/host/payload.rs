//! The JSON object that a host sends, parsed a field at a time: one may be the whole conversation.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::engine::text::{without_bare_constants, without_bom};

#[derive(Default)]
pub struct Payload<'a>(BTreeMap<String, Cow<'a, RawValue>>);

impl<'a> Payload<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let bytes = without_bom(bytes);
        Self::borrowed(bytes)
            .or_else(|_| serde_json::from_slice(&without_bare_constants(bytes)).map(Self))
            .context("the event is not one JSON object")
    }

    fn borrowed(bytes: &'a [u8]) -> serde_json::Result<Self> {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_slice(bytes)?;
        Ok(Self(fields.into_iter().map(|(key, value)| (key, Cow::Borrowed(value))).collect()))
    }

    /// `None` if the field is absent or null. One of another type is an error.
    pub(super) fn field<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        serde_json::from_str(self.json(key)).with_context(|| unreadable(key))
    }

    /// The same for a string, where an empty one counts as absent.
    pub(super) fn text(&self, key: &str) -> Result<Option<String>> {
        Ok(self.field(key)?.filter(|text: &String| !text.is_empty()))
    }

    /// The object in a field; an empty one if that is absent or null.
    pub(super) fn object(&self, key: &str) -> Result<Payload<'_>> {
        match self.json(key) {
            "null" => Ok(Payload::default()),
            json => Payload::borrowed(json.as_bytes()).with_context(|| unreadable(key)),
        }
    }

    /// A field that the hooks can do without: `None` if it is absent, null or of another type.
    pub(super) fn hint<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.field(key).ok().flatten()
    }

    /// A string or a number as text; empty for anything else.
    pub(super) fn label(&self, key: &str) -> String {
        match self.hint(key) {
            Some(Value::String(text)) => text,
            Some(Value::Number(number)) => number.to_string(),
            _ => String::new(),
        }
    }

    /// A string as it is, and anything else as JSON. Empty if the field is absent or null.
    pub(super) fn rendered(&self, key: &str) -> String {
        match self.field(key) {
            Ok(text) => text.unwrap_or_default(),
            Err(_) => self.json(key).into(),
        }
    }

    /// Whether the field is there, and is not null.
    pub(super) fn has(&self, key: &str) -> bool {
        self.json(key) != "null"
    }

    pub(super) fn json(&self, key: &str) -> &str {
        self.0.get(key).map_or("null", |raw| raw.get())
    }
}

fn unreadable(key: &str) -> String {
    format!("the event's `{key}` cannot be read")
}
