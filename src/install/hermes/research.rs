//! The weekly review that comes with the `research` preset: its scripts and its systemd timers.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::engine::text;
use crate::home::Home;
use crate::install::changes::Changes;

const PRESET: &str = "research";
const HAS_SYSTEMD: bool = cfg!(target_os = "linux");

macro_rules! source {
    ($name:literal) => {
        include_str!(concat!("../../../hooks/research/", $name))
    };
}

/// The owner's files start as these, with these modes.
const STARTERS: [(&str, &str, u32); 2] =
    [("gather", source!("gather"), 0o700), ("prompt.md", source!("prompt.md"), 0o600)];

/// Each job's name, service and timer.
const JOBS: [(&str, &str, &str); 2] = [
    ("review", source!("review.service"), source!("review.timer")),
    ("approvals", source!("approvals.service"), source!("approvals.timer")),
];

/// Sets the review up for the preset, and otherwise upgrades one that is there.
pub(crate) fn install(changes: &mut Changes, home: &Home, preset: Option<&str>) -> Result<()> {
    let is_wanted = preset == Some(PRESET);
    if !is_wanted && !script(home).exists() {
        return Ok(());
    }
    changes.write(script(home), source!("review"), 0o755)?;
    for (name, text, mode) in STARTERS {
        let path = folder(home).join(name);
        if is_wanted && path.symlink_metadata().is_err() {
            changes.write(path, text, mode)?;
        }
    }
    for (job, service, timer) in JOBS.into_iter().filter(|_| HAS_SYSTEMD) {
        let service = service.replace("{hermes_home}", &escaped(&home.profile)?);
        for (kind, text) in [("service", service.as_str()), ("timer", timer)] {
            let path = units(home).join(unit(home, job, kind));
            // `systemctl mask` and dotfile managers leave links.
            if !path.is_symlink() && (is_wanted || is_scheduled(home, job)) {
                changes.write(path, text, 0o644)?;
            }
        }
    }
    Ok(())
}

/// Past reviews stay, and so do the gatherer and the prompt if the owner has changed them.
pub(crate) fn uninstall(changes: &mut Changes, home: &Home) -> Result<()> {
    for (job, ..) in JOBS.into_iter().filter(|(job, ..)| is_scheduled(home, job)) {
        let (enabled, timer) = (units(home).join("timers.target.wants"), unit(home, job, "timer"));
        changes.remove(enabled.join(&timer))?;
        changes.remove(units(home).join(timer))?;
        changes.remove(units(home).join(unit(home, job, "service")))?;
    }
    changes.remove(script(home))?;
    for (name, text, _) in STARTERS {
        let path = folder(home).join(name);
        if !path.is_symlink() && fs::read(&path).is_ok_and(|kept| kept == text.as_bytes()) {
            changes.remove(path)?;
        }
    }
    changes.prune(folder(home));
    Ok(())
}

/// What is left for the owner to do after an install with `preset`.
pub(crate) fn next_steps(home: &Home, preset: Option<&str>) -> Result<Option<String>> {
    if preset != Some(PRESET) {
        return Ok(None);
    }
    let script = script(home);
    let script = script.to_string_lossy();
    let schedule = match HAS_SYSTEMD {
        true => format!(
            "Start the timers, and keep them running while you are logged out:\n     \
             systemctl --user daemon-reload\n     systemctl --user enable --now {}\n     \
             loginctl enable-linger",
            timers(home)
        ),
        false => {
            "There is no systemd here: schedule it, and `herma approvals sync`, yourself.".into()
        }
    };
    Ok(Some(format!(
        "\nTo start the weekly review:\n\
         1. Edit `gather` and `prompt.md` in {}.\n\
         2. Name your Discord channel: {}\n\
         3. Rehearse it: {} --no-post\n\
         4. {schedule}",
        folder(home).display(),
        home.command("config edit approvals"),
        text::quoted(&script),
    )))
}

/// The command that makes systemd forget the timers, if uninstalling would remove any.
pub(crate) fn how_to_stop(home: &Home) -> Option<String> {
    let stop = || format!("systemctl --user stop {}; systemctl --user daemon-reload", timers(home));
    JOBS.iter().any(|(job, ..)| is_scheduled(home, job)).then(stop)
}

fn folder(home: &Home) -> PathBuf {
    home.data.join(PRESET)
}

fn script(home: &Home) -> PathBuf {
    folder(home).join("review")
}

fn units(home: &Home) -> PathBuf {
    let config = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    config.unwrap_or_else(|| home.user.join(".config")).join("systemd/user")
}

fn unit(home: &Home, job: &str, kind: &str) -> String {
    let is_foreign = |c: char| !c.is_ascii_alphanumeric() && c != '-';
    format!("herma-{job}-{}.{kind}", home.profile_name().replace(is_foreign, "_"))
}

fn timers(home: &Home) -> String {
    JOBS.map(|(job, ..)| unit(home, job, "timer")).join(" ")
}

/// A profile of the same name in another Hermes home has units of the same name.
fn is_scheduled(home: &Home, job: &str) -> bool {
    let service = fs::read_to_string(units(home).join(unit(home, job, "service")));
    let both = service.ok().zip(escaped(&home.profile).ok());
    both.is_some_and(|(service, path)| service.contains(&format!("\"HERMES_HOME={path}\"")))
}

/// `path` as it must stand between double quotes in a unit's `Environment=`.
fn escaped(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    let text = text.with_context(|| format!("systemd cannot be given the path {path:?}"))?;
    Ok(text.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"))
}
