//! Text for any bytes, such as a file's name, from which the same bytes come back.
//!
//! A byte that is not UTF-8 is spelt as one of 128 private characters. So are the bytes of those
//! characters themselves and of all above them, which keeps the last plane free for marks.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// A byte from 0x80 up is spelt as this plus its value.
const BASE: u32 = 0xf_ff00;

pub fn spell(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) if is_plain(text) => text.into(),
        _ => {
            let mut spelt = String::with_capacity(bytes.len());
            for chunk in bytes.utf8_chunks() {
                for c in chunk.valid().chars() {
                    match u32::from(c) < BASE + 0x80 {
                        true => spelt.push(c),
                        false => {
                            spelt.extend(c.encode_utf8(&mut [0; 4]).bytes().filter_map(escape))
                        }
                    }
                }
                spelt.extend(chunk.invalid().iter().copied().filter_map(escape));
            }
            spelt.into()
        }
    }
}

pub(crate) fn spell_path(path: impl AsRef<OsStr>) -> String {
    spell(path.as_ref().as_bytes()).into_owned()
}

/// The reverse of [`spell`].
pub fn bytes(spelt: &str) -> Cow<'_, [u8]> {
    if is_plain(spelt) {
        return spelt.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(spelt.len());
    for c in spelt.chars() {
        match u32::from(c).checked_sub(BASE).and_then(|byte| u8::try_from(byte).ok()) {
            Some(byte @ 0x80..) => bytes.push(byte),
            _ => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes.into()
}

pub fn path(spelt: &str) -> PathBuf {
    Path::new(OsStr::from_bytes(&bytes(spelt))).into()
}

/// The one spelling of the same bytes: two escapes put side by side may make up a character.
pub(crate) fn respell(spelt: &str) -> Cow<'_, str> {
    if is_plain(spelt) { spelt.into() } else { spell(&bytes(spelt)).into_owned().into() }
}

/// For people to read, with `\xe9` for a byte that is not UTF-8.
pub fn shown(spelt: &str) -> Cow<'_, str> {
    if is_plain(spelt) {
        return spelt.into();
    }
    let show =
        |chunk: std::str::Utf8Chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    bytes(spelt).utf8_chunks().map(show).collect::<String>().into()
}

fn is_plain(text: &str) -> bool {
    // Every escape and every mark starts with one of these bytes.
    text.is_ascii() || memchr::memchr2(0xf3, 0xf4, text.as_bytes()).is_none()
}

fn escape(byte: u8) -> Option<char> {
    char::from_u32(BASE + u32::from(byte))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_bytes_come_back_and_the_last_plane_stays_free(
            pieces in prop::collection::vec(prop_oneof![
                any::<u8>().prop_map(|byte| vec![byte]),
                "[a\u{fff00}-\u{100200}]".prop_map(String::into_bytes),
            ], 0..12)
        ) {
            let original = pieces.concat();
            let spelt = spell(&original);
            prop_assert_eq!(bytes(&spelt), &original[..]);
            prop_assert!(spelt.chars().all(|c| u32::from(c) < 0x10_0000));
        }
    }

    #[test]
    fn a_stray_byte_is_shown_by_its_number() {
        assert_eq!(shown(&spell(b"caf\xe9 \xf4\x80\x86\x85")), "caf\\xe9 \u{100185}");
    }
}
