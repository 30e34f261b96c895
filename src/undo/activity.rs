//! What a session found when it came, and so which uncommitted work is the owner's.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::UndoStore;
use super::record::{Content, Moment, Tree, moment};
use crate::engine::path::below;
use crate::store::Record;

/// In a long turn the net is cast again after this, since the owner may be at work too.
const NET_LASTS: Moment = 10 * 60 * 1_000_000_000;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Activity {
    /// For each workspace, the turn in which the net was last cast there, and when.
    pub nets: BTreeMap<String, (String, Moment)>,
    /// Each tree as the session first found it, by its top.
    pub found: BTreeMap<String, Tree>,
    /// The files that someone else changed between its calls.
    pub changed_by_others: BTreeSet<String>,
}

impl Record for Activity {
    const VERSION: u32 = 1;
}

impl Activity {
    /// A call that names no turn belongs to the present one.
    pub(super) fn has_net(&self, workspace: &str, turn: &str) -> bool {
        self.nets.get(workspace).is_some_and(|(cast_in, at)| {
            (cast_in == turn || turn.is_empty())
                && (0..NET_LASTS).contains(&(moment(Timestamp::now()) - at))
        })
    }

    /// Whether the session knows all that was uncommitted around `path` when it came.
    pub(super) fn has_surveyed(&self, path: &str) -> bool {
        let around = self.found.values().filter(|tree| below(path, &tree.top).is_some());
        around.max_by_key(|tree| tree.top.len()).is_some_and(|tree| tree.is_complete)
    }

    /// The uncommitted files that it found. A list that cannot be read stands for all of its tree.
    pub(super) fn found_uncommitted(&self, store: &UndoStore) -> HashSet<String> {
        let is_work =
            |content: &Content| !matches!(content, Content::Committed { .. } | Content::Folder);
        let listed = self.found.values().flat_map(|tree| match store.listed(tree) {
            Ok(all) => {
                all.into_iter().filter(|it| is_work(&it.content)).map(|it| it.path).collect()
            }
            Err(_) => vec![tree.top.clone()],
        });
        listed.collect()
    }
}
