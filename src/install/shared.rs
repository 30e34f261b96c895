//! What all hosts share: the executables, and the configs that a preset starts.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::changes::Changes;
use super::executables::{Executables, NAMES};
use crate::engine::policy;
use crate::home::Home;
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
    executables: &Executables,
    preset: Option<&str>,
) -> Result<Vec<PathBuf>> {
    for (name, path) in &executables.0 {
        changes.copy_executable(path, home.bin().join(name))?;
    }
    preset.map_or(Ok(Vec::new()), |preset| configure(changes, home, preset))
}

/// The owner's configs, state and log stay.
pub(crate) fn uninstall(changes: &mut Changes, home: &Home) -> Result<()> {
    NAMES.into_iter().try_for_each(|name| changes.remove(home.bin().join(name)))?;
    changes.prune(home.bin());
    if !home.data_in_profile().is_symlink() {
        changes.prune(home.data.clone());
    }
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
