//! What a call that has run leaves behind for later ones: a folder, exports and downloads.

use std::collections::BTreeSet;

use super::bash::{Jump, State, Status};
use super::flow::Origin;
use super::{Lowered, Target, paths};
use crate::engine::context::{Context, History, Session};
use crate::engine::path::PathPattern;

/// With more candidates than this, the terminal's folder is unknown.
const MAX_FOLDERS: usize = 4;

impl Lowered {
    /// Each file that the call writes, and whether its content is downloaded.
    pub(crate) fn downloads(&self, history: &dyn History) -> Vec<(&str, bool)> {
        let is_download = |origin: &Origin| match origin {
            Origin::Content(Target::Path(source)) => history.was_downloaded(source.path.marked()),
            other => matches!(other, Origin::Fetched(_)),
        };
        let written = self.written.iter();
        written.map(|(path, origins)| (path.as_str(), origins.iter().any(is_download))).collect()
    }

    /// Whether later calls can be judged only if this one is remembered.
    pub(crate) fn leaves_a_trace(&self, session: &Session) -> bool {
        let stays = |state: &State| session.folders.iter().any(|it| it.marked() == state.cwd);
        !self.ended.iter().all(stays)
    }

    /// Moves the `session`'s terminal to where the command has left it.
    pub(crate) fn follow_terminal(
        &self,
        session: &mut Session,
        succeeded: bool,
        context: &Context,
    ) {
        let impossible = if succeeded { Status::Failed } else { Status::Succeeded };
        let mut possible: Vec<&State> =
            self.ended.iter().filter(|state| state.status != impossible).collect();
        if possible.is_empty() {
            possible = self.ended.iter().collect();
        }
        // The host reads the folder after the command, so a shell that exits leaves it as it was.
        let folder = |state: &&State| {
            let exits = state.jump == Some(Jump::Exit);
            let folder = if exits { self.folder.marked() } else { &state.cwd };
            PathPattern::from_marked(&paths::real(context.machine, folder))
        };
        let mut folders = Vec::from_iter(possible.iter().map(folder).collect::<BTreeSet<_>>());
        if folders.len() > MAX_FOLDERS || folders.iter().any(PathPattern::has_unknown) {
            folders = vec![PathPattern::unknown()];
        }
        if let Some(arrived) = &self.arrived {
            folders = vec![arrived.clone()];
        }
        let stayed =
            session.folders.is_empty() && folders == [PathPattern::of(&context.start.started_in)];
        if !folders.is_empty() && !stayed {
            session.folders = folders;
        }
        for state in possible {
            let is_exported = |name: &&String| {
                state.variables.get(*name).is_some_and(|variable| variable.exported)
            };
            session.exported.extend(state.assigned.iter().filter(is_exported).cloned());
        }
    }
}
