//! The files that a call shows, edits and is pointed at.
//!
//! Where the terminal's directory is unknown a path stays relative, so that a read and a patch that
//! spell it alike still agree.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::commands::Run;
use crate::engine::effects::{Action, Effect, Lowered, Site, Verb, paths};
use crate::engine::packs::Hazard;
use crate::engine::path::PathPattern;
use crate::engine::text::spelling;
use crate::engine::value::Value;
use crate::event::ToolCall;
use crate::event::names::PATH;
use crate::session::Tracker;

/// The programs with which one reads a file, as opposed to searching or counting it.
const READERS: [&str; 11] =
    ["cat", "sed", "head", "tail", "nl", "awk", "less", "more", "bat", "batcat", "tac"];

pub(crate) struct Edit {
    pub path: PathBuf,
    /// Where the command that makes it begins in the script.
    pub at: usize,
    pub removes: bool,
}

pub(crate) struct FileTarget {
    pub path: PathBuf,
    pub exists: bool,
}

impl Edit {
    /// Keeping a command's output changes nothing that a step has checked.
    pub(crate) fn is_log(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "log")
    }
}

pub(crate) fn shown(tracker: &Tracker, lowered: &Lowered) -> Vec<PathBuf> {
    let with = |verb| lowered.effects.iter().filter(move |effect| effect.verb == verb);
    let reaching: BTreeSet<_> = with(Verb::Show).filter_map(path).collect();
    let is_reader =
        |effect: &&Effect| effect.program().is_some_and(|name| READERS.contains(&&*name));
    let read =
        with(Verb::Read).filter(is_reader).filter_map(path).filter(|path| reaching.contains(path));
    let expanded = read.flat_map(|path| match path.has_wildcard() {
        true => {
            paths::matches_of(&tracker.machine, &path).iter().map(|it| spelling::path(it)).collect()
        }
        false => vec![as_path(&path)],
    });
    expanded.collect()
}

pub(crate) fn edits(lowered: &Lowered, runs: &[Run]) -> Vec<Edit> {
    let offsets: BTreeSet<_> = runs.iter().map(|run| run.at).collect();
    let edit = |effect: &Effect| {
        let removes = matches!(effect.verb, Verb::Delete | Verb::Move);
        let mut at = effect.span.start;
        // In `cargo test | tee out.txt` the file is written by the step, not after it.
        if effect.program().as_deref() == Some("tee") {
            at = offsets.range(..at).next_back().copied().unwrap_or(at);
        }
        let changes = removes || effect.verb.writes() || changes_unnamed_files(effect);
        let path = path(effect).filter(|_| changes)?;
        Some(Edit { path: as_path(&path), at, removes })
    };
    lowered.effects.iter().filter_map(edit).collect()
}

/// A patch, an archive, a merge or a reset says only in which folder it changes files.
fn changes_unnamed_files(effect: &Effect) -> bool {
    let unpacks = effect.verb == Verb::Create && effect.location().is_some_and(|at| at.tree);
    unpacks || effect.verb == Hazard::DISCARD_WORK.into()
}

/// What the call changes, or else what its `path` argument names.
pub(crate) fn targets(call: &ToolCall, tracker: &Tracker, lowered: &Lowered) -> Vec<FileTarget> {
    let target = |effect: &Effect| {
        // Where the file cannot be looked for, only creating it says that it is not there.
        let exists = effect
            .local_path()
            .map_or(effect.verb != Verb::Write, |path| spelling::path(path).is_file());
        Some(FileTarget { path: as_path(&path(effect)?), exists })
    };
    let changes =
        |effect: &&Effect| effect.verb.writes() || matches!(effect.verb, Verb::Delete | Verb::Move);
    let changed: Vec<_> = lowered.effects.iter().filter(changes).filter_map(target).collect();
    match call.argument(PATH).and_then(|path| path.as_str()).filter(|_| changed.is_empty()) {
        Some(path) => {
            let named = Action::File { verb: Verb::Read, path: Value::literal(path) };
            tracker.lower(&[named]).effects.iter().filter_map(target).collect()
        }
        None => changed,
    }
}

fn path(effect: &Effect) -> Option<PathPattern> {
    let at = effect.location().filter(|at| matches!(at.site, Site::Local | Site::Backend(_)))?;
    let path = at.path.after_unknown_start().unwrap_or_else(|| at.path.clone());
    (!path.is("")).then_some(path)
}

fn as_path(pattern: &PathPattern) -> PathBuf {
    pattern.exact().map_or_else(|| pattern.to_string().into(), spelling::path)
}
