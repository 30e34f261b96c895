//! Text as people save it, and text that is safe to show them.

pub mod spelling;
pub mod toml;

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};

/// Decodes a saved file: UTF-8 or UTF-16, without its byte order mark, with `\n` line ends.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String> {
    let text = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).or_else(|error| {
            let valid = error.as_bytes().iter().take(error.utf8_error().valid_up_to());
            let line = valid.filter(|&&byte| byte == b'\n').count() + 1;
            bail!("line {line} is not UTF-8; save the file as UTF-8")
        })?,
    };
    if !text.starts_with('\u{feff}') && !text.contains('\r') {
        return Ok(text);
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// `text` as the editor that saved `model` would save it: the way back from [`decode`].
pub(crate) fn encode_like(model: &[u8], text: &str) -> Vec<u8> {
    let text = match (model.contains(&b'\r'), model.contains(&b'\n')) {
        (true, true) => text.replace('\n', "\r\n"),
        (true, false) => text.replace('\n', "\r"),
        (false, _) => text.into(),
    };
    let marked = format!("\u{feff}{text}");
    match model {
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked.into(),
        _ => text.into(),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, odd) = bytes.as_chunks();
    let text: Option<String> =
        char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect();
    text.filter(|_| odd.is_empty()).context("it is broken UTF-16; save the file as UTF-8")
}

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Python writes `NaN` and `Infinity` bare, which is not JSON. They become null.
pub(crate) fn without_bare_constants(mut rest: &[u8]) -> Vec<u8> {
    const CONSTANTS: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];
    let mut strict = Vec::with_capacity(rest.len());
    let (mut in_string, mut escaped) = (false, false);
    while let Some((&byte, tail)) = rest.split_first() {
        if !in_string
            && let Some(after) = CONSTANTS.iter().find_map(|name| rest.strip_prefix(*name))
        {
            strict.extend(b"null");
            rest = after;
            continue;
        }
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        strict.push(byte);
        rest = tail;
    }
    strict
}

/// Spells out every character that could steer a terminal or hide text. Newlines and tabs stay.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    spell_hidden(text, |c| c.escape_default().to_string())
}

/// The same JSON, with the characters that [`printable`] spells out written as `\u` escapes.
pub(crate) fn printable_json(json: &str) -> Cow<'_, str> {
    spell_hidden(json, |c| {
        c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

fn spell_hidden(text: &str, spell: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_hidden(c) { spell(c) } else { c.to_string() })
        .collect::<String>()
        .into()
}

/// [`printable`] text on a single line, cut to `most` characters.
pub(crate) fn one_line(text: &str, most: usize) -> String {
    printable(&shorten(text, most)).replace('\n', "\\n").replace('\t', " ")
}

/// At most `most` characters, then an ellipsis if anything was cut.
pub(crate) fn shorten(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e01ef}')
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word = shorten(word, 100).to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// What follows a complaint about `word`, if it looks like one of the `candidates`.
pub fn hint<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, candidates).map(|nearest| format!("; did you mean `{nearest}`?"))
}

/// `word` as it is typed into a shell. No quoting can carry a NUL, and no path or id holds one.
pub fn quoted(word: &str) -> Cow<'_, str> {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default()
}

/// A size such as `64 MiB` or `1.5g`. Every unit is a power of 1024, as Docker has it.
pub(crate) fn size_in_bytes(text: &str) -> Option<u64> {
    let text = text.to_lowercase();
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
    let (power, _) = (0..).zip(["", "k", "m", "g", "t"]).find(|(_, known)| *known == unit)?;
    let amount = amount.trim_end().parse().ok().filter(|amount: &f64| *amount >= 0.0)?;
    Some((amount * 1024_f64.powi(power)) as u64)
}

/// A string as it is, and any other value as JSON.
pub(crate) fn of_json(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Whether `text` matches `pattern`, in which `*` stands for any run of characters.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    // Nearly all of the many patterns that a name is held against fail here.
    if !pattern.starts_with('*') && pattern.bytes().next() != text.bytes().next() {
        return false;
    }
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let inner = text.strip_prefix(head).and_then(|rest| rest.strip_suffix(last));
    inner.is_some_and(|inner| {
        middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    })
}

/// A fixed-length name for `text`, so that nothing from an event is ever used as a path.
pub fn digest(text: impl AsRef<[u8]>) -> String {
    let first =
        Sha256::digest(text).iter().take(16).fold(0, |sum, &byte| sum << 8 | u128::from(byte));
    format!("{first:032x}")
}

/// The line and column of a byte offset, both counted from 1.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = text.char_indices().take_while(|(at, _)| *at < offset);
    before.fold(
        (1, 1),
        |(line, column), (_, c)| if c == '\n' { (line + 1, 1) } else { (line, column + 1) },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let utf16 = "\u{feff}a\r\né\r\n".encode_utf16();
        let little = utf16.clone().flat_map(u16::to_le_bytes).collect();
        let big = utf16.flat_map(u16::to_be_bytes).collect();
        for bytes in [little, big, "\u{feff}a\né\n".into(), "a\ré\r".into()] {
            assert_eq!(decode(bytes).unwrap(), "a\né\n");
        }
        assert!(decode(b"a\n\xe9".into()).unwrap_err().to_string().contains("line 2"));
    }

    #[test]
    fn escapes_and_direction_marks_are_spelt_out() {
        assert_eq!(printable("a\x1b[2J\u{202e}\r修\n"), "a\\u{1b}[2J\\u{202e}\\r修\n");
        assert_eq!(one_line("ab\ncdef", 4), "ab\\nc…");
    }

    #[test]
    fn wildcards_match_whole_text() {
        assert!(wildcard("mcp__*__read*", "mcp__fs__read_file"));
        assert!(wildcard("*", ""));
        assert!(!wildcard("ab*ba", "aba"));
        assert!(!wildcard("read", "read_file"));
    }
}
