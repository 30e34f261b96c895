//! Making `herma` callable by name.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::{env, fs};

use crate::home::Home;

/// Where users keep their own programs, below home. Whoever built Herma has at least the last.
const FOLDERS: [&str; 3] = [".local/bin", "bin", ".cargo/bin"];

/// A link in one of those folders to one profile's `herma`.
pub(crate) struct Link {
    pub path: PathBuf,
    target: PathBuf,
}

impl Link {
    fn all_to(home: &Home) -> impl Iterator<Item = Self> {
        let target = home.bin().join("herma");
        let paths = FOLDERS.map(|folder| home.user.join(folder).join("herma"));
        paths.into_iter().map(move |path| Self { path, target: target.clone() })
    }

    /// Whether the shell finds some `herma` already.
    pub(crate) fn is_needless() -> bool {
        find_program("herma").is_some()
    }

    /// The first that the shell would find, and in whose place nothing else stands.
    pub(crate) fn possible_to(home: &Home) -> Option<Self> {
        Self::all_to(home).find(|Self { path, .. }| {
            path.symlink_metadata().is_err()
                && search_path().any(|folder| Some(folder.as_path()) == path.parent())
        })
    }

    pub(crate) fn existing_to(home: &Home) -> Option<Self> {
        Self::all_to(home).find(|link| fs::read_link(&link.path).is_ok_and(|it| it == link.target))
    }

    /// Removes the link, or hands it on to a profile that stays.
    pub(crate) fn give_up(self, heir: Option<&Home>) -> std::io::Result<()> {
        fs::remove_file(&self.path)?;
        heir.map_or(Ok(()), |heir| Self { target: heir.bin().join("herma"), ..self }.create())
    }

    pub(crate) fn create(&self) -> std::io::Result<()> {
        self.path.parent().map(fs::create_dir_all).transpose()?;
        symlink(&self.target, &self.path)
    }
}

/// The program that a shell would start for `name`.
pub(super) fn find_program(name: impl Into<PathBuf>) -> Option<PathBuf> {
    let name = name.into();
    let found = if name.components().count() > 1 {
        Some(name).filter(|path| path.is_file())
    } else {
        search_path().map(|folder| folder.join(&name)).find(|path| path.is_file())
    };
    std::path::absolute(found?).ok()
}

fn search_path() -> impl Iterator<Item = PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>().into_iter()
}
