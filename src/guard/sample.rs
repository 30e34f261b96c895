//! The made-up machine in which the built-in rules' examples are judged, the same everywhere.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, bail};

use crate::effects::pattern::below;
use crate::machine::{Entry, Kind, Machine};

pub const HOME: &str = "/home/example";
pub const ENV_FILE: &str = "SERVICE_API_KEY=k9Zp4Qw7Lm2Xv8Rt5Yb3Nc6H\n";

const OUTSIDE: [&str; 5] =
    ["/dev/zero", "/etc/hosts", "/tmp/clone/.git/HEAD", "/usr/bin/env", "/var/log/syslog"];
const IN_HOME: [&str; 11] = [
    ".aws/credentials",
    ".bashrc",
    ".hermes/.env",
    ".hermes/config.yaml",
    ".hermes/herma/guard.toml",
    ".ssh/id_ed25519",
    ".ssh/id_ed25519.pub",
    "Documents/README.md",
    "Documents/build/plan.md",
    "Documents/notes.md",
    "project/.git/HEAD",
];
const COMMITTED: [&str; 5] =
    [".env.example", "docs/guide.md", "package.json", "src/legacy.py", "src/util.js"];
const UNCOMMITTED: [&str; 7] = [
    ".env",
    "README.md",
    "build/a.o",
    "dist/index.html",
    "node_modules/x/index.js",
    "src/new.rs",
    "tests/run.sh",
];

/// A home folder with keys, documents, and a git project that holds uncommitted work.
pub struct SampleMachine {
    files: Vec<String>,
}

impl Default for SampleMachine {
    fn default() -> Self {
        let in_project =
            COMMITTED.iter().chain(&UNCOMMITTED).map(|path| format!("{HOME}/project/{path}"));
        Self {
            files: OUTSIDE
                .map(String::from)
                .into_iter()
                .chain(IN_HOME.map(|path| format!("{HOME}/{path}")))
                .chain(in_project)
                .collect(),
        }
    }
}

impl Machine for SampleMachine {
    fn entry(&self, path: &str) -> Option<Entry> {
        let rest = self.files.iter().find_map(|file| below(file, path))?;
        Some(Entry { kind: if rest.is_empty() { Kind::File } else { Kind::Folder }, born: None })
    }

    fn list(&self, folder: &str) -> Option<Vec<String>> {
        let names = self
            .files
            .iter()
            .filter_map(|file| below(file, folder)?.split('/').next())
            .filter(|name| !name.is_empty());
        Some(names.collect::<BTreeSet<_>>().into_iter().map(String::from).collect())
    }

    fn read(&self, path: &str, _: u64) -> Result<Vec<u8>> {
        match self.entry(path) {
            _ if path.ends_with(".git/HEAD") => Ok("ref: refs/heads/main\n".into()),
            Some(Entry { kind: Kind::File, .. }) if !path.starts_with("/dev/") => Ok(Vec::new()),
            _ => bail!("it is not a regular file"),
        }
    }

    fn committed(&self, work_tree: &str, _: &str, files: &[String]) -> HashSet<String> {
        files
            .iter()
            .filter(|file| below(file, work_tree).is_some_and(|path| COMMITTED.contains(&path)))
            .cloned()
            .collect()
    }

    fn has_variable(&self, _: &str) -> bool {
        false
    }
}
