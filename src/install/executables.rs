//! Herma's executables: finding them, and trying the installed ones.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::engine::text;
use crate::home::{DATA_VARIABLE, Home, PROFILE_VARIABLE};
use crate::sys::child::{self, Limits};

pub(crate) const NAMES: [&str; 5] = ["guard", "validate", "perception-context", "recall", "herma"];
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// An event that every policy blocks, and one that the standard policy allows.
pub(crate) const DEMONSTRATIONS: [&str; 2] = [
    r#"{"tool_name":"terminal","tool_input":{"command":"rm -rf /"}}"#,
    r#"{"tool_name":"web_search","tool_input":{"query":"caddy vs traefik"}}"#,
];

/// Above the hooks' own deadline.
const PATIENCE: Duration = Duration::from_secs(20);
const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// Both output streams of a program that has ended.
pub(crate) struct Printed {
    pub text: String,
    pub succeeded: bool,
}

/// The name and path of each executable.
pub(crate) struct Executables(pub(super) Vec<(&'static str, PathBuf)>);

impl Executables {
    /// Cargo and the release archives both put the hooks beside `herma`.
    pub(crate) fn beside_this_one() -> Result<Self> {
        let this = fs::canonicalize(env::current_exe()?)?;
        let find = |name| {
            let path = if name == "herma" { this.clone() } else { this.with_file_name(name) };
            let missing = path.display();
            ensure!(
                path.is_file(),
                "{missing} is missing; `./install.sh` builds all the executables"
            );
            Ok((name, path))
        };
        NAMES.into_iter().map(find).collect::<Result<_>>().map(Self)
    }
}

/// Checks that each installed executable starts, and is of this version.
pub(crate) fn check_runs(home: &Home) -> Result<()> {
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
pub(crate) fn judge(home: &Home, hook: &str, event: &str) -> Result<Printed> {
    run(home, hook, &["--dry-run"], event)
}

fn run(home: &Home, name: &str, arguments: &[&str], input: &str) -> Result<Printed> {
    let program = home.bin().join(name);
    let mut command = Command::new(&program);
    command.args(arguments).current_dir("/");
    command.env(PROFILE_VARIABLE, &home.profile).env(DATA_VARIABLE, &home.shared);
    output(&mut command, input, PATIENCE)
        .with_context(|| format!("cannot run {}", program.display()))
}

/// Runs `command`, and kills it when `patience` runs out.
pub(super) fn output(command: &mut Command, input: &str, patience: Duration) -> Result<Printed> {
    let limits = Limits { patience, output_bytes: MAX_OUTPUT_BYTES };
    let finished = child::run(command, input.as_bytes(), limits)?;
    let text = String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()).trim().into();
    Ok(Printed { text, succeeded: finished.status.success() })
}
