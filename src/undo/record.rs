//! What is stored about one moment.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::objects::ObjectId;
use crate::engine::machine::{Entry, Kind};
use crate::engine::path::below;
use crate::store::{self, Record};

/// Nanoseconds since 1970, as file times are.
pub(super) type Moment = i64;

/// File times come from a clock that lags behind ours by at most this.
pub(super) const LAG: Moment = 10_000_000;

pub(super) fn moment(time: Timestamp) -> Moment {
    time.as_nanosecond().try_into().unwrap_or(Moment::MAX)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Save {
    pub id: String,
    pub time: Timestamp,
    pub session: String,
    pub occasion: Occasion,
    /// The call that it came before, in brief and redacted.
    pub call: String,
    pub(super) worth: Worth,
    pub files: Vec<Version>,
    pub trees: Vec<Tree>,
    pub(super) refs: Vec<Refs>,
}

impl Record for Save {
    const VERSION: u32 = 1;
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Occasion {
    /// What a call names.
    Call,
    /// The net: whole workspaces, at the start of a turn.
    Turn,
    /// What an undo replaced.
    Undo,
}

/// From the first to be evicted to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Worth {
    /// What the agent itself wrote earlier in the session.
    Intermediate,
    Owners,
    /// A call was allowed because of it.
    Pinned,
}

/// What one path held.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Version {
    pub path: String,
    pub content: Content,
    pub mode: u32,
    pub size: u64,
    /// When it last changed before that.
    pub(super) changed: Moment,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Content {
    Stored(ObjectId),
    /// As this commit of this work tree has it.
    Committed {
        top: String,
        commit: String,
    },
    Link(String),
    Folder,
    /// Only its mode was at stake.
    Untouched,
    Absent,
    Unsaved(Unsaved),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Unsaved {
    Secret,
    Excluded,
    TooLarge,
    OutOfTime,
    NoRoom,
    Failed,
}

/// A whole folder. The files that are as its `commit` has them are not listed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tree {
    pub top: String,
    pub(super) commit: Option<String>,
    /// Gives the modes of what is not listed.
    pub(super) umask: u32,
    /// Each is a list of versions in JSON. Turns share the lists that have not changed.
    pub(super) chunks: Vec<ObjectId>,
    /// Whether a path that it does not hold was surely not there.
    pub is_complete: bool,
}

/// The branches and stashes of one repository.
#[derive(Serialize, Deserialize)]
pub(super) struct Refs {
    pub top: String,
    /// Each name with its commit.
    pub branches: Vec<(String, String)>,
    /// Each commit with its message, newest first.
    pub stashes: Vec<(String, String)>,
}

impl Save {
    pub(super) fn new(occasion: Occasion, session: &str, call: String) -> Self {
        Self {
            id: store::new_code(),
            time: Timestamp::now(),
            session: session.into(),
            occasion,
            call,
            worth: Worth::Intermediate,
            files: Vec::new(),
            trees: Vec::new(),
            refs: Vec::new(),
        }
    }

    /// Whether it says anything of `path`, or of what lies below it.
    pub(crate) fn may_hold(&self, path: &str) -> bool {
        self.files.iter().any(|file| below(&file.path, path).is_some())
            || self
                .trees
                .iter()
                .any(|tree| below(path, &tree.top).or(below(&tree.top, path)).is_some())
    }

    pub(crate) fn holds_refs(&self) -> bool {
        !self.refs.is_empty()
    }
}

impl Version {
    pub(super) fn of(path: &str, entry: &Entry, content: Content) -> Self {
        // A folder's size and time change with every file in it, and say nothing.
        let stat = Some(entry.stat).filter(|_| entry.kind != Kind::Folder).unwrap_or_default();
        Self {
            path: path.into(),
            content,
            mode: entry.stat.mode,
            size: stat.size,
            changed: stat.changed,
        }
    }

    pub(super) fn absent(path: &str) -> Self {
        Self { path: path.into(), content: Content::Absent, mode: 0, size: 0, changed: 0 }
    }

    pub(super) fn object(&self) -> Option<ObjectId> {
        if let Content::Stored(id) = self.content { Some(id) } else { None }
    }
}

impl Tree {
    /// The mode that a new file or folder would have had.
    pub(super) fn usual_mode(umask: u32, is_executable: bool) -> u32 {
        (if is_executable { 0o777 } else { 0o666 }) & !umask
    }
}

impl Unsaved {
    /// Whether it was left out on purpose, and would be again.
    pub(crate) fn is_by_policy(self) -> bool {
        matches!(self, Self::Secret | Self::Excluded | Self::TooLarge)
    }
}

impl fmt::Display for Unsaved {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Secret => "a secret",
            Self::Excluded => "excluded",
            Self::TooLarge => "too large",
            Self::OutOfTime => "out of time",
            Self::NoRoom => "no room in the store",
            Self::Failed => "it could not be copied",
        })
    }
}
