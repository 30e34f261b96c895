//! Splits plain text into words, numbers, links and marks. A name keeps its digits: `Apache-2.0`,
//! `HTTP/2` and `2026-03-01` are words.

use std::ops::Range;

use super::numeral::{self, split_digits};
use super::quantity::Quantity;
use super::spelled;
use super::units::{self, Dimension};
use super::words::is_han;
use crate::evidence::address::Address;

/// A longer word is cut, so that looking ahead never makes reading quadratic.
const MAX_WORD: usize = 256;

/// The endings by which a host is known without a scheme. None is a common file extension.
const DOMAINS: &str = "com org net io dev app ai co me info edu gov tech xyz cloud blog wiki news \
                       site page tv eu uk de fr nl ch ca au us ru jp cn tw";
/// What follows one of these is the name of an image, not a page.
const REGISTRIES: &str =
    "docker.io ghcr.io quay.io gcr.io lscr.io nvcr.io k8s.io mcr.microsoft.com";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Word,
    /// A run of Chinese, which holds any number of words.
    Han,
    Number(Quantity),
    Url,
    Address(Address),
    Mark,
}

#[derive(Clone, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub(crate) fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(crate) fn quantity(&self) -> Option<Quantity> {
        match self.kind {
            Kind::Number(quantity) => Some(quantity),
            _ => None,
        }
    }
}

/// The end of `tokens` for which `goes_on` holds, at most `reach` of them.
pub(crate) fn tail<'t, 'a>(
    tokens: &'t [Token<'a>],
    reach: usize,
    goes_on: impl Fn(&&Token) -> bool,
) -> &'t [Token<'a>] {
    let length = tokens.iter().rev().take(reach).take_while(goes_on).count();
    tokens.get(tokens.len() - length..).unwrap_or_default()
}

pub(crate) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (kind, after) = token(rest, first, text[..start].chars().next_back());
        tokens.push(Token { kind, text: &rest[..rest.len() - after.len()], start });
        rest = after.trim_start();
    }
    tokens
}

fn token(text: &str, first: char, before: Option<char>) -> (Kind, &str) {
    let is_attached = before.is_some_and(|c| is_word(c) || matches!(c, '%' | ')' | ']'));
    if let Some(rest) = url(text) {
        return (Kind::Url, rest);
    }
    if let Some((address, rest)) = Address::read(text).filter(|_| !is_attached) {
        return (Kind::Address(address), rest);
    }
    let number = match first {
        '-' if !is_attached => below_zero(text),
        '.' if before.is_some_and(|c| c != ' ') => None,
        _ if is_identifier(text) => None,
        _ if before == Some('=') && assigned(text).is_some() => assigned(text),
        _ => figure(text).or_else(|| spelled::read(text).filter(|_| before != Some('第'))),
    };
    match number {
        Some((quantity, rest)) => (Kind::Number(quantity), rest),
        None if is_han(first) => (Kind::Han, han(text)),
        None if is_word(first) => (Kind::Word, word(text)),
        None => (Kind::Mark, &text[first.len_utf8()..]),
    }
}

fn is_word(c: char) -> bool {
    (c.is_alphanumeric() && !is_han(c)) || c == '_'
}

/// A number in digits, unless it runs on into a name: `2FA`, `3rd`, `8B`, `1.25-alpine`.
fn figure(text: &str) -> Option<(Quantity, &str)> {
    let (quantity, rest) = numeral::read(text)?;
    let tail = &rest[..rest.len() - word(rest).len()];
    let noun = tail.strip_prefix('-').filter(|_| quantity.is_whole() && quantity.value < 1e4);
    let is_plain = |word: &str| word.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let stands_alone = !quantity.is_bare()
        || !tail.trim_start_matches('-').starts_with(|c: char| c.is_alphabetic() || c == '_')
            && !tail.starts_with(char::is_numeric)
        || noun.is_some_and(is_plain)
        || (tail.len() > 3 && !tail.starts_with('-') && is_plain(tail));
    stands_alone.then_some((quantity, rest))
}

/// A number that the next key follows. In `avg=5 min=3` that key is no unit.
fn assigned(text: &str) -> Option<(Quantity, &str)> {
    let (value, rest) = text.split_at(text.bytes().take(MAX_WORD).position(|byte| byte == b' ')?);
    let (quantity, left) = numeral::read(value)?;
    (left.is_empty() && word(rest.trim_start()).starts_with('=')).then_some((quantity, rest))
}

/// A sign matters in a temperature or a signal. Elsewhere `-12%` is "down 12%".
fn below_zero(text: &str) -> Option<(Quantity, &str)> {
    let (quantity, rest) = numeral::read(text.strip_prefix('-')?)?;
    let signed = [Dimension::Celsius, Dimension::Fahrenheit, Dimension::Decibels];
    let is_signed = signed.iter().any(|signed| units::scale(quantity.unit, *signed).is_some());
    is_signed.then_some((Quantity { value: -quantity.value, ..quantity }, rest))
}

/// Whether `text` starts with a date, a time of day, a dotted version or a padded number.
fn is_identifier(text: &str) -> bool {
    fn group<'a>(text: &'a str, marks: &[char]) -> Option<(&'a str, &'a str)> {
        text.strip_prefix(marks).map(split_digits).filter(|(digits, _)| !digits.is_empty())
    }
    let (first, rest) = split_digits(text);
    let is_version = group(rest, &['.'])
        .is_some_and(|(_, rest)| group(rest, &['.']).is_some() || rest.starts_with(".x"));
    let is_date = group(rest, &['-', '/']).is_some_and(|(second, after)| {
        let has_no_unit =
            |(_, after)| numeral::with_unit(Quantity::bare(0.0, 1.0), after).0.is_bare();
        (first.len() == 4 && second.len() == 2 && second <= "12")
            || (second.len() == 2 && second.starts_with('0'))
            || (first, second) == ("24", "7")
            || (first.len().max(second.len()) <= 2
                && group(after, &['-', '/']).is_some_and(has_no_unit))
    });
    let is_padded = first.len() > 1 && first.starts_with('0');
    let is_time = group(rest, &[':']).is_some();
    !first.is_empty() && (is_version || is_date || is_padded || is_time || rest.starts_with(".x"))
}

/// What follows the word that `text` starts with.
fn word(text: &str) -> &str {
    let mut before = ' ';
    for (at, c) in text.char_indices().take(MAX_WORD) {
        let (rest, after) = (&text[at..], &text[at + c.len_utf8()..]);
        let joins = match c {
            '.' | '-' | '/' | '+' | '@' => after.starts_with(is_word),
            ':' => {
                before.is_ascii_digit()
                    && text.starts_with(|c: char| c.is_ascii_digit())
                    && after.starts_with(|c: char| c.is_ascii_digit())
            }
            _ => is_word(c),
        };
        let starts_part = at > 0 && c.is_ascii_digit() && !before.is_ascii_digit();
        if !joins
            || (starts_part && !"._".contains(before) && is_glued_measurement(&text[..at], rest))
        {
            return rest;
        }
        before = c;
    }
    text.char_indices().nth(MAX_WORD).map_or("", |(at, _)| &text[at..])
}

/// `CPU12%`, `2x4TB` and `sub-50 ms` hold a measurement; `p95`, `k8s` and `ubuntu-22` do not.
fn is_glued_measurement(head: &str, text: &str) -> bool {
    numeral::read(text).is_some_and(|(_, rest)| {
        let written = &text[..text.len() - rest.len()];
        let units = ["%", "ms", "KB", "MB", "GB", "TB", "iB"];
        head.eq_ignore_ascii_case("sub-")
            || (!written.contains(' ') && units.iter().any(|unit| written.ends_with(unit)))
    })
}

/// What follows a run of Chinese. A number in words ends the run.
fn han(text: &str) -> &str {
    let mut before = None;
    for (at, c) in text.char_indices() {
        let may_be_number = before.is_some_and(|c| !"第周期统唯之一二三四五六七八九十".contains(c));
        if !is_han(c) || (may_be_number && spelled::read(&text[at..]).is_some()) {
            return &text[at..];
        }
        before = Some(c);
    }
    ""
}

/// What follows the URL that `text` starts with.
fn url(text: &str) -> Option<&str> {
    let starts = |head: &str| text.get(..head.len()).is_some_and(|s| s.eq_ignore_ascii_case(head));
    let head = ["http://", "https://", "www."].into_iter().find(|head| starts(head));
    let head = head.map(str::len).or_else(|| bare_host(text))?;
    let (mut end, mut open, mut before) = (head, 0_usize, '/');
    for (at, c) in text[head..].char_indices() {
        match c {
            '[' if at == 0 => open += 1,
            '(' => open += 1,
            ')' | ']' if open > 0 => open -= 1,
            ')' | '[' | ']' | '<' | '>' | '"' | '|' => break,
            // Chinese runs straight on after a URL, and is part of one only where a segment starts.
            _ if is_han(c) && before.is_ascii() && !"/=#-_(".contains(before) => break,
            _ if !c.is_ascii_graphic() && !c.is_alphanumeric() => break,
            _ => {}
        }
        if !".,;:!?'_~(".contains(c) {
            end = head + at + c.len_utf8();
        }
        before = c;
    }
    (end > head).then(|| &text[end..])
}

/// The length of the `github.com/` that `text` starts with. `Fly.io/Render` is two products.
fn bare_host(text: &str) -> Option<usize> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b".-".contains(byte);
    let (host, rest) = text.split_at(text.bytes().take(MAX_WORD).take_while(is_part).count());
    let (name, ending) = host.rsplit_once('.').filter(|_| rest.starts_with('/'))?;
    let is_host = name.starts_with(char::is_alphanumeric)
        && DOMAINS.split(' ').any(|domain| domain == ending)
        && (matches!(ending, "com" | "org") || !name.contains(char::is_uppercase));
    let is_registry =
        name.starts_with("registry") || REGISTRIES.split(' ').any(|registry| registry == host);
    (is_host && !is_registry).then_some(host.len() + 1)
}
