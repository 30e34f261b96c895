//! Whose turns may carry context.

use anyhow::{Context, Result, ensure};

use super::{Person, Settings};

/// Proof that the allow-list was checked. No source can be asked without it.
pub(crate) struct Consent<'a>(&'a Settings);

impl Consent<'_> {
    pub(crate) fn settings(&self) -> &Settings {
        self.0
    }
}

impl Settings {
    /// Whether `person` gets context or, without one, whether anybody does. The error says why not.
    pub(super) fn consent(&self, person: Option<&Person>) -> Result<Consent<'_>> {
        ensure!(self.enabled, "the hook is disabled; set `enabled = true`");
        let person = person.or(self.allow.first()).context("nobody is on the allow-list")?;
        ensure!(person.has_identity(), "a turn on `{person}` without a sender has no identity");
        ensure!(
            self.allow.contains(person),
            "`{person}` is not on the allow-list; `herma perception allow {person}` adds it"
        );
        Ok(Consent(self))
    }
}
