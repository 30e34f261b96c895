//! The facts about the command behind an effect, and about its neighbours in the call.

use super::EffectFacts;
use crate::engine::effects::{Effect, Site, Verb, paths};
use crate::engine::packs::Place;
use crate::engine::path::{ancestors, join};

const FIREWALLS: [&str; 4] = ["ufw", "firewall-cmd", "iptables", "nft"];
const ADMITTING: [&str; 5] = ["allow", "limit", "accept", "--add-service", "--add-port"];
const SSH: [&str; 3] = ["22", "ssh", "openssh"];
const PACKAGES: [&str; 3] = ["NAME.py", "NAME/__init__.py", "src/NAME/__init__.py"];

impl EffectFacts<'_> {
    /// What a project's own program does to its own data is the project's business.
    pub(super) fn is_own_program(&self) -> bool {
        let Self { facts, effect, .. } = *self;
        let written = effect.command.first().and_then(|word| word.exact());
        let Some((written, folder)) = written.zip(effect.folder.exact()) else { return false };
        if effect.site != Site::Local {
            return false;
        }
        // `python -m shop` and `uv run shop` start a package of the project.
        if !written.contains('/') {
            let package = written.split('.').next().unwrap_or(written).replace('-', "_");
            let is_there = |form: &&str| {
                facts.machine().exists(&join(folder, &form.replace("NAME", &package)))
            };
            return facts.workspaces().workspace_of(folder).is_some()
                && PACKAGES.iter().any(is_there);
        }
        let path = paths::absolute(folder, written);
        let is_environment = |folder: &str| facts.machine().exists(&format!("{folder}/pyvenv.cfg"));
        let is_installed = facts.is_in(&Place::CACHES, &facts.candidate(&path))
            || ancestors(&path).nth(2).is_some_and(is_environment);
        let is_temporary = path.starts_with("/tmp/");
        !is_installed
            && (facts.workspaces().workspace_of(&path).is_some()
                || is_temporary
                || facts.is_own(&path))
    }

    pub(super) fn lets_ssh_in(&self) -> bool {
        let admits = |run: &Effect| {
            let words: Vec<_> =
                run.command.iter().map(|it| it.to_string().to_lowercase()).collect();
            let has = |wanted: &[&str]| {
                words
                    .iter()
                    .flat_map(|word| word.split(['=', '/']))
                    .any(|part| wanted.contains(&part))
            };
            run.program().is_some_and(|name| FIREWALLS.contains(&name.as_str()))
                && has(&ADMITTING)
                && has(&SSH)
                && !has(&["delete", "-d", "out"])
        };
        let runs = self.facts.effects.iter().filter(|it| it.verb == Verb::Run);
        runs.filter(|run| run.site == self.effect.site).any(admits)
    }
}
