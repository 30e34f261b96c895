//! Whose turns may carry the owner's private context, and what makes a config their word on that.

use std::fmt;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::ConfigFile;
use crate::engine::text;
use crate::event::Author;
use crate::sys::fs::PRIVATE;

/// The platforms at the owner's own keyboard, where a turn has no sender.
const LOCAL_PLATFORMS: [&str; 8] =
    ["cli", "tui", "desktop", "acp", "claude", "codex", "gemini", "opencode"];

/// The author of a turn.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Entry")]
pub struct Person {
    pub(crate) platform: String,
    /// Empty on a local platform.
    pub(crate) sender: String,
}

impl Person {
    pub fn new(platform: &str, sender: &str) -> Self {
        Self { platform: platform.trim().to_ascii_lowercase(), sender: sender.into() }
    }

    /// An entry for the allow-list, which must name exactly one person.
    pub fn named(platform: &str, sender: &str) -> Result<Self> {
        let person = Self::new(platform, sender.trim());
        let Self { platform, sender } = &person;
        ensure!(!platform.is_empty(), "the platform is empty");
        ensure!(platform != "*" && sender != "*", "there are no wildcards; name each sender");
        ensure!(
            person.has_identity(),
            "`{platform}` needs a sender's id; only {} have none",
            LOCAL_PLATFORMS.join(", ")
        );
        Ok(person)
    }

    pub(crate) fn has_identity(&self) -> bool {
        !self.sender.is_empty() || LOCAL_PLATFORMS.contains(&self.platform.as_str())
    }
}

impl From<&Author> for Person {
    fn from(author: &Author) -> Self {
        Self::new(&author.platform, &author.sender)
    }
}

/// As `herma perception allow` takes it.
impl fmt::Display for Person {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(format!("{} {}", self.platform, self.sender).trim_end())
    }
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = r#"an entry like { platform = "discord", sender = "42" }"#
)]
struct Entry {
    platform: String,
    sender: Option<Sender>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a sender is a string or a whole number")]
enum Sender {
    Text(String),
    Signed(i64),
    Unsigned(u64),
}

impl TryFrom<Entry> for Person {
    type Error = anyhow::Error;

    fn try_from(entry: Entry) -> Result<Self> {
        let sender = match entry.sender {
            Some(Sender::Text(text)) => text,
            Some(Sender::Signed(number)) => number.to_string(),
            Some(Sender::Unsigned(number)) => number.to_string(),
            None => String::new(),
        };
        Self::named(&entry.platform, &sender)
    }
}

/// A config that holds an allow-list, or `None` if there is none. One that is not private is an error.
pub(crate) fn load<T: DeserializeOwned>(file: &ConfigFile) -> Result<Option<T>> {
    if let Some(Exposure { problem, fix, .. }) = Exposure::of(&file.path) {
        bail!("{problem}; {fix}");
    }
    file.load()
}

/// Why a config does not prove its owner's consent.
pub(crate) struct Exposure {
    pub problem: String,
    pub fix: String,
    /// It belongs to another user.
    pub foreign: bool,
}

impl Exposure {
    /// `None` for a private file. Whatever is not a file is left for the reader to complain of.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok().filter(Metadata::is_file)?;
        Self::judge(path, file.uid(), file.mode(), rustix::process::geteuid().as_raw())
    }

    fn judge(path: &Path, owner: u32, mode: u32, user: u32) -> Option<Self> {
        let foreign = owner != user;
        let (problem, command) = match mode & 0o777 {
            _ if foreign => ("belongs to another user".into(), format!("sudo chown {user}")),
            PRIVATE => return None,
            mode => (format!("has mode {mode:03o}, not 600"), "chmod 600".into()),
        };
        let path = path.to_string_lossy();
        let quoted = text::quoted(&path);
        Some(Self {
            problem: format!("{path} {problem}"),
            fix: format!("check what it allows, then run `{command} {quoted}`"),
            foreign,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_users_own_file_with_mode_600_counts() {
        let problem = |owner, mode| Some(Exposure::judge(Path::new("p"), owner, mode, 7)?.problem);
        assert_eq!(problem(7, 0o100_600), None);
        assert_eq!(problem(7, 0o100_640).unwrap(), "p has mode 640, not 600");
        assert_eq!(problem(0, 0o100_600).unwrap(), "p belongs to another user");
    }
}
