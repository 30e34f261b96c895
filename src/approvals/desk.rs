//! Where one profile's requests are kept.

use std::fs::File;
use std::time::Duration;

use anyhow::Result;

use super::{Subject, Ticket};
use crate::home::Home;
use crate::store::{Record, Shelf};

pub(super) const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone)]
pub struct Desk {
    pub home: Home,
}

impl Desk {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone() }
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
