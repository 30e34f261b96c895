//! The bridge plugin, carried inside `herma` so that installing needs no source tree.

use std::path::PathBuf;

use crate::home::Home;

pub(crate) const NAME: &str = "herma";

macro_rules! source {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../hooks/bridge/", $name)))
    };
}

const MANIFEST: &str = concat!(
    include_str!("../../../hooks/bridge/plugin.yaml"),
    "version: ",
    env!("CARGO_PKG_VERSION"),
    "\n"
);

/// The manifest comes last: with it, Hermes takes the folder for a plugin.
pub(crate) const FILES: [(&str, &str); 16] = [
    source!("asking.py"),
    source!("attachments.py"),
    source!("calls.py"),
    source!("chats.py"),
    source!("context.py"),
    source!("executables.py"),
    source!("formats.py"),
    source!("internals.py"),
    source!("prompts.py"),
    source!("reasons.py"),
    source!("relay.py"),
    source!("responses.py"),
    source!("results.py"),
    source!("turns.py"),
    source!("__init__.py"),
    ("plugin.yaml", MANIFEST),
];

pub(crate) fn folder(home: &Home) -> PathBuf {
    home.profile.join("plugins").join(NAME)
}
