//! From a path as it is written to the files it means.

use std::collections::HashMap;

use crate::engine::budget;
use crate::engine::machine::{Kind, Machine};
use crate::engine::path::{self, PathPattern, components, join};
use crate::engine::text::spelling;
use crate::engine::value::marks::{DEEP, Marked, MarkedText, UNKNOWN, is_unknown, map_known};
use crate::engine::value::{Value, marks};

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;
/// No system call accepts a longer path.
pub(crate) const MAX_PATH_BYTES: usize = 4096;
/// What lies deeper is not told apart, since many questions are asked of each folder above a path.
const MAX_FOLDERS: usize = 128;
const MAX_MATCHES: usize = 10_000;

/// `path` seen from `cwd`. One that starts with something unknown may be absolute, so it stays as it is.
pub(crate) fn absolute(cwd: &str, path: &str) -> MarkedText {
    if path.starts_with('/') || path.starts_with(is_unknown) {
        path.into()
    } else {
        join(cwd, path)
    }
}

/// Takes out `.` and `..` without looking at any file.
pub(crate) fn normalize(path: &str) -> MarkedText {
    resolve(path, |_| None, true)
}

/// Follows the links on this machine, and those that the call makes itself.
pub(super) fn follow(
    machine: &dyn Machine,
    new_links: &HashMap<String, MarkedText>,
    path: &str,
    last_too: bool,
) -> MarkedText {
    let link = |path: &str| match machine.entry(path).map(|entry| entry.kind) {
        _ if new_links.contains_key(path) => new_links.get(path).cloned(),
        // These lead to the files of whoever looks, which would be the hook's own.
        _ if ["/dev/std", "/dev/fd", "/proc/self", "/proc/thread-self"]
            .iter()
            .any(|own| path.starts_with(own)) =>
        {
            None
        }
        Some(Kind::Link(target)) => Some(target),
        _ => None,
    };
    resolve(path, link, last_too)
}

/// The real path of something that is not part of a call.
pub(crate) fn real(machine: &dyn Machine, path: &str) -> MarkedText {
    follow(machine, &HashMap::new(), path, true)
}

fn resolve(path: &str, link: impl Fn(&str) -> Option<MarkedText>, last_too: bool) -> MarkedText {
    let somewhere = || format!("{UNKNOWN}/{}", path.file_name());
    if !path.starts_with('/') || path.len() > 16 * MAX_PATH_BYTES {
        return if path.starts_with(is_unknown) { shallow(path.into()) } else { somewhere() };
    }
    let mut waiting: Vec<String> = components(path).rev().map(canonical).collect();
    let (mut resolved, mut links) = (String::new(), 0);
    while let Some(name) = waiting.pop() {
        let parent = resolved.len();
        match name.as_str() {
            "." => continue,
            ".." if resolved.file_name().has_unknown() || resolved.file_name().contains(DEEP) => {
                return somewhere();
            }
            ".." => {
                resolved.truncate(resolved.rfind('/').unwrap_or(0));
                continue;
            }
            _ => resolved.extend(["/", &name]),
        }
        // The kernel's short cuts through a process lead back to places that are known.
        match resolved.strip_prefix("/proc/").and_then(|rest| rest.split_once('/')) {
            Some((_, "root")) => resolved.clear(),
            Some((_, "cwd")) => return somewhere(),
            _ => {}
        }
        let may_follow = (last_too || !waiting.is_empty())
            && resolved.len() < MAX_PATH_BYTES
            && resolved.is_exact();
        if may_follow
            && links < MAX_LINKS
            && let Some(target) = link(&resolved)
        {
            if target.starts_with(is_unknown) {
                return somewhere();
            }
            links += 1;
            resolved.truncate(if target.starts_with('/') { 0 } else { parent });
            waiting.extend(components(&target).rev().map(String::from));
        }
    }
    if resolved.is_empty() { "/".into() } else { shallow(resolved) }
}

fn shallow(path: MarkedText) -> MarkedText {
    match path.match_indices('/').nth(MAX_FOLDERS) {
        Some((end, _)) => format!("{}/{UNKNOWN}/{}", &path[..end], path.file_name()),
        None => path,
    }
}

/// A name that was put together from single bytes is the name that those bytes make.
fn canonical(name: &str) -> String {
    map_known(name, |known| spelling::bytes(known).into_owned())
}

/// The existing paths that `pattern` matches, in order. A search through all folders is not made.
pub(crate) fn matches_of(machine: &dyn Machine, pattern: &PathPattern) -> Vec<String> {
    matching(machine, pattern.marked())
}

pub(super) fn matching(machine: &dyn Machine, pattern: &str) -> Vec<String> {
    if pattern.contains(DEEP) || !pattern.starts_with('/') {
        return Vec::new();
    }
    let mut found = vec![String::from("/")];
    for component in components(pattern) {
        let below = |folder: &String| match component.has_wildcard() {
            true => {
                let names = machine.list(folder).unwrap_or_default().into_iter();
                let names = names.filter(|name| path::matches_name(component, name));
                names.map(|name| join(folder, &name)).collect()
            }
            false => vec![join(folder, component)],
        };
        found = budget::affordable(&found).flat_map(below).take(MAX_MATCHES).collect();
    }
    found.retain(|path| budget::affords(0) && machine.exists(path));
    found
}

/// What a word of a git command in `folder` selects. Git's own wildcards reach into folders, and its
/// magic may mean any file.
pub(crate) fn pathspec(folder: &str, word: &Value) -> PathPattern {
    let path = match word.exact() {
        Some(exact) if exact.starts_with(':') => return PathPattern::unknown(),
        Some(exact) if exact.contains('*') => {
            format!("{}/{}", marks::DEEP, exact.replace('*', &marks::ALL.to_string()))
        }
        _ => word.marked().into(),
    };
    PathPattern::from_marked(&normalize(&absolute(folder, &path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_taken_after_links_as_the_kernel_takes_them() {
        let link = |path: &str| (path == "/p/l").then(|| "../d/e".into());
        assert_eq!(resolve("/p/l/../x", link, true), "/d/x");
        assert_eq!(resolve("/p/./l", link, false), "/p/l");
        assert_eq!(normalize("/tmp/../../etc//"), "/etc");
        assert_eq!(normalize("/proc/self/root/etc"), "/etc");
    }

    #[test]
    fn a_very_deep_path_keeps_its_start_and_its_name() {
        let deep = normalize(&format!("/etc/{}key", "a/".repeat(8000)));
        assert!(deep.starts_with("/etc/a/") && deep.ends_with(&format!("/{UNKNOWN}/key")));
        assert_eq!(components(&deep).count(), MAX_FOLDERS + 2);
        assert_eq!(normalize(&format!("/{}{}etc", "a/".repeat(800), "../".repeat(800))), "/etc");
    }

    #[test]
    fn a_loop_of_links_ends() {
        assert_eq!(resolve("/a", |_| Some("/a".into()), true), "/a");
    }
}
