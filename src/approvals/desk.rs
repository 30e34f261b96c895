//! Where one profile's requests are kept.

use std::fs::File;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Subject, Ticket};
use crate::home::Home;
use crate::store::{Record, Shelf};

pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Desk {
    pub home: Home,
}

impl Desk {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone() }
    }

    /// The desk of every profile, starting with this one.
    pub fn everywhere(home: &Home) -> Vec<Self> {
        let others = home.profiles().into_iter().filter(|other| other != home);
        [home.clone()].into_iter().chain(others).map(|home| Self { home }).collect()
    }

    /// The request with this code, whichever profile it is in.
    pub fn find(home: &Home, code: &str) -> Result<(Self, Ticket)> {
        let code = code.trim_matches(|c: char| !c.is_alphanumeric());
        let found = Self::everywhere(home).into_iter().find_map(|desk| {
            let mut tickets = desk.tickets().into_iter();
            Some((desk, tickets.find(|ticket| ticket.code.eq_ignore_ascii_case(code))?))
        });
        found.with_context(|| {
            format!("no request has the code `{code}`; `herma approvals` lists them")
        })
    }

    /// Every request that can be read, oldest first.
    pub fn tickets(&self) -> Vec<Ticket> {
        let (calls, recommendations) = (self.calls(), self.recommendations());
        let mut tickets: Vec<_> = calls.all().chain(recommendations.all()).flatten().collect();
        tickets.sort_by_key(|ticket| ticket.asked);
        tickets
    }

    pub(super) fn shelf<T: Record>(&self, name: &str) -> Shelf<T> {
        Shelf::new(self.home.state().join("approvals").join(name))
    }

    pub(super) fn calls(&self) -> Shelf<Ticket> {
        self.shelf("calls")
    }

    pub(super) fn recommendations(&self) -> Shelf<Ticket> {
        self.shelf("recommendations")
    }

    pub(super) fn shelf_of(&self, ticket: &Ticket) -> Shelf<Ticket> {
        match ticket.subject {
            Subject::Call(_) => self.calls(),
            Subject::Recommendation { .. } => self.recommendations(),
        }
    }

    /// One lock covers everything on the desk.
    pub(super) fn lock(&self) -> Result<File> {
        self.calls().lock()
    }

    pub(super) fn save(&self, ticket: &Ticket) -> Result<()> {
        self.shelf_of(ticket).put(&ticket.key, ticket)
    }
}

/// A damaged record counts as absent. That grants nothing, and lets a fresh one replace it.
pub(super) fn intact<T: Record>(shelf: &Shelf<T>, key: &str) -> Option<T> {
    shelf.get(key).ok().flatten()
}
