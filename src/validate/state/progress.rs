//! How far the steps have got in each repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::validate::config::Step;
use crate::validate::steps::{Hidden, Selection};

const MAX_FAILURES: usize = 8;
const MAX_RUNNING: usize = 32;

/// The latest that is known of a step. One that was never tried has no mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Done,
    /// It succeeded, and a file has been edited since.
    Edited,
    Failed,
    /// It succeeded on fewer tests than it had failed on.
    Narrowed,
    Hidden(Hidden),
}

impl Mark {
    pub fn stands(self, stale_after_edit: bool) -> bool {
        self == Self::Done || (self == Self::Edited && !stale_after_edit)
    }

    pub(crate) fn succeeded(self) -> bool {
        matches!(self, Self::Done | Self::Edited)
    }
}

/// Where a step stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RequestStatus {
    Done,
    Waived,
    Pending,
    Failed,
    Stale,
    Hidden,
}

impl RequestStatus {
    pub(crate) fn of(step: &Step, attempt: Option<&Attempt>, progress: &Progress) -> Self {
        match attempt.map(|attempt| attempt.mark) {
            Some(mark) if mark.stands(step.stale_after_edit) => Self::Done,
            _ if progress.waived.contains(&step.name()) => Self::Waived,
            Some(Mark::Done | Mark::Edited) => Self::Stale,
            Some(Mark::Failed | Mark::Narrowed) => Self::Failed,
            Some(Mark::Hidden(_)) => Self::Hidden,
            None => Self::Pending,
        }
    }

    pub(crate) fn is_met(self) -> bool {
        matches!(self, Self::Done | Self::Waived)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub mark: Mark,
    /// Which of the step's alternatives was taken. The command is not kept: it may hold a secret.
    pub alternative: usize,
    /// The id of the content that it succeeded on, where git can tell.
    #[serde(default)]
    pub content: Option<String>,
    /// The runs that have failed, until one that takes in as much succeeds.
    #[serde(default)]
    pub failures: Vec<Selection>,
}

/// One more call that took a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trial {
    pub mark: Mark,
    pub alternative: usize,
    pub content: Option<String>,
    /// The tests that the mark is about.
    pub selections: Vec<Selection>,
}

impl Trial {
    /// Where the step stands after this, if it stood at `old`.
    pub(crate) fn after(&self, old: Option<&Attempt>, stale_after_edit: bool) -> Attempt {
        let Self { mark, alternative, .. } = *self;
        let mut failures = old.map(|old| old.failures.clone()).unwrap_or_default();
        let is_covered = |failure: &Selection| self.selections.iter().any(|it| it.covers(failure));
        match (mark, old) {
            // A run that proves nothing takes nothing away either.
            (Mark::Hidden(_), Some(old)) if old.mark.stands(stale_after_edit) => {
                return old.clone();
            }
            (Mark::Hidden(_), _) => {}
            _ => failures.retain(|failure| !is_covered(failure)),
        }
        if mark == Mark::Failed {
            failures.extend(self.selections.iter().cloned());
        }
        if failures.len() > MAX_FAILURES {
            failures = vec![failures.iter().fold(Selection::default(), |all, it| all.whole(it))];
        }
        match old.filter(|_| mark.succeeded() && !failures.is_empty()) {
            Some(old) => Attempt { mark: Mark::Narrowed, failures, content: None, ..old.clone() },
            None => Attempt { mark, alternative, content: self.content.clone(), failures },
        }
    }
}

/// A step that was started in the background, and whose end has not been seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Running {
    pub process: String,
    pub place: PathBuf,
    /// The step's key.
    pub key: String,
    pub stale_after_edit: bool,
    /// What it is if it ends well.
    pub trial: Trial,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// By place, then by the step's key. The empty place is everywhere outside a repository.
    places: BTreeMap<String, BTreeMap<String, Attempt>>,
    /// The names of the steps that the owner has waived.
    pub waived: BTreeSet<String>,
    #[serde(default)]
    running: Vec<Running>,
}

impl Progress {
    pub fn get(&self, place: &Path, key: &str) -> Option<&Attempt> {
        self.places.get(place.to_string_lossy().as_ref())?.get(key)
    }

    pub(crate) fn add(&mut self, place: &Path, key: &str, stale_after_edit: bool, trial: &Trial) {
        let attempt = trial.after(self.get(place, key), stale_after_edit);
        let steps = self.places.entry(place.to_string_lossy().into()).or_default();
        steps.insert(key.into(), attempt);
    }

    pub(crate) fn start(&mut self, running: Running) {
        self.running.drain(..self.running.len().saturating_sub(MAX_RUNNING - 1));
        self.running.push(running);
    }

    pub(crate) fn end(&mut self, process: &str, succeeded: bool) {
        let ended: Vec<_> = self.running.extract_if(.., |it| it.process == process).collect();
        for Running { place, key, stale_after_edit, mut trial, .. } in ended {
            if !succeeded && trial.mark.succeeded() {
                (trial.mark, trial.content) = (Mark::Failed, None);
            }
            self.add(&place, &key, stale_after_edit, &trial);
        }
    }

    pub fn edit(&mut self, file: &Path) {
        let holders = self.places.iter_mut().filter(|(place, _)| file.starts_with(place));
        let marks = holders.flat_map(|(_, steps)| steps.values_mut()).map(|it| &mut it.mark);
        let running = self.running.iter_mut().filter(|it| file.starts_with(&it.place));
        for mark in
            marks.chain(running.map(|it| &mut it.trial.mark)).filter(|it| **it == Mark::Done)
        {
            *mark = Mark::Edited;
        }
    }

    /// The steps that have succeeded, each with its place.
    pub(crate) fn successes(&self) -> impl Iterator<Item = (&Path, &Attempt)> {
        let all = self
            .places
            .iter()
            .flat_map(|(place, steps)| steps.values().map(move |it| (Path::new(place), it)));
        all.filter(|(_, attempt)| attempt.mark.succeeded())
    }

    pub(crate) fn repositories(&self) -> impl Iterator<Item = &Path> {
        self.places.keys().filter(|place| !place.is_empty()).map(Path::new)
    }
}
