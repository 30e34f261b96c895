//! The only way into a sample: field by field, keeping account of what was left behind.

use jiff::Timestamp;
use serde_json::Value;

use super::mapping::Mapping;
use super::shape::{self, Datum, FIELDS, Kind};
use super::vocabulary::Word;

/// Something in a sample that did not enter the block.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dropped {
    /// Its JSON pointer in the sample.
    pub field: String,
    pub reason: String,
}

/// Each getter gives `None` for a field that is missing, null or invalid.
pub(crate) struct SampleReader<'a> {
    body: &'a Value,
    mapping: Mapping<'a>,
    refused: Vec<Dropped>,
}

impl<'a> SampleReader<'a> {
    pub(crate) fn new(body: &'a Value, mapping: Mapping<'a>) -> Self {
        Self { body, mapping, refused: Vec::new() }
    }

    pub(crate) fn locate(&self, field: &str) -> String {
        self.mapping.locate(field)
    }

    pub(crate) fn get(&mut self, field: &str) -> Option<Datum> {
        let kind = Kind::of(field)?;
        let datum = kind.accept(self.mapping.translate(field, self.sent(field))?);
        if datum.is_none() {
            self.refuse(field, &format!("it is not {kind}"));
        }
        datum
    }

    pub(crate) fn time(&mut self, field: &str) -> Option<Timestamp> {
        if let Datum::Time(time) = self.get(field)? { Some(time) } else { None }
    }

    pub(crate) fn flag(&mut self, field: &str) -> Option<bool> {
        if let Datum::Flag(flag) = self.get(field)? { Some(flag) } else { None }
    }

    pub(crate) fn word(&mut self, field: &str) -> Option<Word> {
        if let Datum::Word(word) = self.get(field)? { Some(word) } else { None }
    }

    pub(crate) fn number(&mut self, field: &str) -> Option<f64> {
        if let Datum::Number(number) = self.get(field)? { Some(number) } else { None }
    }

    /// Notes that whatever the sample holds for `field` is not used.
    pub(crate) fn refuse(&mut self, field: &str, reason: &str) {
        if self.sent(field).is_some() {
            self.refused.push(Dropped { field: self.locate(field), reason: reason.into() });
        }
    }

    fn sent(&self, field: &str) -> Option<&'a Value> {
        self.body.pointer(&self.locate(field)).filter(|value| !value.is_null())
    }

    /// The refused fields, and those that the projection has no place for.
    pub(crate) fn dropped(&self) -> Vec<Dropped> {
        let wanted = FIELDS.map(|(field, _)| self.locate(field));
        let mut dropped = self.refused.clone();
        collect_strangers(self.body, String::new(), &wanted, &mut dropped);
        dropped.sort();
        dropped.dedup();
        dropped
    }
}

fn collect_strangers(value: &Value, field: String, wanted: &[String], found: &mut Vec<Dropped>) {
    if wanted.contains(&field) {
        return;
    }
    let is_group = wanted.iter().any(|pointer| shape::below(pointer, &field).is_some());
    let mut visit = |key: &str, member| {
        let key = key.replace('~', "~0").replace('/', "~1");
        collect_strangers(member, format!("{field}/{key}"), wanted, found);
    };
    match value {
        _ if !is_group => {
            found.push(Dropped { field, reason: "it is not part of the projection".into() });
        }
        Value::Object(members) => members.iter().for_each(|(key, member)| visit(key, member)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| visit(&index.to_string(), item));
        }
        Value::Null => {}
        _ => found.push(Dropped { field, reason: "it is not an object".into() }),
    }
}
