//! Telling the owner's terminal from the agent's.
//!
//! Both run as one user, so this is a second line behind the guard's own rules and not a boundary.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, iter};

use anyhow::{Result, bail, ensure};
use rustix::process::{Pid, getsid};

use crate::home::Home;
use crate::host::{self, coding::WiredFolders};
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
        let own: Vec<_> = ancestors.iter().filter(|it| host.is_own_process(&it.words)).collect();
        let may_try_herma_out = host.name() != host::DEFAULT.name() && !own.is_empty();
        if may_try_herma_out && own.iter().all(|process| process.has_other_home()) {
            continue;
        }
        let marker = host.child_markers().iter().find(|name| env::var_os(name).is_some());
        let sign = (marker.map(|name| format!("{name} is set")))
            .or_else(|| Some(format!("it descends from {title}, process {}", own.first()?.id)));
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
    let from_host = Process::find(std::process::id()).is_some_and(|own| {
        Process::find(own.parent).is_some_and(|parent| {
            host::DEFAULT.is_own_process(&parent.words) && parent.session == own.session
        })
    });
    ensure!(from_host, "only the bridge plugin may relay what the owner says");
    Ok(())
}

struct Process {
    id: u32,
    parent: u32,
    /// 0 in a container whose session began outside it.
    session: u32,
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

    /// Whether this command acts on a throwaway home, as the tests that a coding agent runs do.
    fn has_other_home(&self) -> bool {
        let variables = match cfg!(target_os = "linux") {
            true => fs::read(format!("/proc/{}/environ", self.id)).ok(),
            false => ps(&["-E", "-o", "command="], self.id),
        };
        let variables = String::from_utf8_lossy(&variables.unwrap_or_default()).into_owned();
        let separator = if cfg!(target_os = "linux") { '\0' } else { ' ' };
        let its = variables.split(separator).find_map(|it| it.strip_prefix("HOME="));
        its.zip(Home::from_env().ok()).is_some_and(|(its, ours)| {
            let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
            let wired = WiredFolders::load(&ours);
            let (its, data) = (real(its.into()), real(ours.data));
            let mut folders = wired.iter().map(|(_, folder)| real(folder)).chain([data.clone()]);
            data.starts_with(real(ours.user)) && !folders.any(|folder| folder.starts_with(&its))
        })
    }

    fn from_proc(id: u32) -> Option<Self> {
        let read = |file| {
            Some(
                String::from_utf8_lossy(&fs::read(format!("/proc/{id}/{file}")).ok()?).into_owned(),
            )
        };
        // The name in brackets may hold anything. State, parent, group and session follow it.
        let stat = read("stat")?;
        let field = |index| stat.rsplit_once(')')?.1.split_whitespace().nth(index)?.parse().ok();
        Some(Self {
            id,
            parent: field(1)?,
            // Not rustix's `getsid`, whose result cannot hold a 0.
            session: field(3)?,
            words: read("cmdline")?.split('\0').map(Into::into).collect(),
        })
    }

    fn from_ps(id: u32) -> Option<Self> {
        let line =
            String::from_utf8_lossy(&ps(&["-o", "ppid=", "-o", "command="], id)?).into_owned();
        let mut words = line.split_whitespace();
        Some(Self {
            id,
            parent: words.next()?.parse().ok()?,
            session: getsid(Pid::from_raw(id.try_into().ok()?)).ok()?.as_raw_pid().cast_unsigned(),
            words: words.map(Into::into).collect(),
        })
    }
}

fn ps(options: &[&str], id: u32) -> Option<Vec<u8>> {
    let mut ps = Command::new("/bin/ps");
    ps.arg("-ww").args(options).args(["-p", &id.to_string()]);
    Some(child::run(&mut ps, b"", PS).ok()?.stdout)
}
