//! The scripts that run without being judged.

use std::time::UNIX_EPOCH;

use super::Facts;
use crate::engine::effects::ScriptFile;
use crate::engine::machine::work_tree::{self, WorkTree};
use crate::engine::packs::Place;
use crate::engine::path::{file_name, join};

impl Facts<'_> {
    /// Like the project's Makefile, these are the owner's business.
    pub(crate) fn trusts(&self, script: &ScriptFile) -> bool {
        let path = self.candidate(&script.path);
        let sets_up_shell =
            || self.is_in_any(&[Place::SYSTEM, Place::START_UP, Place::SHELL_SETUP], &path);
        self.is_among(&self.policy.trusted_scripts, &path)
            || sets_up_shell() && !self.is_own(&script.path)
            // A package's script is one line behind a name that may say anything.
            || file_name(&script.path) != "package.json" && self.was_committed(&script.path).unwrap_or(false)
    }

    /// Whether a file is as the commit has it that the session started on.
    fn was_committed(&self, path: &str) -> Option<bool> {
        let (machine, session) = (self.machine(), self.session());
        let top = work_tree::enclosing(machine, path)
            .filter(|_| self.workspaces().workspace_of(path).is_some())?;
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
