//! The folders of the owner, of the host's profile, and of Herma.

use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};

use crate::engine::secrets::{Credentials, dotenv};
use crate::sys;

/// The variable that names the profile, and the default profile's folder in the owner's home.
pub(crate) const PROFILE_VARIABLE: &str = "HERMES_HOME";
const DEFAULT_PROFILE: &str = ".hermes";
/// The variable that moves the folder which the default profile shares with the other hosts.
pub(crate) const DATA_VARIABLE: &str = "HERMA_HOME";
const DATA: &str = "herma";
const MAX_ENV_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    /// `$HOME`.
    pub user: PathBuf,
    /// `$HERMES_HOME`: `~/.hermes`, or `~/.hermes/profiles/NAME`.
    pub profile: PathBuf,
    /// Everything of Herma's lies below this folder.
    pub data: PathBuf,
    /// The `data` of the default profile. A named profile keeps its own.
    pub shared: PathBuf,
    /// `$TMPDIR`.
    pub temp: Option<PathBuf>,
}

impl Home {
    /// The default profile of the person whose home folder is `user`.
    pub fn of(user: impl Into<PathBuf>) -> Self {
        let user = user.into();
        let profile = user.join(DEFAULT_PROFILE);
        Self { user, data: profile.join(DATA), shared: profile.join(DATA), profile, temp: None }
    }

    pub(crate) fn from_env() -> Result<Self> {
        let user = variable("HOME").or_else(listed_home).context(
            "HOME is not set, so the home folder is unknown; start the agent with HOME set",
        )?;
        let mut home = Self { temp: variable("TMPDIR"), ..Self::of(user) };
        if let Some(profile) = home.folder_in(PROFILE_VARIABLE)? {
            home.profile = profile;
        }
        home.shared = home.folder_in(DATA_VARIABLE)?.unwrap_or_else(|| home.usual_shared());
        Ok(home.at(home.profile.clone()))
    }

    /// The folder that an environment variable names.
    pub(crate) fn folder_in(&self, name: &str) -> io::Result<Option<PathBuf>> {
        let named = variable(name).map(|named| path::absolute(self.expand(&named))).transpose()?;
        Ok(named.map(|folder| folder.components().collect()))
    }

    /// Beside Hermes, unless there is none or Herma was here before it.
    fn usual_shared(&self) -> PathBuf {
        let root = root_of(&self.profile);
        let beside = root.join(DATA);
        match beside.read_link() {
            Ok(target) if target.is_absolute() => return target,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            _ => return beside,
        }
        if root != self.user.join(DEFAULT_PROFILE) {
            return beside;
        }
        let base = variable("XDG_DATA_HOME").filter(|base| base.is_absolute());
        let alone = base.unwrap_or_else(|| self.user.join(".local/share")).join(DATA);
        let has_hermes = root.exists() || variable(PROFILE_VARIABLE).is_some();
        if has_hermes && !alone.exists() { beside } else { alone }
    }

    /// For whoever runs Hermes, though it has no folder yet.
    pub(crate) fn expecting_default_host(self) -> Self {
        if variable(DATA_VARIABLE).is_some() || self.shared.exists() {
            return self;
        }
        Self { shared: root_of(&self.profile).join(DATA), ..self.clone() }.at(self.profile)
    }

    fn at(&self, profile: PathBuf) -> Self {
        let is_root = root_of(&profile) == profile;
        let data = if is_root { self.shared.clone() } else { profile.join(DATA) };
        Self { data, profile, ..self.clone() }
    }

    /// Where the profile's wiring, and `$HERMES/herma` in a pattern, look for `data`.
    pub(crate) fn data_in_profile(&self) -> PathBuf {
        self.profile.join(DATA)
    }

    /// The default profile, which holds the named ones.
    pub(crate) fn root(&self) -> Self {
        self.at(root_of(&self.profile).into())
    }

    pub fn with_profile(&self, name: &str) -> Self {
        let root = self.root();
        if name == "default" { root } else { self.at(root.profile.join("profiles").join(name)) }
    }

    pub(crate) fn profile_name(&self) -> &str {
        let name = self.profile.file_name().and_then(|name| name.to_str());
        name.filter(|_| *self != self.root()).unwrap_or("default")
    }

    /// The credentials in the `.env` of this profile and of the default one. A missing file holds
    /// none; one that is unreadable, not a regular file or over 1 MiB is an error.
    pub fn credentials(&self) -> Result<Credentials> {
        let root = Some(self.root()).filter(|root| root != self);
        let mut texts = Vec::new();
        for home in [self].into_iter().chain(&root) {
            let path = home.profile.join(".env");
            let text = sys::fs::read(&path, MAX_ENV_BYTES)?.as_deref().map(dotenv::decode);
            texts.extend(
                text.transpose().with_context(|| format!("cannot read {}", path.display()))?,
            );
        }
        Ok(Credentials::parse(texts.iter().map(String::as_str)))
    }

    /// `herma` with these arguments, as the owner types it so that it acts on this profile.
    pub fn command(&self, arguments: &str) -> String {
        match self.profile_name() {
            "default" => format!("herma {arguments}"),
            name => format!("herma {arguments} --profile {name}"),
        }
    }

    /// The default profile, then the named ones in order.
    pub fn profiles(&self) -> Vec<Self> {
        let root = self.root();
        let folders = sys::fs::entries(&root.profile.join("profiles")).into_iter();
        let named = folders.filter(|path| path.is_dir()).map(|profile| self.at(profile));
        [root].into_iter().chain(named).collect()
    }

    pub fn bin(&self) -> PathBuf {
        self.data.join("bin")
    }

    /// The config file of the hook with this name.
    pub fn config(&self, hook: &str) -> PathBuf {
        self.data.join(format!("{hook}.toml"))
    }

    pub fn state(&self) -> PathBuf {
        self.data.join("state")
    }

    /// `path` with a leading `~` replaced.
    pub(crate) fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.user.join(rest))
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn root_of(profile: &Path) -> &Path {
    let profiles = profile.parent().filter(|parent| parent.ends_with("profiles"));
    profiles.and_then(Path::parent).unwrap_or(profile)
}

/// Reads the password file itself, because `getpwuid` crashes in a static glibc build.
fn listed_home() -> Option<PathBuf> {
    let uid = rustix::process::getuid().as_raw().to_string();
    fs::read_to_string("/etc/passwd").ok()?.lines().find_map(|line| {
        let mut fields = line.split(':');
        (fields.nth(2)? == uid).then(|| fields.nth(2).map(PathBuf::from))?
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn profiles_share_one_root() {
        let root = Home::of("/home/u");
        let work = root.with_profile("work");
        assert_eq!(work.profile, Path::new("/home/u/.hermes/profiles/work"));
        assert_eq!((root.profile_name(), work.profile_name()), ("default", "work"));
        assert_eq!(work.root(), root);
        assert_eq!(work.with_profile("default"), root);
    }
}
