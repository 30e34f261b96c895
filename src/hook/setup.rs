//! What a hook knows before it reads an event.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use crate::config::ConfigFile;
use crate::engine::effects::Action;
use crate::engine::text;
use crate::engine::text::spelling::spell_path;
use crate::event::{Event, ToolCall};
use crate::home::Home;
use crate::host::{self, Host};
use crate::session::Tracker;
use crate::sys::RealMachine;

#[derive(Clone)]
pub struct Setup {
    pub host: &'static dyn Host,
    pub home: Home,
    pub config: ConfigFile,
    /// Answer as usual, but record nothing.
    pub dry_run: bool,
    /// Whether this process stands where the agent does, so that its variables count.
    pub is_live: bool,
    /// That of a live hook.
    pub executable: Option<PathBuf>,
}

impl Setup {
    /// What `hook` remembers of the event's session.
    pub(crate) fn tracker<'a>(&'a self, hook: &str, event: &'a Event) -> Result<Tracker<'a>> {
        let machine = RealMachine::new(self.is_live);
        let layout = host::layout(&self.home);
        let mut tracker = Tracker::new(hook, event, &self.home, layout, machine)?;
        tracker.start.search_path = env::var_os("PATH").map(spell_path).unwrap_or_default();
        Ok(tracker)
    }

    pub(crate) fn actions(&self, call: &ToolCall) -> Result<Vec<Action>> {
        self.host.actions(call, &self.home)
    }

    /// With the file that `--config` names, if it was given.
    pub(crate) fn with_config(self, path: Option<PathBuf>) -> Self {
        Self {
            config: path.map_or(self.config, |path| ConfigFile { path, required: true }),
            ..self
        }
    }

    /// `error`, which is about the config of `hook`, with the command that mends it.
    pub(crate) fn config_error(&self, hook: &str, error: anyhow::Error) -> anyhow::Error {
        let path = self.config.path.to_string_lossy();
        let file = if self.config.required { text::quoted(&path) } else { hook.into() };
        let edit = self.home.command(&format!("config edit {file}"));
        anyhow!("{error:#} (the owner can mend it with `{edit}`)")
    }
}
