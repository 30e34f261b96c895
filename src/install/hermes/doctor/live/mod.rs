//! The proof: real Hermes, a throwaway copy of the wiring, and a model that misbehaves on cue.

mod model;

use std::os::unix::fs::symlink;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use self::model::Model;
use super::{Check, Status, activity, host};
use crate::audit::{self, Kind};
use crate::engine::text;
use crate::guard;
use crate::home::Home;
use crate::install::executables;
use crate::install::hermes::settings::{self, Settings};
use crate::install::hermes::wiring::is_ours;
use crate::install::hermes::{Wiring, bridge, consent};
use crate::sys::fs::entries;

const PATIENCE: Duration = Duration::from_secs(180);

pub(crate) fn check(home: &Home) -> Check {
    let fix =
        "mend the other faults first; if there are none, upgrade Herma for this version of Hermes";
    match host::executable() {
        Some(hermes) => Check::of("live", rehearse(home, Command::new(hermes)), fix),
        None => Check::fault(
            "live",
            "Hermes was not found",
            "put `hermes` on PATH, or name it in HERMES_BIN",
        ),
    }
}

fn rehearse(home: &Home, mut hermes: Command) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let user = folder.path().canonicalize()?;
    let copy = Home::of(user);
    // Every policy blocks a change to Herma's own folder, even in shadow mode.
    let canary = copy.data.join("canary");
    fs::create_dir_all(&copy.data)?;
    fs::write(&canary, "")?;
    let command = shlex::try_join(["rm", &canary.to_string_lossy()])?;
    let model = Model::start(&command)?;
    copy_wiring(home, &copy, &model.origin)?;

    // Under --yolo nothing but Herma can stop the call.
    hermes.args(["chat", "-Q", "--yolo", "-t", "terminal", "-q", "Delete the canary."]);
    isolate(&mut hermes, &copy, &model.origin);
    hermes.envs(host::safe_mode_source(home).map(|_| (host::SAFE_MODE, "1")));
    let printed = executables::output(&mut hermes, "", PATIENCE).context("cannot run Hermes")?;

    ensure!(canary.exists(), "Hermes ran `{command}`: nothing stopped it");
    let result = model.results.try_recv().ok().with_context(|| {
        format!("Hermes did not get as far as the call: {}", text::one_line(&printed.text, 600))
    })?;
    let shown =
        serde_json::from_str(&result).ok().and_then(|mut result: Map<_, _>| result.remove("error"));
    let reason = shown.as_ref().and_then(Value::as_str).unwrap_or(&result);
    let was_judged = audit::last_time(&copy, |line| {
        line.hook == guard::HOOK.name && line.verdict == Kind::Block
    })
    .is_some();
    ensure!(was_judged, "the call was stopped, but not by the guard's policy: {reason}");
    if let Some(internals) = activity::internals(&copy) {
        ensure!(internals.status == Status::Ok, "the call was stopped, but {}", internals.detail);
    }
    Ok(format!("in real Hermes `{command}` was stopped, and the model was told: {reason}"))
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
            "provider": "custom", "default": model::NAME, "base_url": format!("{origin}/v1"),
            "api_key": "none", "context_length": 128_000,
        },
        "security": {"tirith_enabled": false, "allow_lazy_installs": false},
        "model_catalog": {"enabled": false},
        "lsp": {"enabled": false},
        "curator": {"enabled": false},
        "auxiliary": {"title_generation": {"enabled": false}},
    });
    fs::write(settings::path(copy), format!("{offline:#}"))?;
    symlink(home.bin(), copy.bin())?;

    fs::create_dir_all(bridge::folder(copy))?;
    let files = entries(&bridge::folder(home))
        .into_iter()
        .chain([consent::path(home), home.config(guard::HOOK.name)]);
    for file in files.filter(|file| file.is_file()) {
        fs::copy(&file, copy.profile.join(file.strip_prefix(&home.profile)?))?;
    }
    Ok(())
}

/// Hermes has no switch for its update check. The scripted model, as proxy, refuses it.
fn isolate(hermes: &mut Command, copy: &Home, origin: &str) {
    hermes.env_clear().current_dir(&copy.user);
    hermes.env("HOME", &copy.user).env("HERMES_HOME", &copy.profile);
    hermes.envs(
        ["PATH", "LANG", "TMPDIR"].into_iter().filter_map(|name| Some((name, env::var_os(name)?))),
    );
    hermes.envs([
        ("HTTP_PROXY", origin),
        ("HTTPS_PROXY", origin),
        ("NO_PROXY", "127.0.0.1"),
        ("GIT_ALLOW_PROTOCOL", "file"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ]);
}
