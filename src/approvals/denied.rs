//! Denials, kept by rules and targets so that rewording the call does not shed one.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Call, Finding, RequestStatus, RequestStore};
use crate::engine::text::digest;
use crate::store::{DAY, Record, RecordStore};

#[derive(Serialize, Deserialize)]
struct Denied {
    code: String,
    until: Timestamp,
}

impl Record for Denied {
    const VERSION: u32 = 1;
}

impl RequestStore {
    fn denied(&self) -> RecordStore<Denied> {
        self.records("denied")
    }

    pub(super) fn deny(&self, call: &Call, code: &str, until: Timestamp) -> Result<()> {
        let records = self.denied();
        records.prune(DAY);
        records.put(&key(call.scopes.clone()), &Denied { code: code.into(), until })
    }

    pub(super) fn lift_denial(&self, call: &Call) {
        self.denied().remove(&key(call.scopes.clone()));
    }

    pub(super) fn denial_of(&self, findings: &[Finding], now: Timestamp) -> Option<RequestStatus> {
        let scopes = findings.iter().map(Finding::scope).collect();
        let Denied { code, until } = self.denied().intact(&key(scopes))?;
        (until > now).then_some(RequestStatus::Denied { code, until })
    }
}

/// All of a call's scopes together: the owner may have minded only one of them.
fn key(mut scopes: Vec<String>) -> String {
    scopes.sort();
    scopes.dedup();
    digest(scopes.concat())
}
