//! The result of an evidence check, handed in for the owner's approval.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{RequestStore, State, Subject, Ticket, notify};
use crate::engine::redact::Redactor;
use crate::engine::text::digest;
use crate::store::{DAY, Record, RecordStore};

/// What `herma evidence --json` prints. Of the withheld only the number goes any further.
#[derive(Deserialize)]
pub(crate) struct Review {
    passed: Vec<Passed>,
    withheld: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct Passed {
    title: String,
    text: String,
    #[serde(default)]
    evidence: Vec<String>,
}

/// A review's tally, until it has been posted.
#[derive(Serialize, Deserialize)]
pub(crate) struct Notice {
    pub submitted: Timestamp,
    pub tally: String,
}

impl Record for Notice {
    const VERSION: u32 = 1;
}

impl Review {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        serde_json::from_str(text).context("it is not the output of `herma evidence --json`")
    }

    pub(crate) fn tally(&self) -> String {
        format!("{} passed, {} withheld", self.passed.len(), self.withheld.len())
    }

    /// A request for each recommendation that passed. Nothing is stored.
    pub(crate) fn tickets(&self, requests: &RequestStore) -> Result<Vec<Ticket>> {
        let credentials = requests.home.credentials()?;
        let redactor = Redactor::new(&credentials);
        let ticket = |Passed { title, text, evidence }: &Passed| {
            let key = digest(json!([title, text]).to_string());
            let (title, text) = (redactor.text(title), redactor.text(text));
            let evidence = evidence.iter().map(|line| redactor.text(line)).collect();
            Ticket::new(key, Subject::Recommendation { title, text, evidence }, Timestamp::now())
        };
        Ok(self.passed.iter().map(ticket).collect())
    }
}

impl RequestStore {
    pub(crate) fn notices(&self) -> RecordStore<Notice> {
        self.records("notices")
    }

    /// Files the review. A recommendation that was handed in before keeps its code and its answer.
    pub(crate) fn submit(&self, review: &Review) -> Result<Vec<Ticket>> {
        let (_lock, now, records) = (self.lock()?, Timestamp::now(), self.recommendations());
        records.prune(365 * DAY);
        self.notices().prune(30 * DAY);
        let mut tickets = review.tickets(self)?;
        for ticket in &mut tickets {
            match records.intact(&ticket.key).filter(|known| known.state(now) != State::Lapsed) {
                Some(known) => *ticket = known,
                None => self.save(ticket).map(|()| notify(&self.home, ticket))?,
            }
        }
        self.notices().put(&now.to_string(), &Notice { submitted: now, tally: review.tally() })?;
        Ok(tickets)
    }
}
