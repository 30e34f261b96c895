//! A work tree as it is now.

use std::collections::BTreeSet;

use crate::engine::machine::Kind;
use crate::engine::machine::git::{Blob, Git, Untracked};
use crate::engine::path::join;

#[derive(Clone)]
pub(crate) struct Tree<'a> {
    pub git: Git<'a>,
    /// `None` before the first commit.
    pub commit: Option<String>,
    /// The tracked files that differ from it.
    pub changed: BTreeSet<String>,
    /// Those of them that differ in the index.
    pub staged: BTreeSet<String>,
    /// Without the ignored ones.
    pub untracked: BTreeSet<String>,
}

impl<'a> Tree<'a> {
    /// `None` if this is no work tree, or git cannot tell in time.
    pub(crate) fn of(git: Git<'a>) -> Option<Self> {
        let untracked: BTreeSet<_> =
            git.untracked(Untracked::NotIgnored, &[])?.into_iter().collect();
        let Some(commit) = git.head() else {
            let all = git.not_ignored(&[])?.into_iter();
            let staged: BTreeSet<_> = all.filter(|path| !untracked.contains(path)).collect();
            return Some(Self { git, commit: None, changed: staged.clone(), staged, untracked });
        };
        let (mut changed, staged) = (git.changed(&[])?, BTreeSet::from_iter(git.staged(&[])?));
        if changed.len() > staged.len() {
            let settled = settled(git, &changed)?;
            changed.retain(|path| staged.contains(path) || !settled.contains(path));
        }
        changed.extend(with_other_mode(git, &commit)?);
        Some(Self { git, commit: Some(commit), changed, staged, untracked })
    }
}

/// The files that are executable only on disk or only in `commit`, if git minds that here.
fn with_other_mode(git: Git, commit: &str) -> Option<Vec<String>> {
    let differs = |(path, blob): &(String, Blob)| {
        let file = git.machine.entry(path).filter(|entry| entry.kind == Kind::File);
        file.is_some_and(|file| (file.stat.mode & 0o100 != 0) != blob.is_executable)
    };
    let paths: Vec<_> =
        git.blobs(commit, &[])?.into_iter().filter(differs).map(|it| it.0).collect();
    let minds = || git.ask(&["config", "--bool", "core.fileMode"]).is_none_or(|it| it == "true\n");
    Some(if paths.is_empty() || minds() { paths } else { Vec::new() })
}

/// Those of `paths` that git holds to be unchanged although their bytes are not their blob's:
/// a filter stands between the two (line ends, LFS), or a sparse checkout leaves them out.
fn settled(git: Git, paths: &BTreeSet<String>) -> Option<BTreeSet<String>> {
    let listing = git.ask(&["ls-files", "-t", "--debug", "-z"])?;
    let (mut rest, mut settled) = (listing.as_str(), BTreeSet::new());
    while let Some((head, after)) = rest.split_once('\0') {
        let (tag, path) = head.split_once(' ')?;
        let path = join(git.top, path);
        let mut lines = after.splitn(6, '\n');
        let (changed, size) = (lines.next()?, lines.nth(3)?);
        rest = lines.next()?;
        let is_as_indexed = |path: &str| match git.machine.entry(path) {
            Some(entry) => {
                let (time, second) = (entry.stat.changed, 1_000_000_000);
                changed.ends_with(&format!(" {}:{}", time / second, time % second))
                    && size.contains(&format!(" {}\t", entry.stat.size))
            }
            None => tag == "S",
        };
        if paths.contains(&path) && is_as_indexed(&path) {
            settled.insert(path);
        }
    }
    Some(settled)
}
