//! Absolute paths as text, and patterns that stand for several. Nothing here looks at a file.

mod glob;
mod pattern;
mod places;

pub(crate) use glob::Reach;
pub(in crate::engine) use glob::{is_sweeping, matches, matches_name, reach};
pub(crate) use pattern::PathPattern;
pub(crate) use places::{Anchors, Candidate, below_profile_anchor};

use crate::engine::value::marks::Marked;

/// Stands for the home folder of a machine that cannot be looked at.
pub(crate) const REMOTE_HOME: &str = "/~";

pub(crate) fn file_name(path: &str) -> &str {
    path.file_name()
}

pub(crate) fn components(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    // A set is matched in place. A plain character costs two library calls for each short name.
    path.split(['/']).filter(|component| !component.is_empty())
}

/// What is left of `path` below `folder`: empty for the folder itself.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// `path`, then each folder above it up to `/`.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| {
        path.rfind('/').filter(|_| *path != "/").map(|slash| &path[..slash.max(1)])
    })
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
}

/// `path` as it is written on Linux: macOS keeps `/etc`, `/tmp` and `/var` below `/private`.
pub(crate) fn public(path: &str) -> &str {
    path.strip_prefix("/private").filter(|rest| rest.starts_with('/')).unwrap_or(path)
}
