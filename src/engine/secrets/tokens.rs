//! Secrets that need no name: tokens of a well-known shape, and the bodies of private keys.

use std::ops::Range;

use super::spans::{runs, shift};
use super::values::{is_random, is_stand_in};

#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sk-", "sk_", "rk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_",
    "glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", "AIza", "ya29.", "GOCSPX-", "hf_", "gsk_",
    "xai-", "pplx-", "tvly-", "nvapi-", "r8_", "fc-", "npm_", "pypi-", "dop_v1_", "dckr_pat_",
    "tskey-", "hvs.", "shpat_", "lin_api_", "ntn_", "SG.", "AGE-SECRET-KEY-",
];
const JOINERS: [char; 3] = ['-', '_', '.'];
const MIN_TOKEN_BYTES: usize = 20;
/// A line of a key holds 64 or more, unless it is the last.
const MIN_KEY_LINE_BYTES: usize = 16;
/// Room between two lines of a key for a path and a line number, or for a PEM header.
const MAX_GAP_BYTES: usize = 400;
const KEY: &str = "private-key";

/// Where `text` holds such a secret, and what kind it is.
pub(in crate::engine) fn find(text: &str) -> Vec<(Range<usize>, &'static str)> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    let words = runs(text, is_word).filter(|word| word.len() >= MIN_TOKEN_BYTES);
    let token = |span: Range<usize>| {
        let span = after_escape(text, span);
        let word = text[span.clone()].trim_end_matches('.');
        Some((span.start..span.start + word.len(), kind_of_token(word)?))
    };
    let mut found: Vec<_> = words.filter_map(token).collect();
    found.extend(key_bodies(text).into_iter().map(|line| (line, KEY)));
    found
}

fn kind_of_token(word: &str) -> Option<&'static str> {
    let has_shape = |sizes: [Range<usize>; 3]| {
        let mut parts = word.split('.');
        sizes.iter().all(|size| parts.next().is_some_and(|part| size.contains(&part.len())))
            && parts.next().is_none()
    };
    let is_made_up = word.split(JOINERS).any(is_stand_in) || word.contains("EXAMPLE");
    let is_generated = |body: &str| {
        is_random(body)
            || body
                .split(JOINERS)
                .any(|it| it.len() >= 24 && it.bytes().any(|b| b.is_ascii_uppercase()))
    };
    let mut bodies = PREFIXES.iter().filter_map(|it| Some((it, word.strip_prefix(it)?)));
    match bodies.find(|(_, body)| is_generated(body)) {
        _ if is_made_up => None,
        Some((prefix, _)) => Some(prefix.trim_end_matches(JOINERS)),
        None if word.len() == 20 && (word.starts_with("AKIA") || word.starts_with("ASIA")) => {
            word.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit()).then_some("aws")
        }
        None if word.starts_with("eyJ") => {
            has_shape([8..usize::MAX, 3..usize::MAX, 16..usize::MAX]).then_some("jwt")
        }
        None if !is_random(word) => None,
        None if word.len() == 35 && word.starts_with("AA") => Some("telegram"),
        None => has_shape([23..29, 6..8, 27..60]).then_some("discord"),
    }
}

/// The lines of each PEM or PGP private key. Either of its two marker lines is enough, and the lines
/// may be numbered, quoted or escaped.
fn key_bodies(text: &str) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    if !text.contains("PRIVATE KEY") {
        return lines;
    }
    // Dashes part a text into markers and what lies between them.
    let (pieces, mut start) = (Vec::from_iter(text.split("-----")), 0);
    let is_marker = |at: Option<usize>, side: &str| {
        let piece = at.and_then(|at| pieces.get(at));
        piece.is_some_and(|it| it.starts_with(side) && it.contains("PRIVATE KEY") && it.len() < 64)
    };
    for (at, piece) in pieces.iter().enumerate() {
        let (begun, ended) =
            (is_marker(at.checked_sub(1), "BEGIN"), is_marker(Some(at + 1), "END"));
        if begun || ended {
            lines.extend(key_lines(piece, begun, ended).into_iter().map(|it| shift(it, start)));
        }
        start += piece.len() + "-----".len();
    }
    lines
}

fn key_lines(body: &str, begun: bool, ended: bool) -> Vec<Range<usize>> {
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let all: Vec<_> = runs(body, is_digit).map(|run| after_escape(body, run)).collect();
    let ends_line = |run: &Range<usize>| {
        body[run.end..].chars().next().is_none_or(|next| " \t\r\n\\\"'".contains(next))
    };
    let is_encoded = |run: &Range<usize>| {
        body[run.clone()].contains(|c: char| c.is_ascii_uppercase() || c == '=') && ends_line(run)
    };
    let mut long: Vec<_> =
        all.iter().filter(|run| run.len() >= MIN_KEY_LINE_BYTES && is_encoded(run)).collect();
    if !begun {
        long.reverse();
    }
    let mut edge = if begun { 0..0 } else { body.len()..body.len() };
    let is_next = |run: &&Range<usize>| {
        let gap = run.start.saturating_sub(edge.end).max(edge.start.saturating_sub(run.end));
        edge = (*run).clone();
        gap <= MAX_GAP_BYTES
    };
    let mut lines: Vec<_> = long.into_iter().take_while(is_next).cloned().collect();
    let last = lines.iter().map(|line| line.end).max().filter(|_| ended);
    let follows = |run: &&Range<usize>| {
        last.is_some_and(|last| (last..last + MAX_GAP_BYTES).contains(&run.start))
    };
    lines.extend(
        all.iter().filter(follows).find(|run| run.len() % 4 == 0 && is_encoded(run)).cloned(),
    );
    lines.sort_by_key(|line| line.start);
    // Lines with only a line end between them are one secret.
    lines.dedup_by(|next, line| {
        let joins = body[line.end..next.start].trim().trim_matches(['\\', 'n', 'r']).is_empty();
        line.end = if joins { next.end } else { line.end };
        joins
    });
    lines
}

/// `run` without the letter of a `\n` before it.
fn after_escape(text: &str, run: Range<usize>) -> Range<usize> {
    let is_escape =
        text[..run.start].ends_with('\\') && text[run.clone()].starts_with(['n', 'r', 't']);
    run.start + usize::from(is_escape)..run.end
}
