//! The guard's side: whether the owner has spoken about a call, and asking them if not.

use std::path::{self, Path};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Call, RequestStore, State, Subject, Ticket, routes};
use crate::engine::budget;
use crate::engine::redact::Redactor;
use crate::engine::text::digest;
use crate::event::{Ids, ToolCall};
use crate::home::Home;
use crate::store::DAY;

/// What to tell the model, after the rule's own reason, when [`consult`] fails. The call is blocked.
pub(crate) const UNRECORDED: &str = "The owner could approve this call, but Herma cannot store the request. \
    Tell the owner, who can find the cause with `herma doctor`.";

/// How much longer than their call its findings may be, and still get the redactor's full care.
const EXPANDED_BYTES: usize = 8 << 10;

/// A call whose verdict is *ask*.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// Shown whole to the owner. Of the call itself, a grant is bound only to the tool's name.
    pub call: &'a ToolCall,
    pub ids: &'a Ids,
    /// Where the call would run.
    pub directory: &'a Path,
    /// Any text, of any length, that differs whenever the resolved effects or the contents of a
    /// script do, and is the same across incidentals such as `timeout`.
    pub fingerprint: &'a str,
    /// Every *ask* finding.
    pub findings: &'a [Finding],
    /// The guard's config file, which `--always` appends to.
    pub policy: &'a Path,
    pub redactor: &'a Redactor<'a>,
    /// The `herma allow` command with which the call would have passed.
    pub spared_by: Option<&'a str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub rule: String,
    pub reason: String,
    /// What the rule matched, such as a resolved path. `--for` and `--always` allow exactly this.
    pub target: String,
    /// The target before it was narrowed or put in order. A grant for that covers it too.
    #[serde(skip)]
    pub bare_target: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RequestStatus {
    /// Let the call run. A single-use grant is now spent.
    Granted {
        code: String,
    },
    Pending {
        code: String,
    },
    Denied {
        code: String,
        until: Timestamp,
    },
}

impl RequestStatus {
    /// For the audit log.
    pub(crate) fn code(&self) -> &str {
        let (Self::Granted { code } | Self::Pending { code } | Self::Denied { code, .. }) = self;
        code
    }

    /// What to tell the model after the rule's own reason, or `None` if the call may run.
    pub(crate) fn sentence(&self, home: &Home) -> Option<String> {
        match self {
            Self::Granted { .. } => None,
            Self::Pending { code } => Some(format!(
                "Only the owner can allow this. Ask them to {}, and once they have, retry the \
                 identical call. Do not try that yourself; a plain yes in chat is not an approval.",
                routes::to_approve(code, home)
            )),
            Self::Denied { until, .. } => Some(format!(
                "The owner denied this call. Do not retry it or reach the same end another way; it \
                 cannot be requested again before {until:.0}."
            )),
        }
    }
}

/// Spends the owner's grant for this call if there is one, and otherwise files a request.
/// One that is new comes back too, for [`super::notify`].
///
/// Of racing callers exactly one gets a single-use grant. On an error, block with [`UNRECORDED`].
pub(crate) fn consult(home: &Home, request: &Request) -> Result<(RequestStatus, Option<Ticket>)> {
    RequestStore::new(home).consult(request, Timestamp::now())
}

/// Whether [`consult`] would find a grant or a denial.
pub(crate) fn is_answered(home: &Home, request: &Request) -> bool {
    let (store, now) = (RequestStore::new(home), Timestamp::now());
    let state = store.calls().intact(&request.key()).map(|ticket| ticket.state(now));
    matches!(state, Some(State::Approved | State::Denied))
        || store.denial_of(request.findings, now).is_some()
        || store.widened_for(request.findings, now).is_some()
}

impl RequestStore {
    pub(super) fn consult(
        &self,
        request: &Request,
        now: Timestamp,
    ) -> Result<(RequestStatus, Option<Ticket>)> {
        let key = request.key();
        let _lock = self.lock()?;
        let known = self.calls().intact(&key);
        let state = known.as_ref().map(|ticket| ticket.state(now));
        let denial = self.denial_of(request.findings, now);
        if denial.is_none()
            && state != Some(State::Denied)
            && let Some(code) = self.widened_for(request.findings, now)
        {
            return Ok((RequestStatus::Granted { code }, None));
        }
        let mut filed = None;
        let status = match (state, known) {
            (Some(State::Approved), Some(mut ticket)) => {
                self.mark_spent(request, &ticket)?;
                ticket.enter(State::Used, None);
                self.save(&ticket)?;
                return Ok((RequestStatus::Granted { code: ticket.code }, None));
            }
            (Some(State::Denied), Some(Ticket { code, until: Some(until), .. })) => {
                RequestStatus::Denied { code, until }
            }
            _ if let Some(denial) = denial => denial,
            (Some(State::Pending), Some(ticket)) => RequestStatus::Pending { code: ticket.code },
            (_, earlier) => {
                let mut ticket = Ticket::new(key, Subject::Call(request.shown()?), now);
                match earlier {
                    Some(earlier) => ticket.code = earlier.code,
                    None => self.calls().prune(7 * DAY),
                }
                self.save(&ticket)?;
                RequestStatus::Pending { code: filed.insert(ticket).code.clone() }
            }
        };
        self.note_refusal(request)?;
        Ok((status, filed))
    }
}

impl Request<'_> {
    fn key(&self) -> String {
        let scopes: Vec<_> = self.findings.iter().map(Finding::bare_scope).collect();
        let directory = digest(self.directory.as_os_str().as_encoded_bytes());
        digest(
            json!([self.call.common_name(), directory, digest(self.fingerprint), scopes])
                .to_string(),
        )
    }

    fn shown(&self) -> Result<Call> {
        let derived = self.redactor.after(&self.call.input);
        let shown = |finding: &Finding| Finding {
            rule: finding.rule.clone(),
            reason: derived.text(&finding.reason),
            target: derived.text(&finding.target),
            bare_target: String::new(),
        };
        // A short call can expand to any number of long findings, so they share one budget.
        let size = self.call.input.to_string().len() + EXPANDED_BYTES;
        let findings = budget::aside(size, || self.findings.iter().map(shown).collect());
        Ok(Call {
            tool: self.call.name.clone(),
            input: self.redactor.json(&self.call.input),
            directory: self.directory.to_string_lossy().into_owned(),
            session: self.ids.session.clone(),
            findings,
            scopes: self.findings.iter().map(Finding::scope).collect(),
            policy: path::absolute(self.policy)?,
            spared_by: self.spared_by.map(|command| derived.text(command)),
        })
    }
}

impl Finding {
    /// Stands for the rule and the target together.
    pub(super) fn scope(&self) -> String {
        digest(json!([self.rule, self.target]).to_string())
    }

    pub(super) fn bare_scope(&self) -> String {
        digest(json!([self.rule, self.bare_target]).to_string())
    }
}
