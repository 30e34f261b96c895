//! Grants that cover a rule and a target, instead of one call.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::desk::{DAY, intact};
use super::{Call, Desk, Finding};
use crate::store::{Record, Shelf};

/// Kept under the scope of a finding.
#[derive(Serialize, Deserialize)]
struct Widened {
    code: String,
    until: Timestamp,
}

impl Record for Widened {
    const VERSION: u32 = 1;
}

impl Desk {
    fn widened(&self) -> Shelf<Widened> {
        self.shelf("widened")
    }

    pub(super) fn widen(&self, call: &Call, code: &str, until: Timestamp) -> Result<()> {
        let (shelf, grant) = (self.widened(), Widened { code: code.into(), until });
        shelf.prune(8 * DAY);
        call.scopes.iter().try_for_each(|scope| shelf.put(scope, &grant))
    }

    /// Withdraws what the approval with this code gave.
    pub(super) fn narrow(&self, call: &Call, code: &str) {
        let shelf = self.widened();
        for scope in &call.scopes {
            if intact(&shelf, scope).is_some_and(|grant| grant.code == code) {
                shelf.remove(scope);
            }
        }
    }

    /// The code of an approval, if every one of `findings` is covered by one.
    pub(super) fn widened_for(&self, findings: &[Finding], now: Timestamp) -> Option<String> {
        let shelf = self.widened();
        let cover =
            |finding: &Finding| intact(&shelf, &finding.scope()).filter(|it| it.until > now);
        findings.iter().map(cover).collect::<Option<Vec<_>>>()?.pop().map(|grant| grant.code)
    }
}
