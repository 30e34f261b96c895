//! The `perception-context` hook: check consent, ask the source, project, print one block.

pub(crate) mod allow_list;
mod block;
mod consent;
mod freshness;
mod health;
mod humon;
mod mapping;
pub mod preview;
mod projection;
mod reader;
pub mod self_report;
mod settings;
mod shape;
mod source;
pub mod vocabulary;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
pub use health::{Health, health};
use jiff::Timestamp;
pub use settings::Settings;
pub use source::Source;

use crate::approvals;
use crate::config::ConfigFile;
pub use crate::config::consent::Person;
use crate::event::{Decision, Event, EventKind};
use crate::home::Home;
use crate::hook::{Answer, Hook, OnFault, Setup};

pub const HOOK: Hook = Hook {
    name: "perception-context",
    about: "Adds coarse, consented context about the owner to one reply.\n\n\
            It runs at the start of a turn, with one JSON event on stdin. It prints \
            {\"context\": …}, or {} on any doubt or fault. `herma perception preview` says why.",
    on_fault: OnFault::Pass,
    deadline: Duration::from_secs(3),
    answer,
    blocked_by_fault: |_| {},
};

fn answer<'a>(event: &'a Event, setup: &'a Setup) -> Result<Answer<'a>> {
    Ok(context(event, setup)?.map_or(Decision::Pass, Decision::Context).into())
}

/// Only a broken config is an error. A source that is down or stale is ordinary, and stays quiet.
fn context(event: &Event, setup: &Setup) -> Result<Option<String>> {
    if event.kind != EventKind::TurnStart || approvals::paused(&setup.home) {
        return Ok(None);
    }
    let Some(settings) = Settings::load(&setup.config)? else { return Ok(None) };
    let author = Person::from(&event.author);
    let Ok(consent) = settings.consent(Some(&author)) else { return Ok(None) };
    let sample = source::ask(&consent, &setup.home);
    Ok(sample.and_then(|sample| sample.read(&settings, Timestamp::now()).block()).ok())
}

const NOT_CONFIGURED: &str = "there is no config, so nobody is allowed; `herma perception allow PLATFORM [SENDER]` writes it";

/// The config that the owner's commands act on.
fn config_file(home: &Home) -> ConfigFile {
    ConfigFile::optional(home.config(HOOK.name))
}

/// Checks `text` as the config that is or will be saved at `path`.
pub fn check_config(text: &str, path: &Path, _home: &Home) -> Result<()> {
    Settings::parse(text, path).map(drop)
}
