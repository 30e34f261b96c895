//! Writing to the owner's terminal. Unlike `println!`, nothing here panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use crate::engine::text;
use crate::home::Home;

/// Prints one line, with terminal escapes and hidden characters spelt out.
pub(crate) fn line(line: impl Display) -> io::Result<()> {
    styled(text::printable(&line.to_string()))
}

/// Prints one line, in colour where that is wanted. Any text from the agent in it must be
/// [`text::printable`] already.
pub(crate) fn styled(line: impl Display) -> io::Result<()> {
    writeln!(anstream::stdout(), "{line}")
}

/// Prints `value` as one line of JSON, in which hidden characters appear only as escapes.
pub(crate) fn json(value: &impl Serialize) -> io::Result<()> {
    styled(text::printable_json(&serde_json::to_string(value)?))
}

/// Says something on stderr, where it does not mix with data.
pub(crate) fn warn(message: impl Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "herma: {}", text::printable(&message.to_string()));
}

/// The answer to a question that defaults to no, or `None` if nobody is there to give one.
pub(crate) fn confirm(question: &str) -> io::Result<Option<bool>> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let answer = io::stdin().lines().next().transpose()?;
    Ok(answer.map(|answer| matches!(&*answer.trim().to_lowercase(), "y" | "yes")))
}

/// The first `most` of `items` on one line, and how many more there are.
pub(super) fn some_of(items: &[String], most: usize) -> String {
    let shown = items.iter().take(most).map(|item| text::one_line(item, 200));
    let more = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    Vec::from_iter(shown.chain(more)).join(", ")
}

/// `path` on one line, with `~` for the owner's home folder.
pub(super) fn from_home(path: &str, home: &Home) -> String {
    let inside = Path::new(path).strip_prefix(&home.user).map(|rest| Path::new("~").join(rest));
    text::one_line(&inside.map_or(path.into(), |short| short.display().to_string()), 4096)
}

/// `1 call`, `14,210 calls`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `14,210`.
pub(super) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
