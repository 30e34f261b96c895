//! The folders of the owner, of the host's profile, and of Herma.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::engine::secrets::{Credentials, dotenv};
use crate::sys;

/// The variable that names the profile, and the default profile's folder in the owner's home.
pub(crate) const PROFILE_VARIABLE: &str = "HERMES_HOME";
const DEFAULT_PROFILE: &str = ".hermes";
const MAX_ENV_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    /// `$HOME`.
    pub user: PathBuf,
    /// `$HERMES_HOME`: `~/.hermes`, or `~/.hermes/profiles/NAME`.
    pub profile: PathBuf,
    /// Everything of Herma's lies below this folder.
    pub data: PathBuf,
    /// `$TMPDIR`.
    pub temp: Option<PathBuf>,
}

impl Home {
    /// The default profile of the person whose home folder is `user`.
    pub fn of(user: impl Into<PathBuf>) -> Self {
        let user = user.into();
        let profile = user.join(DEFAULT_PROFILE);
        Self { user, data: profile.join("herma"), profile, temp: None }
    }

    pub(crate) fn from_env() -> Result<Self> {
        let variable =
            |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user = variable("HOME").or_else(listed_home).context(
            "HOME is not set, so the home folder is unknown; start the agent with HOME set",
        )?;
        let home = Self { temp: variable("TMPDIR"), ..Self::of(user) };
        Ok(match variable(PROFILE_VARIABLE) {
            Some(named) => home.at(path::absolute(home.expand(&named))?.components().collect()),
            None => home,
        })
    }

    fn at(&self, profile: PathBuf) -> Self {
        Self { data: profile.join("herma"), profile, ..self.clone() }
    }

    /// The default profile, which holds the named ones.
    pub(crate) fn root(&self) -> Self {
        let profiles = self.profile.parent().filter(|parent| parent.ends_with("profiles"));
        self.at(profiles.and_then(Path::parent).unwrap_or(&self.profile).into())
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
