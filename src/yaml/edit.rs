//! Changes YAML text until it reads as the wanted data.
//!
//! One small edit is made at a time, and a second parser reads the result. So an edit that leaks
//! through an anchor is seen and undone where it leaked, and a wrong one is never saved.

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};
use yaml_edit::{Document, Mapping, Sequence, YamlFile, YamlNode};

use super::read;

/// Far more edits than any wiring takes.
const MAX_EDITS: usize = 200;

pub(crate) fn rewrite(text: &str, wanted: &Map<String, Value>) -> Result<String> {
    let mut text = text.to_owned();
    for _ in 0..MAX_EDITS {
        let found = read(&text)?;
        if found == *wanted {
            return Ok(text);
        }
        let file: YamlFile = text.parse()?;
        match file.document().and_then(|document| document.as_mapping()) {
            Some(root) => {
                edit_mapping(&root, &found, wanted)?;
                text = with_comments_of(&text, file.to_string())?;
            }
            None => text = first_settings(&text, wanted),
        }
    }
    bail!("the edits did not give the intended settings")
}

/// A removed entry takes its comments along. This puts them back where it stood.
fn with_comments_of(before: &str, mut after: String) -> Result<String> {
    let mut lost = comments(before)?;
    for kept in comments(&after)? {
        lost.iter().position(|comment| *comment == kept).map(|index| lost.remove(index));
    }
    let lines = before.split_inclusive('\n').zip(after.split_inclusive('\n'));
    let unchanged = lines.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum();
    after.insert_str(unchanged, &lost.concat());
    Ok(after)
}

fn comments(text: &str) -> Result<Vec<String>> {
    Ok(text
        .parse::<YamlFile>()?
        .comments()
        .map(|comment| format!("{}\n", comment.text()))
        .collect())
}

/// Starts the settings of a file that holds only comments, or a bare `null`.
fn first_settings(text: &str, wanted: &Map<String, Value>) -> String {
    let kept = text.lines().filter(|line| !matches!(line.trim(), "null" | "~" | "..."));
    kept.map(|line| format!("{line}\n")).collect::<String>() + &block(&wanted.clone().into())
}

fn edit_mapping(
    node: &Mapping,
    found: &Map<String, Value>,
    wanted: &Map<String, Value>,
) -> Result<()> {
    let Some(key) =
        wanted.keys().chain(found.keys()).find(|key| found.get(*key) != wanted.get(*key))
    else {
        return Ok(());
    };
    let entry = node.find_all_entries_by_key(key).last();
    let Some(value) = wanted.get(key) else {
        let last = node.find_all_entries_by_key(key).count().saturating_sub(1);
        node.remove_nth_occurrence(key, last);
        return Ok(());
    };
    match (entry.as_ref().and_then(|entry| entry.value_node()), found.get(key), value) {
        (Some(YamlNode::Mapping(inner)), Some(Value::Object(found)), Value::Object(wanted))
            if !found.is_empty() =>
        {
            edit_mapping(&inner, found, wanted)?;
        }
        (Some(YamlNode::Sequence(inner)), Some(Value::Array(found)), Value::Array(wanted))
            if !found.is_empty() =>
        {
            edit_sequence(&inner, found, wanted)?;
        }
        _ => {
            let is_flow = node.is_flow_style();
            let value = parsed(&if is_flow { flow(value) } else { block(value) })?;
            match entry {
                Some(entry) => entry.set_value(value, is_flow),
                None => node.set(key, value),
            }
        }
    }
    Ok(())
}

/// Appends before it removes, because an emptied block sequence would lose its style.
fn edit_sequence(node: &Sequence, found: &[Value], wanted: &[Value]) -> Result<()> {
    let mut missing = wanted.iter().peekable();
    let surplus: Vec<_> = (0..)
        .zip(found)
        .filter_map(|(index, item)| missing.next_if_eq(&item).is_none().then_some(index))
        .collect();
    if let Some(item) = missing.next() {
        node.push(parsed(&flow(item))?);
    } else if let Some(&index) = surplus.first() {
        node.remove(index);
    }
    Ok(())
}

fn parsed(text: &str) -> Result<YamlNode> {
    let document: Document = text.parse()?;
    (document.as_mapping().map(YamlNode::Mapping))
        .or_else(|| document.as_sequence().map(YamlNode::Sequence))
        .or_else(|| document.as_scalar().map(YamlNode::Scalar))
        .context("a new value cannot be written")
}

/// Mappings and lists over several lines, each item of a list on one.
fn block(value: &Value) -> String {
    match value {
        Value::Object(entries) if !entries.is_empty() => (entries.iter())
            .map(|(key, value)| match block(value) {
                lines if lines.ends_with('\n') => {
                    let indented: String =
                        lines.lines().map(|line| format!("  {line}\n")).collect();
                    format!("{}:\n{indented}", string(key))
                }
                scalar => format!("{}: {scalar}\n", string(key)),
            })
            .collect(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| format!("- {}\n", flow(item))).collect()
        }
        other => flow(other),
    }
}

fn flow(value: &Value) -> String {
    match value {
        Value::Object(entries) => {
            let entries =
                entries.iter().map(|(key, value)| format!("{}: {}", string(key), flow(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => string(text),
        other => other.to_string(),
    }
}

/// Bare only where no version of YAML could take it for anything but a string.
fn string(text: &str) -> String {
    let is_word = !text.is_empty() && text.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
    let is_keyword =
        matches!(text, "y" | "n" | "yes" | "no" | "on" | "off" | "true" | "false" | "null");
    if is_word && !is_keyword { text.into() } else { Value::from(text).to_string() }
}
