//! The routine changes to a machine that switch nothing on and lose nothing.

use super::EffectFacts;
use crate::engine::budget::affordable;
use crate::engine::effects::{Effect, Verb};
use crate::engine::packs::Place;

const BACKUP_WORDS: [&str; 7] = ["bak", "back", "bkp", "orig", "old", "save", "~"];

impl EffectFacts<'_> {
    pub(super) fn makes_folder(&self) -> bool {
        let Effect { verb, command, .. } = self.effect;
        let has_d =
            || command.iter().any(|word| matches!(word.exact(), Some("-d" | "--directory")));
        *verb == Verb::Create
            && match self.effect.program().as_deref() {
                Some("mkdir" | "gmkdir") => true,
                Some("install" | "ginstall") => has_d(),
                _ => false,
            }
    }

    /// Whether `cp` makes the target from a file beside it, and no service will take it for that file.
    pub(super) fn is_backup_copy(&self) -> bool {
        let Self { facts, effect, .. } = *self;
        let is_cp = || matches!(effect.program().as_deref(), Some("cp" | "gcp"));
        let Some(copy) = effect.location().filter(|_| is_cp()) else { return false };
        let is_source = |it: &&Effect| it.verb == Verb::Read && it.command == effect.command;
        let mut sources = affordable(facts.effects).filter(is_source).filter_map(Effect::location);
        let in_drop_in = self.candidates().iter().any(|it| facts.is_in(&Place::DROP_INS, it));
        sources.any(|source| {
            let (original, copy_name) = (source.to_string(), copy.to_string());
            let is_dated = copy.path.has_made_up_part() && !copy.path.has_unknown();
            let extension = extension(&original);
            // A drop-in folder is read whole, unless its files are picked by their extension.
            let is_inert = extension.map_or(!in_drop_in, |it| !copy_name.ends_with(it));
            let suffix = copy_name.strip_prefix(&original).filter(|it| !it.contains('/'));
            is_inert && suffix.is_some_and(|suffix| is_dated || names_a_backup(suffix))
        })
    }

    /// Every path that the target may mean must lie there, so that no link or glob leads out.
    pub(super) fn is_package_cache(&self) -> bool {
        let candidates = self.candidates();
        !candidates.is_empty()
            && candidates.iter().all(|it| self.facts.is_in(&Place::PACKAGE_CACHES, it))
    }
}

/// With its dot.
fn extension(path: &str) -> Option<&str> {
    path.get(path.rfind('.')?..).filter(|ending| !ending.contains('/'))
}

fn names_a_backup(suffix: &str) -> bool {
    let is_date = suffix.chars().filter(char::is_ascii_digit).count() >= 6;
    is_date || BACKUP_WORDS.iter().any(|word| suffix.to_lowercase().contains(word))
}
