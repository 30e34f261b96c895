//! What `validate` remembers of a session. Each has a folder, named by a digest of its id.
//!
//! | RecordStore | Holds | If it is damaged |
//! |---|---|---|
//! | `state` | budgets, steps, the parent | the calls that wait for a step are blocked |
//! | `seen` | one record for each file read or edited, so that none grows | that file must be read again |
//! | `content` | what a work tree held when a step passed | the calls that wait for that step are blocked |
//! | `skills` | the workflows that skills added | any call might be a finish, so all are blocked |
//! | `stop` | that a budget ran out | the turn stays stopped |

mod progress;
mod sessions;

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, anyhow};
pub(crate) use progress::{Attempt, Mark, Progress, RequestStatus, Running, Trial};
use serde::{Deserialize, Serialize};

use super::budget::Turn;
use super::config::{Config, Workflow};
use super::content::Content;
use super::skills::Skills;
use crate::engine::text;
use crate::engine::text::digest;
use crate::home::Home;
use crate::store::{Record, RecordStore};

/// The key in a store that holds one record.
const ONLY: &str = "";
const PROBE: &str = "probe";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionState {
    pub id: String,
    /// The session that compression renamed to this one, and whose state it uses.
    pub continues: Option<String>,
    /// For a subagent: its parent, that one's parent, and so on.
    pub ancestors: Vec<String>,
    /// When it was first recorded, in nanoseconds since 1970.
    #[serde(default)]
    pub began: Option<i64>,
    /// Where the terminal last was.
    pub directory: Option<String>,
    /// Where the bridge said it was before the latest command. Afterwards it says where that ended.
    pub departure: Option<String>,
    pub turn: Turn,
    /// A subagent uses that of its last ancestor instead.
    pub progress: Progress,
}

/// A budget has run out.
#[derive(Serialize, Deserialize)]
pub struct Stop {
    pub turn: String,
    pub cause: String,
}

#[derive(Serialize, Deserialize)]
struct Seen {}

impl Record for SessionState {
    const VERSION: u32 = 1;
}

impl Record for Stop {
    const VERSION: u32 = 1;
}

impl Record for Seen {
    const VERSION: u32 = 1;
}

#[derive(Clone)]
pub struct Session<'a> {
    home: &'a Home,
    pub id: String,
    folder: PathBuf,
}

impl<'a> Session<'a> {
    pub fn new(home: &'a Home, id: &str) -> Self {
        Self { home, id: id.into(), folder: sessions::folder(home).join(digest(id)) }
    }

    pub fn named(&self, id: &str) -> Self {
        Self::new(self.home, id)
    }

    /// The session that holds this one's state: itself, unless compression made it.
    pub(crate) fn original(self) -> Self {
        self.state()
            .ok()
            .and_then(|state| state.continues)
            .map_or(self.clone(), |id| self.named(&id))
    }

    /// The session whose steps this one shares: itself, unless it is a subagent.
    pub fn root(&self) -> Result<Self> {
        Ok(self.named(self.state()?.ancestors.last().unwrap_or(&self.id)))
    }

    pub(crate) fn progress(&self) -> Result<Progress> {
        Ok(self.root()?.state()?.progress)
    }

    pub fn exists(&self) -> bool {
        self.folder.exists()
    }

    pub fn state(&self) -> Result<SessionState> {
        Ok(self.get("ledger", ONLY)?.unwrap_or_default())
    }

    /// Applies `change` under the lock. Most calls change nothing, and then take no lock.
    pub(crate) fn update(&self, change: impl Fn(&mut SessionState)) -> Result<()> {
        let records = self.records::<SessionState>("ledger");
        if let Some(old) = self.get::<SessionState>("ledger", ONLY)? {
            let mut new = old.clone();
            change(&mut new);
            if new == old {
                return Ok(File::open(records.path(ONLY))?.set_modified(SystemTime::now())?);
            }
        }
        records.update(ONLY, |state| {
            self.id.clone_into(&mut state.id);
            state.began =
                state.began.or_else(|| UNIX_EPOCH.elapsed().ok()?.as_nanos().try_into().ok());
            change(state);
        })
    }

    /// Fails, naming the cause, if what calls do cannot be recorded.
    pub(crate) fn ensure_writable(&self) -> Result<()> {
        let (own, root) = (self.records::<Seen>("seen"), self.root()?.records::<Seen>("ledger"));
        for records in [own, root] {
            records.put(PROBE, &Seen {}).map_err(|error| {
                anyhow!(
                    "it cannot record what calls do, so no step can be trusted or taken: {error:#}"
                )
            })?;
            records.remove(PROBE);
        }
        Ok(())
    }

    /// Stores `content`, and gives the id under which [`Self::content`] finds it.
    pub(crate) fn keep(&self, content: &Content) -> Result<String> {
        let id = content.id();
        self.root()?.records("content").put(&id, content)?;
        Ok(id)
    }

    pub(crate) fn content(&self, id: &str) -> Result<Option<Content>> {
        self.root()?.get("content", id)
    }

    pub(crate) fn has_seen(&self, fact: &str) -> Result<bool> {
        Ok(self.get::<Seen>("seen", fact)?.is_some())
    }

    pub fn see(&self, fact: &str) -> Result<()> {
        match self.has_seen(fact) {
            Ok(true) => Ok(()),
            _ => self.records("seen").put(fact, &Seen {}),
        }
    }

    pub fn skills(&self) -> Result<Skills> {
        Ok(self.get("skills", ONLY)?.unwrap_or_default())
    }

    /// The config's workflows, and those of the skills that were viewed.
    pub fn workflows(&self, config: &Config) -> Result<Vec<Workflow>> {
        let declared = self.skills()?.workflows().map_err(|error| self.damaged(error))?;
        Ok([config.workflows.clone(), declared].concat())
    }

    pub(crate) fn update_skills(&self, change: impl FnOnce(&mut Skills)) -> Result<()> {
        self.records("skills").update(ONLY, change)
    }

    /// Why the turn with this id was stopped, if it was. An empty id means the current turn.
    pub fn stopped(&self, turn: &str) -> Result<Option<String>> {
        let stop = self.get::<Stop>("stop", ONLY)?;
        Ok(stop.filter(|stop| turn.is_empty() || stop.turn == turn).map(|stop| stop.cause))
    }

    pub fn stop(&self, stop: &Stop) -> Result<()> {
        self.records("stop").put(ONLY, stop)
    }

    pub(crate) fn lift_stop(&self) {
        self.records::<Stop>("stop").remove(ONLY);
    }

    pub fn reset(&self) -> Result<()> {
        fs::remove_dir_all(&self.folder)
            .or_else(|_| fs::remove_file(&self.folder))
            .with_context(|| format!("cannot remove {}", self.folder.display()))
    }

    fn records<T: Record>(&self, name: &str) -> RecordStore<T> {
        RecordStore::new(self.folder.join(name))
    }

    fn get<T: Record>(&self, records: &str, key: &str) -> Result<Option<T>> {
        self.records(records).get(key).map_err(|error| self.damaged(error))
    }

    /// `error`, which is about this session's state, with the command that clears it.
    fn damaged(&self, error: anyhow::Error) -> anyhow::Error {
        let id = text::one_line(&self.id, 200);
        let reset = self.home.command(&format!("session reset {}", text::quoted(&id)));
        anyhow!(
            "the session's state cannot be used: {error:#}. The owner can reset it with `{reset}`"
        )
    }
}
