//! What installing and uninstalling change in one profile.
//!
//! Files come before the settings that name them and go after, so that even an interrupted run
//! never leaves Hermes pointing at something that is not there.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::consent::{self, Consent};
use super::settings::{self, Settings};
use super::wiring::{self, ShellHook, Wiring};
use super::{bridge, research};
use crate::engine::policy;
use crate::home::Home;
use crate::install::changes::Changes;
use crate::install::executables::{Executables, NAMES};
use crate::{config, guard, sys, validate};

const PRESETS: [(&str, &[(&str, &str)]); 2] =
    [(guard::HOOK.name, policy::PRESETS), (validate::HOOK.name, validate::PRESETS)];

pub(crate) fn preset_names() -> BTreeSet<&'static str> {
    PRESETS.iter().flat_map(|(_, presets)| *presets).map(|(name, _)| *name).collect()
}

/// Adds to `changes`, and returns the configs that `preset` leaves alone because they exist.
pub(crate) fn install(
    changes: &mut Changes,
    home: &Home,
    wiring: Wiring,
    executables: &Executables,
    preset: Option<&str>,
) -> Result<Vec<PathBuf>> {
    for (name, path) in &executables.0 {
        changes.copy_executable(path, home.bin().join(name))?;
    }
    let kept = preset.map_or(Ok(Vec::new()), |preset| configure(changes, home, preset))?;
    research::install(changes, home, preset)?;
    if wiring == Wiring::Bridge {
        write_bridge(changes, home)?;
    }
    rewire(changes, home, Some(wiring))?;
    Ok(kept)
}

/// The owner's configs, state and log stay.
pub(crate) fn uninstall(changes: &mut Changes, home: &Home) -> Result<()> {
    rewire(changes, home, None)?;
    research::uninstall(changes, home)?;
    NAMES.into_iter().try_for_each(|name| changes.remove(home.bin().join(name)))?;
    changes.prune(home.bin());
    changes.prune(home.data.clone());
    Ok(())
}

fn configure(changes: &mut Changes, home: &Home, preset: &str) -> Result<Vec<PathBuf>> {
    let text = format!("extends = \"{preset}\"\n");
    let mut kept = Vec::new();
    for (hook, _) in PRESETS.iter().filter(|(_, all)| all.iter().any(|(name, _)| *name == preset)) {
        let path = home.config(hook);
        if path.symlink_metadata().is_err() {
            changes.write(path, text.as_str(), sys::fs::PRIVATE)?;
        } else if !sys::fs::read_text(&path, config::MAX_BYTES)
            .is_ok_and(|old| old.is_some_and(|old| old.contains(&text)))
        {
            kept.push(path);
        }
    }
    Ok(kept)
}

fn write_bridge(changes: &mut Changes, home: &Home) -> Result<()> {
    let folder = bridge::folder(home);
    for (name, source) in bridge::FILES {
        changes.write(folder.join(name), source, 0o644)?;
    }
    let is_current = |path: &PathBuf| bridge::FILES.iter().any(|(name, _)| path.ends_with(name));
    let mut stale =
        sys::fs::entries(&folder).into_iter().filter(|path| path.is_file() && !is_current(path));
    stale.try_for_each(|path| changes.remove(path))
}

fn rewire(changes: &mut Changes, home: &Home, wiring: Option<Wiring>) -> Result<()> {
    ensure_same_user(home)?;
    let hooks = wiring::shell_hooks(wiring, home)?;
    if wiring == Some(Wiring::ShellHooks) {
        consent_to(changes, home, &hooks)?;
    }
    let settings = Settings::load(home)?;
    let mut start = original(home, &settings).unwrap_or_else(|| settings.clone());
    if Wiring::Bridge.is_in(&start)
        && let Some(before) = earlier(home).find(|old| !Wiring::Bridge.is_in(old))
        && wiring != Some(Wiring::Bridge)
    {
        wiring::disable_as(&before, &mut start)?;
    }
    let text = wiring::rewire(start, wiring, home)?.to_text()?;
    if text != settings.to_text()? {
        edit(changes, home, &settings::path(home), text)?;
    }
    // A consent file that cannot be read consents to nothing.
    if wiring != Some(Wiring::ShellHooks) && Consent::load(home).is_ok() {
        consent_to(changes, home, &[])?;
    }
    if wiring != Some(Wiring::Bridge) {
        changes.remove(bridge::folder(home))?;
    }
    Ok(())
}

/// Files that root writes would be closed to Hermes, which would then run without its settings.
fn ensure_same_user(home: &Home) -> Result<()> {
    let is_foreign = home.profile.metadata().is_ok_and(|folder| folder.uid() != 0);
    ensure!(
        !(is_foreign && rustix::process::geteuid().is_root()),
        "{} belongs to another user; run this as that user, not as root",
        home.profile.display()
    );
    Ok(())
}

fn consent_to(changes: &mut Changes, home: &Home, hooks: &[ShellHook]) -> Result<()> {
    let (consent, in_force) = (Consent::load(home)?, Consent::as_hermes_reads(home));
    let wanted = consent.clone().for_only(hooks);
    if wanted == consent && hooks.iter().all(|hook| in_force.covers(hook)) {
        return Ok(());
    }
    let text = serde_json::to_string_pretty(&wanted)? + "\n";
    edit(changes, home, &consent::path(home), (wanted != Consent::default()).then_some(text))
}

/// The settings from before the install, if nothing else has changed since. Starting from them
/// gives back the owner's very bytes, down to a `hooks: {}`.
fn original(home: &Home, current: &Settings) -> Option<Settings> {
    let current = current.to_text().ok()?;
    let is_original = |old: &Settings| {
        let wired = |wiring| wiring::rewire(old.clone(), wiring, home).ok()?.to_text().ok();
        let leads_here = |wiring| wired(Some(wiring)).as_ref() == Some(&current);
        wired(None) == old.to_text().ok()
            && (leads_here(Wiring::Bridge) || leads_here(Wiring::ShellHooks))
    };
    earlier(home).find(is_original)
}

/// The settings as the backups have them, the latest first.
fn earlier(home: &Home) -> impl Iterator<Item = Settings> {
    let copies = (sys::fs::entries(&backups(home)).into_iter().rev())
        .filter(|path| path.extension().is_some_and(|kind| kind == "yaml"))
        .filter_map(|path| sys::fs::read(&path, config::MAX_BYTES).ok());
    // There is no backup of a file that did not exist.
    copies.chain([None]).filter_map(|bytes| Settings::parse(bytes, home).ok())
}

fn edit(changes: &mut Changes, home: &Home, path: &Path, text: Option<String>) -> Result<()> {
    let time = Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ");
    let name = path.file_name().unwrap_or_default().display();
    // A link's target may be tracked or shared, so it is never removed.
    let text = text.or_else(|| path.is_symlink().then(|| "{}\n".into()));
    changes.edit(path, text, backups(home).join(format!("{time}-{name}")))
}

fn backups(home: &Home) -> PathBuf {
    home.data.join("backups")
}
