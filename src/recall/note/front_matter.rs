//! A note's front matter. Each entry is read alone, so that a broken one spoils no other.

use serde_json::Value;

use crate::engine::text;
use crate::yaml;

#[derive(Default)]
pub(super) struct FrontMatter {
    pub title: Option<String>,
    pub aliases: Vec<String>,
    pub tags: Vec<String>,
    pub is_private: bool,
    /// The other entries, as written.
    pub properties: String,
}

impl FrontMatter {
    /// The front matter of `note`, and the text after it.
    pub(super) fn split_off(note: &str) -> (Self, &str) {
        let mut front = Self { is_private: is_private_in_toml(note), ..Self::default() };
        let Some((lines, body)) = split(note) else { return (front, note) };
        for entry in entries(lines) {
            let (key, written) = entry.split_once(':').unwrap_or_default();
            match &*bare(key).to_lowercase() {
                "title" => front.title = values(written).into_iter().next(),
                "aliases" | "alias" => front.aliases.extend(list(written, &[','])),
                "tags" | "tag" => front.tags.extend(list(written, &[',', ' '])),
                _ => front.properties.push_str(entry),
            }
        }
        // Line by line, so that the mark holds however it is nested or indented.
        front.is_private = lines.lines().any(marks_private);
        (front, body)
    }
}

fn split(note: &str) -> Option<(&str, &str)> {
    let (opening, rest) = note.trim_start().split_once('\n')?;
    let first = rest.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'))?;
    if opening.trim_end() != "---" {
        return None;
    }
    let start_of = |wanted: fn(&str) -> bool| {
        let before = rest.split_inclusive('\n').take_while(|line| !wanted(line.trim_end()));
        rest.split_at(before.map(str::len).sum())
    };
    let (lines, closed) = start_of(|line| line == "---" || line == "...");
    if !closed.is_empty() && (lines.contains(':') || lines.trim().is_empty()) {
        return Some((lines, closed.split_once('\n').unwrap_or_default().1));
    }
    // Never closed: it ends with its paragraph.
    first.contains(':').then(|| start_of(str::is_empty))
}

/// Each line that starts a key, with the lines that belong to it.
fn entries(mut lines: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut each = lines.split_inclusive('\n');
        let first = each.next()?.len();
        let more = each.take_while(|line| line.starts_with([' ', '\t', '\n', '-', ']']));
        let (entry, rest) = lines.split_at(first + more.map(str::len).sum::<usize>());
        lines = rest;
        Some(entry)
    })
}

/// What YAML makes of a value, or else its text.
fn values(written: &str) -> Vec<String> {
    let value = yaml::read(&format!("key:{written}")).ok().and_then(|mut all| all.remove("key"));
    let all = match value {
        Some(Value::Array(items)) => {
            items.iter().filter(|item| !item.is_null()).map(text::of_json).collect()
        }
        Some(Value::String(one)) => vec![one],
        // Unquoted, `#tag` is a comment to YAML and a tag to its writer.
        _ => written.lines().map(|line| bare(line).into()).collect(),
    };
    all.into_iter().filter(|value: &String| !value.trim().is_empty()).collect()
}

fn list(written: &str, separators: &[char]) -> Vec<String> {
    let values = values(written);
    let items = values.iter().flat_map(|value| value.split(separators)).map(bare);
    items.filter(|item| !item.is_empty()).map(Into::into).collect()
}

fn bare(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "\"'[]{},#-".contains(c))
}

/// Front matter between `+++` lines stays text, but its mark holds.
fn is_private_in_toml(note: &str) -> bool {
    let lines = note.trim_start().strip_prefix("+++").unwrap_or_default().lines();
    lines.take_while(|line| line.trim() != "+++").any(|line| marks_private(&line.replace('=', ":")))
}

fn marks_private(line: &str) -> bool {
    let line = line.to_lowercase();
    let (key, value) = line.split_once(':').unwrap_or_default();
    let value = bare(value.split(" #").next().unwrap_or_default());
    let is_no = matches!(value, "false" | "no" | "off" | "0");
    match bare(key) {
        "private" => !is_no && !value.is_empty(),
        "visibility" => value == "private",
        "recall" => is_no,
        _ => false,
    }
}
