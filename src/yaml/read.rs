//! Reads YAML the way PyYAML does: a repeated key's last value wins, `<<` merges, and custom tags,
//! control characters and collections as keys are errors.

use std::collections::HashMap;
use std::str::Chars;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};
use yaml_rust2::parser::Parser;
use yaml_rust2::scanner::TScalarStyle;
use yaml_rust2::{Event, Yaml};

const MAX_DEPTH: usize = 100;
/// Aliases of aliases multiply, so a small file could otherwise fill the memory.
const MAX_NODES: usize = 1_000_000;

/// The settings in `text`. A file without any is an empty mapping.
pub(crate) fn read(text: &str) -> Result<Map<String, Value>> {
    if let Some(offset) = text.find(|c: char| c.is_control() && !c.is_whitespace()) {
        bail!("line {} holds a control character", crate::engine::text::position(text, offset).0);
    }
    let mut reader =
        YamlReader { parser: Parser::new_from_str(text), anchors: HashMap::new(), nodes: 0 };
    let mut documents = Vec::new();
    loop {
        match reader.parser.next_token()?.0 {
            Event::StreamEnd => break,
            Event::DocumentStart => documents.extend(reader.node(0)?),
            _ => {}
        }
    }
    ensure!(documents.len() < 2, "it holds more than one YAML document");
    match documents.pop() {
        None | Some(Value::Null) => Ok(Map::new()),
        Some(Value::Object(settings)) => Ok(settings),
        Some(_) => bail!("it is not a mapping of settings"),
    }
}

struct YamlReader<'a> {
    parser: Parser<Chars<'a>>,
    /// Each anchored value, and how many nodes it has.
    anchors: HashMap<usize, (Value, usize)>,
    nodes: usize,
}

impl YamlReader<'_> {
    /// The next value, or `None` at the end of a collection.
    fn node(&mut self, depth: usize) -> Result<Option<Value>> {
        ensure!(depth < MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");
        ensure!(self.nodes < MAX_NODES, "it expands to more than {MAX_NODES} values");
        let before = self.nodes;
        self.nodes += 1;
        let (event, place) = self.parser.next_token()?;
        let (value, anchor) = match event {
            Event::Scalar(.., Some(tag))
            | Event::SequenceStart(_, Some(tag))
            | Event::MappingStart(_, Some(tag))
                if tag.handle == "!" || tag.suffix.starts_with("python/") =>
            {
                bail!("line {} has the unknown tag `{}`", place.line(), tag.suffix)
            }
            Event::Scalar(text, TScalarStyle::Plain, anchor, _) => (plain(text), anchor),
            Event::Scalar(text, _, anchor, _) => (text.into(), anchor),
            Event::SequenceStart(anchor, _) => (self.items(depth)?.into(), anchor),
            Event::MappingStart(anchor, _) => {
                let entries = mapping(self.items(depth)?).with_context(|| {
                    format!("the mapping at line {} has a collection for a key", place.line())
                })?;
                (entries.into(), anchor)
            }
            Event::Alias(anchor) => {
                let (value, nodes) =
                    self.anchors.get(&anchor).context("a value contains itself")?;
                self.nodes += nodes;
                return Ok(Some(value.clone()));
            }
            _ => return Ok(None),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, (value.clone(), self.nodes - before));
        }
        Ok(Some(value))
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Value>> {
        std::iter::from_fn(|| self.node(depth + 1).transpose()).collect()
    }
}

fn plain(text: String) -> Value {
    match Yaml::from_str(&text) {
        Yaml::Null => Value::Null,
        Yaml::Boolean(value) => value.into(),
        Yaml::Integer(value) => value.into(),
        number @ Yaml::Real(_) => number.as_f64().into(),
        _ => text.into(),
    }
}

fn mapping(keys_and_values: Vec<Value>) -> Option<Map<String, Value>> {
    let (mut own, mut merged) = (Map::new(), Vec::new());
    let mut items = keys_and_values.into_iter();
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        match (key.as_str(), value) {
            _ if key.is_array() || key.is_object() => return None,
            (Some("<<"), Value::Array(sources)) => merged.extend(sources),
            (Some("<<"), source) => merged.push(source),
            (name, value) => {
                drop(own.insert(name.map_or_else(|| key.to_string(), Into::into), value))
            }
        }
    }
    for (key, value) in merged.iter().filter_map(Value::as_object).flatten() {
        own.entry(key).or_insert_with(|| value.clone());
    }
    Some(own)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn data(text: &str) -> Value {
        read(text).unwrap().into()
    }

    #[test]
    fn repeated_keys_and_merges_read_as_in_hermes() {
        assert_eq!(data("a: 1\na: 2"), json!({"a": 2}));
        assert_eq!(data("a: &a {x: 1, y: 1}\nb: {y: 2, <<: *a}")["b"], json!({"x": 1, "y": 2}));
        assert_eq!(data("# nothing\n"), json!({}));
    }

    #[test]
    fn multiplying_aliases_are_refused() {
        let level = |n: usize| format!("k{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(10));
        let text = format!("k: &a0 x\n{}", (0..12).map(level).collect::<String>());
        assert!(read(&text).unwrap_err().to_string().contains("expands"));
    }
}
