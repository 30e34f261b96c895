//! What a call establishes about a file or a value, and what a prerequisite with `same` needs.

use std::path::Path;

use serde_json::Value;

use super::activity::Activity;
use crate::engine::text::of_json;
use crate::event::names::{PATH, READ_FILE};
use crate::validate::config::Step;

/// That the step `needs` was taken for `subject`. Only its digest is ever stored.
pub(crate) fn fact(needs: &Step, subject: &str) -> String {
    let by_reading = is_reading(needs).then(|| READ_FILE.to_owned());
    format!("{}\0{:?}\0{subject}", by_reading.unwrap_or_else(|| needs.key()), needs.same)
}

/// That the agent has changed this file.
pub(super) fn edited(path: &Path) -> String {
    format!("edited\0{}", text(path))
}

/// That the agent has been told of this uncommitted file.
pub(super) fn told(path: &str) -> String {
    format!("told\0{path}")
}

/// The subjects for which a successful call has taken the step `needs`.
pub(crate) fn established(needs: &Step, activity: &Activity) -> Vec<String> {
    let mut subjects = Vec::new();
    if is_reading(needs) {
        // Whoever wrote a file knows what is in it.
        let written = activity.edits.iter().filter(|edit| !edit.removes).map(|edit| &edit.path);
        subjects.extend(activity.shown.iter().chain(written).map(text));
    }
    if !needs.occurrences(activity).is_empty() {
        subjects.extend(named(needs, activity));
    }
    subjects
}

/// The subjects for which `needs` must have been taken before this call.
pub(crate) fn needed(needs: &Step, activity: &Activity) -> Vec<String> {
    if needs.same.as_deref() != Some(PATH) {
        return named(needs, activity);
    }
    activity.targets.iter().filter(|file| file.exists).map(|file| text(&file.path)).collect()
}

fn is_reading(needs: &Step) -> bool {
    needs.same.as_deref() == Some(PATH)
        && needs.alternatives.iter().any(|way| way.tool == READ_FILE && way.args.is_empty())
}

/// What a call has in the argument that `same` names. A patch may name several paths.
fn named(needs: &Step, activity: &Activity) -> Vec<String> {
    let Some(key) = needs.same.as_deref() else { return Vec::new() };
    if key == PATH {
        return activity.targets.iter().map(|file| text(&file.path)).collect();
    }
    match activity.call.argument(key) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(items)) => items.iter().map(of_json).collect(),
        Some(value) => vec![of_json(value)],
    }
}

fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().into()
}
