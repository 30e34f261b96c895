//! Saving what a call names: the targets of its effects, and what its git discards drop.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use super::record::{Content, Refs, Save, Unsaved, Version, Worth};
use super::stat_cache::{self, Known, StatCache};
use super::timesheet::Timesheet;
use super::writer::{Need, Writer};
use crate::engine::effects::{Effect, Verb, paths};
use crate::engine::machine::git::Git;
use crate::engine::machine::work_tree::{self, WorkTree};
use crate::engine::machine::{Entry, Kind, Machine};
use crate::engine::policy::Facts;

/// A file that keeps its content is copied only up to this size: a log gets a line with every call.
const MAX_PRECAUTION_BYTES: u64 = 1 << 20;

/// From the least at stake to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stake {
    /// It is moved, added to, or gets another mode.
    Place,
    Content,
    /// Its repository goes with it, so git is no help.
    ContentAndHistory,
}

#[derive(Default)]
pub(super) struct Targets {
    paths: BTreeMap<String, Stake>,
    /// The work trees in which something is discarded.
    repositories: Vec<String>,
    /// It changes more than it names, so the net should be cast afresh.
    pub is_open_ended: bool,
}

impl Targets {
    pub(super) fn of(facts: &Facts) -> Self {
        let mut targets = Self::default();
        facts.effects.iter().for_each(|effect| targets.add(effect, facts));
        targets
    }

    pub(super) fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.repositories.is_empty()
    }

    fn add(&mut self, effect: &Effect, facts: &Facts) {
        let machine = facts.machine();
        let top = || work_tree::enclosing(machine, effect.location()?.path.root());
        if effect.is_git_discard() {
            let dropped = facts.dropped_by(effect);
            self.is_open_ended |= dropped.is_none();
            self.note(dropped.into_iter().flat_map(|dropped| dropped.paths), Stake::Content);
            let is_here = |_: &&str| effect.local_path().is_some() && !facts.is_temp(effect);
            self.repositories.extend(top().filter(is_here).map(String::from));
            return;
        }
        let Some(at) = effect.changes() else {
            // An archive or a patch lands on files that it does not name.
            self.is_open_ended |=
                effect.verb == Verb::Create && effect.location().is_some_and(|at| at.tree);
            return;
        };
        let touched = facts.touched_by(effect);
        let stake = match effect.verb {
            Verb::Chmod | Verb::Move | Verb::Append => Stake::Place,
            _ if touched.paths.iter().any(|path| path.ends_with("/.git")) => {
                Stake::ContentAndHistory
            }
            _ => Stake::Content,
        };
        self.is_open_ended |= touched.is_partial;
        // In a workspace it is the net that tells a new file from an old one.
        let is_new =
            |path: &&str| effect.verb.writes() && !machine.exists(path) && facts.is_outside(effect);
        self.note(
            touched.paths.into_iter().chain(at.local_path().filter(is_new).map(String::from)),
            stake,
        );
    }

    fn note(&mut self, paths: impl Iterator<Item = String>, stake: Stake) {
        for path in paths {
            let known = self.paths.entry(path).or_insert(stake);
            *known = stake.max(*known);
        }
    }
}

pub(super) struct Named<'a, 'f> {
    pub facts: &'a Facts<'f>,
    pub machine: &'a dyn Machine,
    pub timesheet: &'a Timesheet,
    pub deadline: Instant,
}

impl Named<'_, '_> {
    pub(super) fn keep(&self, mut targets: Targets, writer: &mut Writer, save: &mut Save) {
        targets.repositories.dedup();
        for top in &targets.repositories {
            let git = Git { machine: self.machine, top };
            save.refs.extend(Refs::of(git));
            save.worth = save.worth.max(Worth::Owners);
            if git.staged(&[]).is_some_and(|staged| !staged.is_empty()) {
                let index = paths::real(self.machine, &WorkTree::open(self.machine, top).index());
                targets.paths.insert(index, Stake::ContentAndHistory);
            }
        }
        let mut caches = HashMap::new();
        for (path, stake) in &targets.paths {
            let Some(entry) = self.facts.machine().entry(path) else {
                save.files.push(Version::absent(path));
                continue;
            };
            let top = work_tree::enclosing(self.machine, path)
                .filter(|_| *stake < Stake::ContentAndHistory);
            let cache = top.and_then(|top| {
                caches.entry(top).or_insert_with(|| StatCache::open(writer.store, top)).as_ref()
            });
            let is_owners = !self.timesheet.covers(entry.stat.changed);
            let content = cache
                .and_then(|cache| committed(cache, path, &entry))
                .unwrap_or_else(|| self.content(path, &entry, *stake, is_owners, writer));
            if is_owners && !matches!(content, Content::Committed { .. } | Content::Folder) {
                save.worth = save.worth.max(Worth::Owners);
            }
            save.files.push(Version::of(path, &entry, content));
        }
    }

    fn content(
        &self,
        path: &str,
        entry: &Entry,
        stake: Stake,
        is_owners: bool,
        writer: &mut Writer,
    ) -> Content {
        let is_large = entry.kind == Kind::File && entry.stat.size > MAX_PRECAUTION_BYTES;
        if stake < Stake::Content && is_large {
            return Content::Untouched;
        }
        if Instant::now() >= self.deadline {
            return Content::Unsaved(Unsaved::OutOfTime);
        }
        let need = if is_owners { Need::Loss } else { Need::Intermediate };
        match writer.keep(path, entry, self.facts, need) {
            Content::Unsaved(_) if stake < Stake::Content => Content::Untouched,
            content => content,
        }
    }
}

/// The net has asked git already, which a single call has no time for.
fn committed(cache: &StatCache, path: &str, entry: &Entry) -> Option<Content> {
    let Known::Blob(_) = cache.get(stat_cache::key(path, &entry.stat))? else { return None };
    let tree = &cache.header.tree;
    Some(Content::Committed { top: tree.top.clone(), commit: tree.commit.clone()? })
}
