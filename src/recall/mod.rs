//! The `recall` hook: the owner's notes that bear on a message, for one reply.
//!
//! ```text
//! scan → note → index                                 library.rs keeps these in step
//! message → matches, names, vectors, a command → gate → walk → hits → block
//! ```
//!
//! A turn updates the index only if that is quick. Anything more is left to a second `recall`
//! process, which outlives the hook; until it is done, a note that has changed is not quoted.

mod block;
mod command;
mod embeddings;
mod index;
mod library;
mod names;
mod note;
pub(crate) mod owner;
mod scan;
mod scope;
mod search;
mod settings;
mod words;

use std::env;
use std::path::{self, Path};
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::Result;
use index::Index;
use library::Allowance;
pub(crate) use library::{Library, Progress};
pub(crate) use search::Hit;
use search::Wanted;
use settings::Settings;

use crate::config::consent::{self, Person};
use crate::config::{self, ConfigFile};
use crate::event::{Decision, Event, EventKind};
use crate::home::Home;
use crate::hook::{Answer, Hook, OnFault, Setup};
use crate::{approvals, sys};

/// With a config's path, makes `recall` update the index and do nothing else.
const UPDATE: &str = "--update-index";

pub const HOOK: Hook = Hook {
    name: "recall",
    about: "Adds the passages of the owner's notes that bear on a message to one reply.\n\n\
            It runs at the start of a turn, with one JSON event on stdin. It prints \
            {\"context\": …}, or {} on any doubt or fault. `herma recall QUERY` shows what it finds.",
    on_fault: OnFault::Pass,
    deadline: Duration::from_secs(5),
    answer,
    blocked_by_fault: |_| {},
};

pub fn main() -> ExitCode {
    match &Vec::from_iter(env::args_os())[..] {
        [_, option, config] if option == UPDATE => {
            update_alone(config.as_ref()).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
        }
        _ => HOOK.main(),
    }
}

fn answer<'a>(event: &'a Event, setup: &'a Setup) -> Result<Answer<'a>> {
    let Some(library) = authorise(event, setup)? else { return Ok(Decision::Pass.into()) };
    let search = |index: &Index| library.search(index, &event.text, Wanted::Passages, true);
    let (found, is_behind) = if setup.dry_run {
        (
            Index::open(&library.folder())?.as_ref().map(search).transpose()?.unwrap_or_default(),
            false,
        )
    } else {
        library.with_index(Allowance::TURN.patience, |index| {
            let is_current = match library.update(index, Allowance::TURN, &mut |_, _, _| {}) {
                // With a full disk, what is indexed can still be quoted.
                Err(error) if !Index::is_damage(&error) => false,
                other => other?,
            };
            Ok((search(index)?, !is_current || library.owed_vectors(index)?.is_some()))
        })?
    };
    let context = block::render(&found.hits, library.settings.budget_chars.get());
    Ok(Answer::from(context.map_or(Decision::Pass, Decision::Context)).then(move || {
        let next_turn = is_behind.then(|| start_update(&library, &setup.config.path).err());
        for trouble in found.troubles.iter().chain(next_turn.iter().flatten()) {
            eprintln!("{}: {trouble:#}", HOOK.name);
        }
    }))
}

/// The notes, if this turn may have them. Before this, nothing is read but the config.
fn authorise(event: &Event, setup: &Setup) -> Result<Option<Library>> {
    if event.kind != EventKind::TurnStart || approvals::paused(&setup.home) {
        return Ok(None);
    }
    let is_allowed = |it: &Settings| it.enabled && it.allow.contains(&Person::from(&event.author));
    let settings = consent::load(&setup.config)?.filter(is_allowed);
    settings.map(|settings| Library::new(settings, &setup.home)).transpose()
}

fn start_update(library: &Library, config: &Path) -> Result<()> {
    let is_under_way = library.lock("update", Duration::ZERO)?.is_none();
    if !is_under_way {
        sys::child::detach(
            Command::new(env::current_exe()?).arg(UPDATE).arg(path::absolute(config)?),
        )?;
    }
    Ok(())
}

fn update_alone(config: &Path) -> Result<()> {
    // The agent's own work comes first.
    let _ = rustix::process::nice(10);
    let file = ConfigFile { path: config.into(), required: true };
    let Some(settings) = consent::load(&file)? else { return Ok(()) };
    let library = Library::new(settings, &Home::from_env()?)?;
    let mut lock = library.lock("update", Allowance::TURN.patience)?;
    if lock.is_none() {
        return Ok(());
    }
    library.with_index(Duration::MAX, |index| {
        library.update(index, Allowance::UNLIMITED, &mut |_, _, _| {})?;
        lock = None;
        library.embed(index, Duration::ZERO, &mut |_, _, _| {})
    })
}

/// Checks `text` as the config that is or will be saved at `path`.
pub(crate) fn check_config(text: &str, path: &Path, _home: &Home) -> Result<()> {
    let settings: Settings = config::parse(text, path)?;
    anyhow::ensure!(
        !settings.notes.is_empty() || !settings.enabled,
        "{}: `notes` names no folder; write `notes = [\"~/notes\"]`",
        path.display()
    );
    Ok(())
}
