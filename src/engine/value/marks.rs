//! The marks themselves, for the code that makes and follows them.
//!
//! A marked text can be concatenated, split, taken apart as an option and even parsed again by
//! `sh -c`, and the marks travel along by themselves.

use crate::engine::text::spelling;

/// Working text that may hold marks. It leaves `effects` as a [`super::Value`].
pub(crate) type MarkedText = String;

/// A live `*`, which like the shell's does not match a leading dot.
pub(crate) const STAR: char = '\u{100000}';
/// A live `?`.
pub(crate) const ANY_CHARACTER: char = '\u{100001}';
/// A live `[`.
pub(crate) const CLASS: char = '\u{100002}';
/// A `*` that matches a leading dot too, as in `find -name`.
pub(crate) const ALL: char = '\u{100003}';
/// As a whole path component: any number of folders.
pub(crate) const DEEP: char = '\u{100004}';
/// Some existing names, picked by a test that is not followed (`-mtime`, `| grep`).
pub(crate) const SOME: char = '\u{100005}';
/// A number, date or id: never empty, and never the name of anything precious.
pub(crate) const FRESH: char = '\u{100006}';
/// Any text at all. Each mark from here up stands for one origin, such as a file.
pub(crate) const UNKNOWN: char = '\u{100100}';
/// Whatever is typed into the command later.
pub(crate) const KEYBOARD: char = '\u{100101}';

pub(crate) fn is_mark(c: char) -> bool {
    c >= STAR
}

pub(crate) fn is_unknown(c: char) -> bool {
    c >= UNKNOWN
}

/// Whether the mark stands for names that exist.
pub(crate) fn is_wildcard(c: char) -> bool {
    (STAR..=SOME).contains(&c)
}

/// Decodes each run of known text alone, so that an escape can neither swallow a mark nor spell one.
pub(crate) fn map_known(marked: &str, mut decode: impl FnMut(&str) -> Vec<u8>) -> MarkedText {
    let mut decoded = MarkedText::with_capacity(marked.len());
    for piece in marked.split_inclusive(is_mark) {
        let known = piece.strip_suffix(is_mark).unwrap_or(piece);
        decoded += &spelling::spell(&decode(known));
        decoded += &piece[known.len()..];
    }
    decoded
}

pub(crate) trait Marked {
    /// It holds no mark of any kind.
    fn is_exact(&self) -> bool;
    fn has_unknown(&self) -> bool;
    fn has_wildcard(&self) -> bool;
    fn starts_with_wildcard(&self) -> bool;
    /// With the shell's glob characters made live.
    fn globbed(&self) -> MarkedText;
    /// As a program receives a glob that matches no file.
    fn unglobbed(&self) -> MarkedText;
    /// Unknown text that was computed from this, and so may carry whatever this carries.
    fn scrambled(&self) -> MarkedText;
    /// For people to read.
    fn shown(&self) -> String;
    /// The last component of a path.
    fn file_name(&self) -> &str;
}

impl Marked for str {
    fn is_exact(&self) -> bool {
        // Every mark starts with this byte, and nothing else does.
        !self.as_bytes().contains(&0xf4)
    }

    fn has_unknown(&self) -> bool {
        !self.is_exact() && self.contains(is_unknown)
    }

    fn has_wildcard(&self) -> bool {
        !self.is_exact() && self.contains(is_wildcard)
    }

    fn starts_with_wildcard(&self) -> bool {
        self.starts_with(is_wildcard)
    }

    fn globbed(&self) -> MarkedText {
        let last_bracket = self.rfind(']').unwrap_or(0);
        let live = |(at, c)| match c {
            '*' => STAR,
            '?' => ANY_CHARACTER,
            '[' if at < last_bracket => CLASS,
            other => other,
        };
        self.char_indices().map(live).collect()
    }

    fn unglobbed(&self) -> MarkedText {
        let plain = |c| match c {
            STAR | ALL => '*',
            ANY_CHARACTER => '?',
            CLASS => '[',
            other => other,
        };
        self.chars().map(plain).collect()
    }

    fn scrambled(&self) -> MarkedText {
        let mut marks: Vec<char> =
            self.chars().filter(|c| is_unknown(*c)).chain([UNKNOWN]).collect();
        marks.sort_unstable();
        marks.dedup();
        marks.into_iter().collect()
    }

    fn shown(&self) -> String {
        let mut text = String::new();
        for c in self.unglobbed().chars() {
            match c {
                DEEP => text.push_str("**"),
                SOME | FRESH => text.push('…'),
                _ if is_unknown(c) && text.ends_with("<unknown>") => {}
                _ if is_unknown(c) => text.push_str("<unknown>"),
                _ => text.push(c),
            }
        }
        spelling::shown(&text).into_owned()
    }

    fn file_name(&self) -> &str {
        self.trim_end_matches('/').rsplit('/').next().unwrap_or(self)
    }
}
