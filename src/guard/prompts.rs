//! The calls that a host has put to the owner itself. One that then runs was granted.

use serde::{Deserialize, Serialize};

use super::NAME;
use crate::audit::{self, Entry, Kind};
use crate::event::Event;
use crate::home::Home;
use crate::store::{DAY, Record, RecordStore};

#[derive(Serialize, Deserialize)]
struct Prompt {
    rule: String,
}

impl Record for Prompt {
    const VERSION: u32 = 1;
}

fn records(home: &Home) -> RecordStore<Prompt> {
    RecordStore::new(home.state().join(NAME).join("prompts"))
}

fn key(event: &Event) -> String {
    format!("{}\n{}", event.ids.session, event.ids.call)
}

/// If it fails, the log shows the question and not the answer.
pub(super) fn note(home: &Home, event: &Event, rule: &str) {
    records(home).prune(DAY);
    let _ = records(home).put(&key(event), &Prompt { rule: rule.into() });
}

/// Call it after every call.
pub(super) fn settle(home: &Home, event: &Event) {
    let prompt = event.can_prompt.then(|| records(home).intact(&key(event))).flatten();
    if let Some(Prompt { rule }) = prompt.filter(|_| records(home).remove(&key(event))) {
        audit::record(home, Entry::call(NAME, Kind::Granted, event).rule(rule));
    }
}
