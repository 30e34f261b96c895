//! What `validate` would require in a folder, for `herma explain` and the doctor. It records nothing.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::config::{Step, Workflow};
use super::turn::TurnContext;
use super::{HOOK, before, load, steps};
use crate::event::Event;
use crate::home::Home;
use crate::hook::Setup;

#[derive(Default, Serialize)]
pub(crate) struct Outlook {
    pub workflows: Vec<WorkflowView>,
    /// What the model would be told, if the call has to wait.
    pub waits: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct WorkflowView {
    name: String,
    required: Vec<String>,
    finish: Vec<String>,
    holds_answer: bool,
}

/// The workflows of the config that apply in `folder`.
pub(crate) fn in_folder(home: &Home, folder: &Path) -> Result<Vec<WorkflowView>> {
    Ok(applying(&load(&HOOK.setup(home))?.unwrap_or_default().workflows, folder))
}

/// How the call of `event` stands in its session, or in a new one if it names none.
pub(crate) fn of_call(home: &Home, event: &Event) -> Result<Outlook> {
    let setup = Setup { dry_run: true, ..HOOK.setup(home) };
    let (Some(config), Some(call)) = (load(&setup)?, &event.call) else {
        return Ok(Outlook::default());
    };
    let context = TurnContext::new(event, &setup, config, false);
    let workflows = context.workflows()?;
    Ok(Outlook {
        waits: before::missing_step(&context, call, &workflows)?.map(|it| it.worded(1, None)),
        workflows: applying(&workflows, &steps::directory(&context.tracker()?)),
    })
}

fn applying(workflows: &[Workflow], folder: &Path) -> Vec<WorkflowView> {
    let view = |workflow: &Workflow| WorkflowView {
        name: workflow.name.clone(),
        required: workflow.required.iter().map(Step::name).collect(),
        finish: workflow
            .finish
            .iter()
            .flat_map(|it| &it.alternatives)
            .map(ToString::to_string)
            .collect(),
        holds_answer: workflow.holds_answer(),
    };
    workflows.iter().filter(|workflow| workflow.applies_in(folder)).map(view).collect()
}

impl fmt::Display for WorkflowView {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted =
            |names: &[String]| names.iter().map(|it| format!("`{it}`")).collect::<Vec<_>>();
        let mut waiting = quoted(&self.finish);
        waiting.extend(self.holds_answer.then(|| "the answer".into()));
        match self.required.is_empty() || waiting.is_empty() {
            true => write!(f, "{}: nothing waits for a step", self.name),
            false => {
                let required = quoted(&self.required).join(" and ");
                write!(f, "{}: {required} before {}", self.name, waiting.join(" or "))
            }
        }
    }
}
