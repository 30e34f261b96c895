//! The worker process. This is the only unsafe code in Herma.

use std::fs::File;
use std::io;

use rustix::process::{self as sys, Pid, Signal, WaitOptions, WaitStatus};

/// A forked worker, the leader of a process group of its own.
pub(crate) struct Child {
    pid: Pid,
    pub messages: File,
    pub stderr: File,
}

impl Child {
    /// Runs `work` in a new process and hands it the pipe to write messages to.
    ///
    /// Call it before any thread is started.
    #[allow(unsafe_code)]
    pub(crate) fn fork(work: impl FnOnce(File)) -> io::Result<Self> {
        let (messages, messages_in) = pipe()?;
        let (stderr, stderr_in) = pipe()?;
        // SAFETY: the default disposition runs no code of ours. An inherited SIG_IGN would make
        // the kernel discard the worker's exit status.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        // SAFETY: the process has a single thread, so the child inherits no lock that is held.
        let forked = unsafe { libc::fork() };
        if forked < 0 {
            return Err(io::Error::last_os_error());
        }
        if let Some(pid) = Pid::from_raw(forked) {
            // Both sides set the group, so that it exists whichever runs first.
            let _ = sys::setpgid(Some(pid), Some(pid));
            return Ok(Self { pid, messages, stderr });
        }
        drop((messages, stderr));
        if isolate(stderr_in).is_ok() {
            work(messages_in);
        }
        // SAFETY: `_exit` never returns and skips the exit handlers, which belong to the parent.
        unsafe { libc::_exit(0) }
    }

    /// Kills whatever is left of the worker's group, and says how the worker ended.
    pub(crate) fn finish(self) -> Option<WaitStatus> {
        let _ = sys::kill_process_group(self.pid, Signal::KILL);
        sys::waitpid(Some(self.pid), WaitOptions::empty()).ok().flatten().map(|(_, status)| status)
    }
}

fn pipe() -> io::Result<(File, File)> {
    let (reader, writer) = io::pipe()?;
    Ok((
        File::from(std::os::fd::OwnedFd::from(reader)),
        File::from(std::os::fd::OwnedFd::from(writer)),
    ))
}

/// Cuts the worker off from the host: only the supervisor may write to its stdout and stderr.
fn isolate(stderr: File) -> io::Result<()> {
    sys::setpgid(None, None)?;
    rustix::stdio::dup2_stdout(&stderr)?;
    rustix::stdio::dup2_stderr(&stderr)?;
    #[cfg(target_os = "linux")]
    sys::set_parent_process_death_signal(Some(Signal::KILL))?;
    Ok(())
}

/// Makes runaway allocation end the worker before it starves the machine.
pub(crate) fn limit_memory(bytes: u64) {
    let limit = sys::getrlimit(sys::Resource::Data);
    let current = Some(limit.current.map_or(bytes, |current| current.min(bytes)));
    // Where the system refuses, the deadline still ends the worker.
    let _ = sys::setrlimit(sys::Resource::Data, sys::Rlimit { current, ..limit });
}
