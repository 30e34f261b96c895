//! The credentials in Hermes's `.env`, and finding them in text.

use std::fmt;
use std::ops::Range;

use super::encodings::{DISGUISES, Encoding};
use super::{dotenv, values};
use crate::engine::value::Value;

const FILTER_BITS: u32 = 14;

/// The default holds none, and still redacts by shape.
#[derive(Default)]
pub struct Credentials {
    /// Sorted by tail.
    secrets: Vec<Secret>,
    /// One bit for each hashed tail, which rules out nearly every position of a text.
    filter: Vec<u64>,
}

struct Secret {
    /// The last eight bytes. The first ones would not do: a provider's keys all start alike.
    tail: u64,
    name: Box<str>,
    value: Box<[u8]>,
}

impl Credentials {
    pub fn none() -> &'static Self {
        static NONE: Credentials = Credentials { secrets: Vec::new(), filter: Vec::new() };
        &NONE
    }

    /// The credentials in the texts of some `.env` files.
    pub fn parse<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut secrets = Vec::new();
        for (name, value) in texts.into_iter().flat_map(dotenv::parse) {
            for part in values::secret_parts(name, &value) {
                secrets.extend(Secret::new(name, part.as_bytes()));
                if part.contains(' ') {
                    secrets.extend(Secret::new(name, part.replace(' ', "+").as_bytes()));
                }
                if part.contains('%') {
                    secrets.extend(Secret::new(name, &Encoding::Percent.decode(part.as_bytes())));
                }
            }
        }
        secrets.sort_by_key(|secret| secret.tail);
        let mut filter = vec![0; (1 << FILTER_BITS) / 64];
        for (word, bit) in secrets.iter().map(|secret| slot(secret.tail)) {
            filter.get_mut(word).into_iter().for_each(|word| *word |= bit);
        }
        Self { secrets, filter }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    /// Whether the variable `name` holds a credential, as `DATABASE_URL` may without saying so.
    pub fn holds(&self, name: &str) -> bool {
        self.secrets.iter().any(|secret| *secret.name == *name)
    }

    /// The name of a key whose value `text` carries: plain, reversed, percent-encoded, in hex, or
    /// in base64 of either alphabet at any alignment. Give it a string itself, not its JSON.
    pub fn find_in(&self, text: &str) -> Option<&str> {
        self.search(text).1
    }

    pub(crate) fn find_in_value(&self, value: &Value) -> Option<&str> {
        self.find_in(value.marked())
    }

    /// Where `text` carries a credential, and the name of the first one found.
    pub(super) fn search(&self, text: &str) -> (Vec<Range<usize>>, Option<&str>) {
        let (text, mut name) = (text.as_bytes(), None);
        if self.secrets.is_empty() || text.len() < values::MIN_BYTES {
            return (Vec::new(), None);
        }
        let mut spans = self.disguised(text, &mut name);
        let unescaped = text.contains(&b'%').then(|| Encoding::Percent.decode(text));
        if let Some(unescaped) = unescaped.filter(|unescaped| unescaped.len() < text.len()) {
            let mut found = self.disguised(&unescaped, &mut name);
            Encoding::Percent.trace(text, &mut found);
            spans.append(&mut found);
        }
        (spans, name)
    }

    /// Where `text` carries a credential in no encoding at all.
    pub(super) fn written_out(&self, text: &str) -> Vec<Range<usize>> {
        self.plain(text.as_bytes(), &mut None)
    }

    fn disguised<'a>(&'a self, text: &[u8], name: &mut Option<&'a str>) -> Vec<Range<usize>> {
        let mut spans = self.plain(text, name);
        for encoding in DISGUISES {
            let mut found = self.plain(&encoding.decode(text), name);
            encoding.trace(text, &mut found);
            spans.append(&mut found);
        }
        spans
    }

    fn plain<'a>(&'a self, text: &[u8], name: &mut Option<&'a str>) -> Vec<Range<usize>> {
        let (mut spans, mut tail) = (Vec::new(), 0);
        for (end, &byte) in (1..).zip(text) {
            tail = tail << 8 | u64::from(byte);
            let (word, bit) = slot(tail);
            if self.filter.get(word).is_some_and(|word| word & bit != 0)
                && let Some(secret) = self.ending(text.split_at(end).0, tail)
            {
                name.get_or_insert(&secret.name);
                spans.push(end - secret.value.len()..end);
            }
        }
        spans
    }

    /// The longest credential that `text` ends with.
    fn ending(&self, text: &[u8], tail: u64) -> Option<&Secret> {
        let first = self.secrets.partition_point(|secret| secret.tail < tail);
        let alike = self.secrets.iter().skip(first).take_while(|secret| secret.tail == tail);
        alike
            .filter(|secret| text.ends_with(&secret.value))
            .min_by_key(|secret| text.len() - secret.value.len())
    }
}

impl Secret {
    fn new(name: &str, value: &[u8]) -> Option<Self> {
        let tail = u64::from_be_bytes(*value.last_chunk()?);
        Some(Self { tail, name: name.into(), value: value.into() })
    }
}

/// The word and the bit of the filter that stand for `tail`, by Fibonacci hashing.
fn slot(tail: u64) -> (usize, u64) {
    let hash = tail.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - FILTER_BITS);
    (hash as usize / 64, 1 << (hash % 64))
}

/// Names only, so that no value can reach a message.
impl fmt::Debug for Credentials {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_set().entries(self.secrets.iter().map(|secret| &secret.name)).finish()
    }
}
