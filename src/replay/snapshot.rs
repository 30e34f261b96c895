//! The machine as it is today, asked each question once.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

use anyhow::{Result, anyhow};

use super::recent::Recent;
use crate::engine::budget::{self, FILE_COST};
use crate::engine::machine::git::Git;
use crate::engine::machine::{Entry, Machine};
use crate::sys::RealMachine;

/// What an answer takes in memory, beside its text.
const OVERHEAD: usize = 128;

struct Answers<T>(RefCell<Recent<String, T>>);

impl<T: Clone> Answers<T> {
    fn within_mib(most: usize) -> Self {
        Self(RefCell::new(Recent::new(most << 20)))
    }

    /// Each question gets a machine of its own, and so git's whole patience. The answer serves
    /// other calls too, so no call's budget may cut it short.
    fn to(&self, question: &str, size: fn(&T) -> usize, ask: impl FnOnce(&RealMachine) -> T) -> T {
        let known = self.0.borrow_mut().get(question).cloned();
        known.unwrap_or_else(|| {
            let answer = budget::apart(|| ask(&RealMachine::default()));
            let weight = OVERHEAD + question.len() + size(&answer);
            self.0.borrow_mut().insert(question.into(), answer.clone(), weight);
            answer
        })
    }
}

pub(super) struct Snapshot {
    entries: Answers<Option<Entry>>,
    listings: Answers<Option<Vec<String>>>,
    contents: Answers<Result<Vec<u8>, String>>,
    git: Answers<Option<String>>,
    /// All the files of a work tree that are as a commit has them.
    unchanged: Answers<Option<Rc<HashSet<String>>>>,
}

impl Snapshot {
    pub(super) fn new() -> Self {
        Self {
            entries: Answers::within_mib(2),
            listings: Answers::within_mib(2),
            contents: Answers::within_mib(2),
            git: Answers::within_mib(2),
            unchanged: Answers::within_mib(16),
        }
    }
}

fn size_of_names<'a>(names: impl IntoIterator<Item = &'a String>) -> usize {
    names.into_iter().map(|name| size_of::<String>() + name.len()).sum()
}

impl Machine for Snapshot {
    fn entry(&self, path: &str) -> Option<Entry> {
        budget::affords(FILE_COST).then(|| self.entries.to(path, |_| 0, |real| real.entry(path)))?
    }

    fn list(&self, folder: &str) -> Option<Vec<String>> {
        self.listings.to(folder, |it| size_of_names(it.iter().flatten()), |real| real.list(folder))
    }

    fn read(&self, path: &str, most: u64) -> Result<Vec<u8>> {
        let read = |real: &RealMachine| real.read(path, most).map_err(|error| format!("{error:#}"));
        self.contents
            .to(&format!("{most} {path}"), |it| it.as_ref().map_or(0, Vec::len), read)
            .map_err(|error| anyhow!(error))
    }

    fn ask_git(&self, work_tree: &str, arguments: &[&str], input: &str) -> Option<String> {
        let question = [&[work_tree, input], arguments].concat().join("\0");
        let ask = |real: &RealMachine| real.ask_git(work_tree, arguments, input);
        self.git.to(&question, |it| it.as_ref().map_or(0, String::len), ask)
    }

    /// One look at the whole work tree serves every call. Git may be too slow for that.
    fn committed(&self, top: &str, commit: &str, files: &[String]) -> HashSet<String> {
        let all = |machine: &RealMachine| {
            let git = Git { machine, top };
            let tracked = Vec::from_iter(git.blobs(commit, &[])?.into_keys());
            git.committed(commit, &tracked).map(Rc::new)
        };
        let size = |all: &Option<Rc<HashSet<_>>>| all.as_deref().map_or(0, size_of_names);
        match self.unchanged.to(&format!("{commit} {top}"), size, all) {
            Some(all) => files.iter().filter(|file| all.contains(*file)).cloned().collect(),
            None => Git { machine: self, top }.committed(commit, files).unwrap_or_default(),
        }
    }

    /// The agent's environment is not on record.
    fn has_variable(&self, _: &str) -> bool {
        false
    }
}
