//! A stored request: what the owner is asked, and where it stands.

use std::fmt;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Finding;
use super::decide::{GRANT, LONGEST_GRANT};
use super::term::Began;
use crate::store::{Record, new_code};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub code: String,
    /// A digest of all that an approval covers.
    pub(super) key: String,
    pub asked: Timestamp,
    pub subject: Subject,
    pub(super) state: State,
    /// When `state` lapses, if it does.
    pub until: Option<Timestamp>,
    /// Who decided: `terminal`, `cli`, `tui`, or a platform and a sender, as in `discord:12`.
    pub decided_by: Option<String>,
    /// When they did.
    pub(super) began: Option<Began>,
}

impl Record for Ticket {
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Subject {
    Call(Call),
    Recommendation {
        title: String,
        text: String,
        /// The facts and runs that it cites.
        #[serde(default)]
        evidence: Vec<String>,
    },
}

/// A stopped call, whole but for its secrets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    pub tool: String,
    pub input: Value,
    pub directory: String,
    pub session: String,
    pub findings: Vec<Finding>,
    /// A digest of each finding's rule and target, taken before the target was redacted.
    pub(super) scopes: Vec<String>,
    pub policy: PathBuf,
    pub spared_by: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Pending,
    Approved,
    /// Approved for its rules and targets, which is recorded elsewhere.
    Widened,
    Used,
    Denied,
    Lapsed,
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Ticket {
    pub(crate) fn new(key: String, subject: Subject, now: Timestamp) -> Self {
        let patience = match subject {
            Subject::Call(_) => SignedDuration::from_hours(24),
            Subject::Recommendation { .. } => SignedDuration::from_hours(30 * 24),
        };
        let (code, until) = (new_code(), Some(now + patience));
        Self {
            code,
            key,
            asked: now,
            subject,
            state: State::Pending,
            until,
            decided_by: None,
            began: None,
        }
    }

    pub(crate) fn state(&self, now: Timestamp) -> State {
        let began = self.began.unwrap_or(Began::after(self.asked));
        let holds = |until| match self.state {
            State::Approved => began.holds(until, GRANT, now),
            State::Widened => began.holds(until, LONGEST_GRANT, now),
            _ => until > now,
        };
        if self.until.is_none_or(holds) { self.state } else { State::Lapsed }
    }

    pub(super) fn enter(&mut self, state: State, until: Option<Timestamp>) {
        (self.state, self.until) = (state, until);
    }
}
