//! A spent grant whose call has not been seen to run. It comes back if another hook, or the
//! host's own prompt, stops that call.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::term::Began;
use super::{Request, RequestStore, State, Ticket};
use crate::event::{Event, Ids, Outcome, Status, ToolCall};
use crate::home::Home;
use crate::store::{DAY, Record, RecordStore};

#[derive(Serialize, Deserialize)]
struct SpentGrant {
    ticket: String,
    until: Option<Timestamp>,
    decided_by: Option<String>,
    began: Option<Began>,
    /// Look-alike retries that the guard itself blocked, and whose reports are still to come.
    refusals: u32,
}

impl Record for SpentGrant {
    const VERSION: u32 = 1;
}

/// Call it with every after-tool event. Unless that call spent a grant, it costs one failed `open`.
pub(crate) fn settle(home: &Home, event: &Event) {
    if let Some(call) = &event.call {
        // At worst the grant stays spent, and the owner is asked again.
        let _ = RequestStore::new(home).settle(&key(&event.ids, call), &event.outcome);
    }
}

/// Call it when the guard blocks a call without being able to count that. The report of that block
/// could pass for another hook's, so no grant that is spent now may come back.
pub(crate) fn keep_spent(home: &Home) {
    RequestStore::new(home).spent_grants().clear();
}

impl RequestStore {
    fn spent_grants(&self) -> RecordStore<SpentGrant> {
        self.records("loans")
    }

    pub(super) fn mark_spent(&self, request: &Request, ticket: &Ticket) -> Result<()> {
        let Ticket { key: ticket, until, decided_by, began, .. } = ticket.clone();
        self.spent_grants().prune(DAY);
        let spent = SpentGrant { ticket, until, decided_by, began, refusals: 0 };
        self.spent_grants().put(&key(request.ids, request.call), &spent)
    }

    pub(super) fn note_refusal(&self, request: &Request) -> Result<()> {
        let key = key(request.ids, request.call);
        let Some(spent) = self.spent_grants().intact(&key) else { return Ok(()) };
        self.spent_grants()
            .put(&key, &SpentGrant { refusals: spent.refusals.saturating_add(1), ..spent })
    }

    fn settle(&self, key: &str, outcome: &Outcome) -> Result<()> {
        if self.spent_grants().get(key)?.is_none() {
            return Ok(());
        }
        let _lock = self.lock()?;
        let Some(spent) = self.spent_grants().get(key)? else { return Ok(()) };
        if outcome.status == Status::Blocked && spent.refusals > 0 {
            return self
                .spent_grants()
                .put(key, &SpentGrant { refusals: spent.refusals.saturating_sub(1), ..spent });
        }
        if self.spent_grants().remove(key)
            && outcome.never_ran
            && let Some(mut ticket) = self.calls().get(&spent.ticket)?
            && matches!(ticket.state, State::Used | State::Pending)
        {
            ticket.enter(State::Approved, spent.until);
            self.save(&Ticket { decided_by: spent.decided_by, began: spent.began, ..ticket })?;
        }
        Ok(())
    }
}

/// Pairs the events before and after one call. Ids may be empty or reused, so the input counts
/// too, in a form that survives the host turning `"5"` into `5` between the two.
fn key(ids: &Ids, call: &ToolCall) -> String {
    let is_text = |value: &Value| {
        value.as_str().is_some_and(|text| serde_json::from_str::<Value>(text).is_err())
    };
    let texts: BTreeMap<_, _> =
        call.input.as_object().into_iter().flatten().filter(|(_, value)| is_text(value)).collect();
    json!([ids.session, ids.call, call.name, texts]).to_string()
}
