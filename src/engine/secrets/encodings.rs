//! Undoing the simple encodings that a value can travel in.
//!
//! The text is decoded rather than the credentials encoded: a call is short and the keys are many.

use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Percent,
    /// As JSON and the shell escape a character.
    Backslash,
    Reversed,
    /// Either alphabet, after skipping this many digits.
    Base64(usize),
    /// Either case, after skipping this many digits.
    Hex(usize),
}

use Encoding::{Backslash, Base64, Hex, Percent, Reversed};

/// Each with the byte that gives it away. What they escape may be in a disguise as well.
pub(super) const ESCAPES: [(u8, Encoding); 2] = [(b'%', Percent), (b'\\', Backslash)];

/// Where encoded data starts is unknown, so every alignment is tried.
pub(super) const DISGUISES: [Encoding; 7] =
    [Reversed, Base64(0), Base64(1), Base64(2), Base64(3), Hex(0), Hex(1)];

impl Encoding {
    pub(crate) fn decode(self, text: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(text.len());
        self.each_byte(text, |byte, _| bytes.push(byte));
        bytes
    }

    /// The parts of `text` that these parts of its decoded form came from.
    pub(crate) fn trace<'a>(self, text: &[u8], parts: impl Iterator<Item = &'a mut Range<usize>>) {
        let mut sources = Vec::new();
        self.each_byte(text, |_, source| sources.push(source));
        for part in parts {
            if let (Some(first), Some(last)) = (sources.get(part.start), sources.get(part.end - 1))
            {
                *part = first.start.min(last.start)..first.end.max(last.end);
            }
        }
    }

    fn each_byte(self, text: &[u8], mut emit: impl FnMut(u8, Range<usize>)) {
        let bytes = text.iter().copied().enumerate();
        match self {
            Percent => unescape(text, percent, emit),
            Backslash => unescape(text, backslash, emit),
            Reversed => bytes.rev().for_each(|(at, byte)| emit(byte, at..at + 1)),
            Base64(skipped) => {
                let digits = bytes.filter_map(|(at, byte)| Some((at, base64_digit(byte)?)));
                pack(digits.skip(skipped), 6, emit);
            }
            Hex(skipped) => {
                let digits = bytes
                    .filter(|&(at, byte)| byte != b'0' || text.get(at + 1) != Some(&b'x'))
                    .filter_map(|(at, byte)| Some((at, hex_digit(byte)?)));
                pack(digits.skip(skipped), 4, emit);
            }
        }
    }
}

/// Joins digits of `width` bits into bytes. What lay between the digits, such as line breaks,
/// colons or `\x`, is already gone.
fn pack(
    digits: impl Iterator<Item = (usize, u8)>,
    width: u32,
    mut emit: impl FnMut(u8, Range<usize>),
) {
    let (mut bits, mut count, mut previous) = (0_u32, 0, 0);
    for (at, digit) in digits {
        bits = bits << width | u32::from(digit);
        count += width;
        if count >= 8 {
            count -= 8;
            emit((bits >> count) as u8, previous..at + 1);
        }
        previous = at;
    }
}

/// `escape` gives the byte that the start of a text stands for, and how long that start is.
fn unescape(
    text: &[u8],
    escape: impl Fn(&[u8]) -> Option<(u8, usize)>,
    mut emit: impl FnMut(u8, Range<usize>),
) {
    let mut at = 0;
    while let Some(rest @ [first, ..]) = text.get(at..) {
        let (byte, length) = escape(rest).unwrap_or((*first, 1));
        emit(byte, at..at + length);
        at += length;
    }
}

fn percent(text: &[u8]) -> Option<(u8, usize)> {
    let [b'%', high, low, ..] = *text else { return None };
    Some((hex_digit(high)? << 4 | hex_digit(low)?, 3))
}

fn backslash(text: &[u8]) -> Option<(u8, usize)> {
    match *text {
        [b'\\', b'u', b'0', b'0', high, low, ..] => {
            Some((hex_digit(high)? << 4 | hex_digit(low)?, 6))
        }
        [b'\\', b'n', ..] => Some((b'\n', 2)),
        [b'\\', b'r', ..] => Some((b'\r', 2)),
        [b'\\', sign, ..] if !sign.is_ascii_alphanumeric() => Some((sign, 2)),
        _ => None,
    }
}

fn hex_digit(byte: u8) -> Option<u8> {
    char::from(byte).to_digit(16).map(|digit| digit as u8)
}

fn base64_digit(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' | b'-' => Some(62),
        b'/' | b'_' => Some(63),
        _ => None,
    }
}
