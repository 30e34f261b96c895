//! The records of sandbox runs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::read::Plain;
use super::record::Record;
use crate::text::without_bare_constants;

const SUCCESSES: [&str; 9] =
    ["success", "successful", "succeeded", "ok", "pass", "passed", "complete", "completed", "done"];

#[derive(Debug)]
pub struct Run {
    pub status: String,
    /// What was tested, if the record says.
    pub candidate: Option<String>,
    pub record: Record,
}

impl Run {
    pub fn succeeded(&self) -> bool {
        let status = Plain::of(&self.status).text.to_lowercase();
        SUCCESSES.contains(&status.trim_matches([' ', '.']))
    }
}

#[derive(Debug, Default)]
pub struct Runs {
    by_id: BTreeMap<String, Run>,
    shapes: BTreeSet<String>,
}

impl Runs {
    /// Adds the record, or the list of records, that a file holds.
    pub fn add(&mut self, json: &str) -> Result<()> {
        let records = match serde_json::from_slice(&without_bare_constants(json.as_bytes()))
            .context("it is not JSON")?
        {
            Value::Array(records) => records,
            record => vec![record],
        };
        records.iter().try_for_each(|record| self.add_record(record))
    }

    fn add_record(&mut self, record: &Value) -> Result<()> {
        let text = |key| match record.get(key)? {
            Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        let id = text("run_id").context("a run record needs a `run_id`")?;
        let status = text("status").context("a run record needs a `status`")?;
        ensure!(!self.has(&id), "`{id}` is already the id of another run");
        let mut lines = Vec::new();
        for (key, value) in
            record.as_object().into_iter().flatten().filter(|(key, _)| *key != "run_id")
        {
            flatten(&snake_case(key), value, &mut lines);
        }
        self.shapes.insert(shape(&id));
        self.by_id
            .insert(id, Run { status, candidate: text("candidate"), record: Record::new(lines) });
        Ok(())
    }

    pub fn get(&self, id: &str) -> Option<&Run> {
        self.by_id.get(id)
    }

    pub fn has(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    /// Whether `word` is built like the id of a run, and so is meant as one.
    pub fn has_one_like(&self, word: &str) -> bool {
        self.shapes.contains(&shape(word))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Run)> {
        self.by_id.iter().map(|(id, run)| (id.as_str(), run))
    }
}

/// `caddy-01` and `traefik-07` are both `a-99`.
fn shape(id: &str) -> String {
    let class = |c: char| {
        if c.is_alphabetic() {
            'a'
        } else if c.is_numeric() {
            '9'
        } else {
            c
        }
    };
    let mut shape: Vec<_> = id.chars().map(class).collect();
    shape.dedup_by(|a, b| a == b && *a == 'a');
    shape.into_iter().collect()
}

/// Writes each value as `key: value`, which reads like a fact.
fn flatten(key: &str, value: &Value, lines: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            let unit = fields.get("unit").and_then(Value::as_str);
            for (name, value) in fields {
                let key = format!("{key}_{}", snake_case(name));
                match (value.as_f64(), unit) {
                    (Some(number), Some(unit)) => lines.push(format!("{key}: {number} {unit}")),
                    _ => flatten(&key, value, lines),
                }
            }
        }
        Value::Array(items) => items.iter().for_each(|item| flatten(key, item, lines)),
        Value::String(text) => lines.push(format!("{key}: {text}")),
        // A float is never displayed with an exponent.
        Value::Number(number) => {
            lines.extend(number.as_f64().map(|number| format!("{key}: {number}")))
        }
        Value::Bool(_) | Value::Null => {}
    }
}

fn snake_case(key: &str) -> String {
    let key = key.replace("iB", "ib").replace('%', "_pct");
    let (mut snake, mut after_lower) = (String::new(), false);
    for c in key.chars() {
        if !c.is_alphanumeric() || (after_lower && c.is_uppercase()) {
            snake.truncate(snake.trim_end_matches('_').len());
            snake.push('_');
        }
        snake.extend(c.to_lowercase().filter(|c| c.is_alphanumeric()));
        after_lower = c.is_lowercase() || c.is_numeric();
    }
    snake.trim_matches('_').into()
}
