//! The facts about secret files as things to keep: undo never copies one, so it has no second copy.

use super::EffectFacts;
use super::credentials::MAX_SECRET_FILE_BYTES;
use crate::engine::effects::{Effect, Verb};
use crate::engine::path::ancestors;
use crate::engine::secrets::holds_credential;

impl EffectFacts<'_> {
    /// Whether it deletes or replaces a secret file of the owner's that holds a credential.
    pub(super) fn destroys_credential(&self) -> bool {
        let facts = self.facts;
        // Few calls get as far as the second test, which looks at every effect.
        facts.destroys_any(self.effect, |path, entry| {
            facts.holds_secret(path, entry) && {
                let bytes = facts.machine().read(path, MAX_SECRET_FILE_BYTES);
                bytes.map_or(true, |bytes| holds_credential(&bytes, facts.layout_of(path)))
            }
        }) && !self.is_rewrite_or_backup()
    }

    /// Whether the new content comes from the file itself by way of another, as in an edit through
    /// a temporary copy, or from the secret file that it is named after, as in `cp .env .env.bak`.
    fn is_rewrite_or_backup(&self) -> bool {
        let Some(written) = self.effect.local_path().filter(|_| self.effect.verb == Verb::Write)
        else {
            return false;
        };
        let lands_here = |it: &&Effect| {
            it.verb == Verb::Copy
                && it.peer.as_ref().is_some_and(|peer| peer.exact() == Some(written))
        };
        let moves = self.effect.program().as_deref() == Some("mv");
        let mut sources =
            self.facts.effects.iter().filter(lands_here).filter_map(Effect::local_path);
        sources.any(|source| {
            written.strip_prefix(source).is_some_and(|more| moves || !more.is_empty())
        })
    }

    /// Whether a secret file is copied to a name beside it that is secret too.
    pub(super) fn stays_secret(&self) -> bool {
        let copy = self.effect.peer.as_ref().and_then(|peer| peer.exact());
        self.effect.local_path().zip(copy).is_some_and(|(source, copy)| {
            ancestors(source).nth(1) == ancestors(copy).nth(1)
                && self.facts.is_secret_file(&self.facts.candidate(copy))
        })
    }
}
