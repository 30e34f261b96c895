//! Where the owner lets files be edited, and the changes that are more than an edit.

use super::{EffectFacts, Facts};
use crate::engine::effects::{Effect, Location, Site, Verb, paths};
use crate::engine::machine::Kind;
use crate::engine::packs::{self, Place};
use crate::engine::path::{Candidate, below};
use crate::engine::policy::{Allowance, Elsewhere};

/// An entry above one of these does not reach into it.
const VITAL: [Place; 3] = [Place::MACHINE_CONFIG, Place::START_UP, Place::SCHEDULED_JOBS];
/// What lies in these may be deleted unasked.
const DISPOSABLE: [Place; 3] = [Place::AGENTS_OWN, Place::CACHES, Place::PACKAGE_CACHES];
/// A move is held against every other effect, which a longer call makes too slow.
const MAX_EFFECTS: usize = 1024;

impl Facts<'_> {
    /// Whether `at` is sure to lie in an entry of the owner's. Links are followed, so none leads out.
    pub(crate) fn lists(&self, entry: &str, at: &Location) -> bool {
        let is_in = |pattern| self.is_among(&[pattern], &self.candidate_for(&at.path));
        match (Elsewhere::parse(entry), self.anchored(entry)) {
            _ if at.path.has_unknown() => false,
            (Some(there), _) => there.inside(at).is_some(),
            (None, Some(path)) => at.site == Site::Local && is_in(path),
            (None, None) => is_in(entry.into()),
        }
    }

    /// Whether it settles who logs in, or how the machine starts and is reached.
    pub(crate) fn is_vital(&self, candidate: &Candidate) -> bool {
        self.is_in_any(&VITAL, candidate)
    }
}

impl EffectFacts<'_> {
    pub(super) fn is_editable(&self, at: &Location) -> bool {
        let facts = self.facts;
        let names_vital = |entry: &str| {
            let path = Elsewhere::parse(entry).map(|it| it.path).or_else(|| facts.anchored(entry));
            path.is_some_and(|path| facts.is_vital(&facts.candidate(&path)))
        };
        let mut entries = facts.entries(Allowance::Edit).filter(|entry| facts.lists(entry, at));
        entries.any(|entry| names_vital(entry) || !self.reaches_vital(at))
    }

    /// Whether `at` is vital, or is a folder or a glob that holds something which is.
    fn reaches_vital(&self, at: &Location) -> bool {
        let is_below = |vital: &&str| below(vital, &at.path.root().to_ascii_lowercase()).is_some();
        self.candidates().iter().any(|it| self.facts.is_vital(it))
            || packs::patterns(&Place::MACHINE_CONFIG).iter().any(is_below)
            || VITAL.iter().any(|place| self.takes_in(place, at))
    }

    /// Whether `at` is one path, and nothing shows it to be other than a symbolic link.
    pub(super) fn may_be_link(&self, at: &Location) -> bool {
        let entry = at.local_path().and_then(|path| self.facts.machine().entry(path));
        at.path.exact().is_some() && entry.is_none_or(|it| matches!(it.kind, Kind::Link(_)))
    }

    /// Whether a file that may hold something is left blank, or filled from a device.
    pub(super) fn empties(&self, at: &Location) -> bool {
        let Self { facts, effect, .. } = *self;
        let from_device = |it: &Effect| {
            let device = it.location().filter(|it| it.path.lies_in("/dev"));
            it.verb == Verb::Read && it.span == effect.span && device.is_some()
        };
        let truncates = matches!(effect.program().as_deref(), Some("truncate" | "gtruncate"));
        let blanks = facts.lowered.blanked.contains(&(at.site.clone(), at.path.clone()))
            || effect.verb == Verb::Write
                && (truncates || facts.effects.iter().take(MAX_EFFECTS).any(from_device));
        matches!(effect.verb, Verb::Write | Verb::Edit)
            && blanks
            && at.local_path().is_none_or(|path| facts.machine().exists(path))
    }

    /// Whether files are moved to where they replace nothing and are as safe as they were.
    pub(super) fn moves_to_free_name(&self, from: &Location) -> bool {
        let Self { facts, effect, .. } = *self;
        if effect.verb != Verb::Move || from.path.has_unknown() || facts.effects.len() > MAX_EFFECTS
        {
            return false;
        }
        let sources = match from.site {
            Site::Local => paths::matches_of(facts.machine(), &from.path),
            _ => Vec::new(),
        };
        let landings = facts.effects.iter().filter(|it| {
            matches!(it.verb, Verb::Write | Verb::Create)
                && (it.span, &it.command) == (effect.span, &effect.command)
        });
        // A loop over a glob may move every file to one name.
        (!sources.is_empty() || from.path.exact().is_some())
            && !sources.iter().any(|path| facts.machine().is_folder(path))
            && landings.clone().count() >= sources.len().max(1)
            && landings.into_iter().all(|landing| self.is_free(landing, &from.site))
    }

    fn is_free(&self, landing: &Effect, site: &Site) -> bool {
        let facts = self.facts;
        let Some(to) = landing.location().filter(|to| to.site == *site) else { return false };
        let is_absent = landing.verb == Verb::Create
            || to.path.has_made_up_part()
            || to.local_path().is_some_and(|path| !facts.machine().exists(path));
        // Having made the new name, the same call could destroy it as its own.
        let mut others = facts.effects.iter().filter(|it| it.verb != Verb::Chmod && *it != landing);
        let reaches = |at: &Location| at.path == to.path || at.path.takes(to.path.marked());
        is_absent
            && !to.path.has_unknown()
            && facts.is_outside(landing)
            && !facts.is_in_any(&DISPOSABLE, &facts.candidate_for(&to.path))
            && !others.any(|it| it.changes().is_some_and(reaches))
    }
}
