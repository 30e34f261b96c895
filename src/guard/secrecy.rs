//! The facts about secrets: what is one, and where one may go.

use super::address::Address;
use super::facts::Subject;
use super::places::Candidate;
use super::service::Service;
use crate::effects::pattern::{exact_root, join};
use crate::effects::value::{ALL, Marked};
use crate::effects::{Location, REMOTE_HOME, Site, Target, Verb, paths};
use crate::packs;
use crate::secrets::is_secret_name;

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

impl Subject<'_> {
    pub fn is_secret(&self) -> bool {
        match &self.effect.target {
            Target::Path(at) => self.is_secret_path(at) || self.holds_keys(at),
            Target::Variable(name) => {
                is_secret_name(name)
                    || name.ends_with("DATABASE_URL")
                    || self.scene.credentials.holds(name)
            }
            Target::Environment(search) => search.to_lowercase().split('|').any(|wanted| {
                wanted.chars().filter(char::is_ascii_alphanumeric).count() < 2
                    || TELLING_WORDS.iter().any(|word| wanted.contains(word))
                    || self
                        .scene
                        .credentials
                        .holds(wanted.trim_matches(['^', '=']).to_uppercase().as_str())
            }),
            Target::Token(_) => true,
            Target::Url(_) | Target::Command(_) | Target::Text(_) => false,
        }
    }

    fn is_secret_path(&self, at: &Location) -> bool {
        // A virtual environment is often a folder named `.env`.
        let is_environment = || {
            at.local_path()
                .is_some_and(|path| self.scene.machine().exists(&join(path, "pyvenv.cfg")))
        };
        self.candidates().iter().any(|path| self.is_secret_file(path)) && !is_environment()
    }

    fn is_secret_file(&self, path: &Candidate) -> bool {
        let scene = self.scene;
        scene.is_in("env-files", path)
            || scene.is_in("secrets", path)
            || scene.is_among(&scene.policy.secrets, path)
    }

    /// A search or an archive of a project is ordinary work, but not one of the folders that hold the user's own keys.
    fn holds_keys(&self, at: &Location) -> bool {
        if at.path.is_exact() && !at.tree {
            return false;
        }
        if at.site != Site::Local {
            return at.tree && at.path == REMOTE_HOME;
        }
        let scene = self.scene;
        let built_in = packs::place("secrets")
            .iter()
            .copied()
            .filter(|pattern| pattern.starts_with("~/.") || pattern.starts_with('$'));
        let patterns = built_in.chain(scene.policy.secrets.iter().map(String::as_str));
        let env_files = scene.profiles().into_iter().map(|profile| join(&profile, ".env"));
        let nearby = |pattern: &&str| {
            scene.anchored(pattern).is_some_and(|path| path.starts_with(exact_root(&at.path)))
        };
        let mut paths: Vec<String> = patterns
            .filter(nearby)
            .flat_map(|pattern| scene.existing(pattern))
            .chain(env_files)
            .collect();
        paths.retain(|path| scene.machine().exists(path) && !at.path.starts_with(path.as_str()));
        let inside =
            |folder: &String| paths::matching(scene.machine(), &join(folder, &ALL.to_string()));
        let keys = paths
            .iter()
            .flat_map(inside)
            .filter(|path| self.is_secret_file(&scene.candidate(path)));
        self.touches(at, &keys.chain(paths.iter().cloned()).collect::<Vec<_>>())
    }

    fn service(&self) -> Option<Service> {
        match &self.effect.target {
            Target::Variable(name) | Target::Token(name) => Some(Service::of(name)),
            _ => None,
        }
    }

    pub fn is_provider_key(&self) -> bool {
        self.service().is_some_and(|service| service.is_well_known())
    }

    pub fn has_generic_name(&self) -> bool {
        let in_env_file = matches!(&self.effect.target, Target::Variable(name) if self.scene.credentials.holds(name));
        !in_env_file && self.service().is_some_and(|service| service.is_unnamed())
    }

    pub fn is_meant_for_peer(&self) -> bool {
        let (Some(service), Some(peer)) = (self.service(), &self.effect.peer) else {
            return false;
        };
        if self.effect.verb == Verb::Copy {
            return self.is_secret_file(&self.scene.candidate(peer));
        }
        let address = Address::of(peer);
        let configured = !peer.split('/').take(3).any(|part| part.contains('.'))
            && address.host.is_empty()
            && peer.has_unknown();
        address.is_loopback() || configured || service.answers_at(&address.host)
    }
}
