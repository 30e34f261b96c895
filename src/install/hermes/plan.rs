//! What installing and uninstalling change in one profile.
//!
//! Files come before the settings that name them and go after, so that even an interrupted run
//! never leaves Hermes pointing at something that is not there.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::consent::{self, Consent};
use super::settings::{self, Settings};
use super::wiring::{self, ShellHook, Wiring};
use super::{bridge, research};
use crate::home::Home;
use crate::install::changes::Changes;
use crate::install::{backups, ensure_same_user};
use crate::{config, sys};

pub(crate) fn install(
    changes: &mut Changes,
    home: &Home,
    wiring: Wiring,
    preset: Option<&str>,
) -> Result<()> {
    link_to_data(changes, home)?;
    research::install(changes, home, preset)?;
    if wiring == Wiring::Bridge {
        write_bridge(changes, home)?;
    }
    rewire(changes, home, Some(wiring))
}

pub(crate) fn uninstall(changes: &mut Changes, home: &Home) -> Result<()> {
    rewire(changes, home, None)?;
    research::uninstall(changes, home)
}

/// Whether Herma's folder is where Hermes's wiring looks for it, or a link there leads to it.
pub(super) fn finds_data(home: &Home) -> bool {
    let expected = home.data_in_profile();
    expected == home.data
        || expected.read_link().is_ok_and(|target| target == home.data)
        || expected
            .canonicalize()
            .is_ok_and(|real| home.data.canonicalize().is_ok_and(|it| it == real))
}

/// A gateway service does not have the owner's environment, so a moved folder needs a link.
fn link_to_data(changes: &mut Changes, home: &Home) -> Result<()> {
    let link = home.data_in_profile();
    if !finds_data(home) {
        let (old, new) = (link.display(), home.data.display());
        ensure!(
            link.symlink_metadata().is_err(),
            "Hermes already has Herma in {old}; move that folder to {new}, or unset HERMA_HOME"
        );
        changes.link(link, home.data.clone());
    }
    Ok(())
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
    ensure_same_user(&home.profile)?;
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
    let copies =
        backups::of(home, ".yaml").filter_map(|path| sys::fs::read(&path, config::MAX_BYTES).ok());
    // There is no backup of a file that did not exist.
    copies.chain([None]).filter_map(|bytes| Settings::parse(bytes, home).ok())
}

fn edit(changes: &mut Changes, home: &Home, path: &Path, text: Option<String>) -> Result<()> {
    backups::edit(
        changes,
        home,
        path,
        &path.file_name().unwrap_or_default().to_string_lossy(),
        text,
    )
}
