//! The life of one hook process: arguments, event, answer.

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::{Args, CommandFactory, FromArgMatches, Parser};

use super::supervisor::{Supervisor, Worker};
use super::{Answer, OnFault, Setup, process};
use crate::config::ConfigFile;
use crate::event::{Event, EventKind};
use crate::home::Home;
use crate::host::{self, Host, Payload};
use crate::sys;

/// Room for the longest conversation history that Hermes sends along.
pub(crate) const MAX_EVENT_BYTES: u64 = 64 << 20;
const MAX_MEMORY_BYTES: u64 = 2 << 30;

/// One of the hook executables.
pub struct Hook {
    /// The name of the executable, and of its config file.
    pub name: &'static str,
    /// The text of `--help`.
    pub about: &'static str,
    pub on_fault: OnFault,
    /// A backstop well below the host's timeout, and far above any real work.
    pub deadline: Duration,
    /// An error is a fault.
    pub answer: for<'a> fn(&'a Event, &'a Setup) -> Result<Answer<'a>>,
    /// Hears the cause of a fault, once it has blocked a call.
    pub blocked_by_fault: fn(&str),
}

#[derive(Parser, Default)]
#[command(version)]
struct Arguments {
    /// The agent that runs this hook: hermes (the default), claude, codex, gemini or opencode
    #[arg(long, value_name = "NAME", value_parser = host::named)]
    host: Option<&'static dyn Host>,
    /// Read this config file instead of the one in Herma's folder
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Answer as usual, but record nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    supervision: Supervision,
}

#[derive(Args, Default)]
pub(crate) struct Supervision {
    /// The event this command is wired to, in case stdin cannot be read
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Count it as a fault if there is no answer after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, alias = "timeout")]
    deadline: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

impl Supervision {
    /// Passes these settings on to the supervisor, then waits for the event.
    pub(super) fn read_stdin(&self, host: &dyn Host, worker: &mut Worker) -> Result<Vec<u8>> {
        if let Some(deadline) = self.deadline {
            worker.set_deadline(deadline);
        }
        if let Some(name) = &self.event {
            worker.handling(host, host.event_kind(&Payload::default(), Some(name))?);
        }
        sys::fs::read_bounded(io::stdin().lock(), MAX_EVENT_BYTES).context("cannot read the event")
    }

    /// The payload in `bytes`, its kind, and the adapter for whoever has sent it.
    pub(super) fn open<'a>(
        &self,
        host: &'static dyn Host,
        bytes: &'a [u8],
        worker: &mut Worker,
    ) -> Result<(&'static dyn Host, EventKind, Payload<'a>)> {
        let payload = Payload::parse(bytes)?;
        let host = host.guest(&payload).unwrap_or(host);
        let kind = host.event_kind(&payload, self.event.as_deref())?;
        worker.handling(host, kind);
        Ok((host, kind, payload))
    }
}

/// The parsed arguments, or `None` once help has been given in place of an answer.
pub(super) fn arguments<T: FromArgMatches>(
    mut command: clap::Command,
    words: impl IntoIterator<Item = std::ffi::OsString>,
    worker: &mut Worker,
) -> Result<Option<T>> {
    let help = match command.try_get_matches_from_mut(words) {
        Err(error) if !error.use_stderr() => error.to_string(),
        _ if io::stdin().is_terminal() => command.render_help().to_string(),
        Ok(matches) => return Ok(Some(T::from_arg_matches(&matches)?)),
        Err(error) => {
            // The event still decides which way this fails.
            let defaults = Supervision::default();
            let event = defaults.read_stdin(host::DEFAULT, worker)?;
            let _ = defaults.open(host::DEFAULT, &event, worker);
            let error = error.to_string();
            let complaint =
                error.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            return Err(anyhow!("its command line is wrong: {complaint}"));
        }
    };
    worker.answer(help.trim_end().into());
    Ok(None)
}

impl Hook {
    /// Where this hook finds its files in `home`.
    pub fn setup(&self, home: &Home) -> Setup {
        Setup {
            host: host::DEFAULT,
            home: home.clone(),
            config: ConfigFile::optional(home.config(self.name)),
            dry_run: false,
            is_live: false,
            executable: None,
        }
    }

    pub fn main(&self) -> ExitCode {
        let supervisor = Supervisor {
            name: self.name,
            repair,
            blocked: self.blocked_by_fault,
            on_fault: self.on_fault,
            deadline: self.deadline,
            host: named_host(),
        };
        // In the worker this would cost a new entry in /proc.
        let executable = env::current_exe().ok();
        supervisor.run(|worker| self.work(worker, executable))
    }

    /// The wiring's own command lines skip clap, whose start-up shows in the time of a call.
    fn arguments(&self, worker: &mut Worker) -> Result<Option<Arguments>> {
        let words: Vec<_> = env::args_os().collect();
        let texts: Option<Vec<_>> = words.iter().skip(1).map(|word| word.to_str()).collect();
        let wired = match texts.as_deref() {
            Some([]) => Some((None, None)),
            Some(["--event", event]) => Some((None, Some(*event))),
            Some(["--host", name, "--event", event]) => {
                Some((Some(host::named(name)?), Some(*event)))
            }
            _ => None,
        };
        match wired.filter(|_| !io::stdin().is_terminal()) {
            Some((host, event)) => Ok(Some(Arguments {
                host,
                supervision: Supervision { event: event.map(Into::into), deadline: None },
                ..Arguments::default()
            })),
            None => {
                arguments(Arguments::command().name(self.name).about(self.about), words, worker)
            }
        }
    }

    fn work(&self, worker: &mut Worker, executable: Option<PathBuf>) -> Result<()> {
        process::limit_memory(MAX_MEMORY_BYTES);
        let Some(Arguments { host, config, dry_run, supervision }) = self.arguments(worker)? else {
            return Ok(());
        };
        if dry_run {
            worker.dry_run();
        }
        let (is_default, host) = (host.is_none(), host.unwrap_or(host::DEFAULT));
        let bytes = supervision.read_stdin(host, worker)?;
        let (host, kind, payload) = supervision.open(host, &bytes, worker)?;
        let home = Home::from_env()?;
        let home = if is_default { home.expecting_default_host() } else { home };
        let setup = Setup {
            host,
            dry_run,
            is_live: true,
            executable,
            ..self.setup(&home).with_config(config)
        };
        let event = setup.host.event(kind, &payload, &setup.home)?;
        let answer = (self.answer)(&event, &setup)?;
        worker.answer(setup.host.reply(&answer.decision));
        if !dry_run {
            answer.afterwards.into_iter().for_each(|bookkeeping| bookkeeping());
        }
        Ok(())
    }
}

/// What `--host` names, for the supervisor, which must know it however the worker fails.
fn named_host() -> Option<&'static dyn Host> {
    let words: Vec<_> = env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let mut words = words.iter().flat_map(|word| word.splitn(2, '='));
    words.find(|word| *word == "--host")?;
    Some(words.next().and_then(|name| host::named(name).ok()).unwrap_or(host::DEFAULT))
}

fn repair() -> String {
    let herma = |arguments| {
        Home::from_env()
            .map_or_else(|_| format!("herma {arguments}"), |home| home.command(arguments))
    };
    format!(
        "If the call itself is malformed, correct it. Otherwise tell the owner, who can find the \
         fault with `{}`, or switch the hooks off for a while with `{}`.",
        herma("doctor"),
        herma("pause 30m"),
    )
}
