//! `[[allow]]`: one rule does not ask about one target. `herma approve --always` writes these.

use serde::Deserialize;

use super::approval_target::{approval_target, bare_target};
use super::facts::Facts;
use crate::engine::effects::{Effect, Verb};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    pub rule: String,
    pub target: String,
    /// A `*` in the target is no wildcard, but part of what the owner was shown.
    #[serde(default)]
    exact: bool,
}

impl Exception {
    pub(super) fn covers(&self, effect: &Effect, facts: &Facts) -> bool {
        let anchored = facts.anchored(self.target.trim_end_matches('/'));
        let real = anchored.as_deref().map(|path| facts.real(path));
        let is_same = |target: String| {
            [Some(&self.target), anchored.as_ref(), real.as_ref()].contains(&Some(&target))
        };
        // A path alone does not say where a secret may be sent.
        let at = effect.location().filter(|_| effect.peer.is_none() || effect.verb == Verb::Copy);
        let is_pattern = !self.exact && self.target.contains('*');
        is_same(bare_target(effect, facts))
            || is_same(approval_target(effect, facts))
            || is_pattern && at.is_some_and(|at| facts.lists(&self.target, at))
    }
}
