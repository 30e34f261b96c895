//! What git could give back: the work that a delete would lose, and the scripts that can be trusted.

use std::time::UNIX_EPOCH;

use super::scene::Scene;
use crate::effects::pattern::{below, exact_root, is_sweeping, join, reach};
use crate::effects::value::{DEEP, Marked};
use crate::effects::{Location, ScriptFile, Site};
use crate::machine::work_tree::{self, WorkTree};
use crate::machine::{Kind, Machine};

/// A folder with more entries than this is taken to hold work.
const MAX_ENTRIES: usize = 50_000;

/// Calls `visit` on `root` and on all below it, going into a folder only if `visit` says so.
/// `None` if that is too much, or a folder cannot be listed.
pub fn walk(
    machine: &dyn Machine,
    root: &str,
    mut visit: impl FnMut(&str, &Kind) -> bool,
) -> Option<()> {
    let mut waiting = vec![root.to_owned()];
    for _ in 0..MAX_ENTRIES {
        let Some(path) = waiting.pop() else { return Some(()) };
        if let Some(entry) = machine.entry(&path)
            && visit(&path, &entry.kind)
            && entry.kind == Kind::Folder
        {
            waiting.extend(machine.list(&path)?.iter().map(|name| join(&path, name)));
        }
    }
    None
}

impl Scene<'_> {
    /// Deleting single files in the workspace is everyday work. This is about folders and sweeps.
    pub fn holds_work(&self, at: &Location) -> bool {
        let sweeps = at.path.contains(DEEP) || is_sweeping(at.path.file_name());
        let Some(workspace) = self
            .territory()
            .workspace_of(&at.path)
            .filter(|_| at.site == Site::Local && (at.tree || sweeps))
        else {
            return false;
        };
        let is_disposable = |path: &str| {
            // Only names inside the workspace count: it may itself lie below `/tmp` or `~/build`.
            let inside = self.candidate(below(path, workspace).unwrap_or(path));
            ["build-output", "caches", "litter"].iter().any(|place| self.is_in(place, &inside))
        };
        if is_disposable(&at.path) {
            return false;
        }
        let (root, mut files) = (exact_root(&at.path), Vec::new());
        let own_history = join(workspace, ".git");
        let depth = |path: &str| path.matches('/').count();
        let walked = walk(self.machine(), root, |path, kind| {
            let reach = reach(&at.path, path);
            if *kind == Kind::Folder {
                let may_match_below = at.path.contains(DEEP) || depth(path) < depth(&at.path);
                return (may_match_below || at.tree && (reach.itself || reach.above))
                    && path != own_history
                    && !is_disposable(path);
            }
            let taken = at.tree && reach.above || sweeps && reach.itself;
            if taken && !is_disposable(path) && !self.is_own(path) {
                files.push(path.to_owned());
            }
            false
        });
        if walked.is_none() || files.is_empty() {
            return walked.is_none();
        }
        // A repository's own top is no help in restoring that repository.
        let top = work_tree::enclosing(self.machine(), root).filter(|top| *top != at.path);
        top.is_none_or(|top| self.machine().committed(top, "HEAD", &files).len() < files.len())
    }

    /// Like the project's Makefile, these run without being judged.
    pub fn trusts(&self, script: &ScriptFile) -> bool {
        let path = self.candidate(&script.path);
        let sets_up_shell =
            || ["system", "start-up", "shell-setup"].iter().any(|place| self.is_in(place, &path));
        self.is_among(&self.policy.trusted_scripts, &path)
            || sets_up_shell() && !self.is_own(&script.path)
            || self.was_committed(&script.path).unwrap_or(false)
    }

    /// Whether a file is as the commit has it that the session started on.
    fn was_committed(&self, path: &str) -> Option<bool> {
        let (machine, session) = (self.machine(), self.session());
        let top = work_tree::enclosing(machine, path)
            .filter(|_| self.territory().workspace_of(path).is_some())?;
        let commit = match &session.commit {
            Some((started_in, commit)) if started_in == top => commit.clone(),
            _ => {
                let seconds = session.started?.duration_since(UNIX_EPOCH).ok()?.as_secs();
                WorkTree::open(machine, top)
                    .head_before(seconds.try_into().ok()?)
                    .filter(|_| !self.is_own(&join(top, ".git")))?
            }
        };
        Some(!machine.committed(top, &commit, &[path.into()]).is_empty())
    }
}
