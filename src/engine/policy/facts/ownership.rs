//! What the agent made itself, and so may change and remove.

use std::collections::BTreeSet;

use super::Facts;
use crate::engine::effects::{Effect, Location, Site, Verb, paths};
use crate::engine::machine::walk;
use crate::engine::packs::Place;
use crate::engine::path::ancestors;

const MAX_WATCHED: usize = 256;

impl Facts<'_> {
    /// Whether the agent made this one existing file or folder.
    pub(crate) fn is_own(&self, path: &str) -> bool {
        let Some(born) = self.machine().entry(path).and_then(|entry| entry.born) else {
            return false;
        };
        let in_this_session = self.context.start.session.started.is_some_and(|at| born > at);
        in_this_session && self.workspaces().workspace_of(path).is_some()
            || ancestors(path).any(|root| self.context.history.claim_covers(root, born))
    }

    /// Whether the agent made all that `at` takes in, by the time of the effect with this index.
    pub(crate) fn is_agent_made(&self, at: &Location, index: usize) -> bool {
        if at.site != Site::Local || at.path.has_unknown() {
            return false;
        }
        let made_now = self.known.made_now.get_or_init(|| {
            // Unpacking into a folder does not make it.
            let creates = |effect: &Effect| match effect.verb {
                Verb::Create => effect.location().is_some_and(|at| !at.tree),
                _ => matches!(effect.verb, Verb::Write | Verb::Append),
            };
            let created = self.effects.iter().enumerate().filter(|(_, effect)| creates(effect));
            let paths = created.filter_map(|(index, effect)| Some((effect.location()?, index)));
            let new = paths.filter(|(at, _)| {
                at.site == Site::Local
                    && !at.path.has_wildcard()
                    && !at.path.exact().is_some_and(|path| self.machine().exists(path))
            });
            // In reverse, so that the first creation of a path is the one that stays.
            new.rev().map(|(at, index)| (&at.path, index)).collect()
        });
        if at.path.ancestors().any(|it| made_now.get(&it).is_some_and(|made| *made < index)) {
            return true;
        }
        let matches = match at.path.has_wildcard() {
            true => paths::matches_of(self.machine(), &at.path),
            false => Vec::new(),
        };
        if !matches.is_empty() {
            return matches.iter().all(|path| self.is_wholly_own(path, at.tree));
        }
        let root = at.path.root();
        ancestors(root).find(|path| self.machine().exists(path)).is_some_and(|existing| {
            self.is_wholly_own(existing, existing == root && (at.tree || !at.path.is(root)))
        })
    }

    fn is_wholly_own(&self, root: &str, tree: bool) -> bool {
        let mut all = true;
        let walked = walk(self.machine(), root, |path, _| {
            all &= self.is_own(path);
            all && tree && !self.is_in(&Place::CACHES, &self.candidate(path))
        });
        all && walked.is_some()
    }

    /// The paths that are absent, or the agent's already, and that the call may make.
    pub(crate) fn may_make(&self) -> BTreeSet<String> {
        let makes =
            |it: &&Effect| it.verb.writes() || matches!(it.verb, Verb::Create | Verb::Mention);
        let mut paths = BTreeSet::new();
        for effect in self.effects.iter().filter(makes) {
            let (Some(at), Some(path)) = (effect.location(), effect.local_path()) else { continue };
            let in_workspace = self.workspaces().is_workspace(at);
            if self.workspaces().is_temp(at)
                || in_workspace && effect.verb == Verb::Mention
                || paths.len() >= MAX_WATCHED
            {
                continue;
            }
            let topmost_absent = ancestors(path).take_while(|it| !self.machine().exists(it)).last();
            // An edit may replace the file with a new one, which must stay the agent's.
            let own = || (!in_workspace && self.is_own(path)).then_some(path);
            paths.extend(topmost_absent.or_else(own).map(String::from));
        }
        let is_own_folder = |folder: &&str| {
            *folder != self.context.start.started_in
                && self.workspaces().workspace_of(folder).is_none()
                && self.is_own(folder)
        };
        paths.extend(self.lowered.folder.exact().filter(is_own_folder).map(String::from));
        paths
    }

    /// The workspaces that the call runs in or writes to.
    pub(crate) fn workspaces_in_use(&self) -> BTreeSet<&str> {
        let written =
            self.effects.iter().filter(|it| it.verb.writes()).filter_map(Effect::local_path);
        let paths = written.chain([self.lowered.folder.root()]);
        paths.filter_map(|path| self.workspaces().workspace_of(path)).collect()
    }
}
