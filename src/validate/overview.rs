//! A session as its owner sees and steers it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::config::{Config, Scope, Step, Workflow};
pub(crate) use super::state::RequestStatus;
use super::state::Session;
use super::steps::step_place;
use super::steps::tested::Place;
use super::{HOOK, load};
use crate::engine::machine::git::Git;
use crate::engine::text::{self, spelling};
use crate::home::Home;
use crate::sys::RealMachine;

#[derive(Serialize)]
pub(crate) struct Overview {
    pub session: String,
    pub parent: Option<String>,
    pub steps: Vec<StepView>,
    /// In a row, in the current turn.
    pub rejections: u32,
    pub tool_errors: u32,
    /// Why the current turn was stopped.
    pub stopped: Option<String>,
    /// The skills whose workflows are not in force, and why.
    pub problems: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct StepView {
    /// `None` for a prerequisite.
    pub workflow: Option<String>,
    pub step: String,
    pub repository: Option<PathBuf>,
    pub status: RequestStatus,
}

pub(crate) fn of(home: &Home, session: &Session) -> Result<Overview> {
    let (config, workflows) = rules(home, session)?;
    let (state, progress) = (session.state()?, session.progress()?);
    let here = state.directory.as_deref().map(Path::new);
    let directories: Vec<_> = progress.repositories().chain(here).collect();
    let (mut steps, machine) = (Vec::new(), RealMachine::default());
    let mut list = |workflow: Option<&Workflow>, step: &Step| {
        let scope: Option<&Scope> = workflow.and_then(|workflow| workflow.when.as_ref());
        let mut places: BTreeSet<_> =
            directories.iter().filter_map(|folder| step_place(step, scope, folder)).collect();
        if scope.is_none()
            && (places.is_empty() || progress.get(Path::new(""), &step.key()).is_some())
        {
            places.insert(PathBuf::new());
        }
        for place in places {
            let mut attempt = progress.get(&place, &step.key()).cloned();
            if let Some(attempt) = attempt.as_mut().filter(|_| step.stale_after_edit) {
                let top = spelling::spell_path(&place);
                Place::new(session, Git { machine: &machine, top: &top }).review(attempt)?;
            }
            steps.push(StepView {
                workflow: workflow.map(|workflow| workflow.name.clone()),
                step: step.name(),
                status: RequestStatus::of(step, attempt.as_ref(), &progress),
                repository: Some(place).filter(|place| place.is_absolute()),
            });
        }
        anyhow::Ok(())
    };
    for workflow in &workflows {
        workflow.required.iter().try_for_each(|step| list(Some(workflow), step))?;
    }
    // One with `same` stands differently for each file, so only a waiver says anything about it.
    let is_shown = |needs: &&Step| needs.same.is_none() || progress.waived.contains(&needs.name());
    for needs in config.prerequisites.iter().map(|rule| &rule.needs).filter(is_shown) {
        list(None, needs)?;
    }
    let broken = session.skills()?.broken.into_iter();
    Ok(Overview {
        session: session.id.clone(),
        parent: state.ancestors.first().cloned(),
        steps,
        rejections: state.turn.rejections.count,
        tool_errors: state.turn.tool_errors.count,
        stopped: session.stopped(&state.turn.id)?,
        problems: broken.map(|(skill, why)| format!("skill `{skill}`: {why}")).collect(),
    })
}

/// Lets the session go on without the step called `name`, until it is reset.
pub(crate) fn waive(home: &Home, session: &Session, name: &str) -> Result<()> {
    let (config, workflows) = rules(home, session)?;
    let required = workflows.iter().flat_map(|workflow| &workflow.required);
    let needed = config.prerequisites.iter().map(|rule| &rule.needs);
    let names: BTreeSet<_> = required.chain(needed).map(Step::name).collect();
    let name = names.get(name).with_context(|| {
        let hint = text::hint(name, names.iter().map(String::as_str));
        let hint = hint.unwrap_or_else(|| format!("; the steps are {names:?}"));
        format!("no step is called `{name}`{hint}")
    })?;
    session.root()?.update(|state| {
        state.progress.waived.insert(name.clone());
    })
}

fn rules(home: &Home, session: &Session) -> Result<(Config, Vec<Workflow>)> {
    let config = load(&HOOK.setup(home))?.unwrap_or_default();
    let workflows = session.workflows(&config)?;
    Ok((config, workflows))
}
