//! Secrets that give themselves away by their form or by the words before them.

use std::ops::Range;

use super::is_secret_name;
use super::values::{is_path, is_random};

#[rustfmt::skip]
const TOKEN_PREFIXES: &[&str] = &[
    "sk-", "sk_", "rk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_",
    "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", "AIza", "ya29.", "GOCSPX-", "hf_", "gsk_",
    "xai-", "pplx-", "tvly-", "nvapi-", "r8_", "fc-", "npm_", "pypi-", "dop_v1_", "dckr_pat_",
    "tskey-", "hvs.", "shpat_", "lin_api_", "ntn_", "SG.", "AGE-SECRET-KEY-", "eyJ",
];
const AUTH_SCHEMES: [&str; 5] = ["Bearer ", "Basic ", "Token ", "Bot ", "Key "];
const TAKE_PASSWORD_AS_P: [&str; 6] =
    ["mysql", "mysqldump", "mysqladmin", "mariadb", "sshpass", "login"];
const MAX_NAME_BYTES: usize = 64;

/// The secrets in `text`, in order.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut at) = (Vec::new(), 0);
    let mut takes_p = false;
    while let Some(gap) = text[at..].find(is_word) {
        let start = at + gap;
        takes_p &= !text[at..start].contains([';', '&', '|']);
        at = start + run(&text[start..], is_word);
        let (word, rest) = (&text[start..at], &text[at..]);
        takes_p |= TAKE_PASSWORD_AS_P.contains(&word);
        let span = if is_token(word) {
            Some(start..at)
        } else if word.starts_with("-p") && word.len() > 2 && takes_p {
            value(&text[start + 2..]).map(|span| shift(span, start + 2))
        } else {
            after(word, rest, takes_p).map(|span| shift(span, at))
        };
        if let Some(span) = span.filter(|span| !span.is_empty()) {
            at = at.max(span.end);
            spans.push(span);
        }
    }
    spans
}

fn is_token(word: &str) -> bool {
    if word.len() < 20 {
        return false;
    }
    let is_aws = word.len() == 20 && (word.starts_with("AKIA") || word.starts_with("ASIA"));
    let is_discord =
        word.len() >= 59 && word.split('.').filter(|part| is_random(part)).count() >= 2;
    let is_telegram = word.len() == 35 && word.starts_with("AA") && is_random(word);
    let mut bodies = TOKEN_PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix));
    let is_unbroken = |body: &str| body.split(['-', '_', '.']).any(|part| part.len() >= 16);
    is_aws || is_discord || is_telegram || bodies.any(|body| is_random(body) || is_unbroken(body))
}

/// The secret that `word` announces in the `rest` of the text.
fn after(word: &str, rest: &str, takes_p: bool) -> Option<Range<usize>> {
    let spaced = || Some(shift(value(rest.strip_prefix(' ')?)?, 1));
    match word {
        _ if rest.starts_with("://") => url_password(&rest[3..]).map(|span| shift(span, 3)),
        "PRIVATE" => key_block(rest),
        "Bearer" | "bearer" => spaced().filter(|span| span.len() >= 12),
        "-p" if takes_p => spaced(),
        "-u" | "--user" | "--proxy-user" => {
            let login = spaced()?;
            let password = login.start + rest[login.clone()].find(':')? + 1..login.end;
            let is_gid = rest[password.clone()].bytes().all(|byte| byte.is_ascii_digit());
            (!is_gid && !rest[password.start..].starts_with('$')).then_some(password)
        }
        "BY" | "PASSWORD" if rest.starts_with(" '") => spaced(),
        _ if word.len() > MAX_NAME_BYTES => None,
        _ if word.starts_with("--") && rest.starts_with(' ') && !rest.starts_with(" -") => {
            is_secret_name(word).then(spaced)?
        }
        _ => assigned(word, rest),
    }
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
    if is_reference || head.starts_with(super::MASK) || is_path(&head) {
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

/// The body of a PEM or PGP private key, given what follows `PRIVATE` in its first line.
fn key_block(rest: &str) -> Option<Range<usize>> {
    let body = rest.strip_prefix(" KEY-----").or_else(|| rest.strip_prefix(" KEY BLOCK-----"))?;
    let start = rest.len() - body.len();
    let opening = body.trim_start_matches("\\n").trim_start();
    let is_body = run(opening, |c| is_word(c) || "+/".contains(c)) >= 16
        || ["Proc-Type:", "Version:", "Comment:"].iter().any(|field| opening.starts_with(field));
    is_body.then(|| start..start + body.find("-----").unwrap_or(body.len()))
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// How many bytes at the start of `text` are characters that `accept` takes.
fn run(text: &str, accept: impl Fn(char) -> bool) -> usize {
    text.find(|c| !accept(c)).unwrap_or(text.len())
}

fn shift(span: Range<usize>, by: usize) -> Range<usize> {
    span.start + by..span.end + by
}
