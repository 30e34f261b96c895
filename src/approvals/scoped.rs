//! Grants that cover a rule and a target, instead of one call.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Call, Finding, RequestStore};
use crate::store::{DAY, Record, RecordStore};

/// Kept under the scope of a finding.
#[derive(Serialize, Deserialize)]
struct ScopedGrant {
    code: String,
    until: Timestamp,
}

impl Record for ScopedGrant {
    const VERSION: u32 = 1;
}

impl RequestStore {
    fn widened(&self) -> RecordStore<ScopedGrant> {
        self.records("widened")
    }

    pub(super) fn widen(&self, call: &Call, code: &str, until: Timestamp) -> Result<()> {
        let (records, grant) = (self.widened(), ScopedGrant { code: code.into(), until });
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
        let cover =
            |finding: &Finding| records.intact(&finding.scope()).filter(|it| it.until > now);
        findings.iter().map(cover).collect::<Option<Vec<_>>>()?.pop().map(|grant| grant.code)
    }
}
