//! A call or an answer that waits for steps, and how each step will stand when it is reached.

use std::path::{Path, PathBuf};

use super::activity::Activity;
use super::matching::Occurrence;
use super::places::{nested, project};
use super::record::by_place;
use crate::validate::config::{Scope, Step};
use crate::validate::state::{Attempt, Mark};

/// Something that waits for steps.
pub(super) struct Waiting<'a> {
    pub rule: String,
    /// "`git push` has to wait:"
    pub opening: String,
    /// What requires the steps.
    pub who: String,
    pub steps: &'a [Step],
    pub scope: Option<&'a Scope>,
    pub directory: &'a Path,
    /// Where the terminal is.
    pub here: &'a Path,
    /// The call that waits, which may itself take the steps first.
    pub within: Option<(&'a Activity<'a>, Occurrence<'a>)>,
}

impl Waiting<'_> {
    /// How `step` will stand when the waiting command is reached, given what was `recorded`.
    pub(super) fn latest(
        &self,
        step: &Step,
        place: &Path,
        mut recorded: Option<Attempt>,
    ) -> Option<Attempt> {
        let Some((activity, Occurrence { run: Some(finish), .. })) = self.within else {
            return recorded;
        };
        if let Some(attempt) = recorded.as_mut().filter(|attempt| attempt.mark == Mark::Done)
            && activity.edits_between(None, Some(finish), place)
        {
            attempt.mark = Mark::Edited;
        }
        let mut taken = by_place(step, self.scope, activity).remove(place).unwrap_or_default();
        taken.retain(|occurrence| occurrence.run.is_some_and(|run| run.at < finish.at));
        match activity.trial(step, self.scope, &taken, place, Some(finish)) {
            Some(trial) => Some(trial.after(recorded.as_ref(), step.stale_after_edit)),
            None => recorded,
        }
    }

    /// Where a step of `place` has to be taken, unless the terminal is there.
    pub(super) fn folder_for(&self, attempt: Option<&Attempt>, place: &Path) -> Option<PathBuf> {
        let here = self.scope.and_then(|scope| project(scope, self.here));
        let failed_in = attempt.and_then(|attempt| attempt.failures.first()?.folder.clone());
        match (failed_in, self.scope) {
            (Some(folder), _) => Some(folder).filter(|folder| self.here != folder),
            (None, Some(_)) if here.is_some_and(|here| here.starts_with(place)) => None,
            (None, Some(scope)) => project(scope, self.directory).or_else(|| nested(scope, place)),
            (None, None) => Some(place.into()).filter(|_| !self.here.starts_with(place)),
        }
    }
}
