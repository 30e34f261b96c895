//! What the doctor found. This is also the format of `herma doctor --json`.

use std::fmt::Display;

use serde::Serialize;

use crate::install::Wiring;

#[derive(Serialize)]
pub(crate) struct Report {
    version: u32,
    pub ok: bool,
    pub faults: usize,
    pub profiles: Vec<Profile>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<HostReport>,
}

/// One folder of a coding agent's.
#[derive(Serialize)]
pub(crate) struct HostReport {
    pub name: &'static str,
    #[serde(skip)]
    pub title: &'static str,
    pub home: String,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub(crate) struct Profile {
    pub name: String,
    pub home: String,
    pub wiring: Option<Wiring>,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub(crate) struct Check {
    pub name: &'static str,
    pub status: Status,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Ok,
    /// Worth knowing, but nothing is broken.
    Note,
    Fault,
}

impl Report {
    pub(crate) fn new(profiles: Vec<Profile>, hosts: Vec<HostReport>) -> Self {
        let checks = profiles.iter().flat_map(|profile| &profile.checks);
        let checks = checks.chain(hosts.iter().flat_map(|host| &host.checks));
        let faults = checks.filter(|check| check.status == Status::Fault).count();
        Self { version: 1, ok: faults == 0, faults, profiles, hosts }
    }
}

impl Check {
    pub(crate) fn ok(name: &'static str, detail: impl Display) -> Self {
        Self { name, status: Status::Ok, detail: format!("{detail:#}"), fix: None }
    }

    pub(crate) fn note(name: &'static str, detail: impl Display) -> Self {
        Self { status: Status::Note, ..Self::ok(name, detail) }
    }

    pub(crate) fn fault(name: &'static str, detail: impl Display, fix: impl Into<String>) -> Self {
        Self { status: Status::Fault, ..Self::ok(name, detail) }.fix(fix)
    }

    pub(crate) fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub(crate) fn of(
        name: &'static str,
        result: anyhow::Result<impl Display>,
        fix: impl Into<String>,
    ) -> Self {
        result.map_or_else(|error| Self::fault(name, error, fix), |detail| Self::ok(name, detail))
    }

    /// `faults`, or this check if there are none.
    pub(crate) fn unless(self, faults: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let faults: Vec<_> = faults.into_iter().collect();
        if faults.is_empty() { vec![self] } else { faults }
    }
}
