//! Grants that cover a rule and a target, instead of one call.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::decide::LONGEST_GRANT;
use super::term::Began;
use super::{Call, Finding, RequestStore};
use crate::store::{DAY, Record, RecordStore};

/// Kept under the scope of a finding.
#[derive(Serialize, Deserialize)]
struct ScopedGrant {
    code: String,
    until: Timestamp,
    began: Option<Began>,
}

impl ScopedGrant {
    fn holds(&self, now: Timestamp) -> bool {
        self.began.unwrap_or(Began::after(now)).holds(self.until, LONGEST_GRANT, now)
    }
}

impl Record for ScopedGrant {
    const VERSION: u32 = 1;
}

impl RequestStore {
    fn widened(&self) -> RecordStore<ScopedGrant> {
        self.records("widened")
    }

    pub(super) fn widen(
        &self,
        call: &Call,
        code: &str,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<()> {
        let grant = ScopedGrant { code: code.into(), until, began: Some(Began::now(now)) };
        let records = self.widened();
        records.prune(8 * DAY);
        call.scopes.iter().try_for_each(|scope| records.put(scope, &grant))
    }

    /// Withdraws what the approval with this code gave.
    pub(super) fn narrow(&self, call: &Call, code: &str) {
        let records = self.widened();
        for scope in &call.scopes {
            if records.intact(scope).is_some_and(|grant| grant.code == code) {
                records.remove(scope);
            }
        }
    }

    /// The code of an approval, if every one of `findings` is covered by one.
    pub(super) fn widened_for(&self, findings: &[Finding], now: Timestamp) -> Option<String> {
        let records = self.widened();
        let grant = |scope: String| records.intact(&scope).filter(|it| it.holds(now));
        let cover = |it: &Finding| grant(it.scope()).or_else(|| grant(it.bare_scope()));
        findings.iter().map(cover).collect::<Option<Vec<_>>>()?.pop().map(|grant| grant.code)
    }
}
