//! Editing the `hooks` of a JSON settings file, and leaving every other byte of it alone.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstRootNode};
use serde_json::{Value, json};

use super::Site;
use super::hooks::is_ours;
use crate::home::Home;
use crate::install::backups;
use crate::install::changes::Changes;
use crate::{config, sys};

const BOM: char = '\u{feff}';
/// JSON with comments, which is the most that any host reads.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Each event with Herma's group of hooks for it.
pub(super) type Groups = Vec<(&'static str, Value)>;

pub(super) fn read(path: &Path) -> Result<Option<String>> {
    let text = sys::fs::read(path, config::MAX_BYTES)?.map(String::from_utf8).transpose();
    text.with_context(|| format!("{} is not UTF-8", path.display()))
}

pub(super) fn parse(text: &str) -> Result<Value> {
    Ok(tree(text)?.to_serde_value().unwrap_or_default())
}

fn tree(text: &str) -> Result<CstRootNode> {
    Ok(CstRootNode::parse(text.trim_start_matches(BOM), &SYNTAX)?)
}

pub(super) fn groups(site: &Site, home: &Home) -> Result<Groups> {
    site.events().map(|it| Ok((it.event, json!({"hooks": site.entries(&it, home)?})))).collect()
}

/// The groups of an event's hooks in `settings`.
pub(super) fn listed<'a>(settings: &'a Value, event: &str) -> &'a [Value] {
    let groups = settings.get("hooks").and_then(|hooks| hooks.get(event)?.as_array());
    groups.map_or(&[], Vec::as_slice)
}

pub(super) fn rewire(
    site: &Site,
    changes: &mut Changes,
    home: &Home,
    is_wanted: bool,
) -> Result<()> {
    let (file, groups) = (site.file(), groups(site, home)?);
    let current = read(&file)?;
    let edit = |text: Option<&str>, groups: &[_]| {
        let text = with_only(text.unwrap_or_default(), groups);
        text.with_context(|| format!("cannot edit {}", file.display()))
    };
    let name = format!("{}-{}", site.agent.name, file.file_name().unwrap_or_default().display());
    // Starting from the file as it was before the install gives back the owner's very bytes.
    let is_original = |old: &Option<String>| {
        edit(old.as_deref(), &groups).ok() == current
            && old.as_ref().is_none_or(|old| edit(Some(old), &[]).is_ok_and(|it| it == *old))
    };
    let text = if is_wanted {
        Some(edit(current.as_deref(), &groups)?)
    } else {
        // There is no backup of a file that did not exist.
        let copies = backups::of(home, &name).filter_map(|path| read(&path).ok()).chain([None]);
        match { copies }.find(is_original) {
            Some(original) => original,
            None => current.as_deref().map(|text| edit(Some(text), &[])).transpose()?,
        }
    };
    if text.is_none() && current.is_some() {
        changes.prune(site.folder.clone());
    }
    if text == current { Ok(()) } else { backups::edit(changes, home, &file, &name, text) }
}

/// `text` with these groups, and no other hook of Herma's.
fn with_only(text: &str, wanted: &[(&str, Value)]) -> Result<String> {
    let root = tree(text)?;
    if wanted.is_empty() && root.object_value().and_then(|it| it.object_value("hooks")).is_none() {
        return Ok(text.into());
    }
    let settings = root.object_value_or_create().context("it holds no JSON object")?;
    let hooks = settings.object_value_or_create("hooks").context("`hooks` is not an object")?;
    let mut has_emptied = false;
    for event in hooks.properties() {
        let Some(groups) = event.array_value() else { continue };
        let name = event.decoded_name().unwrap_or_default();
        let kept = wanted.iter().find(|(event, _)| *event == name).map(|(_, group)| group);
        if replace_ours(&groups, kept) && groups.elements().is_empty() {
            event.remove();
            has_emptied = true;
        }
    }
    for (event, group) in wanted {
        let groups = hooks.array_value_or_create(event);
        let groups = groups.with_context(|| format!("`hooks.{event}` is not a list"))?;
        if !groups.elements().iter().any(|it| it.to_serde_value().as_ref() == Some(group)) {
            groups.append(input(group));
        }
    }
    if let Some(hooks) =
        settings.get("hooks").filter(|_| has_emptied && hooks.properties().is_empty())
    {
        hooks.remove();
    }
    let bom = text.get(..text.len() - text.trim_start_matches(BOM).len()).unwrap_or_default();
    let edited = format!("{bom}{root}");
    let read_back = parse(&edited)?;
    ensure!(
        wanted.iter().all(|(event, group)| listed(&read_back, event).contains(group)),
        "a key stands twice in it, and the later one hides the hooks"
    );
    Ok(edited)
}

/// Takes Herma's hooks out of `groups`, and says whether there were any. `wanted` gets the place
/// of the first, because Codex knows the hooks that it trusts by their positions.
fn replace_ours(groups: &CstArray, mut wanted: Option<&Value>) -> bool {
    let is_ours = |entry: &CstNode| entry.to_serde_value().is_some_and(|it| is_ours(&it));
    let mut found = false;
    for group in groups.elements().iter().filter_map(CstNode::as_object) {
        let entries = group.array_value("hooks").map(|it| it.elements()).unwrap_or_default();
        let (ours, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_ours);
        found |= !ours.is_empty();
        if ours.is_empty() || !others.is_empty() {
            ours.into_iter().for_each(CstNode::remove);
            continue;
        }
        match wanted.take() {
            Some(wanted) if group.to_serde_value().as_ref() == Some(wanted) => {}
            Some(wanted) => drop(group.replace_with(input(wanted))),
            None => group.remove(),
        }
    }
    found
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
