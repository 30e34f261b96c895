//! Wiring Herma into the coding agents.

mod doctor;
mod hooks;
mod live;
mod plugin;
mod settings;
mod trust;

use std::path::PathBuf;

use anyhow::Result;
pub(super) use doctor::examine;

use super::changes::Changes;
use super::link::find_program;
use crate::home::Home;
use crate::host::Host;
use crate::host::coding::{
    CLAUDE, CODEX, CODING_AGENTS, CodingAgent, GEMINI, OPENCODE, WiredFolders,
};
use crate::sys;

/// One folder of one coding agent. An owner may have several, for work and for play.
#[derive(Clone)]
pub(crate) struct Site {
    pub agent: &'static CodingAgent,
    pub folder: PathBuf,
}

impl Site {
    /// Where `agent` would look if it were started from here.
    pub(crate) fn of(agent: &'static CodingAgent, home: &Home) -> Self {
        Self { agent, folder: agent.folder(home) }
    }

    /// Those of the agents that seem to be on this machine.
    pub(crate) fn found(home: &Home) -> Vec<Self> {
        let all = CODING_AGENTS.into_iter().map(|agent| Self::of(agent, home));
        all.filter(|site| site.folder.is_dir() || find_program(site.agent.name).is_some()).collect()
    }

    /// Those that were wired to `home`, whatever has become of their wiring.
    pub(crate) fn wired(home: &Home) -> Vec<Self> {
        let mut sites: Vec<_> =
            WiredFolders::load(home).iter().map(|(agent, folder)| Self { agent, folder }).collect();
        for site in CODING_AGENTS.map(|agent| Self::of(agent, home)) {
            if !sites.contains(&site) && site.names(home) {
                sites.push(site);
            }
        }
        sites
    }

    /// The file that holds the wiring.
    pub(crate) fn file(&self) -> PathBuf {
        self.folder.join(self.agent.settings.first().unwrap_or(&""))
    }

    /// Whether that file runs the executables of `home`.
    fn names(&self, home: &Home) -> bool {
        let text = settings::read(&self.file()).ok().flatten();
        text.is_some_and(|text| text.contains(&*home.bin().to_string_lossy()))
    }

    fn is(&self, agent: &CodingAgent) -> bool {
        self.agent.name == agent.name
    }

    fn rewire(&self, changes: &mut Changes, home: &Home, is_wanted: bool) -> Result<()> {
        super::ensure_same_user(&self.folder)?;
        match self.is(&OPENCODE) {
            true => plugin::rewire(self, changes, home, is_wanted),
            false => settings::rewire(self, changes, home, is_wanted),
        }
    }

    /// What is left for the owner to do, or to know.
    pub(crate) fn next_steps(&self, home: &Home) -> Vec<String> {
        let title = self.agent.title;
        let faults = doctor::obstacles(self, home).into_iter().map(|check| {
            format!(
                "{title} is NOT guarded yet: {}. To do: {}.",
                check.detail,
                check.fix.unwrap_or_default()
            )
        });
        let mut steps: Vec<_> = faults.collect();
        if steps.is_empty() {
            let file = self.file();
            steps.push(format!(
                "{title} is guarded through {}, once it is restarted.",
                file.display()
            ));
        }
        if self.is(&GEMINI) {
            steps.push(format!("Note: {}.", doctor::UNTRUSTED_FOLDERS));
        }
        steps
    }

    /// Whether it reads its settings as JSON with comments.
    fn takes_comments(&self) -> bool {
        !self.is(&CLAUDE) && !self.is(&CODEX)
    }
}

impl PartialEq for Site {
    fn eq(&self, other: &Self) -> bool {
        self.is(other.agent) && self.folder == other.folder
    }
}

pub(crate) fn install(changes: &mut Changes, home: &Home, sites: &[Site]) -> Result<()> {
    sites.iter().try_for_each(|site| site.rewire(changes, home, true))?;
    let others = Site::wired(home).into_iter().filter(|site| !sites.contains(site));
    record(changes, home, others.chain(sites.iter().cloned()))
}

pub(crate) fn uninstall(changes: &mut Changes, home: &Home, sites: &[Site]) -> Result<()> {
    sites.iter().try_for_each(|site| site.rewire(changes, home, false))?;
    record(changes, home, Site::wired(home).into_iter().filter(|it| !sites.contains(it)))
}

fn record(changes: &mut Changes, home: &Home, sites: impl Iterator<Item = Site>) -> Result<()> {
    let wired = WiredFolders::of(sites.map(|site| (site.agent, site.folder)));
    let path = WiredFolders::path(home);
    match wired.iter().count() {
        0 => changes.remove(path),
        _ => changes.write(path, serde_json::to_vec_pretty(&wired)?, sys::fs::PRIVATE),
    }
}
