//! Turns any failure of a worker into exactly one answer.
//!
//! A host runs the tool when a hook crashes, hangs or prints garbage. `catch_unwind` misses stack
//! overflows, aborts and kills, and a shell wrapper misses hangs. So the work is done in a process
//! that is forked before stdin is read, and that this one watches.

use std::fs::File;
use std::io::{self, Read, Write};
use std::mem;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::{Deserialize, Serialize};

use super::process::Child;
use crate::engine::text;
use crate::event::{Decision, EventKind};
use crate::host::{self, Host};

/// How long a worker may keep its books after it has answered.
const BOOKKEEPING: Duration = Duration::from_secs(8);
const MAX_STDERR_BYTES: usize = 16 << 10;

/// What a fault does to a tool call. On any other event a fault passes, unless it withholds a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnFault {
    Block,
    /// Blocks a call, and keeps a call's result from the model.
    Withhold,
    Pass,
}

impl OnFault {
    fn of_call(self) -> Self {
        if self == Self::Withhold { Self::Block } else { self }
    }
}

/// One line from the worker to the supervisor.
#[derive(Serialize, Deserialize)]
enum Message {
    OnFault(OnFault),
    Deadline(Duration),
    DryRun,
    Answer(String),
    Fault(String),
}

/// The worker's line to its supervisor.
pub(crate) struct Worker {
    pipe: File,
    /// What a fault does to a tool call.
    on_fault: OnFault,
    /// What the supervisor would do now.
    told: OnFault,
}

impl Worker {
    /// Says which event this is, as soon as that is known: a block means "keep working" on some.
    pub(crate) fn handling(&mut self, host: &dyn Host, kind: EventKind) {
        let on_fault = match (kind, self.on_fault) {
            (EventKind::BeforeTool, on_fault) => on_fault.of_call(),
            (EventKind::ToolResult, OnFault::Withhold) => OnFault::Withhold,
            (EventKind::AfterTool, OnFault::Withhold) if host.replaces_results() => {
                OnFault::Withhold
            }
            _ => OnFault::Pass,
        };
        // Waking the supervisor costs a context switch, which a tool call is spared.
        if mem::replace(&mut self.told, on_fault) != on_fault {
            self.send(&Message::OnFault(on_fault));
        }
    }

    pub(crate) fn fail_open(&mut self) {
        self.on_fault = OnFault::Pass;
        self.handling(host::DEFAULT, EventKind::BeforeTool);
    }

    pub(crate) fn set_deadline(&mut self, deadline: Duration) {
        self.send(&Message::Deadline(deadline));
    }

    /// A fault from here on is not to be recorded.
    pub(crate) fn dry_run(&mut self) {
        self.send(&Message::DryRun);
    }

    pub(crate) fn answer(&mut self, output: String) {
        self.send(&Message::Answer(output));
    }

    fn send(&mut self, message: &Message) {
        let mut line = serde_json::to_vec(message).unwrap_or_default();
        line.push(b'\n');
        // A message that is lost leaves the supervisor without an answer, which is a fault.
        let _ = self.pipe.write_all(&line);
    }
}

pub(crate) struct Supervisor {
    /// Whose fault a block reports.
    pub name: &'static str,
    /// What the owner can do about a fault.
    pub repair: fn() -> String,
    /// Hears of a fault after it has blocked a call.
    pub blocked: fn(&str),
    pub on_fault: OnFault,
    pub deadline: Duration,
    /// The host that the command line names.
    pub host: Option<&'static dyn Host>,
}

impl Supervisor {
    /// Runs `work` in a worker and prints its answer, or the one its failure calls for.
    pub(crate) fn run(mut self, work: impl FnOnce(&mut Worker) -> anyhow::Result<()>) -> ExitCode {
        let on_fault = self.on_fault;
        self.on_fault = on_fault.of_call();
        let child = Child::fork(|pipe| {
            let mut worker = Worker { pipe, on_fault, told: on_fault.of_call() };
            if let Err(error) = work(&mut worker) {
                worker.send(&Message::Fault(format!("{error:#}")));
            }
        });
        let outcome = child.map_err(|error| format!("its worker could not start: {error}"));
        let cause = match outcome.and_then(|child| self.watch(child)) {
            Ok(code) => return code,
            Err(cause) => text::one_line(&cause, 1000),
        };
        let host = self.host.unwrap_or(host::DEFAULT);
        if self.on_fault == OnFault::Pass {
            let _ = writeln!(io::stderr(), "{}: {cause}", self.name);
            print(&host.reply(&Decision::Pass));
            return ExitCode::SUCCESS;
        }
        let (name, repair) = (self.name, (self.repair)());
        if self.on_fault == OnFault::Withhold {
            let notice = format!(
                "The call ran, but its result is withheld because {name} could not check it for \
                 credentials: {cause}. Do not run the call again just to see it. {repair}"
            );
            let code = print(&host.reply(&Decision::Replace(notice)));
            (self.blocked)(&format!("a result was withheld: {cause}"));
            return code;
        }
        let reason = format!("Blocked because {name} could not judge this call: {cause}. {repair}");
        // The other hosts look there for the reason of the exit code 2, and may ignore it without one.
        if self.host.is_some() {
            let _ = writeln!(io::stderr(), "{reason}");
        }
        print(&host.reply(&Decision::Block(reason)));
        (self.blocked)(&cause);
        ExitCode::from(2)
    }

    /// Follows the worker to its end. An error is the cause of a fault, and nothing was printed.
    fn watch(&mut self, mut child: Child) -> Result<ExitCode, String> {
        let started = Instant::now();
        let mut pipes = Pipes::default();
        let mut outcome = None;
        let in_time = loop {
            let progress = pipes.read(&mut child, self.deadline.saturating_sub(started.elapsed()));
            while let Some(message) = pipes.next_message() {
                match message {
                    _ if outcome.is_some() => {}
                    Message::OnFault(on_fault) => self.on_fault = on_fault,
                    Message::Deadline(deadline) => self.deadline = deadline,
                    Message::DryRun => self.blocked = |_| {},
                    Message::Fault(cause) => outcome = Some(Err(cause)),
                    Message::Answer(output) => {
                        outcome = Some(Ok(print(&output)));
                        self.deadline = self.deadline.min(started.elapsed() + BOOKKEEPING);
                    }
                }
            }
            match progress {
                Progress::Running => {}
                Progress::Ended => break true,
                Progress::Late => break false,
            }
        };
        let status = child.finish();
        let stderr = String::from_utf8_lossy(&pipes.stderr);
        if matches!(outcome, Some(Ok(_))) {
            let _ = io::stderr().write_all(stderr.as_bytes());
        }
        outcome.unwrap_or_else(|| {
            Err(if in_time {
                let code = status.and_then(|status| status.exit_status());
                cause_of_death(code, status.and_then(|status| status.terminating_signal()), &stderr)
            } else {
                let deadline = self.deadline.as_secs_f64();
                format!("it timed out after {deadline} s (it hung, or stdin was never closed)")
            })
        })
    }
}

fn print(output: &str) -> ExitCode {
    let written = io::stdout().write_all(format!("{output}\n").as_bytes());
    // With stdout gone, the exit code is the only way left to say no.
    if written.is_ok() { ExitCode::SUCCESS } else { ExitCode::from(2) }
}

enum Progress {
    Running,
    Ended,
    Late,
}

/// What the worker has written so far.
#[derive(Default)]
struct Pipes {
    messages: Vec<u8>,
    /// How much of `messages` is known to hold no line end.
    searched: usize,
    stderr: Vec<u8>,
}

impl Pipes {
    fn read(&mut self, child: &mut Child, patience: Duration) -> Progress {
        let mut pipes =
            [&child.stderr, &child.messages].map(|pipe| PollFd::new(pipe, PollFlags::IN));
        match poll(&mut pipes, Timespec::try_from(patience).ok().as_ref()) {
            _ if patience.is_zero() => return Progress::Late,
            Ok(0) => return Progress::Late,
            Ok(_) => {}
            Err(_) => return Progress::Running,
        }
        let [stderr, messages] = pipes.map(|pipe| !pipe.revents().is_empty());
        if stderr {
            read_some(&mut child.stderr, &mut self.stderr);
            self.stderr.truncate(MAX_STDERR_BYTES);
        }
        if messages && read_some(&mut child.messages, &mut self.messages) == 0 {
            return Progress::Ended;
        }
        Progress::Running
    }

    fn next_message(&mut self) -> Option<Message> {
        // Not `memchr`, whose first call asks the processor what it can do. In a virtual machine that is slow.
        let mut unsearched = self.messages.get(self.searched..)?.iter();
        let Some(end) = unsearched.position(|&byte| byte == b'\n') else {
            self.searched = self.messages.len();
            return None;
        };
        let line: Vec<u8> = self.messages.drain(..=mem::take(&mut self.searched) + end).collect();
        Some(
            serde_json::from_slice(&line)
                .unwrap_or(Message::Fault("its worker wrote garbage".into())),
        )
    }
}

fn read_some(pipe: &mut File, into: &mut Vec<u8>) -> usize {
    let mut buffer = [0; 4096];
    let count = pipe.read(&mut buffer).unwrap_or(0);
    into.extend(buffer.iter().take(count));
    count
}

/// Why a process that gave no answer ended, from its exit code or signal and its last words.
pub(crate) fn cause_of_death(code: Option<i32>, signal: Option<i32>, stderr: &str) -> String {
    if let Some((_, panic)) = stderr.split_once("panicked at ") {
        return format!("it panicked at {}", panic.lines().take(2).collect::<Vec<_>>().join(" "));
    }
    match (signal, code) {
        _ if stderr.contains("overflowed its stack") => "it had a stack overflow".into(),
        _ if stderr.contains("memory allocation of") => "it ran out of memory".into(),
        (Some(libc::SIGABRT), _) => "it aborted (SIGABRT)".into(),
        (Some(libc::SIGSEGV | libc::SIGBUS), _) => "it crashed with a segfault (SIGSEGV)".into(),
        (Some(libc::SIGKILL), _) => "it was killed (SIGKILL), perhaps for lack of memory".into(),
        (Some(signal), _) => format!("it was killed by signal {signal}"),
        (None, Some(0) | None) => "it exited without an answer".into(),
        (None, Some(code)) => {
            let last_words = stderr.trim().lines().last().map(|line| format!(" ({line})"));
            format!("it exited with status {code}{}", last_words.unwrap_or_default())
        }
    }
}
