//! Carrying a plan out. The present state is saved first, and each file is replaced in one step,
//! so a run that is killed loses nothing and can be run again.

use std::fs::{self, OpenOptions, Permissions};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};

use super::UndoStore;
use super::plan::{PATIENCE, Plan, Step};
use super::record::{Content, Occasion, Save, Version, Worth};
use super::timesheet::Ended;
use super::writer::{Need, Writer};
use crate::engine::machine::Kind;
use crate::engine::machine::git::Git;
use crate::engine::path::ancestors;
use crate::engine::policy::Facts;
use crate::engine::text::spelling;
use crate::sys::{self, RealMachine};

const DRAFT: &str = ".herma-undo-draft";

#[derive(Default)]
pub(crate) struct Restored {
    /// The save that takes this undo back.
    pub id: String,
    /// What stood in the way, with its new name.
    pub moved_aside: Vec<(String, String)>,
    /// Each path or ref that did not come back, with the cause.
    pub failures: Vec<(String, anyhow::Error)>,
}

/// With `force`, a file is replaced even if its present content cannot be saved.
pub(crate) fn restore(
    plan: &Plan,
    store: &UndoStore,
    facts: &Facts,
    label: String,
    force: bool,
) -> Result<Restored> {
    let mut save = Save::new(Occasion::Undo, "", label);
    (save.session, save.worth) = (format!("undo {}", save.id), Worth::Owners);
    let session = save.session.clone();
    let mut writer = Writer::open(store, &facts.policy.undo, &session)?;
    writer.held.extend(plan.steps.iter().filter_map(|step| step.version.object()));
    let (mut restored, mut ready) =
        (Restored { id: save.id.clone(), ..Restored::default() }, Vec::new());
    for step in &plan.steps {
        match present_version(step, &mut writer, facts, force) {
            Ok(version) => {
                save.files.push(version);
                ready.push(&step.version);
            }
            Err(error) => restored.failures.push((step.version.path.clone(), error)),
        }
    }
    writer
        .finish(&save)
        .context("nothing was restored, because the present state cannot be saved first")?;
    store.note_call_running(&session)?;

    for step in &plan.refs {
        // A machine remembers what git has said, and each step changes that.
        let machine = &RealMachine::until(Instant::now() + PATIENCE);
        if step.apply(Git { machine, top: &step.top }).is_none() {
            restored
                .failures
                .push((step.to_string(), anyhow!("git refused; it may have pruned the commit")));
        }
    }
    let (removals, others): (Vec<_>, Vec<_>) =
        ready.into_iter().partition(|it| it.content == Content::Absent);
    for version in removals.iter().rev().chain(&others) {
        if let Err(error) = put_back(version, store, &mut restored.moved_aside) {
            restored.failures.push((version.path.clone(), error));
        }
    }
    // Last and from the inside out, because a folder's mode may close it.
    for folder in others.iter().rev().filter(|version| version.content == Content::Folder) {
        if let Err(error) = set_mode(&spelling::path(&folder.path), folder.mode) {
            restored.failures.push((folder.path.clone(), error.into()));
        }
    }
    let _ = store.note_call_ended(&session, Ended::Changing);
    Ok(restored)
}

fn present_version(
    step: &Step,
    writer: &mut Writer,
    facts: &Facts,
    force: bool,
) -> Result<Version> {
    let path = &step.version.path;
    let Some(entry) = sys::entry_at(path) else { return Ok(Version::absent(path)) };
    if entry.kind != Kind::Folder
        && step.present.as_ref().is_none_or(|seen| seen.stat != entry.stat)
    {
        bail!("it changed a moment ago");
    }
    let content = match step.version.content {
        Content::Untouched => Content::Untouched,
        _ => writer.keep(path, &entry, facts, Need::Loss),
    };
    match content {
        Content::Unsaved(cause) if !force => {
            bail!("what it holds now cannot be saved ({cause}); --force replaces it all the same")
        }
        content => Ok(Version::of(path, &entry, content)),
    }
}

fn put_back(
    version: &Version,
    store: &UndoStore,
    moved_aside: &mut Vec<(String, String)>,
) -> Result<()> {
    let path = spelling::path(&version.path);
    let is_folder = |path: &str| sys::entry_at(path).map(|entry| entry.kind == Kind::Folder);
    let folders: Vec<_> =
        ancestors(&version.path).skip(usize::from(version.content != Content::Folder)).collect();
    match version.content {
        // Behind a link, the path is no longer the file that was saved.
        Content::Absent | Content::Untouched
            if folders.iter().any(|it| is_folder(it) != Some(true)) =>
        {
            return Ok(());
        }
        Content::Absent if is_folder(&version.path) == Some(true) => {
            return Ok(fs::remove_dir(path)?);
        }
        Content::Absent => return Ok(fs::remove_file(path)?),
        Content::Untouched if !path.is_symlink() => return Ok(set_mode(&path, version.mode)?),
        Content::Untouched | Content::Unsaved(_) => return Ok(()),
        _ => {}
    }
    let bytes = store.bytes_of(version)?;
    for folder in folders.into_iter().rev().filter(|folder| is_folder(folder) != Some(true)) {
        moved_aside.extend(move_aside(folder)?);
        fs::create_dir(spelling::path(folder))?;
    }
    if version.content == Content::Folder {
        return Ok(set_mode(&path, version.mode | 0o700)?);
    }
    let draft = path.with_file_name(DRAFT);
    let _ = fs::remove_file(&draft);
    let mut replace = || -> Result<()> {
        write_draft(&draft, version, &bytes)?;
        if is_folder(&version.path) == Some(true) {
            moved_aside.extend(move_aside(&version.path)?);
        }
        Ok(fs::rename(&draft, &path)?)
    };
    replace().inspect_err(|_| drop(fs::remove_file(&draft)))
}

fn write_draft(draft: &Path, version: &Version, bytes: &[u8]) -> std::io::Result<()> {
    if let Content::Link(target) = &version.content {
        return symlink(spelling::path(target), draft);
    }
    let mut file =
        OpenOptions::new().write(true).create_new(true).mode(sys::fs::PRIVATE).open(draft)?;
    file.write_all(bytes)?;
    file.set_permissions(Permissions::from_mode(version.mode))?;
    file.sync_all()
}

/// Renames whatever stands at `path`, where something of another kind belongs.
fn move_aside(path: &str) -> Result<Option<(String, String)>> {
    if sys::entry_at(path).is_none() {
        return Ok(None);
    }
    let mut names = (1..).map(|number| format!("{path}.before-undo-{number}"));
    let free = names.find(|name| sys::entry_at(name).is_none()).context("no name is free")?;
    fs::rename(spelling::path(path), spelling::path(&free))?;
    Ok(Some((path.into(), free)))
}

fn set_mode(path: &Path, mode: u32) -> std::io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}
