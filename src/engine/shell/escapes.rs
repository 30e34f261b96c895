//! Backslash escapes, as in `$'…'` and `printf`.

use std::iter::Peekable;
use std::str::Chars;

use crate::engine::text::spelling;
use crate::engine::value::marks::map_known;

pub(crate) fn decode(marked: &str) -> String {
    map_known(marked, decode_known)
}

fn decode_known(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    let push =
        |bytes: &mut Vec<u8>, c: char| bytes.extend(&*spelling::bytes(c.encode_utf8(&mut [0; 4])));
    while let Some(c) = chars.next() {
        if c != '\\' {
            push(&mut bytes, c);
        } else if let Some(code) = number(&mut chars, 8, 3) {
            bytes.push(code as u8);
        } else {
            match chars.next() {
                Some('a') => bytes.push(0x07),
                Some('b') => bytes.push(0x08),
                Some('e' | 'E') => bytes.push(0x1b),
                Some('f') => bytes.push(0x0c),
                Some('n') => bytes.push(b'\n'),
                Some('r') => bytes.push(b'\r'),
                Some('t') => bytes.push(b'\t'),
                Some('v') => bytes.push(0x0b),
                Some('c') => bytes.extend(chars.next().map(|c| c as u8 & 0x1f)),
                Some(c @ ('\\' | '\'' | '"' | '?')) => push(&mut bytes, c),
                Some('x') if let Some(code) = number(&mut chars, 16, 2) => bytes.push(code as u8),
                Some(c @ ('u' | 'U'))
                    if let Some(code) = number(&mut chars, 16, if c == 'u' { 4 } else { 8 }) =>
                {
                    let named = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                    bytes.extend(named.encode_utf8(&mut [0; 4]).bytes());
                }
                other => ['\\'].into_iter().chain(other).for_each(|c| push(&mut bytes, c)),
            }
        }
    }
    bytes
}

fn number(chars: &mut Peekable<Chars>, radix: u32, most_digits: usize) -> Option<u32> {
    let digits = std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix));
    digits.take(most_digits).reduce(|sum, digit| sum * radix + digit)
}

/// `word` in single quotes, whatever it holds.
pub fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
