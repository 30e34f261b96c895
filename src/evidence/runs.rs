//! The records of sandbox runs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::read::{self, Plain, Term, Topic};
use super::record::Record;
use crate::engine::text::without_bare_constants;

const SUCCESSES: [&str; 9] =
    ["success", "successful", "succeeded", "ok", "pass", "passed", "complete", "completed", "done"];

#[derive(Debug)]
pub(crate) struct Run {
    pub status: String,
    /// What was tested, if the record says.
    pub candidate: Option<String>,
    /// The same as a report would call it, in lower case. Failing a `candidate`, the id may tell.
    pub name: Option<String>,
    pub record: Record,
}

impl Run {
    /// Whether the run with this id may have tested `name`, which is in lower case.
    pub(crate) fn may_be_of(&self, id: &str, name: &str) -> bool {
        let label = self.candidate.as_deref().unwrap_or(id);
        self.name.is_none() || label.to_lowercase().contains(name)
    }

    pub(crate) fn succeeded(&self) -> bool {
        let status = Plain::of(&self.status).text.to_lowercase();
        SUCCESSES.contains(&status.trim_matches([' ', '.']))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Runs {
    by_id: BTreeMap<String, Run>,
    shapes: BTreeSet<String>,
    by_name: BTreeMap<String, Vec<String>>,
}

impl Runs {
    /// Adds the record, or the list of records, that a file holds.
    pub(crate) fn add(&mut self, json: &str) -> Result<()> {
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
        let candidate = text("candidate");
        let name = names_in(candidate.as_ref().unwrap_or(&id)).next();
        if let Some(name) = &name {
            self.by_name.entry(name.clone()).or_default().push(id.clone());
        }
        let title = candidate.as_ref().unwrap_or(&id);
        let tested =
            Some(names_in(title).collect::<Vec<_>>().join("-")).filter(|it| !it.is_empty());
        let words =
            names_in(title).chain(names_in(&id)).flat_map(|word| Term::all(&word)).collect();
        let topic = Topic { text: title.clone(), words, names: tested.into_iter().collect() };
        let mut record = Record::new(topic, lines);
        record.words.extend(Term::all(&id));
        self.by_id.insert(id, Run { status, candidate, name, record });
        Ok(())
    }

    pub(crate) fn get(&self, id: &str) -> Option<&Run> {
        self.by_id.get(id)
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    /// The runs that tested what a report calls `word`.
    pub(crate) fn of(&self, word: &str) -> impl Iterator<Item = (&str, &Run)> + use<'_> {
        let ids = self.by_name.get(&word.to_lowercase()).into_iter().flatten();
        ids.filter_map(|id| Some((id.as_str(), self.get(id)?)))
    }

    pub(crate) fn have_tested(&self, word: &str) -> bool {
        self.of(word).next().is_some()
    }

    /// Whether `word` is built like the id of a run, and so is meant as one.
    pub(crate) fn has_one_like(&self, word: &str) -> bool {
        self.shapes.contains(&shape(word))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Run)> {
        self.by_id.iter().map(|(id, run)| (id.as_str(), run))
    }
}

/// `caddy` for `docker.io/library/caddy:2.8` and for `20260312-caddy`, but nothing for `run-07`.
pub(crate) fn names_in(label: &str) -> impl Iterator<Item = String> {
    let last = label.rsplit('/').next().unwrap_or(label);
    let words = last.split(':').take(1).flat_map(|name| name.split(|c: char| !c.is_alphanumeric()));
    let is_name = |word: &&str| {
        word.len() > 2 && word.starts_with(char::is_alphabetic) && !read::means_test(word)
    };
    words.filter(is_name).map(str::to_lowercase)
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
