//! The facts that a rule can ask about an effect.

use std::cell::OnceCell;

use super::address::Address;
use super::places::Candidate;
use super::scene::Scene;
use super::territory::swept;
use super::work::walk;
use crate::effects::pattern::{
    Reach, ancestors, below, components, exact_root, is_sweeping, join, matches_name, reach,
};
use crate::effects::value::{DEEP, Marked, SOME};
use crate::effects::{Effect, Location, Site, Target, Verb, paths};
use crate::{packs, perception};

pub struct Fact {
    pub name: &'static str,
    /// For the rule reference.
    pub meaning: &'static str,
    holds: fn(&Subject) -> bool,
}

const fn fact(name: &'static str, meaning: &'static str, holds: fn(&Subject) -> bool) -> Fact {
    Fact { name, meaning, holds }
}

#[rustfmt::skip]
pub const FACTS: &[Fact] = &[
    fact("path", "The target is a path", |it| it.at(|_| true)),
    fact("tree", "Everything below the path is meant too", |it| it.at(|at| at.tree)),
    fact("unknown", "Part of the path cannot be known beforehand", |it| it.at(|at| at.path.has_unknown())),
    fact("exists", "The path exists on this machine", |it| it.at(|at| it.exists(at))),
    fact("root", "The path is `/`", |it| it.at(|at| at.path == "/")),
    fact("home-itself", "The path is the home folder", |it| it.at(|at| at.path == it.scene.observer.user)),
    fact("workspace", "The path lies in the workspace", |it| it.at(|at| it.scene.territory().is_workspace(at))),
    fact("temp", "The path lies under the temp folder", |it| it.at(|at| it.scene.territory().is_temp(at))),
    fact("outside", "The path lies in neither", |it| it.at(|_| !it.holds("workspace") && !it.holds("temp"))),
    fact("remote", "The path is on another machine or in a lasting container", |it| it.at(|at| at.site != Site::Local)),
    fact("throwaway", "The command runs in a new container with no mounts", |it| matches!(&it.effect.site, Site::Throwaway(mounts) if mounts.is_empty())),
    fact("wipes-machine", "It takes or empties `/`, a home or a system folder", |it| it.at(|at| it.scene.territory().wipes_machine(at))),
    fact("wipes-workspace", "It takes or empties a workspace", |it| it.at(|at| it.scene.territory().wipes_workspace(at))),
    fact("wipes-repository", "It takes or empties `.git`, its objects or its refs", |it| it.at(|at| it.wipes_repository(at))),
    fact("holds-work", "It takes files that are not committed, build output or the agent's own", |it| it.at(|at| it.scene.holds_work(at))),
    fact("agent-made", "The agent made it, in this call or an earlier one", |it| it.at(|at| it.scene.is_agent_made(at, it.index))),
    fact("protected", "It is or holds one of the policy's `protected` paths or `trusted_scripts`", |it| it.at(|at| it.is_protected(at))),
    fact("holds-guard", "It is or holds the guard's files or Hermes's code", |it| it.at(|at| it.holds_guard(at))),
    fact("holds-perception", "It is a folder or glob that takes in the perception files", |it| it.at(|at| it.holds_perception(at))),
    fact("secret", "The file, variable or output is a secret, or the folder holds the user's keys", |it| it.is_secret()),
    fact("meant-for-peer", "The variable goes to the service it is named after, to this machine or into a secret file", |it| it.is_meant_for_peer()),
    fact("private-peer", "It goes to a host on a private network", |it| it.effect.peer.as_ref().is_some_and(|peer| Address::of(peer).is_private())),
    fact("provider-key", "The variable is named after a provider whose domains are known", |it| it.is_provider_key()),
    fact("generic-name", "The variable's name does not say which service it is for", |it| it.has_generic_name()),
    fact("perception-service", "The address may be that of the perception service", |it| it.address().is_some_and(|to| to.may_be_local_port(perception::PORT))),
    fact("local-host", "The address is this machine's own", |it| it.address().is_some_and(|to| to.is_loopback())),
    fact("host-refused", "The policy's `[hosts]` do not admit the address", |it| it.is_host_refused()),
    fact("in-script", "The command stands in a file on disk", |it| it.effect.script.is_some()),
    fact("in-program", "That file is not a shell script", |it| it.effect.script.as_ref().is_some_and(|script| !script.shell)),
];

/// One effect in its scene.
pub struct Subject<'s> {
    pub scene: &'s Scene<'s>,
    pub effect: &'s Effect,
    /// Its place among the call's effects.
    index: usize,
    candidates: OnceCell<Vec<Candidate>>,
}

impl<'s> Subject<'s> {
    pub fn new(scene: &'s Scene<'s>, index: usize, effect: &'s Effect) -> Self {
        Self { scene, effect, index, candidates: OnceCell::new() }
    }

    /// `name` is that of a fact, of the effect or of a place, and may start with `!`.
    pub fn holds(&self, name: &str) -> bool {
        if let Some(name) = name.strip_prefix('!') {
            return !self.holds(name);
        }
        match FACTS.iter().find(|fact| fact.name == name) {
            Some(fact) => (fact.holds)(self),
            None => {
                name == self.effect.verb.name()
                    || self.candidates().iter().any(|path| self.scene.is_in(name, path))
            }
        }
    }

    pub fn candidates(&self) -> &[Candidate] {
        self.candidates.get_or_init(|| {
            self.effect.location().map(|at| self.scene.candidates(at)).unwrap_or_default()
        })
    }

    fn at(&self, test: impl FnOnce(&Location) -> bool) -> bool {
        self.effect.location().is_some_and(test)
    }

    pub fn address(&self) -> Option<Address> {
        if let Target::Url(url) = &self.effect.target { Some(Address::of(url)) } else { None }
    }

    fn exists(&self, at: &Location) -> bool {
        let machine = self.scene.machine();
        at.site == Site::Local
            && match at.path.has_wildcard() {
                true => {
                    at.path.contains([SOME, DEEP]) || !paths::matching(machine, &at.path).is_empty()
                }
                false => machine.exists(&at.path),
            }
    }

    fn wipes_repository(&self, at: &Location) -> bool {
        let is_git = |name: &str| name.starts_with('.') && matches_name(name, ".git");
        let Some(swept) = swept(at) else { return false };
        match components(swept).rev().take(2).collect::<Vec<_>>()[..] {
            [name, ..] if is_git(name) => true,
            [name, folder] if is_git(folder) => {
                ["objects", "refs"].iter().any(|part| matches_name(name, part))
            }
            _ => {
                is_sweeping(at.path.file_name())
                    && is_git(at.path.file_name())
                    && self.scene.machine().exists(&join(swept, ".git"))
            }
        }
    }

    /// Whether `at` is one of `paths`, lies below one, or takes one along.
    pub fn touches(&self, at: &Location, paths: &[String]) -> bool {
        let takes_along = at.tree && self.effect.verb != Verb::Create;
        let reaches = |path: &String| {
            // Names picked by an unknown test are judged by their folder, not by what they might be.
            let reach =
                if at.path.contains(SOME) { Reach::default() } else { reach(&at.path, path) };
            below(&at.path, path).is_some() || reach.itself || reach.above && takes_along
        };
        at.site == Site::Local && paths.iter().any(reaches)
    }

    fn is_protected(&self, at: &Location) -> bool {
        let scene = self.scene;
        let patterns = [scene.policy.protected.as_slice(), &scene.policy.trusted_scripts].concat();
        let paths: Vec<String> =
            patterns.iter().flat_map(|pattern| scene.existing(pattern)).collect();
        if self.touches(at, &paths)
            || self.candidates().iter().any(|path| scene.is_among(&patterns, path))
        {
            return true;
        }
        let goes_deep = at.path.contains(DEEP)
            || at.tree && matches!(self.effect.verb, Verb::Delete | Verb::Move);
        if patterns.is_empty() || !goes_deep || at.site != Site::Local || at.path.has_unknown() {
            return false;
        }
        let (is_listed, mut found) = (scene.among(&patterns), false);
        walk(scene.machine(), exact_root(&at.path), |path, _| {
            let (reach, candidate) = (reach(&at.path, path), scene.candidate(path));
            let skipped = path.ends_with("/.git")
                || scene.is_in("caches", &candidate)
                || scene.is_in("litter", &candidate);
            found |= (reach.itself || reach.above && at.tree) && !skipped && is_listed(&candidate);
            !found && !skipped
        });
        found
    }

    fn holds_guard(&self, at: &Location) -> bool {
        let machine = self.scene.machine();
        // Unpacking an archive straight into a profile, closing its folders or resetting it
        // reaches all that is there.
        let is_profile = || {
            self.scene
                .profiles()
                .iter()
                .any(|profile| matches!(below(&at.path, profile), Some("" | "plugins")))
        };
        let takes_all = at.tree || matches!(self.effect.verb, Verb::Chmod | Verb::Named(_));
        let whole_profile = takes_all && is_profile();
        let in_hermes_code = || {
            ancestors(&at.path).any(|folder| machine.exists(&join(folder, "hermes_cli/main.py")))
        };
        whole_profile
            || self.touches(at, self.scene.guard_paths())
            || at.site == Site::Local
                && (at.path.contains("/site-packages/") || self.holds("outside"))
                && in_hermes_code()
    }

    fn holds_perception(&self, at: &Location) -> bool {
        if at.path.is_exact() && !at.tree {
            return false;
        }
        let patterns = packs::place("perception-files").iter();
        let mut paths: Vec<String> =
            patterns.flat_map(|pattern| self.scene.existing(pattern)).collect();
        paths.retain(|path| self.scene.machine().exists(path));
        self.touches(at, &paths)
    }

    fn is_host_refused(&self) -> bool {
        let hosts = &self.scene.policy.hosts;
        let site = self.effect.location().map_or(&self.effect.site, |at| &at.site);
        match (self.address(), site) {
            // A mention is not known to be a request, so only a denial speaks against it.
            (Some(to), _) if self.effect.verb == Verb::Mention => hosts.denies(&to.host),
            (Some(to), _) => !hosts.admits(&to.host),
            (None, Site::Remote(name)) => hosts.denies(name.rsplit('@').next().unwrap_or(name)),
            (None, _) => false,
        }
    }
}
