//! Which files may be indexed: those in the owner's folders that are neither secret nor excluded.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::settings::Settings;
use super::words::composed;
use crate::config::ConfigFile;
use crate::engine::packs::{self, Place};
use crate::engine::path::{Anchors, components};
use crate::engine::policy::Policy;
use crate::engine::text;
use crate::home::Home;

/// A pattern of `exclude`, in lower case.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern(String);

impl TryFrom<String> for Pattern {
    type Error = anyhow::Error;

    /// A pattern that was taken literally by mistake would let through what it should keep out.
    fn try_from(pattern: String) -> Result<Self> {
        ensure!(
            !pattern.starts_with('!') && !pattern.contains(['?', '[', '{', '\\']),
            "the only wildcards are `*` and `**`; write `*` for this character"
        );
        ensure!(components(&pattern).next().is_some(), "the pattern is empty");
        Ok(Self(folded(&pattern)))
    }
}

fn folded(path: &str) -> String {
    composed(path).to_lowercase()
}

#[derive(Debug)]
pub(super) struct Root {
    written: PathBuf,
    /// With links followed. The index holds these paths.
    pub real: PathBuf,
}

pub(super) struct Scope {
    pub roots: Vec<Root>,
    /// The owner's own patterns, with `~` spelt out.
    patterns: Vec<String>,
    /// What `guard.toml` adds to the built-in secret files.
    secrets: Vec<String>,
    anchors: Anchors,
}

impl Scope {
    pub(super) fn new(settings: &Settings, home: &Home) -> Result<Self> {
        let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let spellings = |path: &Path| [path, &real(path)].map(|it| folded(&it.to_string_lossy()));
        let roots = settings.notes.iter().map(|folder| home.expand(&folder.0));
        let roots = roots.map(|written| Root { real: real(&written), written }).collect();
        let secrets = owners_secrets(home)?;
        let written = settings.exclude.iter().map(|pattern| &pattern.0).chain(&secrets);
        let anchors = Anchors {
            user: spellings(&home.user).into(),
            profiles: spellings(&home.root().profile).into(),
            moved: Vec::new(),
        };
        let spelt_out = |pattern: &String| match pattern.strip_prefix("~/") {
            Some(rest) => anchors.user.iter().map(|user| format!("{user}/{rest}")).collect(),
            None => vec![pattern.clone()],
        };
        Ok(Self { roots, patterns: written.flat_map(spelt_out).collect(), secrets, anchors })
    }

    /// Changes whenever the answers of [`Self::admits`] may.
    pub(super) fn digest(&self) -> String {
        text::digest(format!("{:?}", (env!("CARGO_PKG_VERSION"), &self.roots, &self.patterns)))
    }

    pub(super) fn admits(&self, path: &Path) -> bool {
        let is_withheld = |(root, inside): (&Root, &Path)| {
            let whole = [path, &root.written.join(inside)].map(|it| folded(&it.to_string_lossy()));
            let inside = folded(&inside.to_string_lossy());
            whole.iter().any(|path| self.is_secret(path))
                || self.patterns.iter().any(|pattern| {
                    let anchored = |path: &String| leads(pattern, path);
                    match pattern.starts_with('/') {
                        true => whole.iter().chain([&inside]).any(anchored),
                        false => leads(&format!("**/{pattern}"), &inside),
                    }
                })
        };
        let mut places = (self.roots.iter())
            .filter_map(|root| Some((root, path.strip_prefix(&root.real).ok()?)))
            .peekable();
        places.peek().is_some() && !places.any(is_withheld)
    }

    fn is_secret(&self, path: &str) -> bool {
        let path = self.anchors.candidate(path);
        path.is_in(self.secrets.iter().map(String::as_str))
            || path.is_in(packs::patterns(&Place::SECRETS).iter().copied())
    }
}

/// A policy that cannot be read is an error, since it may name secrets among the notes.
fn owners_secrets(home: &Home) -> Result<Vec<String>> {
    let file = ConfigFile::optional(home.config("guard"));
    let Some(text) = file.read()? else { return Ok(Vec::new()) };
    let policy = Policy::parse(&text, &file.path)?;
    let placed = policy.places.get("secrets").into_iter().flatten();
    Ok(policy.secrets.iter().chain(placed).map(|pattern| folded(pattern)).collect())
}

/// Whether `pattern` matches `path`, or a folder above it.
fn leads(pattern: &str, path: &str) -> bool {
    let names: Vec<_> = components(path).collect();
    let mut depths = vec![0];
    for part in components(pattern).filter(|part| *part != ".") {
        let fits = |depth: &usize| names.get(*depth).is_some_and(|name| text::wildcard(part, name));
        depths = match depths.first() {
            Some(least) if part == "**" => (*least..=names.len()).collect(),
            _ => depths.into_iter().filter(fits).map(|depth| depth + 1).collect(),
        };
    }
    !depths.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(exclude: &str, path: &str) -> bool {
        let config = format!("notes = ['~/v', '~/.ssh']\nexclude = ['{exclude}']");
        let scope = Scope::new(&toml::from_str(&config).unwrap(), &Home::of("/nowhere/u")).unwrap();
        scope.admits(&Path::new("/nowhere/u").join(path))
    }

    #[test]
    fn a_pattern_may_be_written_in_any_usual_way() {
        let all = "Diary diary/ diary/** diary/* **/diary/** ./me/diary /me ~/v/me me/**/a.md *.md";
        for pattern in all.split(' ') {
            assert!(!admits(pattern, "v/me/diary/2024/a.md"), "{pattern}");
        }
        for pattern in ["dia", "/diary", "v", "me/2024", "*.txt"] {
            assert!(admits(pattern, "v/me/diary/2024/a.md"), "{pattern}");
        }
    }

    #[test]
    fn secret_files_and_other_folders_are_out() {
        for path in [".ssh/a.md", "v/id_rsa.md", "vault/a.md"] {
            assert!(!admits("x", path), "{path}");
        }
    }
}
