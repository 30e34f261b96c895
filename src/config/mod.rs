//! Reading the owner's TOML files, with errors that name the file, the line and the likely fix.

pub mod draft;
mod kind;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
pub use kind::Kind;
use serde::de::DeserializeOwned;

use crate::store::files;
use crate::text;

/// The largest config file that is read.
pub const MAX_BYTES: u64 = 1 << 20;

/// Where a hook's config is expected.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    pub path: PathBuf,
    /// Named with `--config`, so that its absence is an error and not a request for the defaults.
    pub required: bool,
}

impl ConfigFile {
    pub fn optional(path: PathBuf) -> Self {
        Self { path, required: false }
    }

    /// The file's text, or `None` if an optional file does not exist.
    pub fn read(&self) -> Result<Option<String>> {
        let text = files::read_text(&self.path, MAX_BYTES)?;
        // A dangling link is a config that went missing, not one that was never written.
        if text.is_none() && (self.required || self.path.is_symlink()) {
            bail!("{}: the file does not exist", self.path.display());
        }
        Ok(text)
    }

    pub fn load<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.read()?.map(|text| parse(&text, &self.path)).transpose()
    }
}

/// Parses `text`, which was or will be saved at `path`.
pub fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let message = error.message().trim().replace('\n', "; ");
        let message = suggestion(&message).unwrap_or(message);
        match paste_damage(text, offset) {
            Some(damage) => error_at(text, path, offset, &format!("{message}; {damage}")),
            None => error_at(text, path, offset, &message),
        }
    })
}

/// An error about the setting at byte `offset` of `text`.
pub fn error_at(text: &str, path: &Path, offset: usize, message: &str) -> anyhow::Error {
    let (line, _) = text::position(text, offset);
    anyhow!("{}, line {line}: {message}", path.display())
}

/// Rewrites serde's "unknown field `x`, expected one of `a`, `b`" around the nearest name.
fn suggestion(message: &str) -> Option<String> {
    let (complaint, expected) = message.strip_prefix("unknown ")?.split_once(", expected")?;
    let hint = text::hint(complaint.split('`').nth(1)?, expected.split('`').skip(1).step_by(2))?;
    Some(format!("unknown {complaint}{hint}"))
}

/// What copying from a page or a chat has left on the line at `offset`, and is hard to see.
fn paste_damage(text: &str, offset: usize) -> Option<&'static str> {
    let line = text.lines().nth(text::position(text, offset).0 - 1)?;
    let name = |c: char| match c {
        '“' | '”' | '‘' | '’' => {
            Some("the line has curly quotes, where TOML needs straight ones")
        }
        _ if c == '\u{200b}' || c.is_whitespace() && !c.is_ascii() => {
            Some("the line has a no-break or invisible space, where TOML needs a plain one")
        }
        _ => None,
    };
    let fence = line.starts_with("```").then_some("remove the Markdown fence");
    fence.or_else(|| line.chars().find_map(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Sample {
        enabled: bool,
    }

    #[test]
    fn a_misspelt_key_is_named_with_its_line_and_a_suggestion() {
        assert!(parse::<Sample>("enabled = true", Path::new("a.toml")).unwrap().enabled);
        let error = parse::<Sample>("# note\nenabeld = true", Path::new("a.toml")).unwrap_err();
        assert_eq!(
            error.to_string(),
            "a.toml, line 2: unknown field `enabeld`; did you mean `enabled`?"
        );
    }

    #[test]
    fn what_pasting_leaves_behind_is_named() {
        for (text, cause) in [
            ("\nenabled =\u{a0}true", "no-break"),
            ("enabled = “true”", "curly quotes"),
            ("```toml\nenabled = true\n```", "Markdown fence"),
        ] {
            let error = parse::<Sample>(text, Path::new("a.toml")).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
