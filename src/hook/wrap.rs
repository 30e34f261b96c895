//! `herma wrap`: the supervisor, lent to anyone's own hook script.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::{CommandFactory, Parser};
use serde_json::{Map, Value};

use super::OnFault;
use super::run::{Supervision, arguments};
use super::supervisor::{Supervisor, Worker, cause_of_death};
use crate::host::wire;
use crate::store::files;

const DEADLINE: Duration = Duration::from_secs(15);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

/// Run your own hook script so that a crash, a hang or garbage blocks the tool call
#[derive(Parser)]
#[command(
    name = "herma wrap",
    after_help = "\
The script reads the event on stdin and must print one JSON object: {} to allow.

Example:
  herma wrap -- python3 ~/.hermes/agent-hooks/check.py"
)]
pub struct Wrap {
    /// Print {} when the script fails, instead of a block
    #[arg(long)]
    fail_open: bool,
    #[command(flatten)]
    supervision: Supervision,
    /// The script and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// `words` are the arguments from `wrap` on. They are parsed under supervision too.
pub fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let supervisor = Supervisor {
        name: "a hook script",
        repair: || {
            "Tell the owner, who can try the script with `hermes hooks test pre_tool_call`.".into()
        },
        blocked: |_| {},
        on_fault: OnFault::Block,
        deadline: DEADLINE,
    };
    let work = |worker: &mut Worker| match arguments::<Wrap>(Wrap::command(), words, worker)? {
        Some(wrap) => wrap.work(worker),
        None => Ok(()),
    };
    supervisor.run(work)
}

impl Wrap {
    fn work(&self, worker: &mut Worker) -> Result<()> {
        if self.fail_open {
            worker.fail_open();
        }
        let event = self.supervision.read_stdin(worker)?;
        self.supervision.open(&event, worker)?;
        worker.answer(Value::Object(self.ask_script(event)?).to_string());
        Ok(())
    }

    fn ask_script(&self, event: Vec<u8>) -> Result<Map<String, Value>> {
        let (program, arguments) = self.command.split_first().context("no script was named")?;
        // Files, not pipes: a background child that keeps them open must not delay the answer.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut script = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()
            .with_context(|| format!("cannot start {}", program.display()))?;
        let mut stdin = script.stdin.take().context("the script has no stdin")?;
        // A script is free not to read its input.
        thread::spawn(move || stdin.write_all(&event));
        let status = loop {
            match script.try_wait()? {
                Some(status) => break status,
                None => thread::sleep(Duration::from_millis(1)),
            }
            let written = stdout.metadata()?.len().max(stderr.metadata()?.len());
            ensure!(written <= MAX_OUTPUT_BYTES, "it printed more than {MAX_OUTPUT_BYTES} bytes");
        };
        let (stdout, stderr) = (read_back(stdout)?, read_back(stderr)?);
        let stderr = String::from_utf8_lossy(&stderr);
        eprint!("{stderr}");
        match serde_json::from_slice(wire::without_bom(&stdout)) {
            Ok(ref reply) if let Some(verdict) = wire::unknown_verdict(reply) => {
                bail!("its verdict {verdict} is not one that Hermes knows")
            }
            Ok(reply) if status.success() || wire::is_block(&reply) => Ok(reply),
            Err(error) if status.success() && !stdout.trim_ascii().is_empty() => {
                bail!("its output is not one JSON object ({error})")
            }
            _ => bail!(cause_of_death(status.code(), status.signal(), &stderr)),
        }
    }
}

fn read_back(mut file: File) -> Result<Vec<u8>> {
    file.rewind()?;
    files::read_bounded(file, MAX_OUTPUT_BYTES).context("cannot read its output")
}
