//! What a git work tree's own files say, which is far cheaper than asking git.

use super::Machine;
use crate::engine::path::{ancestors, join};
use crate::engine::text::spelling;

const MAX_REFS_BYTES: u64 = 16 << 20;

/// The top of the innermost work tree around `path`.
pub(crate) fn enclosing<'a>(machine: &dyn Machine, path: &'a str) -> Option<&'a str> {
    ancestors(path).find(|folder| is_top(machine, folder))
}

pub(crate) fn is_top(machine: &dyn Machine, folder: &str) -> bool {
    machine.exists(&join(folder, ".git"))
}

pub(crate) struct WorkTree<'a> {
    machine: &'a dyn Machine,
    /// Holds `HEAD`.
    own: String,
    /// Holds the refs; another folder in a linked work tree.
    shared: String,
}

impl<'a> WorkTree<'a> {
    pub(crate) fn open(machine: &'a dyn Machine, top: &str) -> Self {
        let follow = |base: &str, path: &str| {
            if path.starts_with('/') { path.into() } else { join(base, path) }
        };
        let dot_git = join(top, ".git");
        let pointer = read(machine, &dot_git);
        let own = pointer
            .as_deref()
            .and_then(|text| text.strip_prefix("gitdir: "))
            .map_or(dot_git, |to| follow(top, to));
        let shared = read(machine, &join(&own, "commondir"))
            .map_or_else(|| own.clone(), |to| follow(&own, &to));
        Self { machine, own, shared }
    }

    pub(crate) fn index(&self) -> String {
        join(&self.own, "index")
    }

    /// Whether `git worktree add` made it, so that its history lies elsewhere.
    pub(crate) fn is_linked(&self) -> bool {
        self.own != self.shared
    }

    pub(crate) fn branch(&self) -> Option<String> {
        Some(self.read(&self.own, "HEAD")?.strip_prefix("ref: refs/heads/")?.into())
    }

    /// The default branch of the remote `origin`.
    pub(crate) fn default_branch(&self) -> Option<String> {
        Some(
            self.read(&self.shared, "refs/remotes/origin/HEAD")?
                .strip_prefix("ref: refs/remotes/origin/")?
                .into(),
        )
    }

    pub(crate) fn head(&self) -> Option<String> {
        let head = self.read(&self.own, "HEAD")?;
        let Some(name) = head.strip_prefix("ref: ") else { return commit_id(&head) };
        let packed = || {
            let refs = self.read(&self.shared, "packed-refs")?;
            refs.lines()
                .find_map(|line| line.strip_suffix(name)?.strip_suffix(' '))
                .map(String::from)
        };
        commit_id(&self.read(&self.shared, name).or_else(packed)?)
    }

    /// The commit that was checked out before this second, by the reflog.
    pub(crate) fn head_before(&self, unix_seconds: i64) -> Option<String> {
        let earlier = |line: &str| {
            let fields: Vec<&str> = line.split('\t').next()?.split(' ').collect();
            let time: i64 = fields.iter().nth_back(1)?.parse().ok()?;
            commit_id(fields.get(1).filter(|_| time < unix_seconds)?)
        };
        self.read(&self.own, "logs/HEAD")?.lines().map_while(earlier).last()
    }

    fn read(&self, folder: &str, name: &str) -> Option<String> {
        read(self.machine, &join(folder, name))
    }
}

fn read(machine: &dyn Machine, path: &str) -> Option<String> {
    Some(spelling::spell(&machine.read(path, MAX_REFS_BYTES).ok()?).trim().into())
}

fn commit_id(text: &str) -> Option<String> {
    (text.len() >= 40 && text.chars().all(|c| c.is_ascii_hexdigit())).then(|| text.into())
}
