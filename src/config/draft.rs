//! Changing a config file by way of a copy, so that a hook never reads a half-finished one.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use crate::config::{ConfigFile, MAX_BYTES};
use crate::engine::text;
use crate::home::Home;
use crate::sys;
use crate::sys::fs::Durability;

pub(crate) struct Draft {
    original: PathBuf,
    /// What the original held when it was copied.
    before: Vec<u8>,
    /// What the copy started as.
    start: Vec<u8>,
    copy: TempPath,
}

impl Draft {
    /// A copy of `original`, or of `template` if that is absent or empty.
    pub(crate) fn of(original: &Path, template: &str, home: &Home) -> Result<Self> {
        let before = contents(original)?;
        let start = if before.is_empty() { template.into() } else { before.clone() };
        // Not in the temp folder, where the agent may write.
        let folder = home.state().join("drafts");
        let create = || {
            sys::fs::create_private_dir(&folder)?;
            let name = format!("-{}", original.file_name().unwrap_or_default().display());
            let mut copy =
                tempfile::Builder::new().prefix("draft").suffix(&name).tempfile_in(&folder)?;
            copy.write_all(&start).map(|()| copy.into_temp_path())
        };
        let copy = create().with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { original: original.into(), before, start, copy })
    }

    /// Opens the copy in the owner's editor and returns what they left in it.
    pub(crate) fn edit(&self) -> Result<Vec<u8>> {
        // Through the shell, because an editor such as `code --wait` comes with arguments.
        let status = Command::new("/bin/sh")
            .args(["-c", r#"eval "${VISUAL:-${EDITOR:-vi}}" '"$1"'"#, "herma"])
            .arg(&self.copy)
            .status()?;
        ensure!(status.success(), "the editor failed ({status}); set EDITOR to one that works");
        contents(&self.copy)
    }

    /// Whether `bytes` are still the template, which need not be a config that works.
    pub(crate) fn is_template(&self, bytes: &[u8]) -> bool {
        self.before.is_empty() && bytes == self.start
    }

    /// Replaces the original with `bytes`, and says whether that changed it.
    pub(crate) fn save(&self, bytes: &[u8], home: &Home) -> Result<bool> {
        if bytes == self.start {
            return Ok(false);
        }
        let path = &self.original;
        ensure!(contents(path)? == self.before, "{} was changed by something else", path.display());
        save(path, bytes, home).map(|()| true)
    }

    /// Leaves the copy behind if it holds any work, and says where.
    pub(crate) fn abandon(self) -> Option<PathBuf> {
        let is_untouched = contents(&self.copy).is_ok_and(|bytes| bytes == self.start);
        if is_untouched { None } else { self.copy.keep().ok() }
    }
}

fn contents(path: &Path) -> Result<Vec<u8>> {
    sys::fs::read(path, MAX_BYTES).map(Option::unwrap_or_default)
}

/// Changes the text of a file, which keeps its encoding and its line ends. Says whether it differs.
pub(crate) fn amend(
    path: &Path,
    home: &Home,
    change: impl FnOnce(&str) -> Result<String>,
) -> Result<bool> {
    let old = ConfigFile::optional(path.into()).read()?.unwrap_or_default();
    let new = change(&old)?;
    if new != old {
        save(path, &text::encode_like(&contents(path)?, &new), home)?;
    }
    Ok(new != old)
}

/// Writes through a link, as into a dotfiles repository. Herma's own files are made private.
pub(crate) fn save(path: &Path, bytes: &[u8], home: &Home) -> Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let foreign = fs::metadata(&target).ok().filter(|_| !path.starts_with(home.data.clone()));
    let mode = foreign.map_or(sys::fs::PRIVATE, |file| file.permissions().mode());
    sys::fs::replace(&target, bytes, mode, Durability::Synced)
}
