//! Asking git which files it could restore, without letting the repository run anything.
//!
//! `git status` runs a repository's clean filters and file system monitor. Listing a commit and
//! hashing the files touches neither, nor the index. The price is that a file which a filter
//! changes on checkout (LFS, line ends) counts as changed.

use std::collections::{HashMap, HashSet};
use std::env;
use std::process::Command;
use std::time::Instant;

use super::child::{self, Limits};
use crate::engine::machine::{Kind, Machine};
use crate::engine::path::{ancestors, below};
use crate::engine::text::spelling;

const MAX_OUTPUT_BYTES: usize = 256 << 20;

pub(crate) fn committed(
    machine: &dyn Machine,
    work_tree: &str,
    commit: &str,
    files: &[String],
    deadline: Instant,
) -> Option<HashSet<String>> {
    let git = |arguments: &[&str], input: String| run(work_tree, arguments, input, deadline);
    let common = ancestors(files.first()?)
        .find(|folder| files.iter().all(|file| below(file, folder).is_some()))?;
    let scope = below(common, work_tree).filter(|scope| !scope.is_empty()).unwrap_or(".");
    let listing = git(&["ls-tree", "-r", "-z", commit, "--", scope], String::new())?;
    let blobs: HashMap<&str, &str> = listing
        .split('\0')
        .filter_map(|line| line.split_once('\t'))
        .filter_map(|(about, path)| Some((path, about.rsplit(' ').next()?)))
        .collect();
    let tracked =
        files.iter().filter_map(|file| Some((file, *blobs.get(below(file, work_tree)?)?)));
    let is_file = |path: &str| machine.entry(path).is_some_and(|entry| entry.kind == Kind::File);
    let (regular, links): (Vec<_>, Vec<_>) = tracked
        .filter(|(file, _)| !file.contains(['\n', '\r']))
        .partition(|(file, _)| is_file(file));
    let paths = regular.iter().map(|(file, _)| format!("{file}\n")).collect();
    let hashes = git(&["hash-object", "--no-filters", "--stdin-paths"], paths)?;
    let unchanged =
        regular.into_iter().zip(hashes.lines()).filter(|((_, blob), hash)| blob == hash);
    Some(unchanged.map(|(found, _)| found).chain(links).map(|(file, _)| file.clone()).collect())
}

fn run(work_tree: &str, arguments: &[&str], input: String, deadline: Instant) -> Option<String> {
    let patience = deadline.checked_duration_since(Instant::now())?;
    let mut git = Command::new("git");
    git.env_clear()
        .envs(env::var_os("PATH").map(|path| ("PATH", path)))
        .envs([
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", "none"),
        ])
        .args(["--no-optional-locks", "--no-replace-objects", "--literal-pathspecs"])
        .args(["-c", "core.fsmonitor=false", "-C"])
        .args([work_tree].iter().chain(arguments).map(|word| spelling::path(word)));
    let limits = Limits { patience, output_bytes: MAX_OUTPUT_BYTES };
    let finished = child::run(&mut git, &spelling::bytes(&input), limits).ok()?;
    finished.status.success().then(|| spelling::spell(&finished.stdout).into_owned())
}
