//! `HOST:PATH`: an entry of the owner's that names a path on another machine.

use crate::engine::effects::{Location, Site};
use crate::engine::path::{PathPattern, REMOTE_HOME, below, components, join};
use crate::engine::text::wildcard;

pub(crate) struct Elsewhere<'a> {
    /// As commands name it. Without `USER@` it stands for every user.
    host: &'a str,
    /// Absolute, with [`REMOTE_HOME`] for `~`.
    pub path: String,
}

impl<'a> Elsewhere<'a> {
    pub(crate) fn parse(entry: &'a str) -> Option<Self> {
        let (host, path) = entry.split_once(':')?;
        let in_home = below(path, "~").map(|rest| join(REMOTE_HOME, rest));
        let path = in_home.or_else(|| path.starts_with('/').then(|| path.into()))?;
        let path = if path == "/" { path } else { path.trim_end_matches('/').into() };
        (!host.is_empty() && !host.contains('/')).then_some(Self { host, path })
    }

    /// What is left of `at`, if it is sure to be this path or to lie below it.
    pub(super) fn inside(&self, at: &Location) -> Option<PathPattern> {
        let path =
            spellings(&at.path).find(|it| self.is_on(&at.site) && lies_in(it, &self.path))?;
        let rest = components(path.marked()).skip(components(&self.path).count());
        Some(PathPattern::from_marked(&Vec::from_iter(rest).join("/")))
    }

    /// Whether `at` may be this path or lie below it, or with `takes_along` lie above it.
    pub(super) fn is_touched_by(&self, at: &Location, takes_along: bool) -> bool {
        let touches = |path: &PathPattern, own: &str| {
            // Names picked by an unknown test are judged by their folder.
            let may = || path.may_lie_in(own) || takes_along && path.takes(own);
            lies_in(path, own) || !path.is_selection() && may()
        };
        let own = [Some(self.path.clone()), from_home(&self.path)];
        self.is_on(&at.site)
            && spellings(&at.path).any(|path| own.iter().flatten().any(|own| touches(&path, own)))
    }

    /// Whether `at` takes this folder away or empties it.
    pub(super) fn is_wiped_by(&self, at: &Location) -> bool {
        let swept = at.swept().filter(|_| self.is_on(&at.site));
        swept.is_some_and(|swept| spellings(&swept).any(|path| path.takes(&self.path)))
    }

    fn is_on(&self, site: &Site) -> bool {
        let (Site::Remote(name) | Site::Backend(name)) = site else { return false };
        let (name, host) = (name.to_string().to_lowercase(), self.host.to_lowercase());
        wildcard(&host, &name) || name.rsplit_once('@').is_some_and(|it| wildcard(&host, it.1))
    }
}

/// Whose home it is cannot be looked up there, so `~` stands for any.
fn from_home(path: &str) -> Option<String> {
    let in_homes = ["/home", "/Users"].iter().find_map(|homes| below(path, homes));
    let in_users = in_homes.filter(|it| !it.is_empty());
    let rest = in_users.map(|it| it.split_once('/').map_or("", |it| it.1));
    Some(join(REMOTE_HOME, rest.or_else(|| below(path, "/root"))?))
}

fn spellings(path: &PathPattern) -> impl Iterator<Item = PathPattern> {
    let homed = from_home(path.marked()).map(|it| PathPattern::from_marked(&it));
    [path.clone()].into_iter().chain(homed)
}

fn lies_in(path: &PathPattern, pattern: &str) -> bool {
    let (path, pattern) = (path.marked().to_ascii_lowercase(), pattern.to_ascii_lowercase());
    let mut names = components(&path);
    path.starts_with('/')
        && components(&pattern).all(|part| names.next().is_some_and(|name| wildcard(part, name)))
}
