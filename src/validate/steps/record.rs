//! What a finished call adds to the state.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::activity::Activity;
use super::facts;
use super::flow::Hidden;
use super::matching::Occurrence;
use super::places::step_place;
use crate::event::{Outcome, Status, ToolCall};
use crate::validate::config::{Prerequisite, Scope, Step, Workflow};
use crate::validate::state::{Attempt, Mark, Progress};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Succeeded,
    Failed,
    /// Its command is still running.
    Detached,
}

impl Ending {
    pub(crate) fn of(call: &ToolCall, outcome: &Outcome) -> Self {
        // A command without an exit code has not been shown to succeed.
        let exited_well = outcome.exit_code.map_or(!call.runs_a_command(), |code| code == 0);
        match outcome.status == Status::Ok && exited_well && !outcome.admits_failure {
            false => Self::Failed,
            true if call.runs_in_background() => Self::Detached,
            true => Self::Succeeded,
        }
    }
}

#[derive(Default)]
pub(crate) struct CallRecord<'a> {
    /// For prerequisites with `same`.
    pub facts: Vec<String>,
    edits: Vec<PathBuf>,
    attempts: Vec<(PathBuf, &'a Step, Attempt)>,
}

impl<'a> CallRecord<'a> {
    pub(crate) fn of(
        activity: &Activity,
        ending: Ending,
        prerequisites: &'a [Prerequisite],
        workflows: &'a [Workflow],
    ) -> Self {
        let mut record = Self::default();
        // A command may have edited something before it failed.
        if ending != Ending::Failed || !activity.runs.is_empty() {
            record.edits = activity
                .edits
                .iter()
                .filter(|edit| !edit.is_log())
                .map(|edit| activity.directory.join(&edit.path))
                .collect();
        }
        for needs in prerequisites.iter().map(|rule| &rule.needs) {
            if needs.same.is_none() {
                record.learn(needs, None, activity, ending);
            } else if ending == Ending::Succeeded {
                let subjects = facts::established(needs, activity);
                record.facts.extend(subjects.iter().map(|subject| facts::fact(needs, subject)));
            }
        }
        for workflow in workflows {
            for step in &workflow.required {
                record.learn(step, workflow.when.as_ref(), activity, ending);
            }
        }
        record
    }

    fn learn(
        &mut self,
        step: &'a Step,
        scope: Option<&Scope>,
        activity: &Activity,
        ending: Ending,
    ) {
        for (place, taken) in by_place(step, scope, activity) {
            let Some(&Occurrence { alternative, run, .. }) = taken.last() else { continue };
            let mark = match ending {
                // One dead link does not undo the page that was fetched before it.
                Ending::Failed if run.is_none() => continue,
                // The 1 of `cargo test | grep FAILED` says nothing against the tests.
                Ending::Failed => match activity.proof(&taken, &place, None) {
                    hidden @ Mark::Hidden(_) => hidden,
                    _ => Mark::Failed,
                },
                Ending::Detached => Mark::Hidden(Hidden::Background),
                Ending::Succeeded => activity.proof(&taken, &place, None),
            };
            self.attempts.push((place, step, Attempt { mark, alternative }));
        }
    }

    pub(crate) fn apply(&self, progress: &mut Progress) {
        self.edits.iter().for_each(|file| progress.edit(file));
        for (place, step, attempt) in &self.attempts {
            let key = &step.key();
            // A run that proves nothing takes nothing away either.
            let stands =
                progress.get(place, key).is_some_and(|old| old.mark.stands(step.stale_after_edit));
            if !(stands && matches!(attempt.mark, Mark::Hidden(_))) {
                progress.set(place, key, *attempt);
            }
        }
    }
}

/// Where a call takes `step`, grouped by the place in which that counts.
pub(crate) fn by_place<'a>(
    step: &Step,
    scope: Option<&Scope>,
    activity: &'a Activity,
) -> BTreeMap<PathBuf, Vec<Occurrence<'a>>> {
    let mut places = BTreeMap::new();
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for occurrence in step.occurrences(activity) {
        let find = || step_place(step, scope, occurrence.directory);
        if let Some(place) = places.entry(occurrence.directory).or_insert_with(find) {
            grouped.entry(place.clone()).or_default().push(occurrence);
        }
    }
    grouped
}
