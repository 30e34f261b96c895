//! Secrets that give themselves away by the words before them, in text of any kind.

use std::ops::Range;

use super::spans::shift;
use super::values::is_path;
use super::{is_hidden, is_secret_name, tokens};

const AUTH_SCHEMES: [&str; 5] = ["Bearer ", "Basic ", "Token ", "Bot ", "Key "];
const MAX_NAME_BYTES: usize = 64;

/// The secrets in `text`: those that are labelled, and those that need no label.
pub(in crate::engine) fn find(text: &str) -> Vec<Range<usize>> {
    let shaped = tokens::find(text).into_iter().map(|(span, _)| span);
    labelled(text).into_iter().map(|(span, _)| span).chain(shaped).collect()
}

/// The labelled secrets in `text`, in order, each with the name that it is assigned to.
pub(in crate::engine) fn labelled(text: &str) -> Vec<(Range<usize>, Option<&str>)> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(gap) = text[at..].find(is_word) {
        let start = at + gap;
        at = start + run(&text[start..], is_word);
        let (word, rest) = (&text[start..at], &text[at..]);
        if let Some(span) = after(word, rest).filter(|span| !span.is_empty()) {
            found.push((shift(span.clone(), at), is_secret_name(word).then_some(word)));
            at += span.end;
        }
    }
    found
}

/// The secret that `word` announces in the `rest` of the text.
fn after(word: &str, rest: &str) -> Option<Range<usize>> {
    let next = rest.trim_start_matches([' ', '\t']);
    let gap = rest.len() - next.len();
    let spaced = || Some(shift(value(next).filter(|_| gap > 0)?, gap));
    let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
    match word {
        _ if rest.starts_with("://") => url_password(&rest[3..]).map(|span| shift(span, 3)),
        _ if word.len() > MAX_NAME_BYTES => None,
        _ if is("bearer") => spaced().filter(|span| span.len() >= 12),
        _ if is("password") && gap > 0 && next.starts_with('\'') => spaced(),
        _ if is("identified") => identified_by(rest),
        _ if word.starts_with("--") && gap > 0 && !next.starts_with(['-', '=']) => {
            is_secret_name(word).then(spaced)?
        }
        _ => assigned(word, rest),
    }
}

/// SQL's `IDENTIFIED BY 'x'` and `IDENTIFIED WITH plugin BY 'x'`.
fn identified_by(rest: &str) -> Option<Range<usize>> {
    let head = &rest[..rest.floor_char_boundary(2 * MAX_NAME_BYTES)];
    let by = head.to_ascii_lowercase().find(" by ")? + " by ".len();
    let quoted = rest[by..].trim_start();
    let is_quoted = quoted.trim_start_matches('\\').starts_with(['\'', '"']);
    Some(shift(value(quoted).filter(|_| is_quoted)?, rest.len() - quoted.len()))
}

/// `NAME=value`, `"name": "value"` and `Header: value`.
fn assigned(name: &str, rest: &str) -> Option<Range<usize>> {
    let sign = rest.trim_start_matches(['"', '\'', '\\', ']']).trim_start_matches(' ');
    let tail = sign.strip_prefix(['=', ':']).filter(|_| is_secret_name(name))?;
    // In the shell, `NAME= word` assigns nothing.
    if sign.starts_with("= ") && sign.len() == rest.len() {
        return None;
    }
    let tail = tail.trim_start_matches(' ');
    let has =
        |scheme: &&&str| tail.get(..scheme.len()).is_some_and(|s| s.eq_ignore_ascii_case(scheme));
    let scheme = AUTH_SCHEMES.iter().find(has);
    let tail = &tail[scheme.map_or(0, |scheme| scheme.len())..];
    if name.eq_ignore_ascii_case("cookie") && !tail.starts_with(['"', '\'']) {
        let cookies = 0..run(tail, |c| !matches!(c, '"' | '\'' | '\n'));
        return Some(shift(cookies, rest.len() - tail.len()));
    }
    let span = value(tail)?;
    let is_prose = sign.starts_with(':')
        && scheme.is_none()
        && tail[..span.end].bytes().all(|byte| byte.is_ascii_lowercase())
        && tail[span.end..].starts_with(' ');
    (!is_prose).then(|| shift(span, rest.len() - tail.len()))
}

/// The quoted or bare value that `text` starts with, unless it only refers to a secret.
fn value(text: &str) -> Option<Range<usize>> {
    let opened = text.strip_prefix('\\').unwrap_or(text);
    let quote = opened.chars().next().filter(|c| matches!(c, '"' | '\''));
    let body = if quote.is_some() { &opened[1..] } else { text };
    let is_reference = body.starts_with(['$', '`', '=']) && quote != Some('\'');
    let belongs = |c: char| match quote {
        Some(quote) => c != quote && c != '\n',
        None => !c.is_whitespace() && !"\"'`;&|<>()".contains(c),
    };
    // Only the head is read until the value is taken, or `A=/A=/A=/…` would be quadratic.
    let head: String = body.chars().take_while(|&c| belongs(c)).take(MAX_NAME_BYTES).collect();
    if is_reference || is_hidden(&head) || is_path(&head) {
        return None;
    }
    let start = text.len() - body.len();
    Some(start..start + run(body, belongs))
}

fn url_password(rest: &str) -> Option<Range<usize>> {
    let authority = &rest[..run(rest, |c| !c.is_whitespace() && !"/\"'".contains(c))];
    let (login, _) = authority.rsplit_once('@')?;
    let start = login.find(':')? + 1;
    (!login[start..].starts_with('$')).then_some(start..login.len())
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// How many bytes at the start of `text` are characters that `accept` takes.
fn run(text: &str, accept: impl Fn(char) -> bool) -> usize {
    text.find(|c| !accept(c)).unwrap_or(text.len())
}
