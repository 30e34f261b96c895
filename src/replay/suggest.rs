//! The line of policy that would have spared a stop. Each is tried: the call is judged again with it.

use serde::Serialize;

use crate::engine::effects::{Location, Site};
use crate::engine::machine::work_tree;
use crate::engine::path::{REMOTE_HOME, below, components, join};
use crate::engine::policy::{Allowance, Facts, Finding};
use crate::engine::text::{self, spelling};

#[derive(Serialize)]
pub(crate) struct Suggestion {
    /// The list in the policy.
    pub key: &'static str,
    pub folder: String,
    /// The calls that would have passed. A call counts for the narrowest key that lets it.
    pub spares: u64,
}

/// The addition to the policy with which a call would have passed, in spite of the `stop`.
pub(super) fn sparing(facts: &Facts, stop: &Finding) -> Option<(Allowance, String)> {
    let Folder { written, may_be_workspace } = folder_around(stop.effect.location()?, facts)?;
    let choices = [Allowance::Edit].into_iter();
    let mut choices = choices.chain(may_be_workspace.then_some(Allowance::Workspace));
    Some((choices.find(|it| it.would_spare(&written, facts))?, written))
}

struct Folder {
    /// As a policy names it.
    written: String,
    may_be_workspace: bool,
}

/// The project that `at` lies in, or else the topmost folder that is about one thing.
fn folder_around(at: &Location, facts: &Facts) -> Option<Folder> {
    let (path, machine) = (at.path.root(), facts.machine());
    let (prefix, home) = match &at.site {
        Site::Local => (String::new(), facts.context.start.user_home.as_str()),
        Site::Remote(name) => (format!("{}:", name.exact()?.rsplit('@').next()?), REMOTE_HOME),
        _ => return None,
    };
    let in_home = below(path, home);
    let (anchor, base) = if in_home.is_some() { ("~", home) } else { ("", "/") };
    let names: Vec<&str> = components(in_home.unwrap_or(path)).collect();
    let project = work_tree::enclosing(machine, path).filter(|_| at.site == Site::Local);
    let project = project.and_then(|top| below(top, base)).map(|top| components(top).count());
    let depth = match (in_home, names.as_slice()) {
        _ if let Some(depth @ 1..) = project => depth,
        (Some(_), [".local", ..]) | (None, ["var" | "usr" | "home" | "Users", ..]) => 3,
        (Some(_), [".config" | ".cache", ..]) | (None, _) => 2,
        (Some(_), _) => 1,
    };
    let names = names.get(..depth)?;
    let folder = names.join("/");
    if facts.is_vital(&facts.candidate(&join(base, &folder))) {
        return None;
    }
    let is_setting = |name: &&str| name.starts_with('.') || ["etc", "usr", "var"].contains(name);
    // A policy would read a `*` as a pattern, and cannot name what is not text.
    let written = Some(format!("{prefix}{anchor}/{folder}")).filter(|it| {
        !it.contains('*') && spelling::shown(it) == **it && text::printable(it) == **it
    })?;
    let written = Some(written).filter(|it| facts.redactor().text(it) == *it)?;
    let is_file = names.len() == components(in_home.unwrap_or(path)).count() && !at.tree;
    let may_be_workspace = at.site == Site::Local && !is_file && !names.iter().any(is_setting);
    Some(Folder { written, may_be_workspace })
}
