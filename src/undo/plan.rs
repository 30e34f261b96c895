//! What an undo would do: the wanted versions held against the files as they are.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::UndoStore;
use super::objects::ObjectId;
use super::record::{Content, Occasion, Unsaved, Version};
use super::refs::RefStep;
use super::scan::Scanner;
use super::selection::{Selection, Wanted};
use crate::engine::machine::git::Git;
use crate::engine::machine::{Entry, Kind, Machine, work_tree};
use crate::engine::path::below;
use crate::engine::policy::Facts;
use crate::engine::text::spelling;
use crate::sys::{self, RealMachine};

/// The owner is there to interrupt it.
pub(super) const PATIENCE: Duration = Duration::from_secs(3600);

pub(crate) struct Step {
    pub version: Version,
    /// What is there now.
    pub present: Option<Entry>,
}

#[derive(Default)]
pub(crate) struct Plan {
    /// Folders come before what lies in them.
    pub steps: Vec<Step>,
    pub refs: Vec<RefStep>,
    /// Files that were changed after the agent's last call.
    pub changed_since: Vec<String>,
    /// Files that differ, and of which there is no copy.
    pub unsaved: Vec<(String, Unsaved)>,
    /// Files that the agent made. They are left.
    pub created: Vec<String>,
    pub warnings: Vec<String>,
}

impl Plan {
    pub(crate) fn of(selection: &Selection, store: &UndoStore, facts: &Facts, force: bool) -> Self {
        let deadline = Instant::now() + PATIENCE;
        let machine = &RealMachine::until(deadline);
        let mut wanted = selection.wanted(store, machine);
        let mut plan = Self { warnings: std::mem::take(&mut wanted.warnings), ..Self::default() };
        let undoes_undo = selection.saves.iter().all(|save| save.occasion == Occasion::Undo);
        let as_committed = as_committed(&wanted, machine);
        for (path, version) in &wanted.versions {
            let present = machine.entry(path);
            let changed =
                present.as_ref().filter(|it| it.kind != Kind::Folder).map(|it| it.stat.changed);
            let is_late =
                !force && changed.is_some_and(|changed| selection.is_after_last_call(changed));
            let is_untouched =
                changed == Some(version.changed) && selection.is_settled(version.changed);
            if is_untouched || is_same(version, present.as_ref(), &as_committed) {
                continue;
            }
            match version.content {
                _ if changed.is_some_and(|changed| changed < selection.since) => {}
                Content::Absent if !undoes_undo => {
                    plan.created.extend((!is_late).then(|| path.clone()))
                }
                Content::Unsaved(Unsaved::Excluded) => {}
                Content::Untouched if present.is_none() => {}
                _ if is_late => plan.changed_since.push(path.clone()),
                Content::Unsaved(cause) => plan.unsaved.push((path.clone(), cause)),
                _ => plan.steps.push(Step { version: version.clone(), present }),
            }
        }
        let scanner = Scanner {
            facts,
            own_folder: &facts.real(&spelling::spell_path(&store.folder)),
            deadline,
        };
        for top in wanted.complete.iter().map(|tree| &tree.top) {
            let scan =
                scanner.scan(top, work_tree::is_top(machine, top).then_some(Git { machine, top }));
            let is_agents = |entry: &Entry| {
                entry.stat.changed >= selection.since && !selection.is_by_others(entry.stat.changed)
            };
            let files = scan
                .files
                .into_iter()
                .filter(|(path, entry)| is_agents(entry) && !facts.is_compiled(path));
            let is_new =
                |path: &String| selection.takes(path) && !wanted.versions.contains_key(path);
            plan.created.extend(files.map(|(path, _)| path).filter(is_new));
        }
        plan.created.sort_unstable();
        plan.created.dedup();
        if selection.only.is_none() {
            plan.add_refs(selection, machine);
        }
        plan
    }

    /// The earliest save of each ref counts.
    fn add_refs(&mut self, selection: &Selection, machine: &dyn Machine) {
        for refs in selection.saves.iter().flat_map(|save| &save.refs) {
            let steps = refs.steps(Git { machine, top: &refs.top });
            let new: Vec<_> = steps
                .into_iter()
                .filter(|it| !self.refs.iter().any(|known| known.rivals(it)))
                .collect();
            self.refs.extend(new);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.refs.is_empty()
    }
}

/// The paths whose present content is the committed one that is wanted.
fn as_committed(wanted: &Wanted, machine: &dyn Machine) -> HashSet<String> {
    let mut by_commit: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (path, version) in &wanted.versions {
        if let Content::Committed { top, commit } = &version.content {
            by_commit.entry((top, commit)).or_default().push(path.clone());
        }
    }
    by_commit
        .iter()
        .flat_map(|((top, commit), paths)| machine.committed(top, commit, paths))
        .collect()
}

fn is_same(version: &Version, present: Option<&Entry>, as_committed: &HashSet<String>) -> bool {
    let Some(Entry { kind, stat, .. }) = present else { return version.content == Content::Absent };
    let has_mode = stat.mode == version.mode;
    match (&version.content, kind) {
        (Content::Stored(id), Kind::File) => {
            let has_bytes =
                || ObjectId::of_file(&spelling::path(&version.path)).is_ok_and(|it| it == *id);
            has_mode && stat.size == version.size && has_bytes()
        }
        (Content::Committed { .. }, Kind::File) => has_mode && as_committed.contains(&version.path),
        (Content::Link(target), Kind::Link(present)) => target == present,
        (Content::Folder, Kind::Folder) | (Content::Untouched, _) => has_mode,
        (Content::Unsaved(_), _) => stat.changed == version.changed,
        _ => false,
    }
}

impl UndoStore {
    /// The content of a file's version, checked against its digest.
    pub(crate) fn bytes_of(&self, version: &Version) -> Result<Vec<u8>> {
        match &version.content {
            Content::Stored(id) => {
                let bytes = sys::fs::read(&self.objects.path(*id), u64::MAX - 1)?
                    .context("its copy is gone")?;
                ensure!(ObjectId::of(bytes.as_slice())? == *id, "its copy is damaged");
                Ok(bytes)
            }
            Content::Committed { top, commit } => {
                let path = below(&version.path, top).unwrap_or_default();
                let (name, deadline) = (format!("{commit}:{path}"), Instant::now() + PATIENCE);
                sys::git::run(top, &["cat-file", "blob", &name], b"", deadline)
                    .context("git no longer has it")
            }
            _ => Ok(Vec::new()),
        }
    }
}
