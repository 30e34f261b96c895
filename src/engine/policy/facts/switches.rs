//! Whether a change to a project's settings for some host can switch that host's hooks off.

use super::EffectFacts;
use crate::engine::effects::{Effect, Site, Verb, paths, strings};
use crate::engine::path::file_name;
use crate::engine::switches::{Power, SettingsKind};
use crate::engine::value;

const MAX_SETTINGS_BYTES: u64 = 1 << 20;

impl EffectFacts<'_> {
    /// The most that the switches which this effect adds can do.
    pub(super) fn added_switch(&self) -> Option<Power> {
        let at = self.effect.location().filter(|at| at.site == Site::Local)?;
        let paths = match at.spelt.exact().zip(at.path.exact()) {
            Some((spelt, real)) => vec![(spelt.to_owned(), real.to_owned())],
            None if at.path.has_wildcard() => {
                let matches = paths::matches_of(self.facts.machine(), &at.path).into_iter();
                matches.map(|path| (path.clone(), path)).collect()
            }
            None => vec![(at.spelt.to_string(), String::new())],
        };
        let added = |(spelt, real): &(String, String)| {
            let kind = SettingsKind::of(spelt).or_else(|| SettingsKind::of(real))?;
            let before = self.text_at(real).unwrap_or_default();
            let Some(after) =
                self.text_after(spelt, real, &before).and_then(|it| kind.switches(&it))
            else {
                return self.may_add_switch(kind, &before).then_some(Power::Interferes);
            };
            let known = kind.switches(&before).unwrap_or_default();
            after.into_iter().filter(|it| !known.contains(it)).map(|(power, _)| power).max()
        };
        paths.iter().filter_map(added).max()
    }

    /// What the file will hold, if that is certain.
    fn text_after(&self, spelt: &str, real: &str, before: &str) -> Option<String> {
        let is_change = |it: &&Effect| it.verb.writes() && it.local_path() == Some(real);
        if self.facts.effects.iter().filter(is_change).count() > 1 {
            return None;
        }
        let mut edits =
            self.facts.call.edits.iter().filter(|it| file_name(it.path) == file_name(spelt));
        let written = |appends| self.facts.lowered.text_written_to(real, appends);
        match (edits.next(), edits.next()) {
            (Some(only), None) => only.apply(before.replace("\r\n", "\n")),
            _ => match self.effect.verb {
                Verb::Write => written(false).map(Into::into),
                Verb::Append => written(true).map(|more| format!("{before}{more}")),
                _ => None,
            },
        }
    }

    /// A result that cannot be worked out is harmless if it is made only from the call's own words
    /// and from files on disk, and none of those names a switch.
    fn may_add_switch(&self, kind: &SettingsKind, before: &str) -> bool {
        let effects = self.facts.effects;
        let commands = effects.iter().map(|effect| value::line(&effect.command));
        let mut said = strings(self.facts.call.input).into_iter().map(String::from).chain(commands);
        if said.any(|text| kind.is_named_in(&text)) {
            return true;
        }
        let is_link = self.effect.program().as_deref() == Some("ln");
        if kind.is_shared() || self.effect.verb == Verb::Create {
            return is_link && !kind.is_shared();
        }
        let is_own =
            |path: &str| effects.iter().any(|it| it.verb.writes() && it.local_path() == Some(path));
        let mut sources = effects.iter().filter(|it| it.verb == Verb::Read).peekable();
        let is_from_nowhere = self.effect.verb != Verb::Edit
            && self.facts.call.edits.is_empty()
            && sources.peek().is_none();
        let is_doubtful = |source: &Effect| {
            let Some(path) = source.local_path() else { return true };
            self.text_at(path).map_or(!is_own(path), |text| kind.is_named_in(&text))
        };
        is_from_nowhere
            || self.effect.verb != Verb::Write && kind.is_named_in(before)
            || effects.iter().any(|it| matches!(it.verb, Verb::Request | Verb::Post))
            || { sources }.any(is_doubtful)
    }

    fn text_at(&self, path: &str) -> Option<String> {
        let bytes = self.facts.machine().read(path, MAX_SETTINGS_BYTES).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}
