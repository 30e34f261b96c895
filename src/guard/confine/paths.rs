//! Where a confined agent may read and write.

use super::{Checked, Confinement, Refusal};
use crate::effects::pattern::{below, components, join, matches};
use crate::effects::value::{FRESH, Marked};
use crate::effects::{Location, REMOTE_HOME, Site, Target, Verb, paths};
use crate::guard::scene::Scene;

/// With a file of either name the agent could make a repository, whose settings git runs as code.
const GIT_NAMES: [&str; 2] = [".git", "HEAD"];

pub struct Trees<'a, 's> {
    allowed: &'a Confinement,
    scene: &'a Scene<'s>,
    workspaces: Vec<String>,
    reads: Vec<String>,
}

impl<'a, 's> Trees<'a, 's> {
    pub fn new(allowed: &'a Confinement, scene: &'a Scene<'s>) -> Self {
        let real = |patterns: &[String]| -> Vec<String> {
            patterns.iter().flat_map(|pattern| scene.existing(pattern)).collect()
        };
        // Unlike in the standard policy, starting in home opens none of the repositories below it.
        let mut workspaces = real(&scene.policy.workspaces);
        workspaces.extend(scene.territory().own.map(String::from));
        Self { allowed, scene, workspaces, reads: real(&allowed.reads) }
    }

    pub fn check(&self, verb: &Verb, at: &Location) -> Checked {
        let (effect, passes) = match verb {
            // A word that names no file is not a path.
            Verb::Mention if at.local_path().is_some_and(|it| !self.scene.machine().exists(it)) => {
                return Ok(());
            }
            Verb::Mention
            | Verb::List
            | Verb::Read
            | Verb::Show
            | Verb::ShowNames
            | Verb::Copy
            | Verb::Upload => ("read-unlisted", self.holds(at, true)),
            _ => ("write-unlisted", self.holds(at, false) && !may_be_git(&at.path)),
        };
        if passes { Ok(()) } else { Err(Refusal(effect, Target::Path(at.clone()))) }
    }

    fn holds(&self, at: &Location, reading: bool) -> bool {
        // Before bash 5.2, `.*` matches `..`.
        let climbs = |name: &str| name.starts_with('.') && matches(name, "..");
        if at.path.has_unknown() || at.path.contains(FRESH) || components(&at.path).any(climbs) {
            return false;
        }
        let machine = self.scene.machine();
        match at.site {
            Site::Local => {
                let trees = self.workspaces.iter().chain(self.reads.iter().filter(|_| reading));
                let inside = |path: &str| trees.clone().any(|tree| below(path, tree).is_some());
                let leads_inside = |path: &String| inside(&paths::real(machine, path));
                inside(&at.path)
                    && (at.path.is_exact()
                        || paths::matching(machine, &at.path).iter().all(leads_inside))
            }
            // That machine cannot be looked at, so the trees are taken as they are written.
            Site::Backend(_) => {
                let reads = self.allowed.reads.iter().filter(|_| reading);
                self.scene.policy.workspaces.iter().chain(reads).any(|tree| {
                    let in_home = below(tree, "~").map(|rest| join(REMOTE_HOME, rest));
                    below(&at.path, in_home.as_ref().unwrap_or(tree)).is_some()
                })
            }
            Site::Remote(_) | Site::Throwaway(_) => false,
        }
    }
}

fn may_be_git(path: &str) -> bool {
    path.has_wildcard()
        || components(path).any(|name| GIT_NAMES.iter().any(|git| name.eq_ignore_ascii_case(git)))
}
