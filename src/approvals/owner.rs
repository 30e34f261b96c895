//! Telling the owner's terminal from the agent's.
//!
//! Both run as one user, so this is a second line behind the guard's own rules and not a boundary.

use std::process::Command;
use std::{env, fs, iter};

use anyhow::{Result, bail};

use crate::host::process::{MARKERS, is_hermes};

const MAX_ANCESTORS: usize = 256;

/// Fails if this process was started by Hermes, going by its environment and its ancestors.
pub fn ensure_owner() -> Result<()> {
    let marker = MARKERS.iter().find(|name| env::var_os(name).is_some());
    let sign = marker.map(|name| format!("{name} is set")).or_else(|| {
        let parent = Process::find(std::os::unix::process::parent_id());
        let mut ancestors =
            iter::successors(parent, |child| Process::find(child.parent)).take(MAX_ANCESTORS);
        ancestors
            .find(|process| is_hermes(&process.words))
            .map(|process| format!("it descends from Hermes, process {}", process.id))
    });
    match sign {
        Some(sign) => bail!(
            "only the owner may do this, and this command is running under Hermes ({sign}); \
             run it in a terminal of your own"
        ),
        None => Ok(()),
    }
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
        let output =
            ps.args(["-ww", "-o", "ppid=", "-o", "command=", "-p", &id.to_string()]).output();
        let line = String::from_utf8_lossy(&output.ok()?.stdout).into_owned();
        let mut words = line.split_whitespace();
        Some(Self {
            id,
            parent: words.next()?.parse().ok()?,
            words: words.map(Into::into).collect(),
        })
    }
}
