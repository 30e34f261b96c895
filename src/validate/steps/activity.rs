//! What a call does, as far as steps are concerned.

use std::path::{Path, PathBuf};

use super::commands::{self, Run};
use super::files::{self, Edit, FileTarget};
use super::flow::{self, Goal, Hidden};
use super::matching::Occurrence;
use crate::effects::value::Marked;
use crate::effects::{Action, Lowered, Observer, Verb};
use crate::hook::ToolCall;
use crate::shell::{self, ast::Script};
use crate::validate::state::Mark;

pub struct Activity<'a> {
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
pub fn directory(observer: &Observer) -> PathBuf {
    let folder = observer.lower(&[]).folder;
    if folder.is_exact() { folder.into() } else { observer.origin.clone().into() }
}

impl<'a> Activity<'a> {
    /// `lowered` is what `actions`, which are those of `call`, would do.
    pub fn of(
        call: &'a ToolCall,
        observer: &Observer,
        actions: &[Action],
        lowered: &Lowered,
    ) -> Self {
        let directory = directory(observer);
        let flattened = commands::flatten(observer, actions, lowered);
        let flat = flattened.as_ref().unwrap_or(lowered);
        let runs = commands::runs(observer, flat, &directory);
        let gave_up = |verb: &Verb| matches!(verb.name(), "unparsable" | "past-limit");
        let is_unreadable = lowered.effects.iter().any(|effect| gave_up(&effect.verb));
        let unreadable = actions.iter().filter_map(|action| match action {
            Action::Shell { command, .. } if is_unreadable => Some(command.clone()),
            Action::Type { text, .. } => Some(text.clone()),
            _ => None,
        });
        Self {
            call,
            script: shell::parse(&flat.source).unwrap_or_default(),
            shown: files::shown(observer, lowered),
            edits: files::edits(flat, &runs),
            targets: files::targets(call, observer, lowered),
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
