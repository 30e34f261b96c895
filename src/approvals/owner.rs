//! Telling the owner's terminal from the agent's.
//!
//! Both run as one user, so this is a second line behind the guard's own rules and not a boundary.

use std::process::Command;
use std::time::Duration;
use std::{env, fs, iter};

use anyhow::{Result, bail, ensure};
use rustix::process::{getppid, getsid};

use crate::host;
use crate::sys::child::{self, Limits};

const PS: Limits = Limits { patience: Duration::from_secs(5), output_bytes: 1 << 20 };
const MAX_ANCESTORS: usize = 256;

/// Fails if this process was started by an agent, going by its environment and its ancestors.
pub(crate) fn ensure_owner() -> Result<()> {
    let parent = Process::find(std::os::unix::process::parent_id());
    let ancestors = iter::successors(parent, |child| Process::find(child.parent));
    let ancestors: Vec<_> = ancestors.take(MAX_ANCESTORS).collect();
    for host in host::ALL {
        let title = host.title();
        let marker = host.child_markers().iter().find(|name| env::var_os(name).is_some());
        let sign = marker.map(|name| format!("{name} is set")).or_else(|| {
            let process = ancestors.iter().find(|process| host.is_own_process(&process.words))?;
            Some(format!("it descends from {title}, process {}", process.id))
        });
        if let Some(sign) = sign {
            bail!(
                "only the owner may do this, and this command is running under {title} ({sign}); \
                 run it in a terminal of your own"
            );
        }
    }
    Ok(())
}

/// Fails unless a host started this process itself, as its bridge plugin does.
///
/// A command of the agent's can become the host's own child with `exec`. But the host gives each
/// such command a session of its own, and there is no way back from that.
pub(crate) fn ensure_bridge() -> Result<()> {
    let is_host = |it: Process| host::ALL.iter().any(|host| host.is_own_process(&it.words));
    let parent = Process::find(std::os::unix::process::parent_id());
    ensure!(
        parent.is_some_and(is_host) && getsid(None)? == getsid(getppid())?,
        "only the bridge plugin may relay what the owner says"
    );
    Ok(())
}

struct Process {
    id: u32,
    parent: u32,
    words: Vec<String>,
}

impl Process {
    fn find(id: u32) -> Option<Self> {
        match id {
            0 => None,
            _ if cfg!(target_os = "linux") => Self::from_proc(id),
            _ => Self::from_ps(id),
        }
    }

    fn from_proc(id: u32) -> Option<Self> {
        let read = |file| {
            Some(
                String::from_utf8_lossy(&fs::read(format!("/proc/{id}/{file}")).ok()?).into_owned(),
            )
        };
        // The name in brackets may hold anything; the state and the parent follow it.
        let parent = read("stat")?.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
        Some(Self { id, parent, words: read("cmdline")?.split('\0').map(Into::into).collect() })
    }

    fn from_ps(id: u32) -> Option<Self> {
        let mut ps = Command::new("/bin/ps");
        ps.args(["-ww", "-o", "ppid=", "-o", "command=", "-p", &id.to_string()]);
        let output = child::run(&mut ps, b"", PS);
        let line = String::from_utf8_lossy(&output.ok()?.stdout).into_owned();
        let mut words = line.split_whitespace();
        Some(Self {
            id,
            parent: words.next()?.parse().ok()?,
            words: words.map(Into::into).collect(),
        })
    }
}
