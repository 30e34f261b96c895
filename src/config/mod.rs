//! Reading and saving the owner's config files.

pub(crate) mod consent;
pub(crate) mod draft;

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;

pub(crate) use crate::engine::text::toml::{error_at, parse};
use crate::sys;

/// The largest config file that is read.
pub(crate) const MAX_BYTES: u64 = 1 << 20;

/// Where a hook's config is expected.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    pub path: PathBuf,
    /// Named with `--config`, so that its absence is an error and not a request for the defaults.
    pub required: bool,
}

impl ConfigFile {
    pub(crate) fn optional(path: PathBuf) -> Self {
        Self { path, required: false }
    }

    /// The file's text, or `None` if an optional file does not exist.
    pub fn read(&self) -> Result<Option<String>> {
        let text = sys::fs::read_text(&self.path, MAX_BYTES)?;
        // A dangling link is a config that went missing, not one that was never written.
        if text.is_none() && (self.required || self.path.is_symlink()) {
            bail!("{}: the file does not exist", self.path.display());
        }
        Ok(text)
    }

    pub fn load<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.read()?.map(|text| parse(&text, &self.path)).transpose()
    }
}
