//! Where a confined agent may read and write.

use super::{Checked, Confinement, Refusal};
use crate::engine::effects::{Location, Site, Target, Verb, paths};
use crate::engine::machine::Kind;
use crate::engine::packs::Hazard;
use crate::engine::path::{PathPattern, REMOTE_HOME, below, join};
use crate::engine::policy::facts::Facts;

/// With a file of either name the agent could make a repository, whose settings git runs as code.
const GIT_NAMES: [&str; 2] = [".git", "HEAD"];

pub(crate) struct Trees<'a, 's> {
    allowed: &'a Confinement,
    facts: &'a Facts<'s>,
    workspaces: Vec<String>,
    reads: Vec<String>,
}

impl<'a, 's> Trees<'a, 's> {
    pub(crate) fn new(allowed: &'a Confinement, facts: &'a Facts<'s>) -> Self {
        let real = |patterns: &[String]| -> Vec<String> {
            patterns.iter().flat_map(|pattern| facts.existing(pattern)).collect()
        };
        // Unlike in the standard policy, starting in home opens none of the repositories below it.
        let mut workspaces = real(&facts.policy.workspaces);
        workspaces.extend(facts.workspaces().own.map(String::from));
        Self { allowed, facts, workspaces, reads: real(&allowed.reads) }
    }

    pub(crate) fn check(&self, verb: &Verb, at: &Location) -> Checked {
        let (effect, passes) = match verb {
            // A word that names no file is not a path.
            Verb::Mention if at.local_path().is_some_and(|it| !self.facts.machine().exists(it)) => {
                return Ok(());
            }
            Verb::Mention
            | Verb::List
            | Verb::Read
            | Verb::Show
            | Verb::ShowNames
            | Verb::Copy
            | Verb::Upload => (Hazard::READ_UNLISTED, self.holds(at, true)),
            // A link that is moved, alone or in its folder, would not be followed from its new place.
            Verb::Move if self.is_folder_or_link(at) => (Hazard::WRITE_UNLISTED, false),
            _ => (Hazard::WRITE_UNLISTED, self.holds(at, false) && !may_be_git(verb, &at.path)),
        };
        if passes { Ok(()) } else { Err(Refusal(effect, Target::Path(at.clone()))) }
    }

    fn is_folder_or_link(&self, at: &Location) -> bool {
        let entry = at.local_path().and_then(|path| self.facts.machine().entry(path));
        entry.is_some_and(|entry| !matches!(entry.kind, Kind::File))
    }

    fn holds(&self, at: &Location, reading: bool) -> bool {
        if at.path.has_unknown() || at.path.has_made_up_part() || at.path.may_climb() {
            return false;
        }
        let machine = self.facts.machine();
        match at.site {
            Site::Local => {
                let trees = self.workspaces.iter().chain(self.reads.iter().filter(|_| reading));
                let leads_inside = |path: &String| {
                    let real = paths::real(machine, path);
                    trees.clone().any(|tree| below(&real, tree).is_some())
                };
                trees.clone().any(|tree| at.path.lies_in(tree))
                    && (at.path.exact().is_some()
                        || paths::matches_of(machine, &at.path).iter().all(leads_inside))
            }
            // That machine cannot be looked at, so the trees are taken as they are written.
            Site::Backend(_) => {
                let reads = self.allowed.reads.iter().filter(|_| reading);
                self.facts.policy.workspaces.iter().chain(reads).any(|tree| {
                    let in_home = below(tree, "~").map(|rest| join(REMOTE_HOME, rest));
                    at.path.lies_in(in_home.as_ref().unwrap_or(tree))
                })
            }
            Site::Remote(_) | Site::Throwaway(_) => false,
        }
    }
}

/// Deleting by a pattern makes nothing.
fn may_be_git(verb: &Verb, path: &PathPattern) -> bool {
    (path.has_wildcard() && *verb != Verb::Delete)
        || GIT_NAMES.iter().any(|name| path.has_name(name))
}
