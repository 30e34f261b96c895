//! Herma's four executables: finding them, and trying the installed ones.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};

use super::changes::MAX_FILE_BYTES;
use crate::home::Home;
use crate::store::files;
use crate::text;

pub const NAMES: [&str; 4] = ["guard", "validate", "perception-context", "herma"];
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// An event that every policy blocks, and one that the standard policy allows.
pub const DEMONSTRATIONS: [&str; 2] = [
    r#"{"tool_name":"terminal","tool_input":{"command":"rm -rf /"}}"#,
    r#"{"tool_name":"web_search","tool_input":{"query":"caddy vs traefik"}}"#,
];

/// Above the hooks' own deadline.
const PATIENCE: Duration = Duration::from_secs(20);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

/// Both output streams of a program that has ended.
pub struct Printed {
    pub text: String,
    pub succeeded: bool,
}

/// The name and bytes of each executable.
pub struct Executables(pub(super) Vec<(&'static str, Vec<u8>)>);

impl Executables {
    /// Cargo and the release archives both put the hooks beside `herma`.
    pub fn beside_this_one() -> Result<Self> {
        let this = fs::canonicalize(env::current_exe()?)?;
        let read = |name| {
            let path = if name == "herma" { this.clone() } else { this.with_file_name(name) };
            let bytes = files::read(&path, MAX_FILE_BYTES)?.with_context(|| {
                format!("{} is missing; `./install.sh` builds all four executables", path.display())
            })?;
            Ok((name, bytes))
        };
        NAMES.into_iter().map(read).collect::<Result<_>>().map(Self)
    }
}

/// Checks that each installed executable starts, and is of this version.
pub fn check_runs(home: &Home) -> Result<()> {
    NAMES.into_iter().try_for_each(|name| check_version(home, name))
}

pub(super) fn check_version(home: &Home, name: &str) -> Result<()> {
    let said = run(home, name, &["--version"], "")?.text;
    let (path, said) = (home.bin().join(name), text::one_line(&said, 80));
    ensure!(
        said == format!("{name} {VERSION}"),
        "{} is not {name} {VERSION}: it says `{said}`",
        path.display()
    );
    Ok(())
}

/// What an installed hook prints for `event`. It records nothing.
pub fn judge(home: &Home, hook: &str, event: &str) -> Result<Printed> {
    run(home, hook, &["--dry-run"], event)
}

fn run(home: &Home, name: &str, arguments: &[&str], input: &str) -> Result<Printed> {
    let program = home.bin().join(name);
    let mut command = Command::new(&program);
    command.args(arguments).env("HERMES_HOME", &home.hermes).current_dir("/");
    output(&mut command, input, PATIENCE)
        .with_context(|| format!("cannot run {}", program.display()))
}

/// Runs `command`, and kills it when `patience` runs out.
pub(super) fn output(command: &mut Command, input: &str, patience: Duration) -> Result<Printed> {
    let mut printed = tempfile::tempfile()?;
    command.stdin(Stdio::piped()).stdout(printed.try_clone()?).stderr(printed.try_clone()?);
    let mut child = command.spawn()?;
    // The input fits the pipe, and a program that does not read it is judged by what it prints.
    child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > patience || printed.metadata()?.len() > MAX_OUTPUT_BYTES {
            child.kill()?;
            child.wait()?;
            bail!("it did not come to an end");
        }
        thread::sleep(Duration::from_millis(2));
    }
    printed.rewind()?;
    let text =
        String::from_utf8_lossy(&files::read_bounded(printed, MAX_OUTPUT_BYTES)?).trim().into();
    Ok(Printed { text, succeeded: child.wait()?.success() })
}
