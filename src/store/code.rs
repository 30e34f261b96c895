//! Short names for records, which the owner types.

use std::hash::{BuildHasher, RandomState};

/// No `0` or `o`, no `1`, `i` or `l`: a code is often typed from another screen.
const CODE_ALPHABET: &[u8] = b"23456789abcdefghjkmnpqrstuvwxyz";
const CODE_LENGTH: usize = 8;

/// A code only names a record. It is no secret, and knowing it grants nothing.
pub(crate) fn new_code() -> String {
    let random = RandomState::new();
    (0..CODE_LENGTH)
        .filter_map(|place| {
            CODE_ALPHABET.get(random.hash_one(place) as usize % CODE_ALPHABET.len())
        })
        .map(|&byte| char::from(byte))
        .collect()
}
