//! What a call does, as far as steps are concerned.

use std::path::{Path, PathBuf};

use super::commands::{self, Run};
use super::files::{self, Edit, FileTarget};
use super::flow::{self, Goal, Hidden};
use super::matching::Occurrence;
use crate::engine::effects::{Action, Gap, Lowered, Verb, flatten};
use crate::engine::shell::ast::Script;
use crate::engine::text::spelling;
use crate::event::ToolCall;
use crate::session::Tracker;
use crate::validate::state::Mark;

pub(crate) struct Activity<'a> {
    pub call: &'a ToolCall,
    /// Where the terminal is before the call.
    pub directory: PathBuf,
    pub(super) script: Script,
    pub(super) runs: Vec<Run>,
    /// The files whose content reaches the model.
    pub(super) shown: Vec<PathBuf>,
    pub(super) edits: Vec<Edit>,
    /// The files that the call is pointed at.
    pub(super) targets: Vec<FileTarget>,
    /// Code that could not be followed, and so may run anything that it mentions.
    pub(super) unreadable: Vec<String>,
}

/// Where the terminal is. If that is not known, it is taken to be where the agent started.
pub(crate) fn directory(tracker: &Tracker) -> PathBuf {
    let folder = tracker.lower(&[]).folder;
    spelling::path(folder.exact().unwrap_or(&tracker.start.started_in))
}

impl<'a> Activity<'a> {
    /// `lowered` is what `actions`, which are those of `call`, would do.
    pub(crate) fn of(
        call: &'a ToolCall,
        tracker: &Tracker,
        actions: &[Action],
        lowered: &Lowered,
    ) -> Self {
        let directory = directory(tracker);
        let flattened = flatten(actions, lowered, &tracker.plain_context());
        let flat = flattened.as_ref().unwrap_or(lowered);
        let runs = commands::runs(&tracker.machine, flat, &directory);
        let gave_up = |verb: &Verb| matches!(verb, Verb::Gap(Gap::Unparsable | Gap::PastLimit));
        let is_unreadable = lowered.effects.iter().any(|effect| gave_up(&effect.verb));
        let unreadable = actions.iter().filter_map(|action| match action {
            Action::Shell { command, .. } if is_unreadable => Some(command.to_string()),
            Action::Type { text, .. } => Some(text.to_string()),
            _ => None,
        });
        Self {
            call,
            script: flat.script(),
            shown: files::shown(tracker, lowered),
            edits: files::edits(flat, &runs),
            targets: files::targets(call, tracker, lowered),
            unreadable: unreadable.collect(),
            directory,
            runs,
        }
    }

    /// Where the call as a whole takes place.
    pub(super) fn location(&self) -> &Path {
        self.targets.first().and_then(|file| file.path.parent()).unwrap_or(&self.directory)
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
            .filter(|edit| !edit.is_log() && edit.path.starts_with(place))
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
