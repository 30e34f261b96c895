//! Where the agent may work: the workspace and the temp folder.

use std::env;

use super::places::public;
use crate::effects::pattern::{ancestors, below, components, exact_root, is_sweeping, reach};
use crate::effects::value::{DEEP, Marked, SOME};
use crate::effects::{Location, REMOTE_HOME, Site, paths};
use crate::machine::{Machine, work_tree};
use crate::text::wildcard;

/// The folders that make up a machine. None of them is a workspace by default, and none may be wiped.
const MACHINE_FOLDERS: [&str; 32] = [
    "/",
    "/bin",
    "/boot",
    "/dev",
    "/etc",
    "/home",
    "/lib",
    "/lib64",
    "/media",
    "/mnt",
    "/opt",
    "/proc",
    "/root",
    "/run",
    "/sbin",
    "/srv",
    "/sys",
    "/tmp",
    "/usr",
    "/usr/bin",
    "/usr/lib",
    "/usr/local",
    "/usr/sbin",
    "/usr/share",
    "/var",
    "/var/lib",
    "/var/log",
    "/var/tmp",
    "/Applications",
    "/Library",
    "/System",
    "/Users",
];
const TEMP_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

pub struct Territory<'a> {
    machine: &'a dyn Machine,
    user: &'a str,
    /// The folder or work tree where the agent started, unless that is no place for a workspace.
    pub own: Option<&'a str>,
    added: Vec<String>,
    temp: Option<String>,
}

impl<'a> Territory<'a> {
    pub fn new(
        machine: &'a dyn Machine,
        user: &'a str,
        origin: &'a str,
        added: Vec<String>,
        is_system: impl Fn(&str) -> bool,
    ) -> Self {
        let temp = env::var("TMPDIR")
            .ok()
            .filter(|temp| temp.starts_with('/'))
            .map(|temp| paths::real(machine, &temp));
        let temp = temp.filter(|temp| !MACHINE_FOLDERS.contains(&public(temp)));
        let fit = |folder: &&str| {
            !MACHINE_FOLDERS.contains(&public(folder))
                && below(user, folder).is_none()
                && Some(*folder) != temp.as_deref()
                && !is_system(folder)
        };
        let own = work_tree::enclosing(machine, origin).filter(fit).or(Some(origin).filter(fit));
        Self { machine, user, own, added, temp }
    }

    /// The root of the workspace that holds `path` on this machine.
    pub fn workspace_of<'p>(&'p self, path: &'p str) -> Option<&'p str> {
        self.roots().find(|root| below(path, root).is_some()).or_else(|| self.project_in_home(path))
    }

    /// An agent that started in no workspace, as the gateway does, may work in each repository below home.
    fn project_in_home<'p>(&self, path: &'p str) -> Option<&'p str> {
        let is_plain = |folder: &&str| {
            below(folder, self.user).is_some_and(|rest| {
                !rest.is_empty() && !components(rest).any(|name| name.starts_with('.'))
            })
        };
        let folders = ancestors(exact_root(path)).filter(|_| self.own.is_none()).filter(is_plain);
        folders.filter(|folder| work_tree::is_top(self.machine, folder)).last()
    }

    fn roots(&self) -> impl Iterator<Item = &str> {
        self.own.into_iter().chain(self.added.iter().map(String::as_str))
    }

    pub fn is_workspace(&self, location: &Location) -> bool {
        match location.site {
            Site::Local => self.workspace_of(&location.path).is_some(),
            // That machine cannot be looked at, so its projects are told by where they usually lie.
            Site::Backend(_) => {
                let in_home =
                    below(&location.path, REMOTE_HOME).or_else(|| below(&location.path, "/root"));
                let in_project =
                    in_home.is_some_and(|rest| !rest.starts_with('.') && rest.contains('/'));
                in_project
                    || below(&location.path, "/workspace").is_some_and(|rest| !rest.is_empty())
            }
            _ => false,
        }
    }

    /// A project or a home that lies under the temp folder is still a project or a home.
    pub fn is_temp(&self, location: &Location) -> bool {
        let is_below = |folder: &str| {
            below(public(&location.path), public(folder)).is_some_and(|rest| !rest.is_empty())
        };
        if location.site != Site::Local {
            return TEMP_FOLDERS.into_iter().any(is_below);
        }
        let of_macos_user = wildcard("/var/folders/*/*/T/*", public(&location.path));
        (of_macos_user || TEMP_FOLDERS.into_iter().chain(self.temp.as_deref()).any(is_below))
            && below(&location.path, self.user).is_none()
            && !self.is_workspace(location)
    }

    pub fn wipes_machine(&self, location: &Location) -> bool {
        let Some(swept) = swept(location) else { return false };
        let home = if location.site == Site::Local { self.user } else { REMOTE_HOME };
        let swept_public = public(swept);
        let names: Vec<&str> = components(swept_public).collect();
        // Emptying the temp folder is allowed; taking the folder itself away is not.
        let empties_temp = swept != location.path && TEMP_FOLDERS.contains(&swept_public);
        takes(swept, home)
            || matches!(names[..], ["home" | "Users", _])
            || !empties_temp && MACHINE_FOLDERS.iter().any(|folder| takes(swept_public, folder))
    }

    pub fn wipes_workspace(&self, location: &Location) -> bool {
        swept(location).filter(|_| location.site == Site::Local).is_some_and(|swept| {
            self.roots().chain(self.project_in_home(swept)).any(|root| takes(swept, root))
        })
    }
}

fn takes(pattern: &str, folder: &str) -> bool {
    let reach = reach(pattern, folder);
    reach.itself || reach.above
}

/// The folder that `location` takes away or empties, if it does that and is sure to.
pub fn swept(location: &Location) -> Option<&str> {
    let mut path = location.path.as_str();
    if !(location.tree || path.contains(DEEP)) || path.contains(SOME) || path.has_unknown() {
        return None;
    }
    while let Some((folder, name)) = path.rsplit_once('/')
        && (is_sweeping(name) || name.contains(DEEP))
    {
        path = if folder.is_empty() { "/" } else { folder };
    }
    Some(path)
}
