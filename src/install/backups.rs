//! The owner's files, as they were before each change.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::changes::Changes;
use crate::home::Home;
use crate::sys;

/// Changes or removes the file at `path`, and keeps a copy under `name`.
pub(super) fn edit(
    changes: &mut Changes,
    home: &Home,
    path: &Path,
    name: &str,
    text: Option<String>,
) -> Result<()> {
    let time = Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ");
    // A link's target may be tracked or shared, so it is never removed.
    let text = text.or_else(|| path.is_symlink().then(|| "{}\n".into()));
    changes.edit(path, text, folder(home).join(format!("{time}-{name}")))
}

/// The copies under `name`, from the newest on.
pub(super) fn of(home: &Home, name: &str) -> impl Iterator<Item = PathBuf> {
    let copies = sys::fs::entries(&folder(home)).into_iter().rev();
    copies.filter(move |path| path.to_string_lossy().ends_with(name))
}

fn folder(home: &Home) -> PathBuf {
    home.data.join("backups")
}
