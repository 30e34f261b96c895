//! Every word that a source can put into the block.
//!
//! A source's text only ever selects one of these constants. It is never copied.

pub type Word = &'static str;
pub type Words = &'static [Word];

pub const AVAILABILITY: Words = &["available", "busy", "do-not-disturb", "idle", "away"];
pub const ACTIVITY: Words = &[
    "working",
    "meeting",
    "studying",
    "gaming",
    "media",
    "social",
    "travelling",
    "resting",
    "idle",
];

pub(crate) const INNER: [&str; 4] = ["mood", "energy", "focus", "stress"];
pub(crate) const ORDINAL: Word = "ordinal";
pub(crate) const CATEGORICAL: Word = "categorical";
pub(crate) const VALUE_KIND: Words = &[ORDINAL, CATEGORICAL];
pub(crate) const DIRECT: Word = "direct";
pub(crate) const EVIDENCE: Words = &[DIRECT, "inferred", "none"];

pub(crate) const LOW: Word = "low";
pub const HIGH: Word = "high";
pub const LEVEL: Words = &[LOW, "medium", HIGH];
pub const MOOD: Words = &[LOW, "neutral", HIGH, "positive", "negative", "calm", "tense"];

pub const TONE: Words = &["neutral", "gentle", "warm", "direct", "upbeat"];
pub const VERBOSITY: Words = &["brief", "normal", "detailed"];
pub(crate) const NO_ACTION: Word = "none";
pub const ACTION: Words = &[NO_ACTION, "offer-rest", "reduce-load", "suggest-break"];

pub const PHONE_SOURCE: Words = &["companion", "adb", "none"];
pub const MOTION: Words = &["still", "moving", "walking", "running", "cycling", "vehicle"];

pub fn find(words: Words, text: &str) -> Option<Word> {
    let text = normalise(text);
    words.iter().copied().find(|word| *word == text)
}

/// A word is the same in any letter case, and with `_` or a space for `-`.
pub(super) fn normalise(text: &str) -> String {
    text.trim().to_lowercase().replace(['_', ' '], "-")
}
