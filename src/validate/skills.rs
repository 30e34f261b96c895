//! The workflows that skills declare in their front matter.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::Workflow;
use crate::engine::text;
use crate::store::Record;
use crate::yaml;

const MAX_FRONT_MATTER_BYTES: usize = 64 << 10;
const MAX_WORKFLOWS: usize = 64;

/// Only ever added to: an agent that rewrites a skill and views it again frees itself of nothing.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Skills {
    declared: Vec<Value>,
    /// By skill, why its workflow is not in force.
    pub broken: BTreeMap<String, String>,
    /// The broken skills of which the model has yet to hear.
    pub untold: Vec<String>,
}

impl Record for Skills {
    const VERSION: u32 = 1;
}

impl Skills {
    pub fn add(&mut self, skill: &str, declaration: Result<Value>) {
        let added = declaration.and_then(|declaration| {
            if !self.declared.contains(&declaration) {
                ensure!(self.declared.len() < MAX_WORKFLOWS, "too many skills have added one");
                self.declared.push(declaration);
            }
            Ok(())
        });
        let skill = text::one_line(skill, 100);
        self.untold.retain(|untold| *untold != skill);
        match added {
            Ok(()) => drop(self.broken.remove(&skill)),
            Err(error) => {
                self.broken.insert(skill.clone(), text::one_line(&format!("{error:#}"), 400));
                self.untold.push(skill);
            }
        }
    }

    /// A hook cannot speak when a skill is viewed, so the next call is stopped to say this.
    pub(crate) fn notice(&self) -> Option<String> {
        let told = |skill| {
            let why = self.broken.get(skill)?;
            Some(format!("The workflow that the skill `{skill}` declares is not in force: {why}."))
        };
        let notices: Vec<_> = self.untold.iter().filter_map(told).collect();
        let advice = "Follow the skill's steps all the same, and tell the user that its SKILL.md \
                      needs mending. This call did not run; you may make it again.";
        (!notices.is_empty()).then(|| format!("{} {advice}", notices.join(" ")))
    }

    pub fn workflows(&self) -> Result<Vec<Workflow>> {
        let workflows = self.declared.iter().map(Workflow::deserialize).collect::<Result<_, _>>();
        workflows.context("a skill's stored workflow is damaged")
    }
}

/// The workflow in a skill's page, checked. It is named after the skill unless it names itself.
pub(crate) fn declaration(skill: &str, page: &str) -> Option<Result<Value>> {
    let front_matter = front_matter(page)?;
    // Many skills have front matter that is not quite YAML, which matters only if it is for us.
    let has = |key| front_matter.contains(key);
    let is_for_us = has("herma:") || (has("workflow:") && (has("required:") || has("finish:")));
    is_for_us.then(|| parse(skill, &front_matter).transpose())?
}

/// Hermes may put a banner in front of a plugin's skill.
fn front_matter(page: &str) -> Option<String> {
    let page = page.trim_start_matches('\u{feff}').trim_start();
    let is_fence = |line: &&str| line.trim_end() == "---";
    let mut lines = page.lines().skip_while(|line| page.starts_with('[') && !is_fence(line));
    lines.next().filter(is_fence)?;
    Some(lines.take_while(|line| !is_fence(line)).collect::<Vec<_>>().join("\n"))
}

fn parse(skill: &str, front_matter: &str) -> Result<Option<Value>> {
    ensure!(front_matter.len() <= MAX_FRONT_MATTER_BYTES, "its front matter is over 64 KiB");
    let page = Value::from(yaml::read(front_matter).context("its front matter is not YAML")?);
    // Other tools use a top-level `workflow` too, but not with these keys.
    let is_ours = |own: &&Value| ["required", "finish"].iter().any(|key| own.get(key).is_some());
    let declared =
        page.pointer("/metadata/herma/workflow").or(page.get("workflow").filter(is_ours));
    let Some(mut declaration) = declared.cloned() else {
        ensure!(page.pointer("/metadata/herma").is_none(), "`metadata.herma` has no `workflow`");
        return Ok(None);
    };
    let keys = declaration.as_object_mut().context("`workflow` is not a mapping")?;
    keys.entry("name").or_insert(text::one_line(skill, 100).into());
    Workflow::deserialize(&declaration)?;
    Ok(Some(declaration))
}
