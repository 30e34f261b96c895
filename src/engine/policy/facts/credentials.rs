//! The credentials in the secret files around a call.

use std::collections::BTreeSet;

use super::Facts;
use crate::engine::effects::{Effect, Site};
use crate::engine::packs::{self, Place};
use crate::engine::path::{ancestors, join};
use crate::engine::redact::Redactor;
use crate::engine::secrets::{Layout, Secret, secrets_in, settings_in};

pub(super) const MAX_SECRET_FILE_BYTES: u64 = 1 << 20;
/// How many of the folders that a call names are looked into.
const MAX_FOLDERS: usize = 6;

impl Facts<'_> {
    /// The root of the workspace in which the call runs.
    pub(crate) fn project(&self) -> Option<&str> {
        let workspaces = self.workspaces();
        workspaces.workspace_of(self.lowered.folder.root()).or(workspaces.own)
    }

    /// The credentials in the project's root and its `deeper` secret files, and in the folders where
    /// the call runs or `touches` a file.
    pub(crate) fn secrets_nearby(
        &self,
        deeper: Vec<String>,
        touches: impl Fn(&Effect) -> bool,
    ) -> Vec<Secret> {
        let local = self.effects.iter().filter(|effect| effect.site == Site::Local);
        let entered = local.clone().filter_map(|effect| effect.folder.exact());
        let touched = local.filter(|effect| touches(effect)).filter_map(Effect::local_path);
        let touched = touched.take(MAX_FOLDERS).filter_map(|path| {
            ancestors(path).take(2).find(|folder| self.machine().is_folder(folder))
        });
        let mut folders = BTreeSet::from_iter(self.project());
        for folder in self.lowered.folder.exact().into_iter().chain(entered).chain(touched) {
            folders.extend(Some(folder).filter(|_| folders.len() < MAX_FOLDERS));
        }
        let is_secret = self.secret_file_test();
        let inside = |folder| {
            let names = self.machine().list(folder).unwrap_or_default().into_iter();
            names.map(move |name| join(folder, &name)).filter(|path| is_secret(path))
        };
        let files: BTreeSet<_> = folders.into_iter().flat_map(inside).chain(deeper).collect();
        files.iter().flat_map(|path| self.secrets_at(path)).collect()
    }

    /// The credentials in the files where programs keep them in the owner's home.
    pub(crate) fn secrets_in_home(&self) -> Vec<Secret> {
        let built_in = packs::patterns(&Place::CREDENTIAL_FILES).iter().copied();
        let own = self.policy.places.get(&*Place::CREDENTIAL_FILES.0).into_iter().flatten();
        let patterns = built_in.chain(own.chain(&self.policy.secrets).map(String::as_str));
        let paths = patterns.flat_map(|pattern| match pattern.contains('*') {
            true => self.existing(pattern),
            false => self.anchored(pattern).into_iter().collect(),
        });
        paths.flat_map(|path| self.secrets_at(&path)).collect()
    }

    pub(super) fn secrets_at(&self, path: &str) -> Vec<Secret> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let bytes = self.machine().read(path, MAX_SECRET_FILE_BYTES);
        bytes.map(|bytes| secrets_in(name, &bytes, self.layout_of(path))).unwrap_or_default()
    }

    /// The names in the dotenv file at `path`, each with its value if that is harmless.
    pub(crate) fn settings_at(&self, path: &str) -> Option<Vec<(String, Option<String>)>> {
        // The owner's own list, and a confined agent's bounds, keep all of a file from the agent.
        let is_open = self.layout_of(path) == Layout::Dotenv
            && self.policy.confine.is_none()
            && !self.is_among(&self.policy.secrets, &self.candidate(path));
        let bytes = self.machine().read(Some(path).filter(|_| is_open)?, MAX_SECRET_FILE_BYTES);
        Some(settings_in(&bytes.ok()?)).filter(|settings| !settings.is_empty())
    }

    pub(crate) fn redactor(&self) -> Redactor<'_> {
        Redactor::new(self.context.credentials).with_specs(self.policy.specs())
    }

    pub(super) fn layout_of(&self, path: &str) -> Layout {
        match self.is_in(&Place::ENV_FILES, &self.candidate(path)) {
            true => Layout::Dotenv,
            false => Layout::Other,
        }
    }

    /// Tells secret files by their names, quickly enough for whole folders: a name must start or
    /// end like some pattern before it is matched against them all.
    pub(crate) fn secret_file_test(&self) -> impl Fn(&str) -> bool {
        let places = [Place::ENV_FILES, Place::SECRETS];
        let is_extended = places.iter().any(|place| self.policy.places.contains_key(&*place.0));
        let names = places.iter().flat_map(packs::patterns).filter(|it| !it.contains(['/', '!']));
        let edges = |name: &'static str| {
            (name.split('*').next().unwrap_or(name), name.rsplit('*').next().unwrap_or(name))
        };
        let edges: Vec<_> = names.map(|name| edges(name)).collect();
        let is_listed = self.among(&self.policy.secrets);
        move |path| {
            let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
            let fits = |(start, end): &(&str, &str)| name.ends_with(end) && name.starts_with(start);
            (is_extended || edges.iter().any(fits))
                && self.is_in_any(&places, &self.candidate(path))
                || !self.policy.secrets.is_empty() && is_listed(&self.candidate(path))
        }
    }
}
