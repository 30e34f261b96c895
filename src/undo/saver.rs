//! The guard's side: saving before one call, and what the engine may ask about that.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::UndoStore;
use super::activity::Activity;
use super::named::{Named, Targets};
use super::net::{Catch, Net};
use super::record::{Content, Moment, Occasion, Save, Version, Worth, moment};
use super::scan::Scanner;
use super::timesheet::Timesheet;
use super::writer::Writer;
use crate::engine::path::ancestors;
use crate::engine::policy::Facts;
use crate::engine::text::spelling::spell_path;
use crate::home::Home;
use crate::sys::RealMachine;

const NET_PATIENCE: Duration = Duration::from_secs(3);
const NAMED_PATIENCE: Duration = Duration::from_secs(3);

pub(crate) struct Saver<'a> {
    store: UndoStore,
    home: &'a Home,
    session: &'a str,
    turn: &'a str,
    known: Known,
    /// Once saving has failed for something: the paths that were saved all the same.
    despite_failure: RefCell<Option<HashSet<String>>>,
}

/// What has been read so far.
#[derive(Default)]
struct Known {
    activity: OnceCell<Activity>,
    timesheet: OnceCell<Timesheet>,
    found_uncommitted: OnceCell<HashSet<String>>,
}

impl<'a> Saver<'a> {
    /// It reads nothing until it is asked.
    pub(crate) fn new(home: &'a Home, session: &'a str, turn: &'a str) -> Self {
        let (known, despite_failure) = Default::default();
        Self { store: UndoStore::new(home), home, session, turn, known, despite_failure }
    }

    /// Saves what the call puts at stake. With `pin`, the copy is never evicted early.
    /// An error says what went wrong; whether that stops the call is for the policy to say.
    pub(crate) fn save(&self, facts: &Facts, call: impl Fn() -> String, pin: bool) -> Result<()> {
        if !facts.policy.undo.enabled || facts.is_read_only() {
            return Ok(());
        }
        let mut net = Ok(());
        let saved = self.try_to_save(facts, &call, pin, &mut net);
        let _ = self.store.note_call_running(self.session);
        let is_lost =
            |content: &Content| matches!(content, Content::Unsaved(cause) if !cause.is_by_policy());
        let files = saved.as_ref().map(Vec::as_slice).unwrap_or_default();
        if saved.is_err() || files.iter().any(|file| is_lost(&file.content)) {
            let kept = files.iter().filter(|file| !is_lost(&file.content));
            self.despite_failure.replace(Some(kept.map(|file| file.path.clone()).collect()));
        }
        saved.and(net)
    }

    /// Gives the versions of the named targets, and leaves the outcome of the net in `net`.
    fn try_to_save(
        &self,
        facts: &Facts,
        call: &dyn Fn() -> String,
        pin: bool,
        net: &mut Result<()>,
    ) -> Result<Vec<Version>> {
        let targets = Targets::of(facts);
        let due = |activity: &Activity| -> Vec<&str> {
            let all = facts.workspaces_at_stake().into_iter();
            all.filter(|root| targets.is_open_ended || !activity.has_net(root, self.turn)).collect()
        };
        let mut roots = due(self.activity());
        if targets.is_empty() && roots.is_empty() {
            return Ok(Vec::new());
        }
        let mut writer = Writer::open(&self.store, &facts.policy.undo, self.session)?;
        if !roots.is_empty() {
            // A parallel call may have cast the net while this one waited for the lock.
            roots = due(&self.store.activities.intact(self.session).unwrap_or_default());
        }
        if !roots.is_empty() {
            // If the net fails, the call still runs, and its named targets may yet fit.
            *net = self.cast_net(facts, &roots, &mut writer, call());
        }
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        let mut save = Save::new(Occasion::Call, self.session, call());
        save.worth = if pin { Worth::Pinned } else { Worth::Intermediate };
        let (deadline, timesheet) = (Instant::now() + NAMED_PATIENCE, self.timesheet());
        let named = Named { facts, machine: &RealMachine::until(deadline), timesheet, deadline };
        named.keep(targets, &mut writer, &mut save);
        writer.finish(&save)?;
        let by_others = save.files.iter().filter(|file| timesheet.was_idle_at(file.changed));
        let by_others: Vec<_> = by_others.map(|file| file.path.clone()).collect();
        if !by_others.is_empty() {
            self.change_activity(|activity| activity.changed_by_others.extend(by_others))?;
        }
        Ok(save.files)
    }

    fn cast_net(
        &self,
        facts: &Facts,
        roots: &[&str],
        writer: &mut Writer,
        call: String,
    ) -> Result<()> {
        let mut save = Save::new(Occasion::Turn, self.session, call);
        let (deadline, own_folder) =
            (Instant::now() + NET_PATIENCE, facts.real(&spell_path(&self.home.data)));
        let scanner = Scanner { facts, own_folder: &own_folder, deadline };
        let net =
            Net { scanner, machine: &RealMachine::until(deadline), timesheet: self.timesheet() };
        let mut catch = Catch::default();
        roots.iter().for_each(|root| net.cast(root, writer, &mut catch));
        let is_first =
            catch.trees.iter().any(|tree| !self.activity().found.contains_key(&tree.top));
        if is_first || catch.holds_owners_work {
            save.worth = Worth::Owners;
        }
        save.trees = catch.trees;
        writer.finish(&save)?;
        self.change_activity(|activity| {
            let cast = (self.turn.to_owned(), moment(save.time));
            activity.nets.extend(roots.iter().map(|root| ((*root).into(), cast.clone())));
            activity.changed_by_others.extend(catch.changed_by_others);
            for tree in save.trees {
                activity.found.entry(tree.top.clone()).or_insert(tree);
            }
        })
    }

    /// Only while the writer's lock is held.
    fn change_activity(&self, change: impl FnOnce(&mut Activity)) -> Result<()> {
        let mut activity = self.store.activities.intact(self.session).unwrap_or_default();
        change(&mut activity);
        self.store.activities.put(self.session, &activity)
    }

    fn activity(&self) -> &Activity {
        self.known
            .activity
            .get_or_init(|| self.store.activities.intact(self.session).unwrap_or_default())
    }

    fn timesheet(&self) -> &Timesheet {
        self.known.timesheet.get_or_init(|| self.store.timesheet(self.session))
    }

    pub(crate) fn was_owners_work(&self, path: &str, changed: Moment) -> bool {
        let found = self
            .known
            .found_uncommitted
            .get_or_init(|| self.activity().found_uncommitted(&self.store));
        ancestors(path).any(|it| found.contains(it))
            || self.activity().changed_by_others.contains(path)
            || self.timesheet().was_idle_at(changed)
    }

    pub(crate) fn is_session_work(&self, path: &str, changed: Moment) -> bool {
        !self.session.is_empty()
            && self.activity().has_surveyed(path)
            && !self.was_owners_work(path, changed)
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.despite_failure.borrow().is_some()
    }

    pub(crate) fn has_saved(&self, path: &str) -> bool {
        self.despite_failure.borrow().as_ref().is_none_or(|saved| saved.contains(path))
    }
}
