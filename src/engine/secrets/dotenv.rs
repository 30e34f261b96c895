//! `.env` files as python-dotenv, and so Hermes, reads them.
//!
//! One difference: a line that python-dotenv drops for a stray quote still yields its value here,
//! because a key that Hermes failed to load is a key all the same.

use std::borrow::Cow;

use anyhow::{Result, ensure};

use crate::engine::text;

/// Stops `${A}${A}` on line after line from doubling without end.
const MAX_EXPANDED_BYTES: usize = 16 << 10;

type Binding<'a> = (&'a str, Cow<'a, str>);

/// The value that a file with these bytes gives to `name`.
pub fn value(bytes: &[u8], name: &str) -> Option<String> {
    let text = decode(bytes).ok()?;
    parse(&text).into_iter().rfind(|(known, _)| *known == name).map(|(_, value)| value.into())
}

/// The file's text. Hermes reads what is not Unicode as Latin-1.
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    let text = text::decode(bytes.to_vec()).unwrap_or_else(|_| {
        bytes.iter().map(|&byte| if byte == b'\r' { '\n' } else { char::from(byte) }).collect()
    });
    ensure!(!text.contains('\0'), "it holds NUL bytes, so it is not text; save the file as UTF-8");
    Ok(text)
}

/// Every name and value in order, repeated names included.
pub(super) fn parse(mut text: &str) -> Vec<Binding<'_>> {
    let mut bindings = Vec::new();
    while !text.is_empty() {
        text = text.trim_start();
        if let Some((name, rest)) = name(text) {
            let (value, rest) = quoted(rest).unwrap_or_else(|| unquoted(rest));
            let value = if value.contains("${") { expand(&value, &bindings).into() } else { value };
            bindings.push((name, value));
            text = rest;
        }
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
    bindings
}

/// The name that starts a line, and what follows its `=`.
fn name(text: &str) -> Option<(&str, &str)> {
    let (head, rest) = text.split_at(text.bytes().position(|byte| b"=#\n".contains(&byte))?);
    let exported = head.strip_prefix("export").filter(|name| name.starts_with([' ', '\t']));
    let name = exported.unwrap_or(head).trim().trim_matches('\'');
    Some((name, rest.strip_prefix('=')?.trim_start_matches([' ', '\t'])))
}

fn unquoted(text: &str) -> (Cow<'_, str>, &str) {
    let (line, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    let mut uncommented = line.match_indices('#').map(|(at, _)| &line[..at]);
    let value = uncommented.find(|value| value.ends_with(char::is_whitespace)).unwrap_or(line);
    (value.trim_end().trim_start_matches(['"', '\'']).into(), rest)
}

fn quoted(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let body = &text[1..];
    let (end, _) = body.match_indices(quote).find(|(at, _)| !body[..*at].ends_with('\\'))?;
    let (value, rest) = (&body[..end], &body[end + 1..]);
    // An unclosed quote must not swallow the lines up to the next quoted value.
    let trailer = rest.trim_start_matches([' ', '\t']);
    let closed = trailer.is_empty() || trailer.starts_with(['\n', '#']) || !value.contains('\n');
    closed.then(|| (unescape(value, quote), rest))
}

fn unescape(value: &str, quote: char) -> Cow<'_, str> {
    if !value.contains('\\') {
        return value.into();
    }
    let mut plain = String::with_capacity(value.len());
    let mut chars = value.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = chars.peek().filter(|_| c == '\\').and_then(|&next| match next {
            '\\' | '\'' => Some(next),
            _ if quote == '\'' => None,
            _ => "\"abfnrtv".find(next).and_then(|at| "\"\x07\x08\x0c\n\r\t\x0b".chars().nth(at)),
        });
        plain.push(escaped.inspect(|_| _ = chars.next()).unwrap_or(c));
    }
    plain.into()
}

/// Fills in `${NAME}` and `${NAME:-default}` from the lines above.
fn expand(mut value: &str, above: &[Binding]) -> String {
    let mut expanded = String::new();
    while let Some((head, tail)) = value.split_once("${")
        && let Some((reference, rest)) = tail.split_once('}')
        && expanded.len() < MAX_EXPANDED_BYTES
    {
        let (name, default) = reference.split_once(":-").unwrap_or((reference, ""));
        let known = above.iter().rfind(|(known, _)| *known == name);
        expanded.push_str(head);
        expanded.push_str(known.map_or(default, |(_, value)| value));
        value = rest;
    }
    text::shorten(&(expanded + value), MAX_EXPANDED_BYTES).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn reads(text: &str, expected: &[(&str, &str)]) {
        let bindings = parse(text);
        let found: Vec<_> = bindings.iter().map(|(name, value)| (*name, &**value)).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn every_form_of_line() {
        reads(
            "# A=1\n\n export B = 2 # note\nC\nD=a#b\nE=",
            &[("B", "2"), ("D", "a#b"), ("E", "")],
        );
        reads("'A'='x \\' \\n' # note\nexported=1", &[("A", "x ' \\n"), ("exported", "1")]);
        reads("A=\"x\\n\\\"y\nz\"\nB=2", &[("A", "x\n\"y\nz"), ("B", "2")]);
        reads("A=1\nB=${A}${C:-2}$A", &[("A", "1"), ("B", "12$A")]);
    }

    #[test]
    fn a_stray_quote_loses_no_value() {
        reads("A=\"x\nB=2\nC=\"y\" z", &[("A", "x"), ("B", "2"), ("C", "y")]);
    }

    #[test]
    fn expansion_is_bounded() {
        let text = format!("A=12345678\n{}", "A=${A}${A}\n".repeat(100));
        assert!(parse(&text).iter().all(|(_, value)| value.len() < 2 * MAX_EXPANDED_BYTES));
    }

    #[test]
    fn latin_1_is_the_fallback() {
        assert_eq!(decode(b"A=\xe9\r").unwrap(), "A=é\n");
    }
}
