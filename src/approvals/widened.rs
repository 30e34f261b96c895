//! Grants that cover a rule and a target, instead of one call.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::desk::intact;
use super::{Desk, Finding};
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

    /// The code of an approval, if every one of `findings` is covered by one.
    pub(super) fn widened_for(&self, findings: &[Finding], now: Timestamp) -> Option<String> {
        let shelf = self.widened();
        let cover =
            |finding: &Finding| intact(&shelf, &finding.scope()).filter(|it| it.until > now);
        findings.iter().map(cover).collect::<Option<Vec<_>>>()?.pop().map(|grant| grant.code)
    }
}
