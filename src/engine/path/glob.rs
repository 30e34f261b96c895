//! Matching text and paths against values that hold wildcards.
//!
//! Patterns have `*` and no more, because compiling ten regular expressions costs as much as
//! several process starts.

use super::components;
use crate::engine::budget;
use crate::engine::value::marks::{ALL, ANY_CHARACTER, CLASS, DEEP, Marked, SOME, STAR, is_mark};

/// Whether `pattern` matches all of `text`.
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    if !budget::affords(1 + pattern.len().saturating_mul(text.len()) / 16) {
        return false;
    }
    let (mut pattern, mut text) = (pattern, text);
    // Only the latest star ever needs to take more, which keeps this from being exponential.
    let mut retry: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix([STAR, ALL, SOME]) {
            (pattern, retry) = (rest, Some((rest, text)));
        } else if pattern.is_empty() && text.is_empty() {
            return true;
        } else if let Some(rest) = step(pattern, text) {
            (pattern, text) = rest;
        } else if let Some((after_star, from)) = retry
            && let Some(taken) = from.chars().next()
        {
            (pattern, text) = (after_star, &from[taken.len_utf8()..]);
            retry = Some((pattern, text));
        } else {
            return false;
        }
    }
}

/// Matches one character, and returns what is left of both.
fn step<'p, 't>(pattern: &'p str, text: &'t str) -> Option<(&'p str, &'t str)> {
    let (mut wanted, mut given) = (pattern.chars(), text.chars());
    let c = given.next()?;
    let rest = match wanted.next()? {
        ANY_CHARACTER => wanted.as_str(),
        CLASS => class(wanted.as_str(), c)?,
        literal => (literal == c).then_some(wanted.as_str())?,
    };
    Some((rest, given.as_str()))
}

/// What follows the bracket expression, if `c` is in it.
fn class(pattern: &str, c: char) -> Option<&str> {
    let members = pattern.strip_prefix(['!', '^']);
    let (negated, members) = (members.is_some(), members.unwrap_or(pattern));
    if let Some((_, rest)) = members.split_once(":]]") {
        // Named classes are taken to match anything.
        return Some(rest);
    }
    let end = members.char_indices().skip(1).find(|(_, c)| *c == ']')?.0;
    let listed: Vec<char> = members[..end].chars().collect();
    let in_range = listed
        .windows(3)
        .any(|three| matches!(three, [low, '-', high] if (low..=high).contains(&&c)));
    ((in_range || listed.contains(&c)) != negated).then_some(&members[end + 1..])
}

/// Whether one component of a path pattern matches a file's name.
pub(crate) fn matches_name(pattern: &str, name: &str) -> bool {
    let hidden_from_it =
        name.starts_with('.') && pattern.starts_with([STAR, SOME, ANY_CHARACTER, CLASS]);
    !hidden_from_it && matches(pattern, name)
}

/// Whether the component stands for everything in its folder, or for all that is hidden there.
pub(crate) fn is_sweeping(component: &str) -> bool {
    component.contains([STAR, ALL])
        && component
            .trim_start_matches('.')
            .replace(&format!("{CLASS}!.]"), "")
            .replace(&format!("{CLASS}^.]"), "")
            .chars()
            .all(|c| matches!(c, STAR | ALL | ANY_CHARACTER))
}

/// How a path pattern stands to an exact path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Reach {
    /// It matches the path itself.
    pub itself: bool,
    /// It matches a folder above the path.
    pub above: bool,
}

pub(crate) fn reach(pattern: &str, path: &str) -> Reach {
    if pattern.is_exact() && budget::affords(2) {
        let mut names = components(path);
        let leads = components(pattern).all(|component| names.next() == Some(component));
        let above = leads && names.next().is_some();
        return Reach { itself: leads && !above, above };
    }
    let names: Vec<&str> = components(path).collect();
    // `depths[n]`: the pattern so far can match the first n names.
    let mut depths: Vec<bool> = (0..=names.len()).map(|depth| depth == 0).collect();
    for component in components(pattern).take_while(|_| budget::affords(names.len() / 4)) {
        depths = if component.starts_with(DEEP) {
            let first = depths.iter().position(|reached| *reached);
            (0..depths.len()).map(|depth| first.is_some_and(|first| depth >= first)).collect()
        } else {
            let next = depths
                .iter()
                .zip(&names)
                .map(|(reached, name)| *reached && matches_name(component, name));
            [false].into_iter().chain(next).collect()
        };
    }
    Reach { itself: depths.pop().unwrap_or(false), above: depths.contains(&true) }
}

/// The folders that lead up to the first mark; all of `path` if it is exact.
pub(crate) fn exact_root(path: &str) -> &str {
    let Some(mark) = path.find(is_mark) else { return path };
    path[..mark].rfind('/').map_or("", |slash| &path[..slash.max(1)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::path::ancestors;

    #[test]
    fn globs_match_as_in_the_shell() {
        let name = |pattern: &str, name| matches_name(&pattern.globbed(), name);
        assert!(name("*.p[a-z]?", "a.pyc") && name(".[!.]*", ".git") && name("a*b*c", "abbxc"));
        assert!(!name("*", ".git") && !name(".[!.]*", "..") && !name("a*b", "abc"));
    }

    #[test]
    fn reach_tells_a_path_from_the_folders_above_it() {
        assert_eq!(reach(&"/h/*".globbed(), "/h/p/.git"), Reach { itself: false, above: true });
        assert_eq!(
            reach(&format!("/h/{DEEP}/.git"), "/h/p/.git"),
            Reach { itself: true, above: false }
        );
        assert_eq!(reach("/h/p/src", "/h/p"), Reach::default());
    }

    #[test]
    fn the_exact_root_stops_before_a_mark() {
        assert_eq!(exact_root(&"/a/b*/c".globbed()), "/a");
        assert_eq!(exact_root(&"/*".globbed()), "/");
        assert_eq!(ancestors("/a/b").collect::<Vec<_>>(), ["/a/b", "/a", "/"]);
    }
}
