//! Which saves an undo draws on, and the one version of each path that they give.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::UndoStore;
use super::record::{Content, LAG, Moment, Occasion, Save, Tree, Version, moment};
use super::timesheet::Timesheet;
use crate::engine::machine::Machine;
use crate::engine::machine::git::{Blob, Git};
use crate::engine::path::below;
use crate::engine::text::spelling;

pub(crate) struct Selection<'a> {
    /// Oldest first.
    pub(super) saves: Vec<&'a Save>,
    /// Only this file or folder.
    pub(super) only: Option<&'a str>,
    /// A file that has not changed since then stays as it is.
    pub(super) since: Moment,
    /// The times in which the agent, or an undo, was at work.
    at_work: Vec<Timesheet>,
    last_call: Moment,
}

/// What the saves say, taken together.
#[derive(Default)]
pub(super) struct Wanted<'a> {
    pub versions: BTreeMap<String, Version>,
    /// The trees in which a path without a version was not there.
    pub complete: Vec<&'a Tree>,
    /// What could not be read. It does not keep the rest from coming back.
    pub warnings: Vec<String>,
}

impl<'a> Selection<'a> {
    pub(crate) fn one(
        save: &'a Save,
        only: Option<&'a str>,
        all: &[Save],
        store: &UndoStore,
    ) -> Self {
        Self { only, ..Self::new(vec![save], all, store) }
    }

    pub(crate) fn session(id: &str, all: &'a [Save], store: &UndoStore) -> Self {
        Self::new(all.iter().filter(|save| save.session == id).collect(), all, store)
    }

    /// A turn that was under way at that `time` is known by the net that was cast before it.
    pub(crate) fn since(time: Timestamp, all: &'a [Save], store: &UndoStore) -> Self {
        let (earlier, later) = all.split_at(all.partition_point(|save| save.time < time));
        let mut straddling = BTreeMap::new();
        for save in earlier.iter().filter(|save| save.occasion == Occasion::Turn) {
            let next =
                later.iter().find(|it| it.session == save.session && it.occasion == Occasion::Turn);
            let turn_ends = next.map_or(Moment::MAX, |next| moment(next.time) - LAG);
            let last_spell = store.timesheet(&save.session).last_spell_before(turn_ends);
            if last_spell.is_some_and(|(_, end)| end > moment(time)) {
                straddling.extend(save.trees.iter().map(|tree| ((&save.session, &tree.top), save)));
            }
        }
        let mut saves: Vec<_> = straddling.into_values().collect();
        saves.sort_by_key(|save| save.time);
        saves.dedup_by_key(|save| &save.id);
        saves.extend(later.iter().filter(|save| save.occasion != Occasion::Undo));
        Self { since: moment(time) - LAG, ..Self::new(saves, all, store) }
    }

    fn new(saves: Vec<&'a Save>, all: &[Save], store: &UndoStore) -> Self {
        let chosen: BTreeSet<_> = saves.iter().map(|save| &save.session).collect();
        let undos = all.iter().filter(|it| it.occasion == Occasion::Undo).map(|it| &it.session);
        let at_work = undos.chain(chosen.clone()).map(|session| store.timesheet(session)).collect();
        let last_call =
            chosen.iter().filter_map(|it| store.last_seen(it)).max().unwrap_or_default();
        Self { saves, only: None, since: Moment::MIN, at_work, last_call }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.saves.is_empty()
    }

    /// Whether a file that last `changed` then was changed by someone other than the agent.
    pub(super) fn is_by_others(&self, changed: Moment) -> bool {
        self.saves.first().is_some_and(|first| changed > moment(first.time))
            && !self.at_work.iter().any(|timesheet| timesheet.covers(changed))
    }

    pub(super) fn is_after_last_call(&self, changed: Moment) -> bool {
        changed > self.last_call && self.is_by_others(changed)
    }

    /// Whether a file that still has this time of change is sure to be as it was saved.
    pub(super) fn is_settled(&self, changed: Moment) -> bool {
        self.saves.first().is_some_and(|first| changed < moment(first.time) - LAG)
    }

    pub(super) fn takes(&self, path: &str) -> bool {
        self.only.is_none_or(|only| below(path, only).is_some())
    }

    /// The first version of each path. A file that came later has one only if the owner made it.
    pub(super) fn wanted(&self, store: &UndoStore, machine: &dyn Machine) -> Wanted<'a> {
        let mut wanted = Wanted::default();
        for save in &self.saves {
            let mut versions = save.files.clone();
            let is_meant = |tree: &&Tree| {
                self.takes(&tree.top) || self.only.is_some_and(|it| below(it, &tree.top).is_some())
            };
            for tree in save.trees.iter().filter(is_meant) {
                match store.listed(tree) {
                    Ok(listed) => versions.extend(listed),
                    Err(error) => {
                        wanted.warnings.push(format!("{error:#}"));
                        continue;
                    }
                }
                if wanted.complete.iter().all(|known| known.top != tree.top) {
                    match committed(tree, machine) {
                        Ok(committed) => versions.extend(committed),
                        Err(error) => wanted.warnings.push(error.to_string()),
                    }
                }
            }
            let mut seen = BTreeSet::new();
            for version in versions
                .into_iter()
                .filter(|it| self.takes(&it.path) && seen.insert(it.path.clone()))
            {
                let known = wanted.versions.get(&version.path);
                let is_first = known.is_none()
                    && (!wanted.covers(&version.path) || self.is_by_others(version.changed));
                // The net may have had no time for a file that a call then named.
                let fills_gap = known.is_some_and(|it| {
                    it.changed == version.changed
                        && matches!(it.content, Content::Unsaved(_) | Content::Untouched)
                });
                if is_first || fills_gap {
                    wanted.versions.insert(version.path.clone(), version);
                }
            }
            let new = save.trees.iter().filter(is_meant).filter(|tree| tree.is_complete);
            let new: Vec<_> =
                new.filter(|tree| wanted.complete.iter().all(|it| it.top != tree.top)).collect();
            wanted.complete.extend(new);
        }
        wanted
    }
}

impl Wanted<'_> {
    /// The net does not look into git's own folder.
    fn covers(&self, path: &str) -> bool {
        !path.contains("/.git/")
            && self.complete.iter().any(|tree| below(path, &tree.top).is_some())
    }
}

/// The versions that a tree leaves to its commit.
fn committed(tree: &Tree, machine: &dyn Machine) -> Result<Vec<Version>> {
    let (top, Some(commit)) = (&tree.top, &tree.commit) else { return Ok(Vec::new()) };
    let blobs = Git { machine, top }.blobs(commit, &[]);
    let blobs = blobs.with_context(|| {
        format!("git cannot read the commit {commit:.8} in {}", spelling::shown(top))
    })?;
    let version = |(path, blob): (String, Blob)| Version {
        content: Content::Committed { top: top.clone(), commit: commit.clone() },
        mode: Tree::usual_mode(tree.umask, blob.is_executable),
        ..Version::absent(&path)
    };
    Ok(blobs.into_iter().map(version).collect())
}
