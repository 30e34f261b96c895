//! The net: saving every file of a workspace that git cannot restore, whatever the call is.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::Instant;

use jiff::Timestamp;

use super::record::{Content, LAG, Moment, Tree, Unsaved, Version, moment};
use super::scan::{Scan, Scanner};
use super::stat_cache::{self, Header, Known, StatCache, hash};
use super::timesheet::Timesheet;
use super::writer::{Need, Writer};
use crate::engine::machine::git::{Blob, Git};
use crate::engine::machine::{Entry, Kind, Machine, work_tree};
use crate::engine::policy::Keep;
use crate::sys;

/// How long a file can go on changing and keep its times, on a file system that keeps whole seconds.
const COARSE_TICK: Moment = 2_000_000_000;
/// A chunk ends after about this many versions, at a path and not at a count, so that one new file
/// changes one chunk.
const CHUNK_LENGTH: u64 = 256;

pub(super) struct Net<'a, 'f> {
    pub scanner: Scanner<'a, 'f>,
    pub machine: &'a dyn Machine,
    pub timesheet: &'a Timesheet,
}

/// What casting the net has brought in.
#[derive(Default)]
pub(super) struct Catch {
    pub trees: Vec<Tree>,
    /// The uncommitted files that changed between the session's calls.
    pub changed_by_others: Vec<String>,
    pub holds_owners_work: bool,
}

fn start_of(blob: &Blob) -> Option<u128> {
    u128::from_str_radix(blob.id.get(..32)?, 16).ok()
}

fn umask() -> u32 {
    let mask = rustix::process::umask(rustix::fs::Mode::RWXO | rustix::fs::Mode::RWXG);
    rustix::process::umask(mask);
    // The type of a mode differs between systems.
    (0..9).filter(|bit| mask.bits() >> bit & 1 == 1).map(|bit| 1 << bit).sum()
}

impl Net<'_, '_> {
    /// Adds the workspace at `root`, and each work tree inside it, to the `catch`.
    pub(super) fn cast(&self, root: &str, writer: &mut Writer, catch: &mut Catch) {
        let mut waiting = vec![root.to_owned()];
        while let Some(top) = waiting.pop() {
            let git = work_tree::is_top(self.machine, &top)
                .then_some(Git { machine: self.machine, top: &top });
            let mut scan = self.scanner.scan(&top, git);
            waiting.append(&mut scan.nested);
            let tree = self.keep_tree(&top, git, scan, writer, catch);
            writer.held_chunks.extend(&tree.chunks);
            catch.trees.push(tree);
        }
    }

    fn keep_tree(
        &self,
        top: &str,
        git: Option<Git>,
        scan: Scan,
        writer: &mut Writer,
        catch: &mut Catch,
    ) -> Tree {
        let (now, umask, head) =
            (moment(Timestamp::now()), umask(), git.and_then(|git| git.head()));
        let is_settled = |entry: &Entry| {
            let changed = entry.stat.changed;
            now - changed > if changed % 1_000_000_000 == 0 { COARSE_TICK } else { LAG }
        };
        let folders = scan.folders.iter().map(|(path, entry)| hash((path, entry.stat.mode)));
        let keys = scan.files.iter().map(|(path, entry)| stat_cache::key(path, &entry.stat));
        let summary = hash((keys.chain(folders).fold(0, u64::wrapping_add), &head, umask));
        let cache = StatCache::open(writer.store, top);
        let basis = self.basis(writer);
        if let Some(Header { tree, .. }) = cache
            .as_ref()
            .map(|it| &it.header)
            .filter(|it| (it.basis, it.summary) == (basis, Some(summary)))
            && scan.files.iter().all(|(_, entry)| !self.timesheet.was_idle_at(entry.stat.changed))
        {
            return tree.clone();
        }

        let mut blobs = git.zip(head.as_ref()).and_then(|(git, head)| git.blobs(head, &[]));
        let commit = head.filter(|_| blobs.is_some());
        let blobs = blobs.get_or_insert_default();
        let known = self.recall(cache, basis, &scan, blobs, git, writer);
        let mut files: Vec<_> = scan.files.iter().zip(known).collect();
        files.sort_by_cached_key(|((path, entry), known)| {
            known.is_none().then(|| self.rank(path, entry, blobs))
        });

        let (mut versions, mut rows, mut is_whole) = (Vec::new(), Vec::new(), scan.is_complete);
        for ((path, entry), mut known) in files {
            let blob = blobs.remove(path);
            let content = match (known, &commit) {
                (Some(Known::Blob(_)), Some(commit)) => {
                    Content::Committed { top: top.into(), commit: commit.clone() }
                }
                (Some(Known::Stored(id)), _) => Content::Stored(id),
                _ if blob.is_none() && self.scanner.facts.is_compiled(path) => continue,
                _ => self.keep_file(path, entry, writer, catch),
            };
            match content {
                Content::Stored(id) => known = Some(Known::Stored(id)),
                Content::Unsaved(cause) => is_whole &= cause.is_by_policy(),
                _ => {}
            }
            is_whole &= is_settled(entry);
            rows.extend(
                known
                    .filter(|_| is_settled(entry))
                    .map(|it| (stat_cache::key(path, &entry.stat), it)),
            );
            let is_committed = matches!(known, Some(Known::Blob(_)));
            if !is_committed && self.timesheet.was_idle_at(entry.stat.changed) {
                catch.changed_by_others.push(path.clone());
            }
            let usual = blob.map(|blob| Tree::usual_mode(umask, blob.is_executable));
            if !is_committed || usual != Some(entry.stat.mode) {
                versions.push(Version::of(path, entry, content));
            }
        }
        for (path, entry) in &scan.folders {
            blobs.remove(path);
            versions.push(Version::of(path, entry, Content::Folder));
        }
        // What is left of the commit was deleted, or lies where the walk did not go.
        versions.extend(blobs.keys().map(|path| match sys::entry_at(path) {
            Some(entry) => Version::of(path, &entry, Content::Unsaved(Unsaved::Excluded)),
            None => Version::absent(path),
        }));

        versions.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        let need = if catch.holds_owners_work { Need::Precaution } else { Need::Intermediate };
        let chunks =
            versions.split_inclusive(|version| hash(&version.path).is_multiple_of(CHUNK_LENGTH));
        let chunks: Option<Vec<_>> =
            chunks.map(|chunk| writer.add_chunk(chunk, need).ok()).collect();
        // Without its list, nothing can be said of any file.
        let (commit, is_complete) =
            (commit.filter(|_| chunks.is_some()), scan.is_complete && chunks.is_some());
        let summary = Some(summary).filter(|_| is_whole && is_complete);
        let tree = Tree {
            top: top.into(),
            commit,
            umask,
            chunks: chunks.unwrap_or_default(),
            is_complete,
        };
        let header = Header { basis: self.basis(writer), summary, tree };
        writer.write_cache(&header, rows);
        header.tree
    }

    /// What a cache's word on stored files rests on.
    fn basis(&self, writer: &Writer) -> u64 {
        let policy = self.scanner.facts.policy;
        let settings =
            (&policy.undo.exclude, policy.undo.max_file.0, &policy.secrets, &policy.places);
        hash((settings, writer.usage.generation, env!("CARGO_PKG_VERSION")))
    }

    /// For each file of the scan, what the cache or git knows of it without a copy being made.
    fn recall(
        &self,
        cache: Option<StatCache>,
        basis: u64,
        scan: &Scan,
        blobs: &HashMap<String, Blob>,
        git: Option<Git>,
        writer: &mut Writer,
    ) -> Vec<Option<Known>> {
        let is_current = cache.as_ref().is_some_and(|cache| cache.header.basis == basis);
        let rows: HashMap<_, _> = cache.iter().flat_map(StatCache::all).collect();
        let cached = |(path, entry): &(String, Entry)| {
            rows.get(&stat_cache::key(path, &entry.stat)).copied().filter(|known| match known {
                Known::Blob(id) => blobs.get(path).and_then(start_of) == Some(*id),
                Known::Stored(id) => {
                    is_current
                        || writer.store.objects.has(*id, entry.stat.size)
                            && self.scanner.facts.keep(path, entry) == Keep::Copy
                }
            })
        };
        let mut known: Vec<_> = scan.files.iter().map(cached).collect();
        let open = scan.files.iter().zip(&known).filter(|((_, entry), known)| {
            entry.kind == Kind::File && !matches!(known, Some(Known::Blob(_)))
        });
        let open: Vec<_> = open.map(|((path, entry), _)| (path.as_str(), entry)).collect();
        let identical: HashSet<_> =
            git.and_then(|git| git.identical(blobs, &open)).unwrap_or_default();
        for ((path, _), known) in scan.files.iter().zip(&mut known) {
            match known {
                _ if identical.contains(path.as_str()) => {
                    *known = blobs.get(path).and_then(start_of).map(Known::Blob)
                }
                Some(Known::Stored(id)) => drop(writer.held.insert(*id)),
                _ => {}
            }
        }
        known
    }

    /// The most valuable first: changes to tracked files, then the small before the large and the
    /// new before the old, and logs last.
    fn rank(&self, path: &str, entry: &Entry, blobs: &HashMap<String, Blob>) -> impl Ord + use<> {
        let size = (entry.stat.size >> 16).checked_ilog(16);
        (
            !blobs.contains_key(path),
            self.scanner.facts.is_litter(path),
            size,
            Reverse(entry.stat.modified),
        )
    }

    fn keep_file(
        &self,
        path: &str,
        entry: &Entry,
        writer: &mut Writer,
        catch: &mut Catch,
    ) -> Content {
        if Instant::now() >= self.scanner.deadline && entry.kind == Kind::File {
            return Content::Unsaved(Unsaved::OutOfTime);
        }
        let is_owners = !self.timesheet.covers(entry.stat.changed);
        let need = if is_owners { Need::Precaution } else { Need::Intermediate };
        let content = writer.keep(path, entry, self.scanner.facts, need);
        catch.holds_owners_work |= is_owners && matches!(content, Content::Stored(_));
        content
    }
}
