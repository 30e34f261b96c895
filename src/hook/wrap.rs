//! `herma wrap`: the supervisor, lent to anyone's own hook script.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser};
use serde_json::{Map, Value};

use super::OnFault;
use super::run::{Supervision, arguments};
use super::supervisor::{Supervisor, Worker, cause_of_death};
use crate::engine::text;
use crate::host;
use crate::sys::child::{self, Finished, Limits};

const DEADLINE: Duration = Duration::from_secs(15);
/// The supervisor keeps the deadline.
const LIMITS: Limits = Limits { patience: Duration::MAX, output_bytes: 1 << 20 };

/// Run your own hook script so that a crash, a hang or garbage blocks the tool call
#[derive(Parser)]
#[command(
    name = "herma wrap",
    bin_name = "herma wrap",
    after_help = "\
The script reads the event on stdin and must print one JSON object: {} to allow.

Example:
  herma wrap -- python3 ~/hooks/check.py"
)]
pub(crate) struct Wrap {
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
pub(crate) fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let supervisor = Supervisor {
        name: "a hook script",
        repair: || "Tell the owner, who can try the script by piping an event into it.".into(),
        blocked: |_| {},
        on_fault: OnFault::Block,
        deadline: DEADLINE,
        host: None,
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
        let event = self.supervision.read_stdin(host::DEFAULT, worker)?;
        self.supervision.open(host::DEFAULT, &event, worker)?;
        worker.answer(Value::Object(self.ask_script(&event)?).to_string());
        Ok(())
    }

    fn ask_script(&self, event: &[u8]) -> Result<Map<String, Value>> {
        let (program, arguments) = self.command.split_first().context("no script was named")?;
        let Finished { status, stdout, stderr } =
            child::run(Command::new(program).args(arguments), event, LIMITS)
                .with_context(|| format!("cannot run {}", program.display()))?;
        let stderr = String::from_utf8_lossy(&stderr);
        eprint!("{stderr}");
        match serde_json::from_slice(text::without_bom(&stdout)) {
            Ok(reply) if host::DEFAULT.reads_as_block(&reply)? || status.success() => Ok(reply),
            Err(error) if status.success() && !stdout.trim_ascii().is_empty() => {
                bail!("its output is not one JSON object ({error})")
            }
            _ => bail!(cause_of_death(status.code(), status.signal(), &stderr)),
        }
    }
}
