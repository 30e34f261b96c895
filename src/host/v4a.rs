//! The edits that a V4A patch makes.

use super::patch::{self, Header};
use crate::engine::edit::{Edit, Step};

pub(super) fn edits(patch: &str) -> Option<Vec<Edit<'_>>> {
    let has = |line: &str, marker: &str| {
        ["*** ", "***"].iter().any(|stars| line.contains(&format!("{stars}{marker}")))
    };
    let is_begin = |line: &&str| has(line, "Begin Patch");
    let lines: Vec<_> =
        patch.split('\n').take_while(|line| is_begin(line) || !has(line, "End Patch")).collect();
    let lines = lines.rsplit(is_begin).next()?;

    let mut edits = Vec::new();
    for file in lines.chunk_by(|_, next| patch::header(next).is_none()) {
        let (first, body) = file.split_first()?;
        match patch::header(first) {
            Some(Header::Add(path)) => {
                let added: Vec<_> = body.iter().filter_map(|line| line.strip_prefix('+')).collect();
                edits.push(Edit { path, steps: vec![Step::Set(added.join("\n"))] });
            }
            Some(Header::Update(path)) => {
                let hunks = body.chunk_by(|_, next| !next.starts_with("@@"));
                edits.push(Edit { path, steps: hunks.filter_map(hunk).collect() });
            }
            Some(Header::Move { .. }) => return None,
            Some(Header::Delete(_)) | None => {}
        }
    }
    Some(edits)
}

/// `None` for a hunk that changes nothing.
fn hunk(lines: &[&str]) -> Option<Step> {
    let (mut old, mut new, mut has_hint) = (Vec::new(), Vec::new(), false);
    for line in lines.iter().filter(|line| !line.is_empty() && !line.starts_with('\\')) {
        match line.split_at_checked(1) {
            _ if line.starts_with("@@") => has_hint = line[2..].contains("@@"),
            Some(("+", added)) => new.push(added),
            Some(("-", removed)) => old.push(removed),
            _ => {
                let context = line.strip_prefix(' ').unwrap_or(line);
                old.push(context);
                new.push(context);
            }
        }
    }
    if old == new {
        return None;
    }
    let is_appended = old.is_empty() && !has_hint;
    let (old, new) = (old.join("\n"), new.join("\n"));
    Some(if is_appended {
        Step::Append(new)
    } else {
        Step::Replace { old, new, everywhere: false }
    })
}
