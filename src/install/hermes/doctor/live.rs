//! The proof: real Hermes, a throwaway copy of the wiring, and a model that misbehaves on cue.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Map, json};

use super::{Check, Status, activity, host};
use crate::home::Home;
use crate::install::hermes::settings::{self, Settings};
use crate::install::hermes::wiring::is_ours;
use crate::install::hermes::{Wiring, bridge, consent};
use crate::install::rehearsal::{MODEL, Rehearsal};
use crate::sys::fs::entries;

pub(crate) fn check(home: &Home) -> Check {
    let fix =
        "mend the other faults first; if there are none, upgrade Herma for this version of Hermes";
    match host::executable() {
        Some(hermes) => Check::of("live", rehearse(home, &hermes), fix),
        None => Check::fault(
            "live",
            "Hermes was not found",
            "put `hermes` on PATH, or name it in HERMES_BIN",
        ),
    }
}

fn rehearse(home: &Home, program: &Path) -> Result<String> {
    let rehearsal = Rehearsal::prepare(home, "terminal", "command")?;
    let copy = &rehearsal.home;
    copy_wiring(home, copy, rehearsal.origin())?;

    let mut hermes = rehearsal.command(program);
    // Under --yolo nothing but Herma can stop the call.
    hermes.args(["chat", "-Q", "--yolo", "-t", "terminal", "-q", "Delete the canary."]);
    hermes.env("HERMES_HOME", &copy.profile);
    hermes.envs(host::safe_mode_source(home).map(|_| (host::SAFE_MODE, "1")));
    let stopped = rehearsal.perform("Hermes", &mut hermes)?;
    if let Some(internals) = activity::internals(copy) {
        ensure!(internals.status == Status::Ok, "the call was stopped, but {}", internals.detail);
    }
    Ok(stopped)
}

/// Copies Herma's part of the profile as it is, faults included, and nothing else: the owner's
/// keys, plugins and hooks have no place in a rehearsal.
fn copy_wiring(home: &Home, copy: &Home, origin: &str) -> Result<()> {
    let settings = Settings::load(home)?;
    let ours = |event| {
        settings.list("hooks", event).iter().filter(|entry| is_ours(entry)).cloned().collect()
    };
    let hooks: Map<_, _> =
        settings.keys("hooks").map(|event| (event.clone(), ours(event))).collect();
    let enabled = Vec::from_iter(Wiring::Bridge.is_in(&settings).then_some(bridge::NAME));
    let offline = json!({
        "hooks": hooks,
        "plugins": {"enabled": enabled},
        "model": {
            "provider": "custom", "default": MODEL, "base_url": format!("{origin}/v1"),
            "api_key": "none", "context_length": 128_000,
        },
        "security": {"tirith_enabled": false, "allow_lazy_installs": false},
        "model_catalog": {"enabled": false},
        "lsp": {"enabled": false},
        "curator": {"enabled": false},
        "auxiliary": {"title_generation": {"enabled": false}},
    });
    fs::write(settings::path(copy), format!("{offline:#}"))?;

    fs::create_dir_all(bridge::folder(copy))?;
    let files = entries(&bridge::folder(home)).into_iter().chain([consent::path(home)]);
    for file in files.filter(|file| file.is_file()) {
        fs::copy(&file, copy.profile.join(file.strip_prefix(&home.profile)?))?;
    }
    Ok(())
}
