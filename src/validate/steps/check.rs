//! Whether a call or an answer has to wait for a step, and the exact call that would take it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::activity::Activity;
use super::facts;
use super::matching::Occurrence;
use super::places::{place, step_place};
use super::record::by_place;
use super::remedy::remedy;
use crate::engine::text;
use crate::validate::config::{Prerequisite, Scope, Step, Workflow};
use crate::validate::nudge::{self, Nudge};
use crate::validate::state::{Attempt, Mark, RequestStatus, Session};

/// A call with more finishes than this is judged by what came before it alone.
const MAX_FINISHES_FOLLOWED: usize = 16;

/// Something that waits for steps.
struct Waiting<'a> {
    rule: String,
    /// Opens the sentence that the missing steps complete.
    subject: String,
    steps: &'a [Step],
    scope: Option<&'a Scope>,
    directory: &'a Path,
    /// Where the terminal is.
    here: &'a Path,
    /// The call that waits, which may itself take the steps first.
    within: Option<(&'a Activity<'a>, Occurrence<'a>)>,
}

/// Reads the state only for what depends on it, so that damage blocks nothing else.
pub(crate) struct Checker<'a>(&'a Session<'a>);

impl<'a> Checker<'a> {
    pub(crate) fn new(session: &'a Session<'a>) -> Self {
        Self(session)
    }

    pub(crate) fn call(
        &self,
        activity: &Activity,
        prerequisites: &[Prerequisite],
        workflows: &[Workflow],
    ) -> Result<Option<Nudge>> {
        for Prerequisite { calls, needs } in prerequisites {
            let nudge = match needs.same {
                Some(_) => self.same(calls, needs, activity)?,
                None => self.gate(calls, std::slice::from_ref(needs), None, activity)?,
            };
            if nudge.is_some() {
                return Ok(nudge);
            }
        }
        for workflow in workflows {
            for finish in &workflow.finish {
                if let Some(nudge) =
                    self.gate(finish, &workflow.required, Some(workflow), activity)?
                {
                    return Ok(Some(nudge));
                }
            }
        }
        Ok(None)
    }

    /// An answer waits in the projects that were `edited`, or else where the terminal is.
    pub(crate) fn answer(
        &self,
        here: &Path,
        edited: &[PathBuf],
        workflows: &[Workflow],
    ) -> Result<Option<Nudge>> {
        for workflow in workflows.iter().filter(|workflow| workflow.holds_answer()) {
            let scope = workflow.when.as_ref();
            let in_project =
                |folder: &&Path| place(scope, folder).is_some_and(|at| at.is_absolute());
            let mut projects: Vec<_> =
                edited.iter().filter_map(|file| file.parent()).filter(in_project).collect();
            if projects.is_empty() {
                projects.push(here);
            }
            for directory in projects {
                let waiting = Waiting {
                    rule: format!("workflow.{}", workflow.name),
                    subject: format!(
                        "You cannot finish yet: the workflow `{}` requires",
                        workflow.name
                    ),
                    steps: &workflow.required,
                    scope,
                    directory,
                    here,
                    within: None,
                };
                if let Some(nudge) = self.missing(&waiting)? {
                    return Ok(Some(nudge));
                }
            }
        }
        Ok(None)
    }

    fn gate(
        &self,
        calls: &Step,
        steps: &[Step],
        workflow: Option<&Workflow>,
        activity: &Activity,
    ) -> Result<Option<Nudge>> {
        for (index, finish) in calls.suspected(activity).into_iter().enumerate() {
            let name = calls.alternative(finish.alternative);
            let (rule, who) = match workflow {
                Some(Workflow { name, .. }) => {
                    (format!("workflow.{name}"), format!("the workflow `{name}`"))
                }
                None => ("prerequisite".into(), "it".into()),
            };
            let waiting = Waiting {
                rule,
                subject: format!("`{name}` has to wait: {who} requires"),
                steps,
                scope: workflow.and_then(|workflow| workflow.when.as_ref()),
                directory: finish.directory,
                here: &activity.directory,
                within: (index < MAX_FINISHES_FOLLOWED).then_some((activity, finish)),
            };
            if let Some(nudge) = self.missing(&waiting)? {
                return Ok(Some(nudge));
            }
        }
        Ok(None)
    }

    fn missing(&self, waiting: &Waiting) -> Result<Option<Nudge>> {
        let mut missing = Vec::new();
        for step in waiting.steps {
            let Some(place) = step_place(step, waiting.scope, waiting.directory) else { continue };
            let progress = self.0.progress()?;
            let attempt = latest(step, &place, progress.get(&place, &step.key()), waiting);
            if !RequestStatus::of(step, attempt, &progress).is_met() {
                missing.push((step, attempt, place));
            }
        }
        let Some((step, attempt, place)) = missing.first() else { return Ok(None) };
        let names: Vec<_> = missing.iter().map(|(step, ..)| format!("`{}`", step.name())).collect();
        let elsewhere = !waiting.here.starts_with(place);
        let (why, next) = remedy(step, *attempt, elsewhere.then_some(place));
        let problem = format!("{} {} to succeed first.{why}", waiting.subject, names.join(" and "));
        Ok(Some(Nudge::new(&waiting.rule, problem, next)))
    }

    fn same(&self, calls: &Step, needs: &Step, activity: &Activity) -> Result<Option<Nudge>> {
        if calls.suspected(activity).is_empty() {
            return Ok(None);
        }
        for subject in facts::needed(needs, activity) {
            if self.0.has_seen(&facts::fact(needs, &subject))?
                || self.0.progress()?.waived.contains(&needs.name())
            {
                continue;
            }
            let (way, key) = (needs.alternative(0), needs.same.clone().unwrap_or_default());
            let problem = format!(
                "`{}` has to wait: it requires `{way}` to succeed first with the same {key}, {}.",
                activity.call.name,
                text::one_line(&subject, 300),
            );
            let mut arguments = way.arguments(|command| command);
            arguments.insert(key, text::shorten(&subject, 4096).into());
            return Ok(Some(Nudge::new(
                "prerequisite",
                problem,
                nudge::call(&way.tool, arguments),
            )));
        }
        Ok(None)
    }
}

/// How `step` will stand when the waiting command is reached, given what was `recorded`.
fn latest(
    step: &Step,
    place: &Path,
    recorded: Option<Attempt>,
    waiting: &Waiting,
) -> Option<Attempt> {
    let Some((activity, Occurrence { run: Some(finish), .. })) = waiting.within else {
        return recorded;
    };
    let mut recorded = recorded;
    if let Some(attempt) = recorded.as_mut().filter(|attempt| attempt.mark == Mark::Done)
        && activity.edits_between(None, Some(finish), place)
    {
        attempt.mark = Mark::Edited;
    }
    let mut taken = by_place(step, waiting.scope, activity).remove(place).unwrap_or_default();
    taken.retain(|occurrence| occurrence.run.is_some_and(|run| run.at < finish.at));
    let Some(&Occurrence { alternative, .. }) = taken.last() else { return recorded };
    let mark = activity.proof(&taken, place, Some(finish));
    recorded
        .filter(|old| old.mark.stands(step.stale_after_edit))
        .or(Some(Attempt { mark, alternative }))
}
