//! Running another program to a deadline.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// How soon the child's end is noticed while something else holds its pipes open.
const GLANCE: Duration = Duration::from_millis(5);
/// The same once the pipes are closed, when it is about to end.
const LAST_GLANCE: Duration = Duration::from_micros(100);

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub patience: Duration,
    /// For each of stdout and stderr.
    pub output_bytes: usize,
}

pub(crate) struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Runs `command` on `input`, which it is free not to read, and kills it past either limit.
/// A process that it leaves behind does not delay the answer.
pub(crate) fn run(command: &mut Command, input: &[u8], limits: Limits) -> io::Result<Finished> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn()?;
    follow(&mut child, input, limits).inspect_err(|_| {
        // It may have ended by itself in the meantime.
        let _ = child.kill().and_then(|()| child.wait());
    })
}

/// Starts `command` and leaves it: it outlives this process and its group, and holds none of its pipes.
pub(crate) fn detach(command: &mut Command) -> io::Result<()> {
    let silent = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    silent.process_group(0).spawn().map(drop)
}

fn follow(child: &mut Child, mut input: &[u8], limits: Limits) -> io::Result<Finished> {
    let started = Instant::now();
    let mut stdin = unblocked(child.stdin.take())?;
    let mut outputs = [unblocked(child.stdout.take())?, unblocked(child.stderr.take())?];
    let mut printed = [Vec::new(), Vec::new()];
    let mut glance = LAST_GLANCE;
    loop {
        // Before reading, so that nothing that it printed is missed.
        let status = child.try_wait()?;
        stdin.take_if(|pipe| feed(pipe, &mut input));
        for (pipe, bytes) in outputs.iter_mut().zip(&mut printed) {
            pipe.take_if(|pipe| drain(pipe, bytes, limits.output_bytes));
            if bytes.len() > limits.output_bytes {
                let complaint = format!("it printed more than {} bytes", limits.output_bytes);
                return Err(io::Error::new(ErrorKind::FileTooLarge, complaint));
            }
        }
        if let Some(status) = status {
            let [stdout, stderr] = printed;
            return Ok(Finished { status, stdout, stderr });
        }
        if started.elapsed() >= limits.patience {
            return Err(io::Error::new(ErrorKind::TimedOut, "it did not come to an end"));
        }
        let readable = outputs.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let writable = stdin.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT));
        let mut pipes: Vec<_> = readable.chain(writable).collect();
        let wait = if pipes.is_empty() { glance } else { GLANCE };
        glance = if pipes.is_empty() { GLANCE.min(2 * glance) } else { glance };
        // An interrupted wait is only a short one.
        let _ = poll(&mut pipes, Timespec::try_from(wait).ok().as_ref());
    }
}

fn unblocked(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Option<File>> {
    let pipe = pipe.map(|pipe| File::from(pipe.into()));
    pipe.iter().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;
    Ok(pipe)
}

/// Writes what the pipe takes, and says whether it is done with.
fn feed(pipe: &mut File, input: &mut &[u8]) -> bool {
    match pipe.write(input) {
        Ok(count) => input.split_off(..count).is_none() || input.is_empty(),
        Err(error) => error.kind() != ErrorKind::WouldBlock,
    }
}

/// Reads what the pipe holds, up to one byte past `most`, and says whether it is done with.
fn drain(pipe: &mut File, bytes: &mut Vec<u8>, most: usize) -> bool {
    let room = most.saturating_add(1).saturating_sub(bytes.len());
    let read = pipe.take(room as u64).read_to_end(bytes);
    !read.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sh(script: &str, input: &[u8], seconds: f64) -> io::Result<Finished> {
        let limits = Limits { patience: Duration::from_secs_f64(seconds), output_bytes: 1 << 20 };
        run(Command::new("sh").args(["-c", script]), input, limits)
    }

    #[test]
    fn more_than_a_pipe_holds_goes_in_and_out_at_once() {
        let finished = sh("cat; echo no >&2; exit 3", &vec![7; 1 << 20], 60.0).unwrap();
        assert_eq!((finished.stdout.len(), &finished.stderr[..]), (1 << 20, &b"no\n"[..]));
        assert_eq!(finished.status.code(), Some(3));
    }

    #[test]
    fn each_limit_ends_it_and_a_process_left_behind_does_not_count() {
        let failure = |script, seconds| sh(script, b"", seconds).err().map(|error| error.kind());
        assert_eq!(failure("exec sleep 60", 0.05), Some(ErrorKind::TimedOut));
        assert_eq!(failure("exec yes", 60.0), Some(ErrorKind::FileTooLarge));
        assert_eq!(failure("sleep 30 & echo done", 20.0), None);
    }
}
