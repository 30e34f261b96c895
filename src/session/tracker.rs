//! One hook's view of one event: the engine's context, gathered from the machine and the state.

use std::env;
use std::path::{self, Path};
use std::time::SystemTime;

use anyhow::{Context as _, Result};

use super::TaskLinks;
use super::ownership::OwnershipStore;
use super::terminal::Download;
use crate::engine::context::{Context, History, HostLayout, Session, Start};
use crate::engine::effects::{Action, Lowered, Specs, lower, paths};
use crate::engine::secrets::Credentials;
use crate::engine::text::spelling::spell_path;
use crate::engine::value::Value;
use crate::event::Event;
use crate::home::{Home, PROFILE_VARIABLE};
use crate::store::RecordStore;
use crate::sys::RealMachine;

pub(crate) struct Tracker<'a> {
    pub event: &'a Event,
    pub machine: RealMachine,
    pub start: Start,
    pub ownership: OwnershipStore,
    pub(super) home: &'a Home,
    /// The session's id. Without one, nothing is remembered.
    pub key: String,
    pub(super) sessions: RecordStore<Session>,
    pub(super) downloads: RecordStore<Download>,
}

impl<'a> Tracker<'a> {
    /// Each `hook` keeps its own memory, so that it works alone and none applies a `cd` twice.
    pub(crate) fn new(
        hook: &str,
        event: &'a Event,
        home: &'a Home,
        host: HostLayout,
        machine: RealMachine,
    ) -> Result<Self> {
        let real = |path: &Path| paths::real(&machine, &spell_path(path));
        let started_in = (event.cwd.clone().map_or_else(env::current_dir, path::absolute))
            .context("the call has no working directory")?;
        let (folder, key) = (home.state().join(hook), TaskLinks::new(home).session(&event.ids));
        let sessions = RecordStore::new(folder.join("terminals"));
        let temp = home.temp.as_ref().map(|temp| ("TMPDIR", temp));
        let inherited = [(PROFILE_VARIABLE, &home.profile)].into_iter().chain(temp);
        let started_in = real(&started_in);
        let start = Start {
            now: Some(SystemTime::now()),
            user_home: real(&home.user),
            user_home_as_set: spell_path(&home.user),
            // The other hosts let a project set a hook's environment.
            temp_folder: home.temp.as_ref().filter(|_| event.host.is_empty()).map(spell_path),
            inherited_variables: inherited
                .map(|(name, path)| (name.into(), Value::spelt(&spell_path(path))))
                .collect(),
            reported: event.terminal.clone(),
            session: stored_session(&sessions, &key, &started_in),
            started_in,
            host,
            ..Start::default()
        };
        let (ownership, downloads) =
            (OwnershipStore::new(home), RecordStore::new(folder.join("downloads")));
        Ok(Self { event, machine, start, ownership, home, key, sessions, downloads })
    }

    pub(crate) fn context<'c>(&'c self, credentials: &'c Credentials) -> Context<'c> {
        Context { machine: &self.machine, history: self, credentials, start: &self.start }
    }

    /// The context for a hook that looks for no credential.
    pub(crate) fn plain_context(&self) -> Context<'_> {
        self.context(Credentials::none())
    }

    /// What `actions` would do, by the built-in specs alone.
    pub(crate) fn lower(&self, actions: &[Action]) -> Lowered {
        lower(actions, Specs::default(), &self.plain_context())
    }
}

pub(super) fn stored_session(
    records: &RecordStore<Session>,
    key: &str,
    started_in: &str,
) -> Session {
    let damaged = |_| Session::default().with_gaps(started_in);
    records.get(key).map_or_else(damaged, Option::unwrap_or_default)
}

impl History for Tracker<'_> {
    fn was_downloaded(&self, path: &str) -> bool {
        self.downloads.path(path).exists()
    }

    fn claim_covers(&self, root: &str, born: SystemTime) -> bool {
        self.ownership.covers(root, born)
    }
}
