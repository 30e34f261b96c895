//! The owner's description of a service whose answers have another shape.

use std::collections::BTreeMap;

use anyhow::{Context, Error, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::shape::{self, FIELDS, Kind};
use super::vocabulary::normalise;
use crate::engine::text;

#[derive(Clone, Copy)]
pub(crate) struct Mapping<'a> {
    pub fields: &'a Fields,
    pub values: &'a Values,
    pub assumed: &'a Assumed,
}

impl<'a> Mapping<'a> {
    pub(crate) const NONE: Self = Self {
        fields: &BTreeMap::new(),
        values: &Values(BTreeMap::new()),
        assumed: &Assumed(BTreeMap::new()),
    };

    /// Where the service keeps `field`. A field's own entry wins over that of its group.
    pub(crate) fn locate(self, field: &str) -> String {
        // A group sorts before its members, so the last match is the closest.
        let mut entries = self.fields.iter().rev();
        let moved =
            entries.find_map(|(from, to)| Some(to.0.clone() + shape::below(field, &from.0)?));
        moved.unwrap_or_else(|| field.into())
    }

    /// What `field` holds in our terms, given what the service sent for it.
    pub(crate) fn translate(self, field: &str, sent: Option<&'a Value>) -> Option<&'a Value> {
        let Some(sent) = sent else { return self.assumed.0.get(field) };
        let Some(table) = self.values.0.get(field) else { return Some(sent) };
        let key = spelling(sent);
        let alike = || {
            let key = normalise(&key);
            table.iter().find_map(|(theirs, ours)| (normalise(theirs) == key).then_some(ours))
        };
        table.get(&key).or_else(alike).or(Some(sent))
    }
}

/// A value as it is written for the key of a table, where `2.0` and `2` are the same.
fn spelling(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

/// `[fields]`: from a field of ours, or a group of them, to its place in the service's answer.
pub(crate) type Fields = BTreeMap<Field, Pointer>;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Field(String);

impl TryFrom<String> for Field {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        let names = FIELDS.map(|(field, _)| field);
        if names.iter().any(|field| shape::below(field, &name).is_some()) {
            return Ok(Self(name));
        }
        let hint = text::hint(&format!("/{}", name.trim_start_matches('/')), names);
        let hint = hint.as_deref().unwrap_or(r#"; write one like "/phone/motion""#);
        bail!("there is no field `{name}`{hint}")
    }
}

impl Field {
    fn check(&self, value: &Value) -> Result<()> {
        let Self(name) = self;
        let kind = Kind::of(name).with_context(|| format!("`{name}` is a group of fields"))?;
        ensure!(kind.accept(value).is_some(), "for {name}, `{}` is not {kind}", spelling(value));
        Ok(())
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pointer(String);

impl TryFrom<String> for Pointer {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let escapes_are_valid = text.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']));
        ensure!(
            shape::below(&text, "").is_some() && escapes_are_valid,
            "`{text}` is not a JSON pointer like \"/state/energy\""
        );
        Ok(Self(text))
    }
}

type Table = BTreeMap<String, Value>;

/// `[values]`: for each field, a table from the service's values to ours.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<Field, Table>")]
pub(crate) struct Values(BTreeMap<String, Table>);

impl TryFrom<BTreeMap<Field, Table>> for Values {
    type Error = Error;

    fn try_from(tables: BTreeMap<Field, Table>) -> Result<Self> {
        let checked = tables.into_iter().map(|(field, table)| {
            table.values().try_for_each(|value| field.check(value))?;
            Ok((field.0, table))
        });
        checked.collect::<Result<_>>().map(Self)
    }
}

/// `[assume]`: labels that the service leaves out. Evidence and values cannot be made up.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<Field, Value>")]
pub(crate) struct Assumed(Table);

impl TryFrom<BTreeMap<Field, Value>> for Assumed {
    type Error = Error;

    fn try_from(labels: BTreeMap<Field, Value>) -> Result<Self> {
        let checked = labels.into_iter().map(|(field, value)| {
            ensure!(
                field.0.ends_with("/known") || field.0.ends_with("/value_kind"),
                "only `known` and `value_kind` can be assumed, not `{}`",
                field.0
            );
            field.check(&value)?;
            Ok((field.0, value))
        });
        checked.collect::<Result<_>>().map(Self)
    }
}
