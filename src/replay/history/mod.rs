//! Reading the sessions that each host keeps on disk. Nothing here writes.

mod claude;
mod codex;
mod database;
mod gemini;
mod hermes;
mod lines;
mod opencode;

use std::hash::{BuildHasher, Hash, RandomState};
use std::path::{Path, PathBuf};

use anyhow::{Error, Result};
use jiff::Timestamp;
use serde_json::Value as Json;

use super::recent::Recent;
use crate::event::{Outcome, Status};
use crate::home::Home;

/// A host's history, and how to read it.
pub(crate) struct Source {
    /// The host's, as `--host` takes it.
    pub name: &'static str,
    /// A database, or the folder that holds the sessions, given the host's own folder.
    pub(super) path: fn(&Path, &Home) -> PathBuf,
    /// It may leave out what is older than the time, and need not.
    pub(super) read: fn(&Path, &Home, Timestamp, &mut dyn Sink) -> Result<()>,
}

pub(crate) const SOURCES: [Source; 5] =
    [hermes::SOURCE, claude::SOURCE, codex::SOURCE, gemini::SOURCE, opencode::SOURCE];

/// A tool call, with the name and arguments that the host's hook would have been shown.
#[derive(Default)]
pub(super) struct PastCall {
    pub session: String,
    pub time: Timestamp,
    pub tool: String,
    pub input: Json,
    /// Where the agent started.
    pub started_in: Option<PathBuf>,
    /// Where the call ran, if the history says so. Otherwise the terminal is followed.
    pub folder: Option<String>,
    /// The call got a new shell, in which no earlier `cd` holds.
    pub starts_anew: bool,
    /// Where the terminal runs, if not on this machine.
    pub backend: Option<String>,
    /// Only of a call that may leave the terminal changed for later ones.
    pub outcome: Option<Outcome>,
}

/// What a reader reports to. The calls of one session come in order; sessions may be interleaved.
pub(super) trait Sink {
    fn call(&mut self, call: PastCall);

    /// A line or row that is damaged, or in a form that is not known.
    fn unreadable(&mut self);

    /// A whole file could not be read, or not to its end.
    fn failed(&mut self, path: &Path, error: Error);

    fn progress(&mut self, done: u64, total: u64);
}

/// What is taken for granted where a call's result is not looked up.
fn success() -> Outcome {
    Outcome { status: Status::Ok, ..Outcome::default() }
}

/// Hosts write a call again when they resume, fork or compress a session.
struct Seen {
    hashes: Recent<u64, ()>,
    hasher: RandomState,
}

impl Seen {
    fn new() -> Self {
        Self { hashes: Recent::new(25_000), hasher: RandomState::new() }
    }

    fn contains(&mut self, key: impl Hash) -> bool {
        self.hashes.get(&self.hasher.hash_one(key)).is_some()
    }

    /// Whether `key` is new.
    fn insert(&mut self, key: impl Hash) -> bool {
        let is_new = !self.contains(&key);
        if is_new {
            self.hashes.insert(self.hasher.hash_one(key), (), 1);
        }
        is_new
    }
}
