//! How far the steps have got in each repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::validate::config::Step;
use crate::validate::steps::Hidden;

/// The latest that is known of a step. One that was never tried has no mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Done,
    /// It succeeded, and a file has been edited since.
    Edited,
    Failed,
    Hidden(Hidden),
}

impl Mark {
    pub fn stands(self, stale_after_edit: bool) -> bool {
        self == Self::Done || (self == Self::Edited && !stale_after_edit)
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
    pub(crate) fn of(step: &Step, attempt: Option<Attempt>, progress: &Progress) -> Self {
        match attempt.map(|attempt| attempt.mark) {
            Some(mark) if mark.stands(step.stale_after_edit) => Self::Done,
            _ if progress.waived.contains(&step.name()) => Self::Waived,
            Some(Mark::Done | Mark::Edited) => Self::Stale,
            Some(Mark::Failed) => Self::Failed,
            Some(Mark::Hidden(_)) => Self::Hidden,
            None => Self::Pending,
        }
    }

    pub(crate) fn is_met(self) -> bool {
        matches!(self, Self::Done | Self::Waived)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub mark: Mark,
    /// Which of the step's alternatives was taken. The command is not kept: it may hold a secret.
    pub alternative: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// By place, then by the step's key. The empty place is everywhere outside a repository.
    places: BTreeMap<String, BTreeMap<String, Attempt>>,
    /// The names of the steps that the owner has waived.
    pub waived: BTreeSet<String>,
}

impl Progress {
    pub fn get(&self, place: &Path, key: &str) -> Option<Attempt> {
        self.places.get(place.to_string_lossy().as_ref())?.get(key).copied()
    }

    pub fn set(&mut self, place: &Path, key: &str, attempt: Attempt) {
        let steps = self.places.entry(place.to_string_lossy().into()).or_default();
        steps.insert(key.into(), attempt);
    }

    pub fn edit(&mut self, file: &Path) {
        let holders = self.places.iter_mut().filter(|(place, _)| file.starts_with(place));
        for attempt in holders.flat_map(|(_, steps)| steps.values_mut()) {
            if attempt.mark == Mark::Done {
                attempt.mark = Mark::Edited;
            }
        }
    }

    pub(crate) fn repositories(&self) -> impl Iterator<Item = &Path> {
        self.places.keys().filter(|place| !place.is_empty()).map(Path::new)
    }
}
