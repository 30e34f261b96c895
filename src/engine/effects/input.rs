//! Reading a call's arguments, which the host has not yet coerced.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value as Json};

use crate::engine::value::Value;

/// Every string in `value`, at any depth.
pub(crate) fn strings(value: &Json) -> Vec<&str> {
    match value {
        Json::String(text) => vec![text],
        Json::Array(items) => items.iter().flat_map(strings).collect(),
        Json::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

pub(crate) struct ToolInput<'a> {
    tool: &'a str,
    fields: Cow<'a, Map<String, Json>>,
}

impl<'a> ToolInput<'a> {
    pub(crate) fn of(tool: &'a str, input: &'a Json) -> Result<Self> {
        let fields = match input {
            Json::Object(fields) => Cow::Borrowed(fields),
            Json::Null => Cow::default(),
            _ => bail!("the arguments of `{tool}` must be an object"),
        };
        Ok(Self { tool, fields })
    }

    /// Null and the empty string count as absent.
    pub(crate) fn text(&self, name: &str) -> Result<Option<&str>> {
        match self.fields.get(name) {
            None | Some(Json::Null) => Ok(None),
            Some(Json::String(text)) => Ok((!text.is_empty()).then_some(text)),
            Some(_) => bail!("the argument `{name}` of `{}` must be a string", self.tool),
        }
    }

    pub(crate) fn required(&self, name: &str) -> Result<&str> {
        let present = self.fields.get(name).is_some_and(|value| !value.is_null());
        let text = self.text(name)?.unwrap_or_default();
        present
            .then_some(text)
            .with_context(|| format!("the argument `{name}` of `{}` is missing", self.tool))
    }

    /// [`Self::text`], made ready for an action.
    pub(crate) fn value(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.text(name)?.map(Value::literal))
    }

    pub(crate) fn required_value(&self, name: &str) -> Result<Value> {
        self.required(name).map(Value::literal)
    }

    pub(crate) fn values(&self, names: &[&str]) -> Result<Vec<Value>> {
        Ok(self.list(names)?.iter().map(|item| Value::literal(item)).collect())
    }

    /// The items of list arguments, each of which may also be one item or JSON text.
    pub(crate) fn list(&self, names: &[&str]) -> Result<Vec<String>> {
        let mut items = Vec::new();
        for (name, value) in names.iter().filter_map(|name| Some((name, self.fields.get(*name)?))) {
            let unpacked = value
                .as_str()
                .filter(|text| text.trim_start().starts_with(['[', '{']))
                .and_then(|text| serde_json::from_str(text).ok());
            let value: &Json = unpacked.as_ref().unwrap_or(value);
            for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                match item {
                    Json::Null => {}
                    Json::String(_) => items.extend(item.as_str().map(String::from)),
                    Json::Object(fields) => items.extend(
                        ["url", "href", "path"]
                            .iter()
                            .filter_map(|key| fields.get(*key))
                            .flat_map(strings)
                            .map(String::from),
                    ),
                    _ => {
                        bail!("the argument `{name}` of `{}` must be a list of strings", self.tool)
                    }
                }
            }
        }
        items.retain(|item| !item.is_empty());
        Ok(items)
    }
}
