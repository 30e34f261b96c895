//! Lowering a host's events, with what earlier calls of the session have left behind.

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::path::{self, Path};
use std::rc::Rc;

use anyhow::{Context, Result};

use super::bash::{State, States};
use super::flow::Origin;
use super::lowering::{Lowering, World};
use super::memory::{Download, Reader, Session};
use super::spec::{Program, Specs};
use super::value::{Marked, UNKNOWN, Value, unmarked};
use super::{Action, Effect, REMOTE_HOME, Site, Target, paths};
use crate::home::Home;
use crate::hook::{Event, EventKind};
use crate::host::tools;
use crate::machine::Machine;
use crate::store::{Shelf, Tasks};

/// What one call would do.
#[derive(Default)]
pub struct Lowered {
    pub effects: Vec<Effect>,
    /// The command line that the effects' spans point into, if the call has one.
    pub source: String,
    /// Where it would start.
    pub folder: Value,
    /// The digest of each script on disk that it would run, by path.
    pub scripts: BTreeMap<String, String>,
    /// For each file that it writes, whether the content is downloaded.
    pub(super) downloads: Vec<(String, bool)>,
    pub(super) ended: States,
    pub(super) reads_keyboard: bool,
    /// Where the host says that the terminal is now.
    pub(super) arrived: Option<Value>,
}

/// One hook's view of one event.
pub struct Observer<'a> {
    pub event: &'a Event,
    pub machine: &'a dyn Machine,
    pub session: Session,
    /// The owner's home folder, with links followed.
    pub user: String,
    /// Where the agent started, with links followed.
    pub origin: String,
    /// The owner's own program specs.
    pub specs: &'a [Rc<Program>],
    pub(super) home: &'a Home,
    pub(super) key: String,
    pub(super) sessions: Shelf<Session>,
    pub(super) downloads: Shelf<Download>,
}

impl<'a> Observer<'a> {
    /// Each `hook` keeps its own memory, so that it works alone and none applies a `cd` twice.
    pub fn new(
        hook: &str,
        event: &'a Event,
        home: &'a Home,
        machine: &'a dyn Machine,
    ) -> Result<Self> {
        let real = |path: &Path| paths::real(machine, &unmarked(&path.to_string_lossy()));
        let origin = event
            .cwd
            .clone()
            .map_or_else(env::current_dir, path::absolute)
            .context("the call has no working directory")?;
        let origin = tools::starting_folder(origin, home);
        let (folder, key) = (home.state().join(hook), Tasks::new(home).session(&event.ids));
        let sessions = Shelf::new(folder.join("terminals"));
        // Without its memory the terminal could be anywhere, until a command names a folder in full.
        let lost = || Some(Session { folders: vec![UNKNOWN.into()], ..Session::default() });
        let session = sessions.get(&key).unwrap_or_else(|_| lost()).unwrap_or_default();
        let downloads = Shelf::new(folder.join("downloads"));
        Ok(Self {
            event,
            machine,
            session,
            user: real(&home.user),
            origin: real(&origin),
            specs: &[],
            home,
            key,
            sessions,
            downloads,
        })
    }

    /// What the event's tool call would do. An error means that its arguments cannot be read.
    pub fn lower_call(&self) -> Result<Lowered> {
        let Some(call) = &self.event.call else { return Ok(Lowered::default()) };
        Ok(self.lower(&tools::actions(call, self.home)?))
    }

    pub fn lower(&self, actions: &[Action]) -> Lowered {
        if let [Action::Type { process, text }] = actions {
            return self
                .session
                .readers
                .get(process)
                .map(|reader| self.lower_typed(reader, text))
                .unwrap_or_default();
        }
        let runs = actions
            .iter()
            .any(|action| matches!(action, Action::Shell { .. } | Action::Code { .. }));
        let reported =
            self.event.file_cwd().filter(|_| !runs).or_else(|| self.event.terminal_cwd());
        let folders = reported
            .map_or_else(|| self.remembered_folders(), |folder| vec![unmarked(&folder).into()]);
        self.lower_from(actions, &folders, None)
    }

    /// Like [`Self::lower`], for a call that has run. The folder that the host reports is then
    /// the one where the command ended, which is where it began only if it did not move.
    pub fn lower_finished(&self, actions: &[Action]) -> Lowered {
        let mut lowered = self.lower(actions);
        let arrived = self.event.terminal_cwd();
        if arrived.is_some() && lowered.ended.iter().any(|state| state.cwd != lowered.folder) {
            lowered = self.lower_from(actions, &self.remembered_folders(), None);
        }
        Lowered { arrived, ..lowered }
    }

    fn remembered_folders(&self) -> Vec<Value> {
        match self.session.folders.as_slice() {
            [] if self.site() == Site::Local => vec![self.origin.clone()],
            [] => vec![REMOTE_HOME.into()],
            folders => folders.to_vec(),
        }
    }

    /// Runs the command again with all that it has been sent, and keeps what `text` adds.
    fn lower_typed(&self, reader: &Reader, text: &str) -> Lowered {
        let command = [Action::Shell { command: reader.command.clone(), folder: None }];
        let with = |input: &str| {
            self.lower_from(&command, std::slice::from_ref(&reader.folder), Some(input))
        };
        let effects = |input: &str| with(input).effects.into_iter().collect::<HashSet<_>>();
        let (at_start, so_far, alone) = (effects(""), effects(&reader.typed), effects(text));
        let mut lowered = with(&format!("{}{text}", reader.typed));
        lowered.effects.retain(|effect| {
            !at_start.contains(effect) && (!so_far.contains(effect) || alone.contains(effect))
        });
        Lowered { source: String::new(), ended: States::new(), ..lowered }
    }

    fn site(&self) -> Site {
        let backend = self.event.terminal_backend().or_else(tools::configured_backend);
        backend
            .filter(|name| name != "local")
            .map_or(Site::Local, |name| Site::Backend(name.into()))
    }

    fn lower_from(&self, actions: &[Action], folders: &[Value], input: Option<&str>) -> Lowered {
        let was_downloaded = |path: &str| self.downloads.path(path).exists();
        let world = World {
            machine: self.machine,
            specs: Specs { own: self.specs },
            home: &self.user,
            was_downloaded: &was_downloaded,
        };
        let mut lowering = Lowering::new(world, self.site());
        if let Some(input) = input {
            lowering.allow_for(input);
            lowering.frame.stdin = input.into();
        }
        let mut lowered =
            Lowered { folder: folders.first().cloned().unwrap_or_default(), ..Lowered::default() };
        for action in actions {
            let start = folders
                .iter()
                .map(|folder| self.state_at(&lowering.expand_tilde(folder)))
                .collect();
            let ended = lowering.act_all(action, start);
            let ended =
                ended.map_err(|limit| lowering.report("past-limit", limit.0)).unwrap_or_default();
            if let Action::Shell { command, folder } = action {
                (lowered.source, lowered.ended) = (command.clone(), ended);
                if let Some(folder) = folder {
                    lowered.folder = paths::normalize(&paths::absolute(
                        &lowered.folder,
                        &lowering.expand_tilde(folder),
                    ));
                }
            }
        }
        let is_download = |origin: &Origin| match origin {
            Origin::Content(Target::Path(source)) => was_downloaded(&source.path),
            other => matches!(other, Origin::Fetched(_)),
        };
        let local = lowering
            .written
            .iter()
            .filter(|((site, path), _)| *site == Site::Local && path.is_exact());
        if self.event.kind == EventKind::AfterTool {
            lowered.downloads = local
                .map(|((_, path), content)| {
                    (path.clone(), lowering.origins.of(content).iter().any(is_download))
                })
                .collect();
        }
        Lowered {
            effects: lowering.effects,
            scripts: lowering.scripts,
            reads_keyboard: lowering.reads_keyboard,
            ..lowered
        }
    }

    fn state_at(&self, folder: &str) -> State {
        let mut state = State::at(folder);
        let inherited = [
            ("HERMES_HOME", Some(self.home.hermes.to_string_lossy().into_owned())),
            ("TMPDIR", env::var("TMPDIR").ok()),
        ];
        for (name, value) in
            inherited.into_iter().filter(|(name, _)| !self.session.exported.contains(*name))
        {
            value
                .filter(|_| self.site() == Site::Local)
                .into_iter()
                .for_each(|value| state.export(name, value));
        }
        State { assigned: Rc::new(self.session.exported.clone()), ..state }
    }
}
