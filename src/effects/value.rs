//! Text that is only partly known.
//!
//! What is not known is written into the text as a *mark*: one character from Unicode's last
//! private plane. A marked value can be concatenated, split, taken apart as an option and even
//! parsed again by `sh -c`, and the marks travel along by themselves.

use std::borrow::Cow;

/// Text that may hold marks.
pub type Value = String;

/// A live `*`, which like the shell's does not match a leading dot.
pub const STAR: char = '\u{100000}';
/// A live `?`.
pub const ANY_CHARACTER: char = '\u{100001}';
/// A live `[`.
pub const CLASS: char = '\u{100002}';
/// A `*` that matches a leading dot too, as in `find -name`.
pub const ALL: char = '\u{100003}';
/// As a whole path component: any number of folders.
pub const DEEP: char = '\u{100004}';
/// Some existing names, picked by a test that is not followed (`-mtime`, `| grep`).
pub const SOME: char = '\u{100005}';
/// A number, date or id: never empty, and never the name of anything precious.
pub const FRESH: char = '\u{100006}';
/// Any text at all. Each mark from here up stands for one [`super::flow::Origin`].
pub const UNKNOWN: char = '\u{100100}';
/// Whatever is typed into the command later.
pub const KEYBOARD: char = '\u{100101}';

pub fn is_mark(c: char) -> bool {
    c >= STAR
}

pub fn is_unknown(c: char) -> bool {
    c >= UNKNOWN
}

/// Whether the mark stands for names that exist.
pub fn is_wildcard(c: char) -> bool {
    (STAR..=SOME).contains(&c)
}

/// Text from outside, in which nothing can pass for a mark. Byte offsets are kept.
pub fn unmarked(text: &str) -> Cow<'_, str> {
    if text.is_exact() { text.into() } else { text.replace(is_mark, "\u{ffffd}").into() }
}

pub trait Marked {
    /// It holds no mark of any kind.
    fn is_exact(&self) -> bool;
    fn has_unknown(&self) -> bool;
    fn has_wildcard(&self) -> bool;
    /// With the shell's glob characters made live.
    fn globbed(&self) -> Value;
    /// As a program receives a glob that matches no file.
    fn unglobbed(&self) -> Value;
    /// Unknown text that was computed from this, and so may carry whatever this carries.
    fn scrambled(&self) -> Value;
    /// For people to read.
    fn shown(&self) -> String;
    /// The last component of a path.
    fn file_name(&self) -> &str;
}

impl Marked for str {
    fn is_exact(&self) -> bool {
        // Every mark starts with this byte, and nothing else does.
        memchr::memchr(0xf4, self.as_bytes()).is_none()
    }

    fn has_unknown(&self) -> bool {
        !self.is_exact() && self.contains(is_unknown)
    }

    fn has_wildcard(&self) -> bool {
        !self.is_exact() && self.contains(is_wildcard)
    }

    fn globbed(&self) -> Value {
        let last_bracket = self.rfind(']').unwrap_or(0);
        let live = |(at, c)| match c {
            '*' => STAR,
            '?' => ANY_CHARACTER,
            '[' if at < last_bracket => CLASS,
            other => other,
        };
        self.char_indices().map(live).collect()
    }

    fn unglobbed(&self) -> Value {
        let plain = |c| match c {
            STAR | ALL => '*',
            ANY_CHARACTER => '?',
            CLASS => '[',
            other => other,
        };
        self.chars().map(plain).collect()
    }

    fn scrambled(&self) -> Value {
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
        text
    }

    fn file_name(&self) -> &str {
        self.trim_end_matches('/').rsplit('/').next().unwrap_or(self)
    }
}
