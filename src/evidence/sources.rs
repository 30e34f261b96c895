//! Everything that a report may rest on.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::address::Address;
use super::facts::{self, Facts};
use super::fetched::Fetched;
use super::read::{Quantity, Role, Source};
use super::record::Record;
use super::runs::Runs;
use super::subjects::Subjects;
use crate::sys;

/// The largest report, fact pack or run record that is read.
pub(crate) const MAX_BYTES: u64 = 4 << 20;

#[derive(Debug)]
pub struct Evidence {
    pub(super) facts: Facts,
    pub(super) runs: Runs,
    pub(super) fetched: Fetched,
    pub(super) subjects: Subjects,
    addresses: BTreeSet<Address>,
    guests: BTreeSet<u64>,
    /// The URLs that the facts and runs themselves name.
    named_urls: Fetched,
}

impl Evidence {
    pub fn load(facts: &Path, runs: Option<&Path>, fetched: Fetched) -> Result<Self> {
        let pack = sys::fs::read_text(facts, MAX_BYTES)?
            .with_context(|| format!("the fact pack {} does not exist", facts.display()))?;
        let facts = facts::parse(&pack).with_context(|| facts.display().to_string())?;
        Ok(Self::new(facts, runs.map(load_runs).transpose()?.unwrap_or_default(), fetched))
    }

    pub(super) fn new(facts: Facts, runs: Runs, fetched: Fetched) -> Self {
        let records = || records(&facts, &runs).map(|(_, record)| record);
        // A pack may write a guest as `'web' (105)` or `id=105`, but 105 restarts are no guest.
        let ids = records()
            .flat_map(|record| &record.values)
            .filter(|number| number.role != Role::Measurement);
        Self {
            addresses: records().flat_map(|record| record.addresses.clone()).collect(),
            guests: ids
                .filter(|id| id.quantity.is_whole())
                .map(|id| id.quantity.value as u64)
                .collect(),
            named_urls: records().flat_map(|record| &record.urls).collect(),
            subjects: Subjects::new(self::records(&facts, &runs)),
            facts,
            runs,
            fetched,
        }
    }

    pub(super) fn record(&self, source: &Source) -> Option<&Record> {
        match source {
            Source::Fact(number) => self.facts.get(number).map(|fact| &fact.record),
            Source::Run(id) => self.runs.get(id).map(|run| &run.record),
            Source::Url(_) => None,
        }
    }

    pub(super) fn records(&self) -> impl Iterator<Item = (Source, &Record)> {
        records(&self.facts, &self.runs)
    }

    /// Whether `source` may be cited.
    pub(super) fn has(&self, source: &Source) -> bool {
        let is_known = |url| self.fetched.has(url) || self.named_urls.has(url);
        self.record(source).is_some() || source.url().is_some_and(is_known)
    }

    /// How a reason names a source.
    pub(super) fn name(&self, source: &Source) -> String {
        match source {
            Source::Fact(number) => self
                .facts
                .get(number)
                .map_or_else(|| format!("F{number:03}"), |fact| fact.id.clone()),
            Source::Run(id) => format!("run {id}"),
            Source::Url(url) => url.clone(),
        }
    }

    /// Whether `url` is a place on the owner's network, and so no source.
    pub(super) fn is_local(&self, url: &str) -> bool {
        Address::of_local_url(url).is_some() && !self.fetched.has(url)
    }

    pub(super) fn knows_address(&self, address: &Address) -> bool {
        match address {
            Address::Network(..) => self.addresses.iter().any(|known| address.includes(known)),
            Address::Ip(_) => self.addresses.contains(address),
            // Outside a URL, `nas.local` and `edge` are just words.
            Address::Name(name) => {
                self.facts.values().flat_map(|fact| &fact.record.lines).any(|line| {
                    let mut words =
                        line.split(|c: char| !c.is_ascii_alphanumeric() && !".-_".contains(c));
                    words.any(|word| word.trim_end_matches('.').eq_ignore_ascii_case(name))
                }) || self.addresses.contains(address)
            }
        }
    }

    pub(super) fn knows_guest(&self, id: &Quantity) -> bool {
        self.guests.contains(&(id.value as u64))
    }
}

fn records<'a>(facts: &'a Facts, runs: &'a Runs) -> impl Iterator<Item = (Source, &'a Record)> {
    let facts = facts.iter().map(|(number, fact)| (Source::Fact(*number), &fact.record));
    facts.chain(runs.iter().map(|(id, run)| (Source::Run(id.into()), &run.record)))
}

fn load_runs(folder: &Path) -> Result<Runs> {
    let mut paths = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>())
        .with_context(|| format!("cannot read the run records in {}", folder.display()))?;
    // macOS leaves a hidden `._NAME` beside each file on some disks.
    paths.retain(|path| {
        path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
            && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
    });
    paths.sort();
    let mut runs = Runs::default();
    for path in paths {
        let json = sys::fs::read_text(&path, MAX_BYTES)?.unwrap_or_default();
        runs.add(&json).with_context(|| path.display().to_string())?;
    }
    Ok(runs)
}
