//! A spent grant whose call has not been seen to run. It comes back if another hook blocks that call.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::desk::{DAY, intact};
use super::{Desk, Request, State, Ticket, UNRECORDED};
use crate::home::Home;
use crate::hook::{Event, Ids, Outcome, Status, ToolCall};
use crate::store::{Record, Shelf};

#[derive(Serialize, Deserialize)]
struct Loan {
    ticket: String,
    until: Option<Timestamp>,
    decided_by: Option<String>,
    /// Look-alike retries that the guard itself blocked, and whose reports are still to come.
    refusals: u32,
}

impl Record for Loan {
    const VERSION: u32 = 1;
}

/// Call it with every after-tool event. Unless that call spent a grant, it costs one failed `open`.
pub fn settle(home: &Home, event: &Event) {
    if let Some(call) = &event.call {
        // At worst the grant stays spent, and the owner is asked again.
        let _ = Desk::new(home).settle(&key(&event.ids, call), || event.outcome());
    }
}

impl Desk {
    fn loans(&self) -> Shelf<Loan> {
        self.shelf("loans")
    }

    pub(super) fn lend(&self, request: &Request, ticket: &Ticket) -> Result<()> {
        let Ticket { key: ticket, until, decided_by, .. } = ticket.clone();
        self.loans().prune(DAY);
        let loan = Loan { ticket, until, decided_by, refusals: 0 };
        self.loans().put(&key(request.ids, request.call), &loan)
    }

    pub(super) fn note_refusal(&self, request: &Request) -> Result<()> {
        let key = key(request.ids, request.call);
        let Some(loan) = intact(&self.loans(), &key) else { return Ok(()) };
        self.loans().put(&key, &Loan { refusals: loan.refusals.saturating_add(1), ..loan })
    }

    fn settle(&self, key: &str, outcome: impl FnOnce() -> Outcome) -> Result<()> {
        if self.loans().get(key)?.is_none() {
            return Ok(());
        }
        let _lock = self.lock()?;
        let (Some(loan), outcome) = (self.loans().get(key)?, outcome()) else { return Ok(()) };
        let blocked = outcome.status == Status::Blocked;
        if blocked && (loan.refusals > 0 || is_guards_own(&outcome.result)) {
            return self
                .loans()
                .put(key, &Loan { refusals: loan.refusals.saturating_sub(1), ..loan });
        }
        if self.loans().remove(key)
            && blocked
            && let Some(mut ticket) = self.calls().get(&loan.ticket)?
            && matches!(ticket.state, State::Used | State::Pending)
        {
            ticket.enter(State::Approved, loan.until);
            self.save(&Ticket { decided_by: loan.decided_by, ..ticket })?;
        }
        Ok(())
    }
}

/// A retry that the guard blocked through a fault was never counted, so its words must tell.
fn is_guards_own(result: &Value) -> bool {
    let message = result.to_string();
    ["herma approve ", "guard could not judge", UNRECORDED].iter().any(|own| message.contains(own))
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
