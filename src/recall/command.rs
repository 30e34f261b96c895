//! Another search program, which prints the paths of notes.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::settings::Timeout;
use crate::engine::text;
use crate::home::Home;
use crate::sys::child::{self, Limits};

const PLACEHOLDER: &str = "{query}";
const MAX_OUTPUT_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SearchCommand {
    command: Words,
    /// It prints nothing when nothing is relevant, so a hit of its own is reason to speak.
    #[serde(default)]
    pub abstains: bool,
    #[serde(default, rename = "timeout_ms")]
    timeout: Timeout,
}

#[derive(Deserialize)]
#[serde(try_from = "Written")]
struct Words {
    program: String,
    arguments: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a command is a string or a list of strings")]
enum Written {
    Line(String),
    List(Vec<String>),
}

impl TryFrom<Written> for Words {
    type Error = anyhow::Error;

    fn try_from(written: Written) -> Result<Self> {
        let mut words = match written {
            Written::Line(line) => shlex::split(&line).context("a quote is not closed")?,
            Written::List(words) => words,
        };
        ensure!(!words.is_empty(), "the command is empty");
        let program = words.remove(0);
        let is_script =
            |word: &String| word.contains(PLACEHOLDER) && word.contains([' ', ';', '|']);
        ensure!(
            !words.iter().any(is_script),
            "`{PLACEHOLDER}` must be an argument of its own, or a message could become code; in a \
             script, read it as \"$1\""
        );
        if !words.iter().any(|word| word.contains(PLACEHOLDER)) {
            words.push(PLACEHOLDER.into());
        }
        Ok(Self { program, arguments: words })
    }
}

impl SearchCommand {
    /// What it prints for `query`. No shell is involved.
    pub(super) fn run(&self, query: &str, home: &Home) -> Result<String> {
        let Words { program, arguments } = &self.command;
        // A message must not pass for an option.
        let query = query.replace('\0', " ");
        let query = query.trim_start_matches(|c: char| c == '-' || c.is_whitespace());
        let fill_in = |word: &String| match word.contains(PLACEHOLDER) {
            true => word.replace(PLACEHOLDER, query).into(),
            false => home.expand(Path::new(word)),
        };
        let mut command = Command::new(home.expand(Path::new(program)));
        command.args(arguments.iter().map(fill_in)).current_dir(&home.user);
        let limits = Limits { patience: self.timeout.0, output_bytes: MAX_OUTPUT_BYTES };
        let mut ask = || {
            let finished = child::run(&mut command, query.as_bytes(), limits)?;
            let complaint = text::one_line(String::from_utf8_lossy(&finished.stderr).trim(), 200);
            // As with grep, 1 and no complaint is "nothing found".
            let found_nothing = finished.status.code() == Some(1) && complaint.is_empty();
            ensure!(finished.status.success() || found_nothing, "{} {complaint}", finished.status);
            Ok(String::from_utf8_lossy(&finished.stdout).into())
        };
        ask().with_context(|| format!("the search command `{program}` failed"))
    }
}

/// What may be a path in a line of output: all of it, or else a field or a word, as in
/// `{"path": "a b.md"}`, `a b.md:3:text` and `[0.91] people/ada -- Ada`.
pub(super) fn paths_in(line: &str) -> impl Iterator<Item = &str> {
    let parts = line.split(['"', '\t', ':']).take(16).chain(line.split_whitespace().take(4));
    [line].into_iter().chain(parts).map(str::trim).filter(|part| !part.is_empty())
}
