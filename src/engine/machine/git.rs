//! What git knows of a work tree, asked in ways that let the repository run nothing.
//!
//! `git status` runs a repository's clean filters and file system monitor. Listing a commit and the
//! index, and hashing files as they are, does neither. The price is that a file which a filter
//! changes on checkout (LFS, line ends) counts as changed.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::work_tree::WorkTree;
use super::{Entry, Kind, Machine};
use crate::engine::path::{below, join};

/// With more paths than this, listing everything is quicker than naming them.
const MAX_NAMED_PATHS: usize = 64;

/// Paths go in and come out absolute. A `scope` is some files and folders; an empty one is all.
#[derive(Clone, Copy)]
pub(crate) struct Git<'a> {
    pub machine: &'a dyn Machine,
    pub top: &'a str,
}

/// A file or link in a commit.
pub(crate) struct Blob {
    pub id: String,
    pub is_executable: bool,
    pub is_link: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Untracked {
    NotIgnored,
    Ignored,
    All,
}

impl Git<'_> {
    pub(crate) fn ask(&self, arguments: &[&str]) -> Option<String> {
        self.machine.ask_git(self.top, arguments, "")
    }

    pub(crate) fn head(&self) -> Option<String> {
        WorkTree::open(self.machine, self.top).head().or_else(|| self.resolve("HEAD"))
    }

    /// The id of the commit that `revision` names.
    pub(crate) fn resolve(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        Some(self.ask(&["rev-parse", "--verify", "--end-of-options", &commit])?.trim().into())
    }

    pub(crate) fn blobs(&self, commit: &str, scope: &[&str]) -> Option<HashMap<String, Blob>> {
        let listing = self.within(&["ls-tree", "-r", "-z", commit], scope)?;
        let blob = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            let (mode, id) = about.split_once(" blob ")?;
            let blob =
                Blob { id: id.into(), is_executable: mode == "100755", is_link: mode == "120000" };
            Some((join(self.top, path), blob))
        };
        Some(listing.split('\0').filter_map(blob).collect())
    }

    /// Those of `files` whose content is that of their blob.
    pub(crate) fn identical<'f>(
        &self,
        blobs: &HashMap<String, Blob>,
        files: &[(&'f str, &Entry)],
    ) -> Option<HashSet<&'f str>> {
        let tracked =
            files.iter().filter_map(|&(path, entry)| Some((path, entry, blobs.get(path)?)));
        let tracked: Vec<_> = tracked.filter(|(_, entry, blob)| fits(entry, blob)).collect();
        if tracked.is_empty() {
            return Some(HashSet::new());
        }
        let scope: Vec<_> = tracked.iter().map(|(path, ..)| *path).collect();
        let index = self.within(&["ls-files", "--stage", "--debug", "-z"], &scope)?;
        let index: HashMap<_, _> = indexed(&index).collect();
        let written = self.machine.entry(&WorkTree::open(self.machine, self.top).index());
        let (unchanged, doubtful): (Vec<_>, Vec<_>) =
            tracked.into_iter().partition(|(path, entry, blob)| {
                // A file that is as young as the index may have changed again within the same tick.
                written.as_ref().is_some_and(|index| entry.stat.modified < index.stat.modified)
                    && below(path, self.top).and_then(|path| index.get(path))
                        == Some(&(blob.id.as_str(), entry.stat.changed, entry.stat.modified))
            });
        // The index vouches for a file after filters, and a filter shows in the size.
        let ids = unchanged.iter().map(|(.., blob)| blob.id.as_str());
        let sizes = self.for_each(&["cat-file", "--batch-check=%(objectsize)", "--buffer"], ids)?;
        let same_size = unchanged.iter().zip(sizes.lines());
        let same_size =
            same_size.filter(|((_, entry, _), size)| size.parse() == Ok(entry.stat.size));
        let hashable: Vec<_> = (doubtful.iter())
            .filter(|(path, entry, _)| entry.kind == Kind::File && !path.contains(['\n', '\r']))
            .collect();
        let paths = hashable.iter().map(|(path, ..)| *path);
        let hashes = self.for_each(&["hash-object", "--no-filters", "--stdin-paths"], paths)?;
        let same_hash = hashable.into_iter().zip(hashes.lines());
        let same_hash = same_hash.filter(|((.., blob), hash)| blob.id == *hash);
        Some(same_size.chain(same_hash).map(|((path, ..), _)| *path).collect())
    }

    /// Those of `files` that are exactly as `commit` has them.
    pub(crate) fn committed(&self, commit: &str, files: &[String]) -> Option<HashSet<String>> {
        let scope: Vec<_> = files.iter().map(String::as_str).collect();
        let entries: Vec<_> =
            scope.iter().filter_map(|it| Some((*it, self.machine.entry(it)?))).collect();
        let entries: Vec<_> = entries.iter().map(|(path, entry)| (*path, entry)).collect();
        let identical = self.identical(&self.blobs(commit, &scope)?, &entries)?;
        Some(identical.into_iter().map(String::from).collect())
    }

    /// The files that differ from `HEAD` in the index. They need not be on disk.
    pub(crate) fn staged(&self, scope: &[&str]) -> Option<Vec<String>> {
        self.paths(&["diff-index", "--cached", "--name-only", "--no-renames", "-z", "HEAD"], scope)
    }

    /// The tracked files that are not as `HEAD` has them, on disk or in the index. Some may be missing.
    pub(crate) fn changed(&self, scope: &[&str]) -> Option<BTreeSet<String>> {
        let blobs = self.blobs("HEAD", scope)?;
        let entries: Vec<_> =
            blobs.keys().filter_map(|it| Some((it, self.machine.entry(it)?))).collect();
        let entries: Vec<_> = entries.iter().map(|(path, entry)| (path.as_str(), entry)).collect();
        let identical = self.identical(&blobs, &entries)?;
        let on_disk = blobs.keys().filter(|path| !identical.contains(path.as_str())).cloned();
        let all = on_disk.chain(self.staged(scope)?);
        Some(all.filter(|path| is_in(scope, path)).collect())
    }

    /// The files that differ between two commits.
    pub(crate) fn differing(&self, one: &str, other: &str, scope: &[&str]) -> Option<Vec<String>> {
        self.paths(&["diff-tree", "-r", "--name-only", "--no-renames", "-z", one, other], scope)
    }

    /// Files, and whole folders where nothing in one is tracked.
    pub(crate) fn untracked(&self, which: Untracked, scope: &[&str]) -> Option<Vec<String>> {
        let options: &[&str] = match which {
            Untracked::NotIgnored => &["--exclude-standard"],
            Untracked::Ignored => &["--exclude-standard", "--ignored", "--directory"],
            Untracked::All => &["--directory"],
        };
        self.paths(&[&["ls-files", "-z", "--others"], options].concat(), scope)
    }

    /// The files that git tracks or would add.
    pub(crate) fn not_ignored(&self, scope: &[&str]) -> Option<Vec<String>> {
        self.paths(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"], scope)
    }

    /// The files that `git add` could stage: the tracked ones, and perhaps the `new` ones too.
    pub(crate) fn addable(&self, new: bool) -> Option<Vec<String>> {
        if new { self.not_ignored(&[]) } else { self.paths(&["ls-files", "-z"], &[]) }
    }

    pub(crate) fn tracks(&self, path: &str) -> bool {
        self.paths(&["ls-files", "-z"], &[path]).is_some_and(|found| !found.is_empty())
    }

    /// Whether `path`, which need not exist, is ignored and not tracked.
    pub(crate) fn ignores(&self, path: &str) -> bool {
        let arguments = ["--no-literal-pathspecs", "check-ignore", "--stdin", "-z"];
        self.machine.ask_git(self.top, &arguments, path).is_some()
    }

    /// Those of `texts` that stand in some file of `HEAD`. None may span lines.
    pub(crate) fn find_committed(&self, texts: &[&str]) -> Vec<String> {
        let arguments =
            ["grep", "-FIoh", "--no-color", "--no-line-number", "--no-column", "-f-", "HEAD"];
        let found = self.machine.ask_git(self.top, &arguments, &texts.join("\n"));
        found.iter().flat_map(|found| found.lines()).map(String::from).collect()
    }

    fn paths(&self, arguments: &[&str], scope: &[&str]) -> Option<Vec<String>> {
        let listing = self.within(arguments, scope)?;
        let paths =
            listing.split_terminator('\0').map(|it| join(self.top, it.trim_end_matches('/')));
        let is_meant =
            |path: &String| is_in(scope, path) || scope.iter().any(|it| below(it, path).is_some());
        Some(paths.filter(is_meant).collect())
    }

    /// The output for `scope`, or for more than that.
    fn within(&self, arguments: &[&str], scope: &[&str]) -> Option<String> {
        let named = scope.iter().map(|path| below(path, self.top).filter(|rest| !rest.is_empty()));
        let named: Option<Vec<_>> = named.collect();
        let named = named.filter(|named| named.len() <= MAX_NAMED_PATHS).unwrap_or_default();
        self.ask(&[arguments, &["--"], &named].concat())
    }

    /// One line of output for each of `lines`.
    fn for_each<'l>(
        &self,
        arguments: &[&str],
        lines: impl Iterator<Item = &'l str>,
    ) -> Option<String> {
        let input: String = lines.flat_map(|line| [line, "\n"]).collect();
        if input.is_empty() {
            Some(input)
        } else {
            self.machine.ask_git(self.top, arguments, &input)
        }
    }
}

fn is_in(scope: &[&str], path: &str) -> bool {
    scope.is_empty() || scope.iter().any(|folder| below(path, folder).is_some())
}

fn fits(entry: &Entry, blob: &Blob) -> bool {
    match entry.kind {
        Kind::File => !blob.is_link,
        Kind::Link(_) => blob.is_link,
        Kind::Folder | Kind::Special => false,
    }
}

/// Each path of `ls-files --stage --debug -z` with its blob, and the two times that git last saw.
fn indexed(mut listing: &str) -> impl Iterator<Item = (&str, (&str, i64, i64))> {
    let time = |line: &str| {
        let (seconds, nanoseconds) = line.split_once(": ")?.1.split_once(':')?;
        Some(seconds.parse::<i64>().ok()? * 1_000_000_000 + nanoseconds.parse::<i64>().ok()?)
    };
    std::iter::from_fn(move || {
        let (head, rest) = listing.split_once('\0')?;
        let (about, path) = head.split_once('\t')?;
        let mut lines = rest.splitn(6, '\n');
        let (changed, modified) = (time(lines.next()?)?, time(lines.next()?)?);
        listing = lines.nth(3)?;
        Some((path, (about.split(' ').nth(1)?, changed, modified)))
    })
}
