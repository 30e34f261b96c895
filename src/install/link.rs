//! Making `herma` callable by name.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::{env, fs};

use crate::home::Home;

/// `~/.local/bin/herma`, as a link to one profile's copy.
pub(crate) struct Link {
    pub path: PathBuf,
    target: PathBuf,
}

impl Link {
    pub(crate) fn to(home: &Home) -> Self {
        Self { path: home.user.join(".local/bin/herma"), target: home.bin().join("herma") }
    }

    /// Whether the shell finds some `herma` already.
    pub(crate) fn is_needless() -> bool {
        search_path().any(|folder| folder.join("herma").is_file())
    }

    /// Whether the shell would find the link, and nothing else is in its place.
    pub(crate) fn is_possible(&self) -> bool {
        self.path.symlink_metadata().is_err()
            && search_path().any(|folder| Some(folder.as_path()) == self.path.parent())
    }

    pub(crate) fn exists(&self) -> bool {
        fs::read_link(&self.path).is_ok_and(|target| target == self.target)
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
