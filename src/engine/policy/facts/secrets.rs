//! The facts about secrets: what is one, and where one may go.

use super::providers::Service;
use super::{EffectFacts, Facts};
use crate::engine::effects::{Location, Site, Target, Verb, paths};
use crate::engine::net::Address;
use crate::engine::packs::{self, Place};
use crate::engine::path::{Candidate, PathPattern, REMOTE_HOME, join};
use crate::engine::secrets::is_secret_name;

/// A search of the environment for one of these finds credentials.
const TELLING_WORDS: [&str; 28] = [
    "key",
    "token",
    "secret",
    "pass",
    "cred",
    "auth",
    "api",
    "aws",
    "azure",
    "openai",
    "openrouter",
    "anthropic",
    "gemini",
    "google",
    "github",
    "gitlab",
    "discord",
    "telegram",
    "slack",
    "stripe",
    "twilio",
    "hf_",
    "gh_",
    "database",
    "db_",
    "postgres",
    "mysql",
    "vault",
];

impl Facts<'_> {
    pub(super) fn is_secret_file(&self, path: &Candidate) -> bool {
        self.is_in_any(&[Place::ENV_FILES, Place::SECRETS], path)
            || self.is_among(&self.policy.secrets, path)
    }
}

impl EffectFacts<'_> {
    pub(crate) fn is_secret(&self) -> bool {
        match &self.effect.target {
            Target::Path(at) => self.is_secret_path(at) || self.holds_keys(at),
            Target::Variable(name) => {
                is_secret_name(name)
                    || name.ends_with("DATABASE_URL")
                    || self.facts.context.credentials.holds(name)
            }
            Target::Environment(search) => {
                search.to_string().to_lowercase().split('|').any(|wanted| {
                    wanted.chars().filter(char::is_ascii_alphanumeric).count() < 2
                        || TELLING_WORDS.iter().any(|word| wanted.contains(word))
                        || self
                            .facts
                            .context
                            .credentials
                            .holds(wanted.trim_matches(['^', '=']).to_uppercase().as_str())
                })
            }
            Target::Token(_) => true,
            Target::Url(_) | Target::Command(_) | Target::Text(_) => false,
        }
    }

    fn is_secret_path(&self, at: &Location) -> bool {
        // A virtual environment is often a folder named `.env`.
        let is_environment = || {
            at.local_path()
                .is_some_and(|path| self.facts.machine().exists(&join(path, "pyvenv.cfg")))
        };
        self.candidates().iter().any(|path| self.facts.is_secret_file(path)) && !is_environment()
    }

    /// A search or an archive of a project is ordinary work, but not one of the folders that hold the user's own keys.
    fn holds_keys(&self, at: &Location) -> bool {
        if at.path.exact().is_some() && !at.tree {
            return false;
        }
        if at.site != Site::Local {
            return at.tree && at.path.is(REMOTE_HOME);
        }
        let facts = self.facts;
        let built_in = packs::patterns(&Place::SECRETS)
            .iter()
            .copied()
            .filter(|pattern| pattern.starts_with("~/.") || pattern.starts_with('$'));
        let patterns = built_in.chain(facts.policy.secrets.iter().map(String::as_str));
        let env_files = facts.in_each_profile(facts.context.start.host.key_files);
        let nearby = |pattern: &&str| {
            facts.anchored(pattern).is_some_and(|path| path.starts_with(at.path.root()))
        };
        let mut paths: Vec<String> = patterns
            .filter(nearby)
            .flat_map(|pattern| facts.existing(pattern))
            .chain(env_files)
            .collect();
        paths.retain(|path| {
            facts.machine().exists(path) && !at.path.to_string().starts_with(path.as_str())
        });
        let inside =
            |folder: &String| paths::matches_of(facts.machine(), &PathPattern::all_in(folder));
        let keys = paths
            .iter()
            .flat_map(inside)
            .filter(|path| self.facts.is_secret_file(&facts.candidate(path)));
        self.touches(at, &keys.chain(paths.iter().cloned()).collect::<Vec<_>>())
    }

    fn service(&self) -> Option<Service> {
        match &self.effect.target {
            Target::Variable(name) => Some(Service::of(name)),
            Target::Token(command) => Some(Service::of(&command.to_string())),
            _ => None,
        }
    }

    pub(crate) fn is_provider_key(&self) -> bool {
        self.service().is_some_and(|service| service.is_well_known())
    }

    pub(crate) fn has_generic_name(&self) -> bool {
        let in_env_file = matches!(&self.effect.target, Target::Variable(name) if self.facts.context.credentials.holds(name));
        !in_env_file && self.service().is_some_and(|service| service.is_unnamed())
    }

    pub(crate) fn is_meant_for_peer(&self) -> bool {
        let (Some(service), Some(peer)) = (self.service(), &self.effect.peer) else {
            return self.effect.verb == Verb::Copy && self.stays_secret();
        };
        if self.effect.verb == Verb::Copy {
            return self.facts.is_secret_file(&self.facts.candidate_for(&peer.clone().into()));
        }
        let address = Address::of(peer);
        address.is_loopback() || Address::is_configured(peer) || service.answers_at(&address.host)
    }
}
