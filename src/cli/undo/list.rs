//! `herma undo` without an argument: what can be brought back.

use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::Args;
use crate::cli::output;
use crate::engine::text::{self, spelling};
use crate::home::Home;
use crate::undo::{Content, Occasion, Save, UndoStore};

const LATEST: usize = 20;
const FILES_SHOWN: usize = 3;

#[derive(Serialize)]
struct Listed<'a> {
    id: &'a str,
    time: Timestamp,
    session: &'a str,
    kind: Occasion,
    call: &'a str,
    /// The folders that it holds whole.
    workspaces: Vec<String>,
    /// For a workspace, those that git could not restore.
    files: Vec<String>,
    refs: bool,
}

fn listed<'a>(save: &'a Save, store: &UndoStore) -> Option<Listed<'a>> {
    let in_trees = save.trees.iter().flat_map(|tree| store.listed(tree).unwrap_or_default());
    let versions =
        save.files.iter().cloned().chain(in_trees).filter(|version| match version.content {
            Content::Absent => save.occasion == Occasion::Undo,
            Content::Unsaved(_) | Content::Folder => false,
            _ => true,
        });
    let listed = Listed {
        id: &save.id,
        time: save.time,
        session: &save.session,
        kind: save.occasion,
        call: &save.call,
        workspaces: save.trees.iter().map(|tree| spelling::shown(&tree.top).into()).collect(),
        files: versions.map(|version| spelling::shown(&version.path).into()).collect(),
        refs: save.holds_refs(),
    };
    (!listed.files.is_empty() || !listed.workspaces.is_empty() || listed.refs).then_some(listed)
}

pub(super) fn run(args: &Args, saves: &[Save], store: &UndoStore, home: &Home) -> Result<ExitCode> {
    let most = if args.all || args.json { usize::MAX } else { LATEST };
    let latest: Vec<_> =
        saves.iter().rev().filter_map(|save| listed(save, store)).take(most).collect();
    if args.json {
        output::json(&latest)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut session = None;
    for save in latest.iter().rev() {
        if save.kind != Occasion::Undo && session.replace(save.session) != Some(save.session) {
            output::line(format_args!("Session {}", text::one_line(save.session, 100)))?;
        }
        let paths =
            |paths: &[String]| Vec::from_iter(paths.iter().map(|it| output::from_home(it, home)));
        let (workspaces, mut files) = (paths(&save.workspaces), paths(&save.files));
        files.extend(save.refs.then(|| "branches and stashes".into()));
        let what = match save.kind {
            Occasion::Turn => format!("all of {}", output::some_of(&workspaces, FILES_SHOWN)),
            _ => output::some_of(&files, FILES_SHOWN),
        };
        let (time, call) = (save.time.strftime("%F %R"), text::one_line(save.call, 70));
        output::line(format_args!("  {}  {time}  before {call}\n{:30}{what}", save.id, ""))?;
    }
    output::line(match latest.len() {
        0 => "Nothing has been saved yet.",
        LATEST if !args.all => {
            "\nTimes are in UTC, and --all shows earlier saves. `herma undo ID` shows a preview and asks."
        }
        _ => "\nTimes are in UTC. `herma undo ID` shows a preview and asks.",
    })?;
    Ok(ExitCode::SUCCESS)
}
