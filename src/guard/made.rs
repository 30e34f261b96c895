//! What the agent made itself, and so may change and remove.
//!
//! A claim says that whatever was born at or below a path within some window of time is the
//! agent's. Going by birth keeps out a file that the owner later puts in the same place.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::scene::Scene;
use super::work::walk;
use crate::effects::pattern::{ancestors, exact_root};
use crate::effects::value::{DEEP, Marked};
use crate::effects::{Effect, Location, Site, Verb, paths};
use crate::home::Home;
use crate::hook::{Event, Status};
use crate::machine::Kind;
use crate::store::{self, Record, Shelf};

/// File times come from a clock that ticks this much more coarsely than ours, at worst.
const TICK: Duration = Duration::from_millis(20);
const MAX_WINDOWS: usize = 200;
const MAX_WATCHED: usize = 256;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default, Serialize, Deserialize)]
struct Claim {
    windows: Vec<(SystemTime, SystemTime)>,
}

impl Record for Claim {
    const VERSION: u32 = 1;
}

/// The paths that were absent, or the agent's already, just before a call.
#[derive(Serialize, Deserialize)]
struct Watch {
    since: SystemTime,
    paths: BTreeSet<String>,
}

impl Record for Watch {
    const VERSION: u32 = 1;
}

pub struct Ledger {
    claims: Shelf<Claim>,
    watches: Shelf<Watch>,
    read: RefCell<HashMap<String, Claim>>,
    /// The absent paths that the call being judged creates, each with the index of that effect.
    made_now: OnceCell<HashMap<String, usize>>,
}

impl Ledger {
    pub fn new(home: &Home) -> Self {
        let folder = home.state().join("guard");
        let (claims, watches) =
            (Shelf::new(folder.join("made")), Shelf::new(folder.join("watched")));
        Self { claims, watches, read: RefCell::default(), made_now: OnceCell::new() }
    }

    /// A damaged claim is no claim, which only makes the guard ask.
    fn covers(&self, root: &str, born: SystemTime) -> bool {
        let mut read = self.read.borrow_mut();
        let claim = read
            .entry(root.into())
            .or_insert_with(|| self.claims.get(root).ok().flatten().unwrap_or_default());
        claim.windows.iter().any(|(from, until)| *from < born && born <= *until)
    }

    fn claim(&self, root: &str, from: SystemTime, until: SystemTime) -> Result<()> {
        let _lock = self.claims.lock()?;
        let mut claim = self.claims.get(root).ok().flatten().unwrap_or_default();
        claim.windows.retain(|(start, _)| *start != from);
        claim.windows.insert(0, (from, until));
        claim.windows.truncate(MAX_WINDOWS);
        self.claims.put(root, &claim)
    }
}

fn call_key(event: &Event) -> String {
    let tool = event.call.as_ref().map_or("", |call| &call.name);
    format!("{}\n{}\n{}\n{tool}", event.ids.session, event.ids.task, event.ids.call)
}

impl Scene<'_> {
    /// Whether the agent made this one existing file or folder.
    pub fn is_own(&self, path: &str) -> bool {
        let Some(born) = self.machine().entry(path).and_then(|entry| entry.born) else {
            return false;
        };
        let in_this_session = self.observer.session.started.is_some_and(|started| born > started);
        in_this_session && self.territory().workspace_of(path).is_some()
            || ancestors(path).any(|root| self.ledger.covers(root, born))
    }

    /// Whether the agent made all that `at` takes in, by the time of the effect with this index.
    pub fn is_agent_made(&self, at: &Location, index: usize) -> bool {
        if at.site != Site::Local || at.path.has_unknown() {
            return false;
        }
        let made_now = self.ledger.made_now.get_or_init(|| {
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
                    && !self.machine().exists(&at.path)
            });
            // In reverse, so that the first creation of a path is the one that stays.
            new.rev().map(|(at, index)| (at.path.clone(), index)).collect()
        });
        if ancestors(&at.path).any(|folder| made_now.get(folder).is_some_and(|made| *made < index))
        {
            return true;
        }
        let matches = if at.path.has_wildcard() {
            paths::matching(self.machine(), &at.path)
        } else {
            Vec::new()
        };
        if !matches.is_empty() {
            return matches.iter().all(|path| self.is_wholly_own(path, at.tree));
        }
        let root = exact_root(&at.path);
        match ancestors(root).find(|path| self.machine().exists(path)) {
            Some(existing) => self.is_wholly_own(
                existing,
                existing == root && (at.tree || at.path.contains(DEEP) || root != at.path),
            ),
            None => false,
        }
    }

    fn is_wholly_own(&self, root: &str, tree: bool) -> bool {
        let mut all = true;
        let walked = walk(self.machine(), root, |path, _| {
            all &= self.is_own(path);
            all && tree && !self.is_in("caches", &self.candidate(path))
        });
        all && walked.is_some()
    }

    fn topmost_absent<'p>(&self, path: &'p str) -> Option<&'p str> {
        ancestors(path).take_while(|path| !self.machine().exists(path)).last()
    }

    /// Before a call runs: notes what it may make. Nothing is believed until [`Self::learn_made`].
    pub fn watch(&self, folder: &str) -> Result<()> {
        let territory = || self.territory();
        let mut paths = BTreeSet::new();
        for effect in self.effects.iter().filter(|effect| {
            effect.verb.writes() || matches!(effect.verb, Verb::Create | Verb::Mention)
        }) {
            let (Some(at), Some(path)) = (effect.location(), effect.local_path()) else { continue };
            let in_workspace = territory().is_workspace(at);
            if territory().is_temp(at)
                || in_workspace && effect.verb == Verb::Mention
                || paths.len() >= MAX_WATCHED
            {
                continue;
            }
            // An edit may replace the file with a new one, which must stay the agent's.
            paths.extend(
                self.topmost_absent(path)
                    .or_else(|| (!in_workspace && self.is_own(path)).then_some(path))
                    .map(String::from),
            );
        }
        if folder != self.observer.origin
            && territory().workspace_of(folder).is_none()
            && self.is_own(folder)
        {
            paths.insert(folder.into());
        }
        if paths.is_empty() {
            return Ok(());
        }
        self.ledger
            .watches
            .put(&call_key(self.observer.event), &Watch { since: SystemTime::now(), paths })
    }

    /// After a call has run: claims what has appeared, and what was born in the workspace so far.
    pub fn learn_made(&self, folder: &str) -> Result<()> {
        let (event, now) = (self.observer.event, SystemTime::now());
        let watch = self
            .ledger
            .watches
            .get(&call_key(event))
            .ok()
            .flatten()
            .filter(|_| self.ledger.watches.remove(&call_key(event)));
        if event.outcome().status == Status::Blocked {
            return Ok(());
        }
        for (since, path) in
            watch.iter().flat_map(|watch| watch.paths.iter().map(|path| (watch.since, path)))
        {
            match self.machine().entry(path) {
                Some(entry) if entry.kind == Kind::Folder => {
                    self.ledger.claim(path, since - TICK, now)?
                }
                Some(entry) => self.ledger.claim(
                    path,
                    since - TICK,
                    entry.born.map_or(now, |born| born.min(now)),
                )?,
                None => {}
            }
        }
        let written = self
            .effects
            .iter()
            .filter(|effect| effect.verb.writes())
            .filter_map(|effect| effect.local_path());
        let workspaces: BTreeSet<&str> = written
            .chain([folder])
            .filter_map(|path| self.territory().workspace_of(path))
            .collect();
        if let Some(started) = self.observer.session.started {
            workspaces
                .iter()
                .try_for_each(|workspace| self.ledger.claim(workspace, started, now))?;
        }
        if store::pruning_is_due() {
            self.ledger.watches.prune(DAY);
            self.ledger.claims.prune(365 * DAY);
        }
        Ok(())
    }
}
