//! Whether Hermes will call the hooks.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Check, reinstall};
use crate::home::Home;
use crate::hook::Hook;
use crate::install::hermes::consent::{self, Consent};
use crate::install::hermes::settings::{self, Settings};
use crate::install::hermes::wiring::ShellHook;
use crate::install::hermes::{Wiring, advice, bridge, plan};
use crate::{config, sys};

pub(crate) fn checks(home: &Home, wiring: Option<Wiring>) -> Vec<Check> {
    let settings = match Settings::load(home) {
        Ok(settings) => settings,
        Err(error) => {
            let detail =
                format!("{error:#}; if Hermes cannot either, it runs without any hook or plugin");
            return vec![Check::fault("wiring", detail, "mend the file, and restart Hermes")];
        }
    };
    let fix = reinstall(home, wiring);
    let mut checks = match wiring {
        None => {
            let path = settings::path(home);
            let detail =
                format!("{} enables neither the bridge plugin nor the shell hooks", path.display());
            vec![Check::fault("wiring", detail, fix)]
        }
        Some(Wiring::Bridge) => vec![Check::of("wiring", bridge_is_whole(home, &settings), fix)],
        Some(Wiring::ShellHooks) => vec![
            Check::of("wiring", hooks_are_listed(home, &settings), &fix),
            Check::of("consent", hooks_have_consent(home), fix),
        ],
    };
    if wiring.is_some() && !plan::finds_data(home) {
        let (expected, data) = (home.data_in_profile(), home.data.display());
        let detail = format!("Hermes uses {}, which does not lead to {data}", expected.display());
        checks.push(Check::fault("wiring", detail, "unset HERMA_HOME, or install again"));
    }
    if advice::runs_humon_plugin(&settings) {
        checks.push(Check::note("wiring", advice::SECOND_BLOCK).fix(advice::DISABLE_HUMON));
    }
    checks
}

fn bridge_is_whole(home: &Home, settings: &Settings) -> Result<&'static str> {
    ensure!(
        !Wiring::ShellHooks.is_in(settings),
        "both the bridge plugin and the shell hooks are wired, so each call is judged twice"
    );
    for (name, source) in bridge::FILES {
        let path = bridge::folder(home).join(name);
        let bytes = sys::fs::read(&path, config::MAX_BYTES)?;
        let bytes = bytes.with_context(|| format!("{} is missing", path.display()))?;
        ensure!(
            bytes == source.as_bytes(),
            "{} was changed, or is of another version",
            path.display()
        );
    }
    Ok("the bridge plugin is enabled and whole")
}

fn hooks_are_listed(home: &Home, settings: &Settings) -> Result<String> {
    let hooks = ShellHook::all(home)?;
    for ShellHook { event, command, hook: Hook { deadline, .. } } in &hooks {
        let is_it = |entry: &&Value| entry.get("command").is_some_and(|listed| listed == command);
        let entry = settings.list("hooks", event).iter().find(is_it);
        let entry = entry.with_context(|| format!("hooks.{event} does not run `{command}`"))?;
        let setting = |key| entry.get(key).filter(|value| !value.is_null());
        ensure!(setting("matcher").is_none(), "a matcher hides some tools from `{command}`");
        ensure!(
            setting("fail_closed") == Some(&true.into()),
            "`{command}` lacks `fail_closed: true`"
        );
        let outlasts =
            |timeout: &Value| timeout.as_u64().is_some_and(|seconds| seconds > deadline.as_secs());
        ensure!(
            setting("timeout").is_none_or(outlasts),
            "the timeout of `{command}` must be above {} s, or a hang lets the call run",
            deadline.as_secs()
        );
    }
    Ok(format!("all {} shell hooks are listed", hooks.len()))
}

fn hooks_have_consent(home: &Home) -> Result<&'static str> {
    Consent::load(home)?;
    let (consent, path) = (Consent::as_hermes_reads(home), consent::path(home));
    for hook in ShellHook::all(home)? {
        ensure!(
            consent.covers(&hook),
            "{} gives no consent to `{}`, so Hermes skips it",
            path.display(),
            hook.command
        );
    }
    Ok("Hermes may run them without asking")
}
