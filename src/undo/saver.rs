//! The guard's side: saving before one call, and what the engine may ask about that.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::UndoStore;
use super::activity::Activity;
use super::named::{Named, Targets};
use super::net::{Catch, Net};
use super::record::{Content, Moment, Occasion, Save, Version, Worth, moment};
use super::scan::Scanner;
use super::writer::Writer;
use crate::engine::path::{ancestors, below};
use crate::engine::policy::Facts;
use crate::engine::text::spelling::spell_path;
use crate::home::Home;
use crate::sys::RealMachine;

const NET_PATIENCE: Duration = Duration::from_secs(3);
const NAMED_PATIENCE: Duration = Duration::from_secs(3);
/// In a long turn the net is cast again after this, since the owner may be at work too.
const NET_LASTS: Moment = 10 * 60 * 1_000_000_000;

pub(crate) struct Saver<'a> {
    store: UndoStore,
    home: &'a Home,
    session: &'a str,
    turn: &'a str,
    activity: OnceCell<Activity>,
    /// The uncommitted files that the session found when it came.
    found: OnceCell<HashSet<String>>,
    /// Once saving has failed for something: the paths that were saved all the same.
    despite_failure: RefCell<Option<HashSet<String>>>,
}

impl<'a> Saver<'a> {
    /// It reads nothing until it is asked.
    pub(crate) fn new(home: &'a Home, session: &'a str, turn: &'a str) -> Self {
        let (activity, found, despite_failure) = Default::default();
        Self { store: UndoStore::new(home), home, session, turn, activity, found, despite_failure }
    }

    /// Saves what the call puts at stake. With `pin`, the copy is never evicted early.
    /// An error says what went wrong; whether that stops the call is for the policy to say.
    pub(crate) fn save(&self, facts: &Facts, call: impl Fn() -> String, pin: bool) -> Result<()> {
        if !facts.policy.undo.enabled || facts.is_read_only() {
            return Ok(());
        }
        let mut net = Ok(());
        let saved = self.try_to_save(facts, &call, pin, &mut net);
        self.store.note_call_running(self.session);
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
            let now = moment(Timestamp::now());
            let is_cast = |(turn, at): &(String, Moment)| {
                (turn == self.turn || self.turn.is_empty()) && (0..NET_LASTS).contains(&(now - at))
            };
            let all = facts.workspaces_at_stake().into_iter();
            all.filter(|root| {
                targets.is_open_ended || !activity.nets.get(*root).is_some_and(is_cast)
            })
            .collect()
        };
        if targets.is_empty() && due(self.activity()).is_empty() {
            return Ok(Vec::new());
        }
        let mut writer = Writer::open(&self.store, &facts.policy.undo, self.session)?;
        // A parallel call may have cast the net while this one waited for the lock.
        let stored = self.store.activities.intact(self.session);
        let (is_new, session) = (stored.is_none(), self.span(stored.as_ref()));
        let started = moment(Timestamp::now());
        let mut activity = stored.unwrap_or_else(|| Activity { started, ..Activity::default() });
        let new_save = |occasion| Save::new(occasion, self.session, call(), *session.end());
        let roots = due(&activity);
        if !roots.is_empty() {
            // If the net fails, the call still runs, and its named targets may yet fit.
            *net = self.cast_net(
                facts,
                &roots,
                &mut activity,
                &session,
                &mut writer,
                new_save(Occasion::Turn),
            );
        }
        if is_new || !roots.is_empty() {
            self.store.activities.put(self.session, &activity)?;
        }
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        let mut save = new_save(Occasion::Call);
        save.worth = if pin { Worth::Pinned } else { Worth::Intermediate };
        let deadline = Instant::now() + NAMED_PATIENCE;
        let named = Named {
            facts,
            machine: &RealMachine::until(deadline),
            session: session.clone(),
            deadline,
        };
        named.keep(targets, &mut writer, &mut save);
        writer.finish(&save)?;
        Ok(save.files)
    }

    fn cast_net(
        &self,
        facts: &Facts,
        roots: &[&str],
        activity: &mut Activity,
        session: &RangeInclusive<Moment>,
        writer: &mut Writer,
        mut save: Save,
    ) -> Result<()> {
        let (deadline, own_folder) =
            (Instant::now() + NET_PATIENCE, facts.real(&spell_path(&self.home.data)));
        let scanner = Scanner { facts, own_folder: &own_folder, deadline };
        let net = Net { scanner, machine: &RealMachine::until(deadline), session: session.clone() };
        let mut catch = Catch::default();
        for root in roots {
            net.cast(root, writer, &mut catch);
            activity.nets.insert((*root).into(), (self.turn.into(), moment(save.time)));
        }
        let is_first = catch.trees.iter().any(|tree| !activity.found.contains_key(&tree.top));
        if is_first || catch.holds_owners_work {
            save.worth = Worth::Owners;
        }
        for tree in &catch.trees {
            activity.found.entry(tree.top.clone()).or_insert_with(|| tree.clone());
        }
        activity.changed_by_others.extend(catch.changed_by_others);
        save.trees = catch.trees;
        writer.finish(&save)
    }

    /// From the session's first call that could change a file to the end of its last. It is empty
    /// before the first.
    fn span(&self, activity: Option<&Activity>) -> RangeInclusive<Moment> {
        let last = self.store.last_call(self.session);
        activity
            .zip(last)
            .map_or(RangeInclusive::new(1, 0), |(activity, last)| activity.started..=last)
    }

    fn activity(&self) -> &Activity {
        self.activity.get_or_init(|| self.store.activities.intact(self.session).unwrap_or_default())
    }

    /// Whether the session found uncommitted work at `path`, or someone else has changed it since.
    pub(crate) fn was_owners_work(&self, path: &str) -> bool {
        let Activity { found, changed_by_others, .. } = self.activity();
        let found = self.found.get_or_init(|| {
            // A list that cannot be read stands for all of its tree.
            let listed = found.values().flat_map(|tree| match self.store.listed(tree) {
                Ok(versions) => versions
                    .into_iter()
                    .filter(|it| !matches!(it.content, Content::Committed { .. } | Content::Folder))
                    .map(|it| it.path)
                    .collect(),
                Err(_) => vec![tree.top.clone()],
            });
            listed.collect()
        });
        ancestors(path).any(|it| found.contains(it)) || changed_by_others.contains(path)
    }

    /// Whether all that is uncommitted in the file at `path`, which last `changed` then, is this session's work.
    pub(crate) fn is_session_work(&self, path: &str, changed: Moment) -> bool {
        let activity = self.activity();
        let around = activity.found.values().filter(|tree| below(path, &tree.top).is_some());
        !self.session.is_empty()
            && around.max_by_key(|tree| tree.top.len()).is_some_and(|tree| tree.is_complete)
            && changed <= *self.span(Some(activity)).end()
            && !self.was_owners_work(path)
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.despite_failure.borrow().is_some()
    }

    pub(crate) fn has_saved(&self, path: &str) -> bool {
        self.despite_failure.borrow().as_ref().is_none_or(|saved| saved.contains(path))
    }
}
