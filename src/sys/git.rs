//! Running git so that the repository can run nothing: no hook, monitor or helper.

use std::env;
use std::process::Command;
use std::time::Instant;

use super::child::{self, Limits};
use crate::engine::text::spelling;

const MAX_OUTPUT_BYTES: usize = 1 << 30;

/// What git prints, if it succeeds before the `deadline`. The folder and the arguments are spelt.
pub(crate) fn run(
    folder: &str,
    arguments: &[&str],
    input: &[u8],
    deadline: Instant,
) -> Option<Vec<u8>> {
    let patience = deadline.checked_duration_since(Instant::now())?;
    let mut git = Command::new("git");
    // After `env_clear`, starting a program copies this whole process first.
    for (name, _) in env::vars_os().filter(|(name, _)| name != "PATH") {
        git.env_remove(name);
    }
    git.envs([
        ("GIT_CONFIG_NOSYSTEM", "1"),
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_ALLOW_PROTOCOL", "none"),
    ])
    .args(["--no-optional-locks", "--no-replace-objects", "--literal-pathspecs"])
    .args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-C"])
    .args([folder].iter().chain(arguments).map(|word| spelling::path(word)));
    let limits = Limits { patience, output_bytes: MAX_OUTPUT_BYTES };
    let finished = child::run(&mut git, input, limits).ok()?;
    finished.status.success().then_some(finished.stdout)
}
