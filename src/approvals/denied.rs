//! Denials, kept by rules and targets so that rewording the call does not shed one.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::desk::{DAY, intact};
use super::{Call, Desk, Finding, Standing};
use crate::store::{Record, Shelf, digest};

#[derive(Serialize, Deserialize)]
struct Denied {
    code: String,
    until: Timestamp,
}

impl Record for Denied {
    const VERSION: u32 = 1;
}

impl Desk {
    fn denied(&self) -> Shelf<Denied> {
        self.shelf("denied")
    }

    pub(super) fn deny(&self, call: &Call, code: &str, until: Timestamp) -> Result<()> {
        let shelf = self.denied();
        shelf.prune(DAY);
        shelf.put(&key(call.scopes.clone()), &Denied { code: code.into(), until })
    }

    pub(super) fn lift_denial(&self, call: &Call) {
        self.denied().remove(&key(call.scopes.clone()));
    }

    pub(super) fn denial_of(&self, findings: &[Finding], now: Timestamp) -> Option<Standing> {
        let scopes = findings.iter().map(Finding::scope).collect();
        let Denied { code, until } = intact(&self.denied(), &key(scopes))?;
        (until > now).then_some(Standing::Denied { code, until })
    }
}

/// All of a call's scopes together: the owner may have minded only one of them.
fn key(mut scopes: Vec<String>) -> String {
    scopes.sort();
    scopes.dedup();
    digest(scopes.concat())
}
