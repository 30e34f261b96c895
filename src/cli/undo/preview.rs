//! A plan and its outcome, as the owner sees them.

use std::io;

use serde_json::{Value, json};
use similar::TextDiff;

use crate::cli::output;
use crate::engine::machine::Kind;
use crate::engine::policy::{Facts, Keep};
use crate::engine::text::spelling;
use crate::home::Home;
use crate::undo::{Content, Plan, Restored, Step, UndoStore};

const MAX_COMPARED_BYTES: u64 = 1 << 20;
const DIFF_PATIENCE: std::time::Duration = std::time::Duration::from_secs(2);
/// The agent's new files are many after a build, and none is touched.
const CREATED_SHOWN: usize = 10;

fn action(step: &Step) -> &'static str {
    match (&step.version.content, &step.present) {
        (Content::Absent, _) => "remove",
        (_, None) => "recreate",
        (Content::Untouched, _) => "set mode",
        _ => "restore",
    }
}

/// With a `store`, each change is shown line by line.
pub(super) fn show(
    plan: &Plan,
    store: Option<&UndoStore>,
    facts: &Facts,
    home: &Home,
) -> io::Result<()> {
    let shown = |path: &str| output::from_home(&spelling::shown(path), home);
    let row = |label: &str, text: String| output::line(format_args!("{label:<9} {text}"));
    for step in &plan.steps {
        row(action(step), shown(&step.version.path))?;
        store.and_then(|store| difference(step, store, facts)).map(output::line).transpose()?;
    }
    plan.refs.iter().try_for_each(|step| row("restore", step.to_string()))?;
    for path in &plan.changed_since {
        row(
            "skip",
            format!("{} (changed after the agent's last call; --force restores it)", shown(path)),
        )?;
    }
    for (path, why) in &plan.unsaved {
        row("not saved", format!("{} ({why})", shown(path)))?;
    }
    if plan.created.is_empty() {
        return Ok(());
    }
    let created: Vec<_> = plan.created.iter().map(|path| shown(path)).collect();
    row("leave", format!("{} (created by the agent)", output::some_of(&created, CREATED_SHOWN)))
}

/// From what is there to what would be.
fn difference(step: &Step, store: &UndoStore, facts: &Facts) -> Option<String> {
    let Step { version, present } = step;
    if !matches!(version.content, Content::Stored(_) | Content::Committed { .. } | Content::Absent)
    {
        return None;
    }
    let now = match present.as_ref().filter(|entry| entry.kind == Kind::File) {
        Some(entry) if facts.keep(&version.path, entry) == Keep::Secret => {
            return Some("  (a secret)".into());
        }
        Some(_) => facts.machine().read(&version.path, MAX_COMPARED_BYTES + 1).ok()?,
        None => Vec::new(),
    };
    let texts = [now, store.bytes_of(version).ok()?].map(|bytes| {
        String::from_utf8(bytes)
            .ok()
            .filter(|it| it.len() as u64 <= MAX_COMPARED_BYTES && !it.contains('\0'))
    });
    let [Some(now), Some(saved)] = texts else {
        return Some("  (not text, or too large to compare)".into());
    };
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&now, &saved);
    let diff = diff.unified_diff().header("now", "restored").to_string();
    Some(if diff.is_empty() {
        format!("  (mode {:o})", version.mode)
    } else {
        diff.replace("\r\n", "\n").trim_end().into()
    })
}

pub(super) fn show_outcome(restored: &Restored, home: &Home) -> io::Result<()> {
    let shown = |path: &str| output::from_home(&spelling::shown(path), home);
    for (path, aside) in &restored.moved_aside {
        output::line(format_args!("What stood at {} is now {}.", shown(path), shown(aside)))?;
    }
    for (path, error) in &restored.failures {
        output::warn(format_args!("{} was not restored: {error:#}", shown(path)));
    }
    let done = if restored.failures.is_empty() { "Restored" } else { "The rest is restored" };
    output::line(format_args!(
        "{done}. `{}` takes this back.",
        home.command(&format!("undo {}", restored.id))
    ))
}

pub(super) fn json(plan: &Plan, restored: Option<&Restored>) -> Value {
    let shown = |paths: &[String]| {
        Vec::from_iter(paths.iter().map(|path| spelling::shown(path).into_owned()))
    };
    let step = |it: &Step| json!({"path": spelling::shown(&it.version.path), "action": action(it)});
    let unsaved =
        plan.unsaved.iter().map(|(path, why)| json!({"path": spelling::shown(path), "why": why}));
    let failures = restored.iter().flat_map(|it| &it.failures);
    let failures = failures
        .map(|(path, error)| json!({"path": spelling::shown(path), "why": format!("{error:#}")}));
    json!({
        "restored": restored.is_some(),
        "id": restored.map(|it| &it.id),
        "files": Vec::from_iter(plan.steps.iter().map(step)),
        "refs": plan.refs,
        "skipped": shown(&plan.changed_since),
        "not_saved": Vec::from_iter(unsaved),
        "created": shown(&plan.created),
        "moved_aside": Vec::from_iter(restored.iter().flat_map(|it| &it.moved_aside).map(|it| spelling::shown(&it.1))),
        "failed": Vec::from_iter(failures),
    })
}
