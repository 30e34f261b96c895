//! Everything that facts are drawn from, gathered only as far as a rule asks for it.

use std::cell::OnceCell;
use std::env;
use std::path::Path;

use super::made::Ledger;
use super::places::{Anchors, Candidate, public};
use super::policy::Policy;
use super::scope;
use super::territory::Territory;
use crate::effects::pattern::{below, join};
use crate::effects::value::{ALL, Marked, STAR};
use crate::effects::{Effect, Location, Lowered, Observer, Session, Site, paths};
use crate::hook::{Setup, ToolCall};
use crate::machine::Machine;
use crate::packs;
use crate::secrets::Credentials;

pub struct Scene<'a> {
    pub setup: &'a Setup,
    pub policy: &'a Policy,
    pub credentials: &'a Credentials,
    pub observer: &'a Observer<'a>,
    /// All of the call's effects.
    pub effects: &'a [Effect],
    pub ledger: Ledger,
    call: &'a ToolCall,
    lowered: &'a Lowered,
    whole_call: OnceCell<String>,
    anchors: OnceCell<Anchors>,
    territory: OnceCell<Territory<'a>>,
    session: OnceCell<Session>,
    guard_paths: OnceCell<Vec<String>>,
}

impl<'a> Scene<'a> {
    pub fn new(
        setup: &'a Setup,
        policy: &'a Policy,
        credentials: &'a Credentials,
        observer: &'a Observer<'a>,
        call: &'a ToolCall,
        lowered: &'a Lowered,
    ) -> Self {
        Self {
            setup,
            policy,
            credentials,
            observer,
            effects: &lowered.effects,
            ledger: Ledger::new(&setup.home),
            call,
            lowered,
            whole_call: OnceCell::new(),
            anchors: OnceCell::new(),
            territory: OnceCell::new(),
            session: OnceCell::new(),
            guard_paths: OnceCell::new(),
        }
    }

    pub fn machine(&self) -> &'a dyn Machine {
        self.observer.machine
    }

    pub fn session(&self) -> &Session {
        self.session.get_or_init(|| self.observer.begun())
    }

    pub fn whole_call(&self) -> &str {
        self.whole_call.get_or_init(|| scope::whole_call(self.call, self.lowered))
    }

    pub fn real(&self, path: &Path) -> String {
        paths::real(self.machine(), &path.to_string_lossy())
    }

    pub fn territory(&self) -> &Territory<'a> {
        self.territory.get_or_init(|| {
            let added =
                self.policy.workspaces.iter().flat_map(|pattern| self.existing(pattern)).collect();
            let is_system = |folder: &str| self.is_in("system", &self.candidate(folder));
            Territory::new(
                self.machine(),
                &self.observer.user,
                &self.observer.origin,
                added,
                is_system,
            )
        })
    }

    pub fn candidate(&self, path: &str) -> Candidate {
        let spellings = |path: &Path| {
            [self.real(path), path.to_string_lossy().into()]
                .map(|path| public(&path).to_ascii_lowercase())
                .to_vec()
        };
        let anchors = || Anchors {
            user: spellings(&self.setup.home.user),
            hermes: spellings(&self.setup.home.root().hermes),
        };
        self.anchors.get_or_init(anchors).candidate(path)
    }

    /// The paths that `location` may mean: as written, with links followed, and what its globs match.
    pub fn candidates(&self, location: &Location) -> Vec<Candidate> {
        let mut paths = vec![location.path.clone(), location.spelt.clone()];
        if location.path.has_wildcard() {
            // `.env*` means `.env` whether or not there is one.
            if !location.path.file_name().starts_with([STAR, ALL]) {
                paths.push(location.path.replace([STAR, ALL], ""));
            }
            let matches = if location.site == Site::Local {
                paths::matching(self.machine(), &location.path)
            } else {
                Vec::new()
            };
            paths.extend(
                matches.into_iter().flat_map(|path| [paths::real(self.machine(), &path), path]),
            );
        }
        paths.dedup();
        paths.iter().map(|path| self.candidate(path)).collect()
    }

    pub fn is_in(&self, place: &str, candidate: &Candidate) -> bool {
        match self.policy.places.get(place) {
            None => candidate.is_in(packs::place(place).iter().copied()),
            Some(own) => {
                let own = self.patterns(own);
                candidate.is_in(
                    own.iter().map(String::as_str).chain(packs::place(place).iter().copied()),
                )
            }
        }
    }

    /// Whether `candidate` is among some paths of the owner's policy.
    pub fn is_among(&self, patterns: &[String], candidate: &Candidate) -> bool {
        !patterns.is_empty() && self.among(patterns)(candidate)
    }

    /// The same test, made ready for many paths.
    pub fn among(&self, patterns: &[String]) -> impl Fn(&Candidate) -> bool + use<> {
        let patterns = self.patterns(patterns);
        move |candidate| candidate.is_in(patterns.iter().map(String::as_str))
    }

    /// The owner's patterns in lower case. A link stands for what it leads to as well, and a bare name for a folder too.
    fn patterns(&self, written: &[String]) -> Vec<String> {
        let more = |pattern: &String| match self.anchored(pattern) {
            Some(path) => paths::real(self.machine(), &path),
            None => format!("{}/", pattern.trim_start_matches("./")),
        };
        let spellings = written
            .iter()
            .flat_map(|pattern| [pattern.trim_start_matches("**/").to_owned(), more(pattern)]);
        spellings.map(|pattern| pattern.to_ascii_lowercase()).collect()
    }

    /// A pattern that starts at `/`, `~` or `$HERMES`, spelt out for this profile.
    pub fn anchored(&self, pattern: &str) -> Option<String> {
        let in_hermes = || below(pattern, "$HERMES").or_else(|| below(pattern, "$hermes"));
        (pattern.starts_with('/').then(|| pattern.into()))
            .or_else(|| below(pattern, "~").map(|rest| join(&self.observer.user, rest)))
            .or_else(|| in_hermes().map(|rest| join(&self.real(&self.setup.home.hermes), rest)))
    }

    /// The real paths that an anchored pattern stands for. Only one with a glob needs to exist.
    pub fn existing(&self, pattern: &str) -> Vec<String> {
        let paths = match self.anchored(pattern) {
            Some(path) if path.contains('*') => paths::matching(self.machine(), &path.globbed()),
            path => path.into_iter().collect(),
        };
        paths.iter().map(|path| paths::real(self.machine(), path)).collect()
    }

    /// The folder of each profile.
    pub fn profiles(&self) -> Vec<String> {
        let root = self.real(&self.setup.home.root().hermes);
        let named = paths::matching(self.machine(), &format!("{root}/profiles/{ALL}"));
        [root].into_iter().chain(named).collect()
    }

    /// Where the files that the guard depends on really lie.
    pub fn guard_paths(&self) -> &[String] {
        self.guard_paths.get_or_init(|| {
            let names = ["herma", "herma/guard.toml", "plugins/herma", "config.yaml", ".env"];
            let wiring = self
                .profiles()
                .into_iter()
                .flat_map(|profile| names.map(|name| join(&profile, name)));
            let own = [Some(self.setup.config.path.clone()), env::current_exe().ok()]
                .into_iter()
                .flatten();
            let own = own.filter_map(|path| {
                Some(std::path::absolute(path).ok()?.to_string_lossy().into_owned())
            });
            wiring.chain(own).flat_map(|path| [paths::real(self.machine(), &path), path]).collect()
        })
    }
}
