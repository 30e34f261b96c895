//! All that a verdict may depend on, beside the call and the policy.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::engine::machine::{Machine, work_tree};
use crate::engine::path::PathPattern;
use crate::engine::secrets::Credentials;
use crate::engine::value::Value;

/// Both traits are asked only as far as a rule needs, so an everyday call opens next to no file.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub machine: &'a dyn Machine,
    pub history: &'a dyn History,
    pub credentials: &'a Credentials,
    pub start: &'a Start,
}

/// What earlier calls have done to files.
pub trait History {
    fn was_downloaded(&self, path: &str) -> bool;

    /// Whether something that was `born` then, at or below `root`, is the agent's own work.
    fn claim_covers(&self, root: &str, born: SystemTime) -> bool;

    /// Whether the session found uncommitted work at `path`, or someone else has changed it since.
    /// The file last `changed` then, in nanoseconds.
    fn was_owners_work(&self, _path: &str, _changed: i64) -> bool {
        false
    }

    /// Whether all that is uncommitted in a file which last `changed` then is this session's work.
    fn is_session_work(&self, _path: &str, _changed: i64) -> bool {
        false
    }

    /// Whether undo has tried to save what this call puts at stake, and has fallen short.
    fn saving_failed(&self) -> bool {
        false
    }

    fn is_saved(&self, _path: &str) -> bool {
        true
    }

    /// The secret files that were last found anywhere in this workspace.
    fn secret_files(&self, _workspace: &str) -> Vec<String> {
        Vec::new()
    }
}

/// No earlier call at all.
impl History for () {
    fn was_downloaded(&self, _: &str) -> bool {
        false
    }

    fn claim_covers(&self, _: &str, _: SystemTime) -> bool {
        false
    }
}

/// How things stand as the call begins. Paths are spelt as a [`Machine`] spells them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Start {
    pub now: Option<SystemTime>,
    /// The owner's home folder, with links followed.
    pub user_home: String,
    /// The same, as `$HOME` has it.
    pub user_home_as_set: String,
    /// Where the agent started, with links followed.
    pub started_in: String,
    pub temp_folder: Option<String>,
    /// The variables of the host's environment that commands are likely to use as paths.
    pub inherited_variables: Vec<(String, Value)>,
    /// The host's `PATH`.
    pub search_path: String,
    pub reported: Reported,
    pub session: Session,
    /// What the call leaves behind could not be recorded.
    pub cannot_remember: bool,
    pub host: HostLayout,
    /// The running guard and its config, wherever they are.
    pub own_files: Vec<String>,
    /// The local port that the agent may not reach.
    pub reserved_port: u16,
}

/// What the host says of its terminal. It beats what is remembered.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Reported {
    pub folder: Option<PathPattern>,
    /// Where a file tool resolves relative paths, if that is elsewhere.
    pub file_folder: Option<PathPattern>,
    /// Where the terminal runs, if not on this machine: `docker`, `ssh` and so on.
    pub backend: Option<Value>,
    /// Each command gets a new shell in `folder`, so no `cd` holds for a later one.
    pub starts_anew: bool,
}

/// What a session's calls have left behind for later ones. It is stored as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// When its first call was seen.
    pub started: Option<SystemTime>,
    /// The work tree it started in, and the commit that was checked out there.
    pub commit: Option<(String, String)>,
    /// Where the terminal may be. Empty until a command has moved it.
    pub folders: Vec<PathPattern>,
    /// The variables that its commands have exported. Their values are not kept.
    pub exported: BTreeSet<String>,
    /// By process handle.
    #[serde(rename = "readers")]
    pub running_shells: BTreeMap<String, RunningShell>,
    /// Some of what its calls left behind has gone unrecorded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_gaps: bool,
}

impl Session {
    /// The terminal may then be anywhere, until a command names a folder in full.
    pub(crate) fn with_gaps(self, started_in: &str) -> Self {
        let folders = vec![PathPattern::unknown(), PathPattern::of(started_in)];
        Self { folders, has_gaps: true, ..self }
    }
}

/// A command that was left running, and takes its input as code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunningShell {
    pub command: Value,
    pub folder: PathPattern,
    pub typed: Value,
}

/// Where the host keeps what decides whether the guard runs.
#[derive(Clone, Debug, Default, Serialize)]
pub struct HostLayout {
    /// The folder of this profile, for which the anchor of a pattern stands.
    pub profile: String,
    /// The folder of the default profile, which holds the named ones in `profiles`.
    pub root: String,
    /// The files and folders of each profile that the guard depends on.
    pub wiring: &'static [&'static str],
    /// The files of each profile that hold its keys.
    pub key_files: &'static [&'static str],
    /// A folder that holds one of these files is the host's own code.
    pub code_markers: &'static [&'static str],
    /// The command lines that its own processes may have.
    pub processes: &'static [&'static str],
    /// Herma's folder, and the files of the other hosts that the guard depends on.
    pub settings: Vec<String>,
    /// The folders of the other hosts that Herma is wired into.
    pub wired_folders: Vec<String>,
    /// Each folder of Herma's or of a host's that was moved, and where patterns expect it.
    pub moved: Vec<(String, String)>,
}

impl Start {
    /// An agent that starts in `folder`, with nothing remembered and no host to protect.
    pub fn at(user_home: &str, folder: &str) -> Self {
        Self {
            user_home: user_home.into(),
            user_home_as_set: user_home.into(),
            started_in: folder.into(),
            ..Self::default()
        }
    }
}

impl Context<'_> {
    /// The session, which begins now if it has not yet.
    pub fn session(&self) -> Session {
        let Start { session, started_in, now, .. } = self.start;
        if session.started.is_some() {
            return session.clone();
        }
        let commit = work_tree::enclosing(self.machine, started_in).and_then(|top| {
            Some((top.into(), work_tree::WorkTree::open(self.machine, top).head()?))
        });
        Session { started: *now, commit, ..session.clone() }
    }
}
