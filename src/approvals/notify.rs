//! Telling the owner of a new request, through a command of theirs.

use std::fs::{File, OpenOptions};
use std::io::{Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Settings, Ticket, routes};
use crate::home::Home;
use crate::sys;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Notify {
    command: Words,
}

#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Words {
    program: PathBuf,
    arguments: Vec<String>,
}

impl TryFrom<Vec<String>> for Words {
    type Error = &'static str;

    fn try_from(words: Vec<String>) -> Result<Self, Self::Error> {
        let (program, arguments) = words.split_first().ok_or("the list must name a program")?;
        Ok(Self { program: program.into(), arguments: arguments.into() })
    }
}

/// Starts the owner's command, if they have one, and does not wait for it. What it prints on
/// stderr, or why it could not start, replaces `notify.log`.
pub(crate) fn notify(home: &Home, ticket: &Ticket) {
    let Ok(Settings { notify: Some(Notify { command }), .. }) = Settings::load(home) else {
        return;
    };
    let path = home.state().join("notify.log");
    let Ok(mut log) = sys::fs::open_private(&path, OpenOptions::new().write(true).truncate(true))
    else {
        return;
    };
    if let Err(error) = start(&command, &message(ticket, home), &log, home) {
        // The request still waits, and the agent has its code.
        let _ = writeln!(log, "{error:#}");
    }
}

fn start(command: &Words, message: &str, log: &File, home: &Home) -> Result<()> {
    // Unlike a pipe, a file never makes its writer wait.
    let mut input = tempfile::tempfile_in(home.state())?;
    input.write_all(message.as_bytes())?;
    input.rewind()?;
    Command::new(home.expand(&command.program))
        .args(&command.arguments)
        // Not the agent's folder, where it could plant what the command loads.
        .current_dir(&home.data)
        .stdin(input)
        .stdout(Stdio::null())
        .stderr(log.try_clone()?)
        // The hook's own group is killed once it has answered.
        .process_group(0)
        .spawn()
        .map(drop)
        .with_context(|| format!("cannot start {}", command.program.display()))
}

fn message(ticket: &Ticket, home: &Home) -> String {
    let (code, profile) = (&ticket.code, home.profile_name());
    let (whole, routes) = (without_attachments(&ticket.whole()), routes::to_approve(code, home));
    format!("Request {code} waits in profile {profile}.\n\n{whole}\n\nTo approve it, {routes}.\n")
}

/// `hermes send` would upload the file that the agent names after `MEDIA:`.
fn without_attachments(text: &str) -> String {
    let ends_tag = |piece: &str| piece.to_uppercase().ends_with("MEDIA:");
    let part = |piece: &str| match ends_tag(piece) {
        true => piece.replace(':', "\u{200b}:"),
        false => piece.into(),
    };
    text.split_inclusive(':').map(part).collect()
}
