//! The config files that a profile can have, and what checks each.

use std::path::Path;

use anyhow::Result;

use crate::config::ConfigFile;
use crate::home::Home;
use crate::{discord, guard, perception, recall, validate};

#[derive(Clone, Copy)]
pub(crate) struct ConfigKind {
    /// The file's name without `.toml`.
    pub name: &'static str,
    /// Checks a text as the config that is or will be saved at a path.
    pub check: fn(&str, &Path, &Home) -> Result<()>,
    /// What a new file starts as: nothing but comments.
    pub template: &'static str,
}

macro_rules! kind {
    ($name:literal, $check:expr) => {
        ConfigKind {
            name: $name,
            check: $check,
            template: include_str!(concat!("../hooks/templates/", $name, ".toml")),
        }
    };
}

impl ConfigKind {
    pub(crate) const ALL: [Self; 5] = [
        kind!("guard", guard::check_config),
        kind!("validate", validate::check_config),
        kind!("perception-context", perception::check_config),
        kind!("approvals", discord::check_config),
        kind!("recall", recall::check_config),
    ];

    pub(crate) fn file(self, home: &Home) -> ConfigFile {
        ConfigFile::optional(home.config(self.name))
    }

    /// Whether `file` exists, or what is wrong with it.
    pub(crate) fn check_saved(self, file: &ConfigFile, home: &Home) -> Result<bool> {
        let Some(text) = file.read()? else { return Ok(false) };
        (self.check)(&text, &file.path, home).map(|()| true)
    }

    /// The configs of a profile that are not valid, each with its mistake.
    pub(crate) fn broken(home: &Home) -> impl Iterator<Item = (Self, anyhow::Error)> {
        Self::ALL
            .into_iter()
            .filter_map(|kind| Some((kind, kind.check_saved(&kind.file(home), home).err()?)))
    }
}
