//! The JavaScript that MongoDB's shell is given.

use super::Act;
use crate::engine::value::marks::{Marked, is_unknown};

/// As they read without spaces, comments and the content of strings.
const DESTRUCTIVE: [&str; 14] = [
    ".dropDatabase(",
    ".drop(",
    ".dropCollection(",
    ".dropUser(",
    ".dropAllUsers(",
    ".deleteMany()",
    ".deleteMany({}",
    ".remove()",
    ".remove({}",
    ".updateMany({},",
    "Command({drop:",
    "Command({dropDatabase:",
    "Command({\"dropDatabase\":",
    "Command({\"drop\":",
];

pub(crate) fn acts(text: &str) -> Vec<Act> {
    let code = bare(text);
    let unknown = text.lines().filter(|line| line.trim_start().starts_with(is_unknown));
    let destroys = DESTRUCTIVE.iter().any(|call| code.contains(call));
    unknown
        .map(|line| Act::Unknown(line.scrambled()))
        .chain(destroys.then_some(Act::Destroy))
        .collect()
}

/// `text` without spaces and comments. Of its strings, only those that are one word are kept.
fn bare(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(next) = text.chars().next() {
        let rest = &text[next.len_utf8()..];
        let after = |end| rest.split_once(end).map_or("", |(_, after)| after);
        text = match next {
            '/' if rest.starts_with('/') => after("\n"),
            '/' if rest.starts_with('*') => after("*/"),
            '"' | '\'' | '`' => {
                let mut escaped = false;
                let closes = |c| {
                    let closes = c == next && !escaped;
                    escaped = c == '\\' && !escaped;
                    closes
                };
                let (content, after) = rest.split_once(closes).unwrap_or((rest, ""));
                let word = if content.chars().all(char::is_alphabetic) { content } else { "" };
                code.extend(["\"", word, "\""]);
                after
            }
            _ => {
                code.extend(Some(next).filter(|c| !c.is_whitespace()));
                rest
            }
        };
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_count_but_strings_and_comments_do_not() {
        for text in ["db.a.drop()", "db['a'].deleteMany( { } )", "db.runCommand({'drop': 'a'})"] {
            assert_eq!(acts(text), [Act::Destroy], "{text}");
        }
        for text in ["db.a.deleteMany({b: 1})", "print('\\'db.a.drop()') // db.a.drop()"] {
            assert_eq!(acts(text), [], "{text}");
        }
    }
}
