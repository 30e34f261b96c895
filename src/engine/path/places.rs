//! Matching paths against the patterns of a place.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `/etc`, `~/.ssh`, `$HERMES/herma` | that path and all below it; `~` is any home, `$HERMES` any profile |
//! | `*.key`, `.git/HEAD` | a path that ends so |
//! | `build/` | a folder of that name anywhere, and all below it |
//! | `!pattern` | takes out what other patterns of its own kind, anchored or not, match |

use super::{PathPattern, REMOTE_HOME, below, components, join, public};
use crate::engine::budget;
use crate::engine::text::wildcard;

/// What stands for the host's profile at the start of a pattern.
const PROFILE_ANCHOR: &str = "$HERMES";
/// Where profiles lie in a home that cannot be looked at.
const USUAL_ROOT: &str = ".hermes";

/// What follows [`PROFILE_ANCHOR`] in a pattern. Those of the packs are in lower case.
pub(crate) fn below_profile_anchor(pattern: &str) -> Option<&str> {
    let anchor = pattern.get(..PROFILE_ANCHOR.len())?;
    below(pattern, anchor).filter(|_| anchor.eq_ignore_ascii_case(PROFILE_ANCHOR))
}

/// The folders that `~` and `$HERMES` stand for, in lower case.
pub(crate) struct Anchors {
    pub user: Vec<String>,
    pub profiles: Vec<String>,
    /// Each folder that was moved, and where patterns expect it.
    pub moved: Vec<(String, String)>,
}

/// A path made ready for matching. Case is ignored, as macOS ignores it.
pub(crate) struct Candidate {
    path: String,
    in_home: Option<usize>,
    in_profile: Option<usize>,
    /// Where it would lie, had its folder not been moved.
    usual: Option<Box<Self>>,
}

impl Anchors {
    /// A part that is not exact matches only a `*` of the place.
    pub(crate) fn candidate_for(&self, pattern: &PathPattern) -> Candidate {
        self.candidate(pattern.marked())
    }

    pub(crate) fn candidate(&self, path: &str) -> Candidate {
        let path = public(path).to_ascii_lowercase();
        let mut moved = self.moved.iter();
        let usual = moved.find_map(|(actual, usual)| Some(join(usual, below(&path, actual)?)));
        Candidate { usual: usual.map(|path| self.anchor(path).into()), ..self.anchor(path) }
    }

    fn anchor(&self, path: String) -> Candidate {
        let own_home = self.user.iter().find_map(|user| below(&path, user));
        let other_home =
            || ["/home", "/users"].iter().find_map(|homes| Some(after_first(below(&path, homes)?)));
        let in_home = own_home
            .or_else(|| below(&path, REMOTE_HOME))
            .or_else(|| below(&path, "/root"))
            .or_else(other_home);
        let in_root = self
            .profiles
            .iter()
            .find_map(|root| below(&path, root))
            .or_else(|| below(in_home?, USUAL_ROOT));
        let in_profile = in_root.map(|rest| below(rest, "profiles").map_or(rest, after_first));
        let [in_home, in_profile] =
            [in_home, in_profile].map(|rest| Some(path.len() - rest?.len()));
        Candidate { path, in_home, in_profile, usual: None }
    }
}

fn after_first(path: &str) -> &str {
    path.split_once('/').map_or("", |(_, rest)| rest)
}

fn is_anchored(pattern: &str) -> bool {
    pattern.starts_with(['/', '~', '$'])
}

impl Candidate {
    /// `patterns` are in lower case.
    pub(crate) fn is_in<'p>(&self, patterns: impl Iterator<Item = &'p str> + Clone) -> bool {
        self.usual.as_ref().is_some_and(|usual| usual.lies_in(patterns.clone()))
            || self.lies_in(patterns)
    }

    fn lies_in<'p>(&self, patterns: impl Iterator<Item = &'p str> + Clone) -> bool {
        let taken_out = |anchored| {
            let mut exceptions = patterns.clone().filter_map(|pattern| pattern.strip_prefix('!'));
            exceptions.any(|pattern| is_anchored(pattern) == anchored && self.matches(pattern))
        };
        patterns.clone().any(|pattern| {
            !pattern.starts_with('!') && self.matches(pattern) && !taken_out(is_anchored(pattern))
        })
    }

    fn matches(&self, pattern: &str) -> bool {
        if !budget::affords(1 + self.path.len() / 128) {
            return false;
        }
        let from = |start: Option<usize>, pattern| {
            start.is_some_and(|start| leads(components(pattern), components(&self.path[start..])))
        };
        if let Some(rest) = pattern.strip_prefix('~') {
            from(self.in_home, rest)
        } else if let Some(rest) = below_profile_anchor(pattern) {
            from(self.in_profile, rest)
        } else if pattern.starts_with('/') {
            // A service account's home in `/var/lib` is a home, not a system folder.
            let around_home = self.in_home.is_some_and(|start| {
                components(pattern).count() < components(&self.path[..start]).count()
            });
            !around_home && from(self.path.starts_with('/').then_some(0), public(pattern))
        } else if pattern.ends_with('/') {
            self.path
                .match_indices('/')
                .map(|(at, _)| at)
                .chain([0])
                .any(|start| budget::affords(1) && from(Some(start), pattern))
        } else {
            leads(components(pattern).rev(), components(&self.path).rev())
        }
    }
}

/// Whether the first names match the patterns, one for one.
fn leads<'a>(
    mut patterns: impl Iterator<Item = &'a str>,
    mut names: impl Iterator<Item = &'a str>,
) -> bool {
    patterns
        .all(|pattern| pattern == "**" || names.next().is_some_and(|name| wildcard(pattern, name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_in(path: &str, patterns: &str) -> bool {
        let anchors = Anchors {
            user: vec!["/var/lib/me".into()],
            profiles: vec!["/srv/h".into()],
            moved: Vec::new(),
        };
        anchors.candidate(path).is_in(patterns.split(' '))
    }

    #[test]
    fn anchors_stand_for_every_home_and_profile() {
        assert!(is_in("/var/lib/me/.SSH/id", "~/.ssh") && is_in("/home/other/.ssh", "~/.ssh"));
        assert!(
            is_in("/srv/h/profiles/work/herma/x", "$hermes/herma")
                && is_in("/~/.hermes/herma", "$hermes/herma")
        );
        assert!(
            is_in("/private/etc/hosts", "/etc")
                && !is_in("/var/lib/me/a", "/var/lib")
                && !is_in("/etcetera", "/etc")
        );
    }

    #[test]
    fn names_match_at_the_end_and_folders_anywhere() {
        assert!(is_in("/p/.env", ".env") && !is_in("/p/.env/bin/activate", ".env"));
        assert!(is_in("/p/build/a/b", "build/") && !is_in("/p/rebuild", "build/"));
    }

    #[test]
    fn an_exception_by_name_leaves_anchored_patterns_alone() {
        assert!(!is_in("/p/example.key", "*.key !*example*"));
        assert!(is_in("/root/.ssh/example.com", "~/.ssh !*example*"));
    }
}
