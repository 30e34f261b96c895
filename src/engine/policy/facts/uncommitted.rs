//! The work that a delete would lose, because git could not give it back.

use super::Facts;
use crate::engine::effects::{Location, Site};
use crate::engine::machine::{Kind, walk, work_tree};
use crate::engine::packs::Place;
use crate::engine::path::{PathPattern, components, join};

const DISPOSABLE: [Place; 3] = [Place::BUILD_OUTPUT, Place::CACHES, Place::LITTER];

impl Facts<'_> {
    /// Deleting single files in the workspace is everyday work. This is about folders and sweeps.
    /// One that is too large to walk is taken to hold work.
    pub(crate) fn holds_work(&self, at: &Location) -> bool {
        let (sweeps, root) = (at.path.is_deep() || at.path.is_sweeping(), at.path.root());
        // Git cannot be asked on another machine.
        if let Some(inside) = self.workspaces().inside_elsewhere(at) {
            return (at.tree || sweeps)
                && !self.is_in_any(&DISPOSABLE, &self.candidate_for(&inside));
        }
        let Some(workspace) = self
            .workspaces()
            .workspace_of(root)
            .filter(|_| at.site == Site::Local && (at.tree || sweeps))
        else {
            return false;
        };
        let is_disposable = |path: &PathPattern| {
            // Only names inside the workspace count: it may itself lie below `/tmp` or `~/build`.
            let inside = path.below(workspace);
            self.is_in_any(&DISPOSABLE, &self.candidate_for(inside.as_ref().unwrap_or(path)))
        };
        if is_disposable(&at.path) {
            return false;
        }
        let (own_history, mut files) = (join(workspace, ".git"), Vec::new());
        let walked = walk(self.machine(), root, |path, kind| {
            let reach = at.path.reach(path);
            if *kind == Kind::Folder {
                let may_match_below =
                    at.path.is_deep() || components(path).count() < at.path.depth();
                return (may_match_below || at.tree && (reach.itself || reach.above))
                    && path != own_history
                    && !is_disposable(&PathPattern::of(path));
            }
            let taken = at.tree && reach.above || sweeps && reach.itself;
            if taken && !is_disposable(&PathPattern::of(path)) && !self.is_own(path) {
                files.push(path.to_owned());
            }
            false
        });
        if walked.is_none() || files.is_empty() {
            return walked.is_none();
        }
        // A repository's own top is no help in restoring that repository.
        let top = work_tree::enclosing(self.machine(), root).filter(|top| !at.path.is(top));
        top.is_none_or(|top| self.machine().committed(top, "HEAD", &files).len() < files.len())
    }
}
