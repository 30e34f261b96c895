//! What cannot be judged because the session's record has gaps, or is about to get one.

use super::Facts;
use crate::engine::effects::{Action, Effect, Target, Verb};
use crate::engine::packs::Hazard;
use crate::engine::value::Value;

impl Facts<'_> {
    pub(crate) fn gaps_in_memory(&self) -> Vec<Effect> {
        let (start, mut gaps) = (self.context.start, Vec::new());
        if !start.session.has_gaps {
            return gaps;
        }
        let is_unread = |effect: &&Effect| {
            effect.verb == Verb::Execute
                && effect.folder.has_unknown()
                && effect.location().is_some_and(|at| at.path.has_unknown())
        };
        let unread = self.effects.iter().filter(is_unread);
        gaps.extend(unread.map(|it| Effect { verb: Hazard::LOST_TERMINAL.into(), ..it.clone() }));
        let about = |hazard: Hazard, text| Effect::of_call(hazard.into(), Target::Text(text));
        match self.call.actions.as_slice() {
            [Action::Type { process, .. }]
                if !start.session.running_shells.contains_key(process) =>
            {
                gaps.push(about(Hazard::LOST_TERMINAL, Value::literal(process)));
            }
            [Action::Shell { command, folder: None }]
                if start.cannot_remember
                    && !self.call.background
                    && self.lowered.leaves_a_trace(&start.session) =>
            {
                gaps.push(about(Hazard::UNRECORDED_MOVE, command.clone()));
            }
            _ => {}
        }
        gaps
    }
}
