//! Parsing the owner's TOML, with errors that name the file, the line and the likely fix.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;

use crate::engine::text;

/// Parses `text`, which was or will be saved at `path`.
pub fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let message = error.message().trim().replace('\n', "; ");
        let written = error.span().and_then(|span| text.get(span)).unwrap_or_default();
        let message = misplaced::<T>(text, offset, &message)
            .or_else(|| suggestion(&message, written.trim_matches(['"', '\''])))
            .unwrap_or(message);
        match paste_damage(text, offset) {
            Some(damage) => error_at(text, path, offset, &format!("{message}; {damage}")),
            None => error_at(text, path, offset, &message),
        }
    })
}

/// An error about the setting at byte `offset` of `text`.
pub(crate) fn error_at(text: &str, path: &Path, offset: usize, message: &str) -> anyhow::Error {
    let (line, _) = text::position(text, offset);
    anyhow!("{}, line {line}: {message}", path.display())
}

/// A key of the file itself that was added at its end, where TOML gives it to the last table.
fn misplaced<T: DeserializeOwned>(text: &str, offset: usize, message: &str) -> Option<String> {
    let mut above = text.lines().take(text::position(text, offset).0).map(str::trim);
    let table =
        above.clone().filter(|line| line.starts_with('[')).last()?.split('#').next()?.trim();
    let line = above.by_ref().last()?;
    let key = line.split_once('=')?.0.trim();
    // A value of the wrong type shows that the key is known, even where the real one has more lines.
    let belongs_at_top = match message.starts_with(&format!("unknown field `{key}`")) {
        true => toml::from_str::<T>(&format!("{key} = 0.5"))
            .is_err_and(|error| !error.message().contains(" field `")),
        false => message.starts_with("unknown variant") && toml::from_str::<T>(line).is_ok(),
    };
    belongs_at_top.then(|| {
        format!("`{key}` stands below `{table}` and so is read as part of it; move it up, above the first [table]")
    })
}

/// If the message quotes the word that was `written` and then other names, the nearest of those
/// takes the place of their list.
fn suggestion(message: &str, written: &str) -> Option<String> {
    let (complaint, others) = message.split_once(&format!("`{written}`"))?;
    let hint = text::hint(written, others.split('`').skip(1).step_by(2))?;
    Some(format!("{complaint}`{written}`{hint}"))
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
