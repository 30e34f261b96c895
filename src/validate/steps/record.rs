//! What a finished call adds to the state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::activity::Activity;
use super::commands::Run;
use super::facts;
use super::flow::Hidden;
use super::matching::Occurrence;
use super::places::{project, step_place};
use super::selection::Selection;
use crate::event::{Outcome, Status, ToolCall};
use crate::validate::config::{Prerequisite, Scope, Step, Workflow};
use crate::validate::state::{Mark, Progress, Running, Trial};

/// How many runs of one step in one call are told apart.
const MAX_SELECTIONS: usize = 8;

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

pub(crate) struct CallRecord<'a> {
    ending: Ending,
    /// For prerequisites with `same`, and for telling the agent's files from the owner's.
    pub facts: Vec<String>,
    edits: Vec<PathBuf>,
    /// For a detached call, what each would be if it ended well.
    trials: Vec<(PathBuf, &'a Step, Trial)>,
}

impl<'a> CallRecord<'a> {
    pub(crate) fn of(
        activity: &Activity,
        ending: Ending,
        prerequisites: &'a [Prerequisite],
        workflows: &'a [Workflow],
    ) -> Self {
        let mut record = Self { ending, facts: Vec::new(), edits: Vec::new(), trials: Vec::new() };
        let mut steps = Vec::new();
        for needs in prerequisites.iter().map(|rule| &rule.needs) {
            if needs.same.is_none() {
                steps.push((needs, None));
            } else if ending == Ending::Succeeded {
                let subjects = facts::established(needs, activity);
                record.facts.extend(subjects.iter().map(|subject| facts::fact(needs, subject)));
            }
        }
        for workflow in workflows {
            steps.extend(workflow.required.iter().map(|step| (step, workflow.when.as_ref())));
        }
        let mut step_offsets = Vec::new();
        for &(step, scope) in &steps {
            for (place, taken) in by_place(step, scope, activity) {
                step_offsets.extend(taken.iter().filter_map(|it| Some(it.run?.at)));
                let trial = record.trial(step, scope, &taken, &place, activity);
                record.trials.extend(trial.map(|trial| (place, step, trial)));
            }
        }
        // A command may have edited something before it failed.
        let may_have_edited = ending != Ending::Failed || !activity.runs.is_empty();
        let tells_whose = steps.iter().any(|(step, _)| step.stale_after_edit);
        for edit in activity.edits.iter().filter(|edit| may_have_edited && !edit.is_log()) {
            let path = activity.directory.join(&edit.path);
            // What a step prints is no work to commit.
            if tells_whose && !step_offsets.contains(&edit.at) {
                record.facts.push(facts::edited(&path));
            }
            record.edits.push(path);
        }
        record
    }

    fn trial(
        &self,
        step: &Step,
        scope: Option<&Scope>,
        taken: &[Occurrence],
        place: &Path,
        activity: &Activity,
    ) -> Option<Trial> {
        let mut trial = activity.trial(step, scope, taken, place, None)?;
        match (self.ending, trial.mark) {
            // One dead link does not undo the page that was fetched before it.
            (Ending::Failed, _) if taken.last()?.run.is_none() => return None,
            // The 1 of `cargo test | grep FAILED` says nothing against the tests.
            (Ending::Failed, mark) if mark.succeeded() => trial.mark = Mark::Failed,
            _ => {}
        }
        Some(trial)
    }

    /// Ties each step that passed, and that an edit would undo, to what `content` gives for its place.
    pub(crate) fn tie(&mut self, mut content: impl FnMut(&Path) -> Option<String>) {
        let mut known = BTreeMap::new();
        for (place, step, trial) in &mut self.trials {
            if step.stale_after_edit && trial.mark == Mark::Done {
                trial.content =
                    known.entry(place.clone()).or_insert_with(|| content(place)).clone();
            }
        }
    }

    /// Whether the call, were it not recorded, could leave a step standing that should not.
    pub(crate) fn may_undo(&self, progress: &Progress) -> bool {
        progress.successes().any(|(place, attempt)| {
            let is_edited = self.edits.iter().any(|file| file.starts_with(place));
            self.trials.iter().any(|(taken, ..)| taken == place)
                || (is_edited && attempt.mark == Mark::Done && attempt.content.is_none())
        })
    }

    /// `process` is what a detached call has left running.
    pub(crate) fn apply(&self, progress: &mut Progress, process: Option<&str>) {
        self.edits.iter().for_each(|file| progress.edit(file));
        for (place, step, trial) in &self.trials {
            let (key, stale_after_edit) = (step.key(), step.stale_after_edit);
            if self.ending != Ending::Detached {
                progress.add(place, &key, stale_after_edit, trial);
                continue;
            }
            let for_now =
                Trial { mark: Mark::Hidden(Hidden::Background), content: None, ..trial.clone() };
            progress.add(place, &key, stale_after_edit, &for_now);
            if let Some(process) = process.map(String::from) {
                let (place, trial) = (place.clone(), trial.clone());
                progress.start(Running { process, place, key, stale_after_edit, trial });
            }
        }
    }
}

impl Activity<'_> {
    /// What reaching `finish`, or else the call's success, makes of a step that is `taken` in it.
    pub(super) fn trial(
        &self,
        step: &Step,
        scope: Option<&Scope>,
        taken: &[Occurrence],
        place: &Path,
        finish: Option<&Run>,
    ) -> Option<Trial> {
        let selection = |it: &Occurrence| {
            let words = it.run.map(|run| step.alternative(it.alternative).rest(&run.words));
            let folder = scope.and_then(|scope| project(scope, it.directory)).and_then(|_| {
                // `--manifest-path` names a file.
                it.directory.ancestors().find(|path| !path.is_file())
            });
            Selection::of(&words.unwrap_or_default(), folder.map(Into::into))
        };
        let is_proven =
            |it: &&Occurrence| taken.len() == 1 || self.proof(&[**it], place, finish).succeeded();
        let latest = taken.split_at(taken.len().saturating_sub(MAX_SELECTIONS)).1;
        Some(Trial {
            mark: self.proof(taken, place, finish),
            alternative: taken.last()?.alternative,
            content: None,
            selections: latest.iter().filter(is_proven).map(selection).collect(),
        })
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
