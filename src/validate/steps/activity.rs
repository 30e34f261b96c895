//! What a call does, as far as steps are concerned.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::flow::{self, Goal, Hidden};
use super::matching::Occurrence;
use crate::hook::ToolCall;
use crate::shell::ast::Script;
use crate::validate::state::Mark;
use crate::validate::visit::Visit;

pub struct Activity<'a> {
    pub call: &'a ToolCall,
    /// Where the terminal is before the call.
    pub directory: PathBuf,
    pub(super) script: Script,
    pub(super) runs: Vec<Run>,
    /// The files whose content reaches the model.
    pub(super) shown: Vec<PathBuf>,
    pub(super) edits: Vec<Edit>,
    /// The files that a file tool is pointed at.
    pub(super) paths: Vec<PathBuf>,
    /// Code that could not be followed, and so may run anything that it mentions.
    pub(super) unreadable: Vec<String>,
}

/// A program that the call starts.
pub struct Run {
    pub words: Vec<String>,
    pub directory: PathBuf,
    /// Where the command that leads to it begins in the script.
    pub at: usize,
    /// Its exit status is that command's: it is not run by a script, `find` or the like.
    pub direct: bool,
}

pub struct Edit {
    pub path: PathBuf,
    pub at: usize,
    pub removes: bool,
    /// It only keeps a command's output, as in `> test.log`.
    pub is_log: bool,
}

pub fn directory(visit: &Visit) -> PathBuf {
    visit.event.cwd.clone().unwrap_or_default()
}

impl<'a> Activity<'a> {
    pub fn of(visit: &Visit, call: &'a ToolCall) -> Result<Self> {
        anyhow::ensure!(
            !call.runs_a_command() && call.input.get("path").is_none(),
            "steps are not built yet"
        );
        let (script, runs, shown, edits, paths, unreadable) = Default::default();
        Ok(Self {
            call,
            directory: directory(visit),
            script,
            runs,
            shown,
            edits,
            paths,
            unreadable,
        })
    }

    /// Where the call as a whole takes place.
    pub(super) fn location(&self) -> &Path {
        self.paths.first().and_then(|file| file.parent()).unwrap_or(&self.directory)
    }

    /// Whether the call edits a file in `place` after the offset `from` and before `finish`.
    pub(super) fn edits_between(
        &self,
        from: Option<usize>,
        finish: Option<&Run>,
        place: &Path,
    ) -> bool {
        self.edits
            .iter()
            .filter(|edit| !edit.is_log && edit.path.starts_with(place))
            .any(|edit| Some(edit.at) > from && finish.is_none_or(|finish| edit.at < finish.at))
    }

    /// What reaching `finish`, or else the call's success, shows of a step that is `taken` in it.
    pub(super) fn proof(&self, taken: &[Occurrence], place: &Path, finish: Option<&Run>) -> Mark {
        let Some(runs) = taken.iter().map(|step| step.run).collect::<Option<Vec<_>>>() else {
            return Mark::Done;
        };
        let mut offsets: Vec<_> = runs.iter().filter(|run| run.direct).map(|run| run.at).collect();
        offsets.sort_unstable();
        let goal = finish.map_or(Goal::Success, |finish| Goal::Reach(finish.at));
        let hidden = |offsets: &[usize]| match offsets {
            [] => Some(Hidden::Masked),
            _ => flow::hidden(&self.script, offsets, goal),
        };
        let stale = offsets.partition_point(|at| self.edits_between(Some(*at), finish, place));
        match hidden(&offsets) {
            Some(why) => Mark::Hidden(why),
            None if hidden(offsets.split_at(stale).1).is_some() => Mark::Edited,
            None => Mark::Done,
        }
    }
}
