//! Where one profile's requests are kept.

use std::fs::File;

use anyhow::{Context, Result};

use super::{Subject, Ticket};
use crate::home::Home;
use crate::store::{Record, RecordStore};

pub(crate) struct RequestStore {
    pub home: Home,
}

impl RequestStore {
    pub(crate) fn new(home: &Home) -> Self {
        Self { home: home.clone() }
    }

    /// The store of every profile, starting with this one.
    pub(crate) fn everywhere(home: &Home) -> Vec<Self> {
        let others = home.profiles().into_iter().filter(|other| other != home);
        [home.clone()].into_iter().chain(others).map(|home| Self { home }).collect()
    }

    /// The request with this code, whichever profile it is in.
    pub(crate) fn find(home: &Home, code: &str) -> Result<(Self, Ticket)> {
        let found = Self::everywhere(home)
            .into_iter()
            .find_map(|requests| requests.ticket(code).map(|ticket| (requests, ticket)));
        found.with_context(|| {
            format!("no request has the code `{code}`; `herma approvals` lists them")
        })
    }

    /// The request with this code, as a person may have copied it.
    pub(crate) fn ticket(&self, code: &str) -> Option<Ticket> {
        let code = code.trim_matches(|c: char| !c.is_alphanumeric());
        self.tickets().into_iter().find(|ticket| ticket.code.eq_ignore_ascii_case(code))
    }

    /// Every request that can be read, oldest first.
    pub(crate) fn tickets(&self) -> Vec<Ticket> {
        let (calls, recommendations) = (self.calls(), self.recommendations());
        let mut tickets: Vec<_> = calls.all().chain(recommendations.all()).flatten().collect();
        tickets.sort_by_key(|ticket| ticket.asked);
        tickets
    }

    pub(crate) fn records<T: Record>(&self, name: &str) -> RecordStore<T> {
        RecordStore::new(self.home.state().join("approvals").join(name))
    }

    pub(super) fn calls(&self) -> RecordStore<Ticket> {
        self.records("calls")
    }

    pub(super) fn recommendations(&self) -> RecordStore<Ticket> {
        self.records("recommendations")
    }

    pub(crate) fn records_of(&self, ticket: &Ticket) -> RecordStore<Ticket> {
        match ticket.subject {
            Subject::Call(_) => self.calls(),
            Subject::Recommendation { .. } => self.recommendations(),
        }
    }

    /// One lock covers everything in the store.
    pub(super) fn lock(&self) -> Result<File> {
        self.calls().lock()
    }

    pub(super) fn save(&self, ticket: &Ticket) -> Result<()> {
        self.records_of(ticket).put(&ticket.key, ticket)
    }
}
