//! Finding the session of a call that names only its task.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::event::Ids;
use crate::home::Home;
use crate::store::{Record, RecordStore};

#[derive(Serialize, Deserialize)]
struct Link {
    session: String,
}

impl Record for Link {
    const VERSION: u32 = 1;
}

/// The calls made from inside a code tool carry a task id and nothing else.
pub(crate) struct TaskLinks(RecordStore<Link>);

impl TaskLinks {
    pub(crate) fn new(home: &Home) -> Self {
        Self(RecordStore::new(home.state().join("tasks")))
    }

    /// Remembers the session of a call that may make further calls.
    pub(crate) fn link(&self, ids: &Ids) -> Result<()> {
        if ids.session.is_empty() || ids.task.is_empty() {
            return Ok(());
        }
        self.0.put(&ids.task, &Link { session: ids.session.clone() })
    }

    /// The event's session, else the one linked to its task, else the task itself.
    pub(crate) fn session(&self, ids: &Ids) -> String {
        if !ids.session.is_empty() || ids.task.is_empty() {
            return ids.session.clone();
        }
        self.0.get(&ids.task).ok().flatten().map_or_else(|| ids.task.clone(), |link| link.session)
    }

    pub(crate) fn prune(&self, age: Duration) {
        self.0.prune(age);
    }
}
