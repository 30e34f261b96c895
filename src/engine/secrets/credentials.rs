//! Known credentials, and finding them in text.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::encodings::{DISGUISES, ESCAPES, Encoding};
use super::{dotenv, values};
use crate::engine::value::Value;

const FILTER_BITS: u32 = 14;

#[derive(Clone, Default)]
pub struct Credentials {
    /// Sorted by tail.
    secrets: Vec<Secret>,
    /// One bit for each hashed tail, which rules out nearly every position of a text.
    filter: Vec<u64>,
}

#[derive(Clone)]
pub(crate) struct Secret {
    /// The last eight bytes. The first ones would not do: a provider's keys all start alike.
    tail: u64,
    pub name: Arc<str>,
    pub origin: Origin,
    value: Arc<[u8]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The host's own key file, whose values the agent never has cause to write out.
    Host,
    /// Another secret file, or the environment.
    Elsewhere,
}

/// Where a text carries which credential.
pub(in crate::engine) type Found<'a> = Vec<(Range<usize>, &'a Secret)>;

impl Credentials {
    pub(crate) fn none() -> &'static Self {
        static NONE: Credentials = Credentials { secrets: Vec::new(), filter: Vec::new() };
        &NONE
    }

    /// The credentials in the texts of the host's `.env` files.
    pub fn parse<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let bindings = texts.into_iter().flat_map(dotenv::parse);
        let secrets = bindings.flat_map(|(name, value)| Secret::in_variable(name, &value));
        Self::default().with(secrets.map(|secret| Secret { origin: Origin::Host, ..secret }))
    }

    /// Of two with the same value, the earlier one names it.
    pub(crate) fn with(&self, more: impl IntoIterator<Item = Secret>) -> Self {
        let mut secrets: Vec<_> = self.secrets.iter().cloned().chain(more).collect();
        secrets.sort_by_key(|secret| secret.tail);
        let mut filter = vec![0; (1 << FILTER_BITS) / 64];
        for (word, bit) in secrets.iter().map(|secret| slot(secret.tail)) {
            filter.get_mut(word).into_iter().for_each(|word| *word |= bit);
        }
        Self { secrets, filter }
    }

    /// Whether the host's variable `name` holds a credential, as `DATABASE_URL` may without saying so.
    pub fn holds(&self, name: &str) -> bool {
        self.secrets.iter().any(|secret| *secret.name == *name && secret.origin == Origin::Host)
    }

    /// The name of a key whose value `text` carries: plain, reversed, escaped, in hex, or in base64
    /// of either alphabet at any alignment.
    pub fn find_in(&self, text: &str) -> Option<&str> {
        self.all_in(text).next().map(|secret| &*secret.name)
    }

    pub(crate) fn all_in<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a Secret> + use<'a> {
        self.search(text).into_iter().map(|(_, secret)| secret)
    }

    pub(crate) fn all_in_value<'a>(
        &'a self,
        value: &Value,
    ) -> impl Iterator<Item = &'a Secret> + use<'a> {
        self.all_in(value.marked())
    }

    pub(in crate::engine) fn search(&self, text: &str) -> Found<'_> {
        let text = text.as_bytes();
        if self.secrets.is_empty() || text.len() < values::MIN_BYTES {
            return Vec::new();
        }
        let mut found = self.disguised(text);
        for (_, encoding) in ESCAPES.into_iter().filter(|(sign, _)| text.contains(sign)) {
            let unescaped = encoding.decode(text);
            if unescaped.len() < text.len() {
                found.extend(traced(self.disguised(&unescaped), encoding, text));
            }
        }
        found
    }

    fn disguised(&self, text: &[u8]) -> Found<'_> {
        let mut found = self.written_out(text);
        for encoding in DISGUISES {
            found.extend(traced(self.written_out(&encoding.decode(text)), encoding, text));
        }
        found
    }

    /// Where `text` carries a credential in no encoding at all.
    fn written_out(&self, text: &[u8]) -> Found<'_> {
        let (mut found, mut tail) = (Vec::new(), 0);
        for (end, &byte) in (1..).zip(text) {
            tail = tail << 8 | u64::from(byte);
            let (word, bit) = slot(tail);
            if self.filter.get(word).is_some_and(|word| word & bit != 0)
                && let Some(secret) = self.ending(text.split_at(end).0, tail)
            {
                found.push((end - secret.value.len()..end, secret));
            }
        }
        found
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

/// What was `found` in the decoded form of `text`, placed in `text` itself.
fn traced<'a>(mut found: Found<'a>, encoding: Encoding, text: &[u8]) -> Found<'a> {
    if !found.is_empty() {
        encoding.trace(text, found.iter_mut().map(|(span, _)| span));
    }
    found
}

impl Secret {
    /// The parts of a variable's value that must not leave.
    pub(crate) fn in_variable(name: &str, value: &str) -> Vec<Self> {
        let parts = values::secret_parts(name, value).into_iter();
        parts.flat_map(|part| Self::spellings(name, part)).collect()
    }

    /// `value`, also as a form field and as a URL would give it up.
    pub(super) fn spellings(name: &str, value: &str) -> impl Iterator<Item = Self> + use<> {
        let in_form = value.contains(' ').then(|| value.replace(' ', "+").into_bytes());
        let in_url = value.contains('%').then(|| Encoding::Percent.decode(value.as_bytes()));
        let name = Arc::<str>::from(name);
        [Some(value.into()), in_form, in_url].into_iter().flatten().filter_map(move |value| {
            let tail = u64::from_be_bytes(*value.last_chunk()?);
            Some(Self { tail, name: name.clone(), origin: Origin::Elsewhere, value: value.into() })
        })
    }

    pub(crate) fn is_written_in(&self, bytes: &[u8]) -> bool {
        memchr::memmem::find(bytes, &self.value).is_some()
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
