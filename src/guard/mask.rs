//! On a result's way to the model: put a token in the place of each credential.

use std::env;

use anyhow::{Context, Result};

use super::memory::Memory;
use super::secret_files::SecretFiles;
use super::{Guard, NAME};
use crate::engine::effects::lower;
use crate::engine::machine::git::Git;
use crate::engine::machine::work_tree;
use crate::engine::policy::{Call, Facts};
use crate::engine::secrets::{Secret, is_secret_name};
use crate::event::{Decision, Event};
use crate::hook::{Answer, Setup};

pub(super) fn result<'a>(event: &'a Event, setup: &'a Setup) -> Result<Answer<'a>> {
    let guard = Guard::load(setup)?;
    if guard.policy.mask == Some(false) {
        return Ok(Decision::Pass.into());
    }
    let made = event.call.as_ref().context("the event holds no tool call")?;
    // The call only says where else to look, so a malformed one is no fault here.
    let call = guard.call(made).unwrap_or_else(|_| Call::opaque(&made.name, &made.input));
    let tracker = setup.tracker(NAME, event)?;
    let memory = Memory::new(&tracker, &setup.home);
    let context = memory.context(&guard.credentials);
    let lowered = lower(&call.actions, guard.policy.specs(), &context);
    let facts = Facts::new(&call, &lowered, &guard.policy, &context);

    let deeper = SecretFiles::new(&setup.home).survey(&facts, setup.dry_run);
    let in_files = [facts.secrets_nearby(deeper, |_| true), facts.secrets_in_home()].concat();
    let credentials = guard.credentials.with(in_files.into_iter().chain(in_environment()));
    let committed = |texts: &[&str]| {
        let machine = facts.machine();
        let top = facts.project().and_then(|project| work_tree::enclosing(machine, project));
        top.map(|top| Git { machine, top }.find_committed(texts)).unwrap_or_default()
    };
    Ok(credentials.mask(&event.text, committed).map_or(Decision::Pass, Decision::Replace).into())
}

fn in_environment() -> impl Iterator<Item = Secret> {
    let variables = env::vars_os().filter_map(|(name, value)| {
        let (name, value) = (name.into_string().ok()?, value.into_string().ok()?);
        // Most variables are no secret, and a random-looking one is more often an id.
        (value.contains("://") || is_secret_name(&name)).then(|| Secret::in_variable(&name, &value))
    });
    variables.flatten()
}
