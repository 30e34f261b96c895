//! Where the agent may work: the workspace and the temp folder.

use crate::engine::context::{Context, Start};
use crate::engine::effects::{Location, Site, paths};
use crate::engine::machine::{Machine, work_tree};
use crate::engine::path::{PathPattern, REMOTE_HOME, ancestors, below, components, public};
use crate::engine::policy::Elsewhere;
use crate::engine::text::wildcard;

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

pub(crate) struct Workspaces<'a> {
    machine: &'a dyn Machine,
    user: &'a str,
    /// The folder or work tree where the agent started, unless that is no place for a workspace.
    pub own: Option<&'a str>,
    added: Vec<String>,
    elsewhere: Vec<Elsewhere<'a>>,
    temp: Option<String>,
}

impl<'a> Workspaces<'a> {
    pub(crate) fn new(
        context: &Context<'a>,
        added: Vec<String>,
        elsewhere: Vec<Elsewhere<'a>>,
        is_system: impl Fn(&str) -> bool,
    ) -> Self {
        let Start { user_home: user, started_in, temp_folder, .. } = context.start;
        let (machine, origin) = (context.machine, started_in.as_str());
        let temp = temp_folder.as_ref().filter(|temp| temp.starts_with('/'));
        let temp = temp.map(|temp| paths::real(machine, temp));
        let temp = temp.filter(|temp| !MACHINE_FOLDERS.contains(&public(temp)));
        let fit = |folder: &&str| {
            !MACHINE_FOLDERS.contains(&public(folder))
                && below(user, folder).is_none()
                && Some(*folder) != temp.as_deref()
                && !is_system(folder)
        };
        let own = work_tree::enclosing(machine, origin).filter(fit).or(Some(origin).filter(fit));
        Self { machine, user, own, added, elsewhere, temp }
    }

    /// The root of the workspace that holds `path` on this machine.
    pub(crate) fn workspace_of<'p>(&'p self, path: &'p str) -> Option<&'p str> {
        self.roots().find(|root| below(path, root).is_some()).or_else(|| self.project_in_home(path))
    }

    /// An agent that started in no workspace, as the gateway does, may work in each repository below home.
    fn project_in_home<'p>(&self, path: &'p str) -> Option<&'p str> {
        let is_plain = |folder: &&str| {
            below(folder, self.user).is_some_and(|rest| {
                !rest.is_empty() && !components(rest).any(|name| name.starts_with('.'))
            })
        };
        let folders = ancestors(path).filter(|_| self.own.is_none()).filter(is_plain);
        folders.filter(|folder| work_tree::is_top(self.machine, folder)).last()
    }

    fn roots(&self) -> impl Iterator<Item = &str> {
        self.own.into_iter().chain(self.added.iter().map(String::as_str))
    }

    /// What follows the root of a workspace on another machine, if `at` lies in one.
    pub(crate) fn inside_elsewhere(&self, at: &Location) -> Option<PathPattern> {
        self.elsewhere.iter().find_map(|root| root.inside(at))
    }

    pub(crate) fn is_workspace(&self, at @ Location { path, site, .. }: &Location) -> bool {
        match site {
            _ if self.inside_elsewhere(at).is_some() => true,
            Site::Local => self.workspace_of(path.root()).is_some(),
            // That machine cannot be looked at, so its projects are told by where they usually lie.
            Site::Backend(_) => {
                let in_home = path.below(REMOTE_HOME).or_else(|| path.below("/root"));
                in_home.is_some_and(|rest| !rest.is_hidden() && rest.depth() > 1)
                    || path.below("/workspace").is_some_and(|rest| rest.depth() > 0)
            }
            _ => false,
        }
    }

    /// A project or a home that lies under the temp folder is still a project or a home.
    pub(crate) fn is_temp(&self, location: &Location) -> bool {
        let path = location.path.public();
        let is_below = |folder: &str| path.below(public(folder)).is_some_and(|it| it.depth() > 0);
        if location.site != Site::Local {
            return TEMP_FOLDERS.into_iter().any(is_below);
        }
        let of_macos_user = || wildcard("/var/folders/*/*/T/*", &path.to_string());
        (TEMP_FOLDERS.into_iter().chain(self.temp.as_deref()).any(is_below) || of_macos_user())
            && !location.path.lies_in(self.user)
            && !self.is_workspace(location)
    }

    pub(crate) fn wipes_machine(&self, location: &Location) -> bool {
        let Some(swept) = location.swept() else { return false };
        let home = if location.site == Site::Local { self.user } else { REMOTE_HOME };
        let public = swept.public();
        let is_a_home =
            public.depth() == 2 && ["/home", "/Users"].iter().any(|it| public.lies_in(it));
        // Emptying the temp folder is allowed; taking the folder itself away is not.
        let empties_temp = swept != location.path && TEMP_FOLDERS.iter().any(|it| public.is(it));
        swept.takes(home)
            || is_a_home
            || !empties_temp && MACHINE_FOLDERS.iter().any(|folder| public.takes(folder))
    }

    pub(crate) fn wipes_workspace(&self, location: &Location) -> bool {
        location.swept().filter(|_| location.site == Site::Local).is_some_and(|swept| {
            self.roots().chain(self.project_in_home(swept.root())).any(|root| swept.takes(root))
        }) || self.elsewhere.iter().any(|root| root.is_wiped_by(location))
    }
}
