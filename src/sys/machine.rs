//! The real file system.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::Result;

use super::fs::open_regular;
use super::git;
use crate::engine::budget::{self, FILE_COST};
use crate::engine::machine::git::Git;
use crate::engine::machine::{Entry, Kind, Machine, Stat};
use crate::engine::text::spelling::{self, spell_path};

/// A folder with more names than this counts as one that cannot be listed.
const MAX_NAMES: usize = 50_000;
/// No system call accepts a longer path, however it is spelt.
const MAX_SPELT_BYTES: usize = 4 * 4096;
/// All the git commands of one judgement together.
const GIT_PATIENCE: Duration = Duration::from_secs(4);
/// What starting git takes from the [`budget`].
const GIT_COST: usize = 50_000;
/// What is remembered takes from the budget's bytes, so a large listing is asked for again.
const MAX_REMEMBERED_GIT_BYTES: usize = 8 << 20;

/// Remembers what it has seen, so it serves one judgement only.
#[derive(Default)]
pub(crate) struct RealMachine {
    entries: RefCell<HashMap<String, Option<Entry>>>,
    listings: RefCell<HashMap<String, Option<Vec<String>>>>,
    git_answers: RefCell<HashMap<String, Option<String>>>,
    git_deadline: OnceCell<Instant>,
    sees_variables: bool,
}

impl RealMachine {
    pub(crate) fn new(sees_variables: bool) -> Self {
        Self { sees_variables, ..Self::default() }
    }

    /// One that gives git until `deadline`.
    pub(crate) fn until(deadline: Instant) -> Self {
        Self { git_deadline: deadline.into(), ..Self::default() }
    }
}

/// What is at a spelt path now.
pub(crate) fn entry_at(path: &str) -> Option<Entry> {
    entry_of(path, &fs::symlink_metadata(spelling::path(path)).ok()?)
}

pub(crate) fn entry_of(path: &str, metadata: &fs::Metadata) -> Option<Entry> {
    let kind = match metadata.file_type() {
        kind if kind.is_dir() => Kind::Folder,
        kind if kind.is_file() => Kind::File,
        kind if kind.is_symlink() => {
            Kind::Link(spell_path(fs::read_link(spelling::path(path)).ok()?))
        }
        _ => Kind::Special,
    };
    let time = |seconds: i64, more| seconds.saturating_mul(1_000_000_000).saturating_add(more);
    let stat = Stat {
        size: metadata.len(),
        mode: metadata.mode() & 0o7777,
        inode: metadata.ino(),
        modified: time(metadata.mtime(), metadata.mtime_nsec()),
        changed: time(metadata.ctime(), metadata.ctime_nsec()),
    };
    Some(Entry { kind, born: metadata.created().ok(), stat })
}

fn remembered<T: Clone>(known: &RefCell<HashMap<String, T>>, path: &str, look: fn(&str) -> T) -> T {
    let found = known.borrow().get(path).cloned();
    found.unwrap_or_else(|| known.borrow_mut().entry(path.into()).or_insert(look(path)).clone())
}

impl Machine for RealMachine {
    fn entry(&self, path: &str) -> Option<Entry> {
        // An answer that is cut short is not remembered.
        let may_exist = path.len() <= MAX_SPELT_BYTES && budget::affords(FILE_COST);
        may_exist.then(|| remembered(&self.entries, path, entry_at))?
    }

    fn list(&self, folder: &str) -> Option<Vec<String>> {
        remembered(&self.listings, folder, |folder| {
            let entries = fs::read_dir(spelling::path(folder)).ok()?.take(MAX_NAMES + 1);
            let names = entries.map(|entry| Some(spell_path(entry.ok()?.file_name())));
            let mut names: Vec<String> = names.collect::<Option<_>>()?;
            names.sort_unstable();
            (names.len() <= MAX_NAMES).then_some(names)
        })
    }

    fn read(&self, path: &str, most: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        open_regular(&spelling::path(path))?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn ask_git(&self, work_tree: &str, arguments: &[&str], input: &str) -> Option<String> {
        let question = [&[work_tree], arguments, &["", input]].concat().join("\0");
        if let Some(answer) = self.git_answers.borrow().get(&question) {
            return budget::affords(FILE_COST).then(|| answer.clone())?;
        }
        budget::spend(GIT_COST).ok()?;
        let deadline = *self.git_deadline.get_or_init(|| Instant::now() + GIT_PATIENCE);
        let output = git::run(work_tree, arguments, &spelling::bytes(input), deadline);
        let answer = output.map(|output| spelling::spell(&output).into_owned());
        let mut known = self.git_answers.borrow_mut();
        let all = known.iter().chain([(&question, &answer)]);
        let sizes = all.map(|(asked, told)| asked.len() + told.as_ref().map_or(0, String::len));
        if sizes.sum::<usize>() <= MAX_REMEMBERED_GIT_BYTES {
            known.insert(question, answer.clone());
        }
        answer
    }

    fn committed(&self, work_tree: &str, commit: &str, files: &[String]) -> HashSet<String> {
        Git { machine: self, top: work_tree }.committed(commit, files).unwrap_or_default()
    }

    fn has_variable(&self, name: &str) -> bool {
        self.sees_variables && env::var_os(name).is_some()
    }
}
