//! `recall.toml`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::command::SearchCommand;
use super::embeddings::Endpoint;
use super::scope::Pattern;
use crate::config::consent::Person;

/// Below the hook's own deadline.
const MAX_TIMEOUT_MS: u64 = 4000;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    pub enabled: bool,
    pub notes: Vec<Folder>,
    pub allow: Vec<Person>,
    pub exclude: Vec<Pattern>,
    /// The least share of PageRank that keeps a note.
    pub min_score: Share,
    pub links: usize,
    pub passages: NonZeroUsize,
    pub budget_chars: NonZeroUsize,
    pub embeddings: Option<Endpoint>,
    pub search: Option<SearchCommand>,
}

impl Default for Settings {
    fn default() -> Self {
        let positive = |number| NonZeroUsize::new(number).unwrap_or(NonZeroUsize::MIN);
        Self {
            enabled: true,
            notes: Vec::new(),
            allow: Vec::new(),
            exclude: Vec::new(),
            min_score: Share(0.005),
            links: 64,
            passages: positive(8),
            budget_chars: positive(8000),
            embeddings: None,
            search: None,
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "PathBuf")]
pub(super) struct Folder(pub PathBuf);

impl TryFrom<PathBuf> for Folder {
    type Error = anyhow::Error;

    /// The hook runs in whatever folder the agent does.
    fn try_from(path: PathBuf) -> Result<Self> {
        let is_anchored = path.is_absolute() || path.starts_with("~");
        ensure!(is_anchored, "a folder of notes must start with `/` or `~/`");
        Ok(Self(path))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Share(pub f64);

impl TryFrom<f64> for Share {
    type Error = anyhow::Error;

    fn try_from(share: f64) -> Result<Self> {
        ensure!((0.0..=1.0).contains(&share), "it must be between 0 and 1");
        Ok(Self(share))
    }
}

/// How long a turn waits for another search.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "u64")]
pub(super) struct Timeout(pub Duration);

impl Default for Timeout {
    fn default() -> Self {
        Self(Duration::from_secs(1))
    }
}

impl TryFrom<u64> for Timeout {
    type Error = anyhow::Error;

    fn try_from(ms: u64) -> Result<Self> {
        ensure!((1..=MAX_TIMEOUT_MS).contains(&ms), "it must be between 1 and {MAX_TIMEOUT_MS}");
        Ok(Self(Duration::from_millis(ms)))
    }
}
