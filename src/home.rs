//! Where Hermes and Herma keep their files.

use std::env;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

use crate::store::files;

/// One Hermes profile, and the home folder of the person who owns it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    /// `$HOME`.
    pub user: PathBuf,
    /// `$HERMES_HOME`: `~/.hermes`, or `~/.hermes/profiles/NAME`.
    pub hermes: PathBuf,
}

impl Home {
    pub fn from_env() -> Result<Self> {
        let variable =
            |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user = variable("HOME").or_else(listed_home).context(
            "HOME is not set, so the home folder is unknown; start Hermes with HOME set",
        )?;
        let mut home = Self { hermes: user.join(".hermes"), user };
        if let Some(hermes) = variable("HERMES_HOME") {
            home.hermes = path::absolute(home.expand(&hermes))?.components().collect();
        }
        Ok(home)
    }

    /// The default profile, which holds the named ones.
    pub fn root(&self) -> Self {
        let profiles = self.hermes.parent().filter(|parent| parent.ends_with("profiles"));
        let hermes = profiles.and_then(Path::parent).unwrap_or(&self.hermes);
        Self { user: self.user.clone(), hermes: hermes.to_owned() }
    }

    pub fn profile(&self, name: &str) -> Self {
        let mut home = self.root();
        if name != "default" {
            home.hermes.extend(["profiles", name]);
        }
        home
    }

    pub fn profile_name(&self) -> &str {
        let name = self.hermes.file_name().and_then(|name| name.to_str());
        name.filter(|_| *self != self.root()).unwrap_or("default")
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
        let folders = files::entries(&root.hermes.join("profiles")).into_iter();
        let named = folders
            .filter(|path| path.is_dir())
            .map(|hermes| Self { user: self.user.clone(), hermes });
        [root].into_iter().chain(named).collect()
    }

    /// Everything of Herma's lies below this folder.
    pub fn herma(&self) -> PathBuf {
        self.hermes.join("herma")
    }

    pub fn bin(&self) -> PathBuf {
        self.herma().join("bin")
    }

    /// The config file of the hook with this name.
    pub fn config(&self, hook: &str) -> PathBuf {
        self.herma().join(format!("{hook}.toml"))
    }

    pub fn state(&self) -> PathBuf {
        self.herma().join("state")
    }

    /// `path` with a leading `~` replaced.
    pub fn expand(&self, path: &Path) -> PathBuf {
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
        let root = Home { user: "/home/u".into(), hermes: "/home/u/.hermes".into() };
        let work = root.profile("work");
        assert_eq!(work.hermes, Path::new("/home/u/.hermes/profiles/work"));
        assert_eq!((root.profile_name(), work.profile_name()), ("default", "work"));
        assert_eq!(work.root(), root);
        assert_eq!(work.profile("default"), root);
    }
}
