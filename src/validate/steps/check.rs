//! Whether a call or an answer has to wait for a step, and the exact call that would take it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::activity::Activity;
use super::facts;
use super::places::{place, step_place};
use super::remedy::remedy;
use super::tested::Place;
use super::waiting::Waiting;
use crate::engine::machine::git::Git;
use crate::engine::text::{self, spelling};
use crate::sys::RealMachine;
use crate::validate::config::{Prerequisite, Step, Workflow};
use crate::validate::nudge::{self, Nudge};
use crate::validate::state::{RequestStatus, Session};

/// A call with more finishes than this is judged by what came before it alone.
const MAX_FINISHES_FOLLOWED: usize = 16;

/// Reads the state only for what depends on it, so that damage blocks nothing else.
pub(crate) struct Checker<'a> {
    session: &'a Session<'a>,
    /// `None` where commands run on another machine, whose files cannot be looked at.
    machine: Option<RealMachine>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(session: &'a Session<'a>, is_local: bool) -> Self {
        Self { session, machine: is_local.then(RealMachine::default) }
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
                    opening: "You cannot finish yet:".into(),
                    who: format!("the workflow `{}`", workflow.name),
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
                opening: format!("`{name}` has to wait:"),
                who,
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
        let finish = waiting.within.and_then(|(activity, finish)| Some((activity, finish.run?)));
        let top =
            place(waiting.scope, waiting.directory).map(spelling::spell_path).unwrap_or_default();
        let tree = self
            .machine
            .as_ref()
            .map(|machine| Place::new(self.session, Git { machine, top: &top }));
        let tree = tree.map(|tree| match finish {
            Some((activity, finish)) => tree.before(activity, waiting.steps, finish),
            None => tree,
        });
        let (mut missing, mut is_tested) = (Vec::new(), false);
        for step in waiting.steps {
            let Some(place) = step_place(step, waiting.scope, waiting.directory) else { continue };
            let progress = self.session.progress()?;
            let mut recorded = progress.get(&place, &step.key()).cloned();
            let changes = match (&tree, &mut recorded) {
                (Some(tree), Some(attempt)) if step.stale_after_edit => tree.review(attempt)?,
                _ => None,
            };
            let attempt = waiting.latest(step, &place, recorded);
            is_tested |= step.stale_after_edit && !progress.waived.contains(&step.name());
            if !RequestStatus::of(step, attempt.as_ref(), &progress).is_met() {
                missing.push((step, attempt, place, changes.unwrap_or_default()));
            }
        }
        let Waiting { rule, opening, who, .. } = waiting;
        let Some((step, attempt, place, changes)) = missing.first() else {
            let sent = tree.zip(finish).filter(|_| is_tested);
            return sent.map_or(Ok(None), |(tree, (_, finish))| tree.unsent(finish, rule, opening));
        };
        let names: Vec<_> = missing.iter().map(|(step, ..)| format!("`{}`", step.name())).collect();
        let (why, next) =
            remedy(step, attempt.as_ref(), waiting.folder_for(attempt.as_ref(), place));
        let names = names.join(" and ");
        let problem = format!("{opening} {who} requires {names} to succeed first.{why}{changes}");
        Ok(Some(Nudge::new(rule, problem, next)))
    }

    fn same(&self, calls: &Step, needs: &Step, activity: &Activity) -> Result<Option<Nudge>> {
        if calls.suspected(activity).is_empty() {
            return Ok(None);
        }
        for subject in facts::needed(needs, activity) {
            if self.session.has_seen(&facts::fact(needs, &subject))?
                || self.session.progress()?.waived.contains(&needs.name())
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
