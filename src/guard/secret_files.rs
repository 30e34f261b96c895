//! Where a workspace keeps its secret files.
//!
//! A small workspace is searched for each result. A large one is searched once a minute.

use std::collections::VecDeque;
use std::fs;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::NAME;
use crate::engine::path::{below, join};
use crate::engine::policy::{Facts, Holds};
use crate::engine::text::spelling::{self, spell_path};
use crate::home::Home;
use crate::store::{self, DAY, Record, RecordStore};

const SMALL_ENTRIES: usize = 200;
const MAX_ENTRIES: usize = 50_000;
const MAX_FILES: usize = 64;
const FRESH_FOR: Duration = Duration::from_secs(60);

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Survey {
    /// Their paths, and never their content.
    files: Vec<String>,
    /// When it was made, if that was costly.
    made: Option<SystemTime>,
}

impl Record for Survey {
    const VERSION: u32 = 1;
}

pub(super) struct SecretFiles(RecordStore<Survey>);

impl SecretFiles {
    pub(super) fn new(home: &Home) -> Self {
        Self(RecordStore::new(home.state().join(NAME).join("secret-files")))
    }

    pub(super) fn last_found(&self, workspace: &str) -> Vec<String> {
        self.0.intact(workspace).unwrap_or_default().files
    }

    /// Those of the call's project.
    pub(super) fn survey(&self, facts: &Facts, dry_run: bool) -> Vec<String> {
        let Some(project) = facts.project() else { return Vec::new() };
        let last = self.0.intact(project).unwrap_or_default();
        if last.made.and_then(|made| made.elapsed().ok()).is_some_and(|age| age < FRESH_FOR) {
            return last.files;
        }
        let survey = search(facts, project);
        if survey != last && !dry_run {
            if store::pruning_is_due() {
                self.0.prune(30 * DAY);
            }
            // Without the record, the next result searches again.
            let _ = self.0.put(project, &survey);
        }
        survey.files
    }
}

/// Breadth first, so that a search which is cut short has seen the likeliest places.
fn search(facts: &Facts, project: &str) -> Survey {
    let (mut folders, mut files, mut seen) = (VecDeque::from([project.to_owned()]), Vec::new(), 0);
    let is_secret = facts.secret_file_test();
    while let Some(folder) = folders.pop_front().filter(|_| seen < MAX_ENTRIES) {
        let entries = fs::read_dir(spelling::path(&folder)).into_iter().flatten().flatten();
        for entry in entries.take(MAX_ENTRIES) {
            let path = join(&folder, &spell_path(entry.file_name()));
            seen += 1;
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.extend(Some(path).filter(|path| is_secret(path)));
            } else if entry.file_name() != ".git"
                && facts.folder_holds(below(&path, project).unwrap_or_default()) == Holds::Work
            {
                folders.push_back(path);
            }
        }
    }
    files.truncate(MAX_FILES);
    Survey { files, made: (seen > SMALL_ENTRIES).then(SystemTime::now) }
}
