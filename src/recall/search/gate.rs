//! Whether a message is about the notes at all. Most messages are not.

use anyhow::Result;

use super::matches::{Matches, Term, totals};
use super::{Naming, best};
use crate::recall::index::Index;
use crate::recall::words::{self, Word, is_filler, is_unspaced_word};

/// How much of a sentence a one-word name must be, if it has no capital to set it apart.
const PROPER_NAME_SHARE: f64 = 1.0 / 3.0;
const COMMON_NAME_SHARE: f64 = 0.5;
/// How much of a sentence a passage must hold. Without this, any long message would find one.
const COVERED_SHARE: f64 = 0.4;
const MAX_SENTENCES: usize = 16;
const PASSAGES_TRIED: usize = 5;

pub(super) struct Gate<'a> {
    pub index: &'a Index,
    pub words: &'a [Word<'a>],
    pub matches: &'a Matches,
}

impl Gate<'_> {
    /// Each sentence is tried alone too, so that courtesies round a question do not drown it.
    fn parts(&self) -> Vec<Vec<&Term>> {
        let parts = words::parts(self.words).map(|part| telling(self.matches.of(part)));
        let mut parts: Vec<_> = parts.collect();
        if parts.len() > MAX_SENTENCES {
            parts.drain(MAX_SENTENCES / 2..parts.len() - MAX_SENTENCES / 2);
        }
        parts
    }

    /// Whether the message means the name that it holds.
    pub(super) fn is_meant(&self, naming: &Naming) -> bool {
        let Naming { mention, is_common, .. } = naming;
        let is_stranger = |word: &Word| {
            let is_unknown = |term: &Term| term.text == word.folded && !term.is_known;
            word.is_capitalised && word.carries_on() && self.matches.terms.iter().any(is_unknown)
        };
        if mention.is_long() {
            return true;
        }
        // Another person with the same first name.
        if mention.followed_by.is_some_and(is_stranger) {
            return false;
        }
        if mention.words.iter().any(Word::looks_like_a_name)
            || mention.is_capitalised() && !is_common
        {
            return true;
        }
        let own = self.matches.of(mention.words);
        let needed = if *is_common { COMMON_NAME_SHARE } else { PROPER_NAME_SHARE };
        self.parts()
            .iter()
            .any(|terms| share(terms, |term| own.iter().any(|it| it.is_form_of(term))) >= needed)
    }

    /// Whether a word with a capital, such as a surname, is part of the name of very few notes.
    pub(super) fn holds_part_of_a_name(&self) -> Result<bool> {
        for phrase in words::phrases(self.words) {
            let terms = self.matches.of(phrase);
            let is_rare = |term: &&Term| {
                term.rarity >= self.matches.rarity(12).max(self.matches.rarity(1) / 2.0)
            };
            if !terms.iter().any(is_rare) {
                continue;
            }
            let all = Vec::from_iter(terms.iter().map(|term| format!("\"{}\"", term.text)));
            // Several words together are a name wherever they stand.
            let query = match &all[..] {
                [one] => format!("label: {one}"),
                _ => format!("\"{}\"", words::key_of(phrase)),
            };
            if !self.index.matching(&query, 1)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the nearest passage in meaning is nearer than the nearest of so many is by chance.
    pub(super) fn is_near(&self, nearness: f64) -> bool {
        nearness >= 0.36 + 0.04 * self.matches.size.log10()
    }

    /// Whether one passage holds enough of one sentence, and dwells on it. The more passages there
    /// are, the more words can come together by chance.
    pub(super) fn is_covered(&self) -> bool {
        let needed = (1.45 * self.matches.size.log10()).clamp(1.2, 3.7);
        self.parts().iter().any(|terms| {
            let covers = |(passage, _)| {
                let held = Vec::from_iter(terms.iter().filter_map(|term| term.stress_in(passage)));
                held.len() >= terms.len().min(2)
                    && held.iter().sum::<f64>() >= needed
                    && share(terms, |term| term.is_in(passage)) >= COVERED_SHARE
            };
            best(totals(terms.iter().copied()), PASSAGES_TRIED).into_iter().any(covers)
        })
    }
}

/// Without fillers, and with one form of each word.
fn telling(terms: Vec<&Term>) -> Vec<&Term> {
    let mut kept: Vec<&Term> = Vec::new();
    for term in terms {
        if !is_filler(&term.text) && !kept.iter().any(|it| it.is_form_of(term)) {
            kept.push(term);
        }
    }
    kept
}

fn share(terms: &[&Term], is_held: impl Fn(&Term) -> bool) -> f64 {
    let (held, missed): (Vec<&Term>, Vec<_>) = terms.iter().partition(|term| is_held(term));
    let overlaps = |pair: &Term| held.iter().any(|it| it.text.contains(|c| pair.text.contains(c)));
    // Half of all pairs of Chinese characters straddle two words, and are missed for that reason alone.
    let lack = |term: &&Term| match is_unspaced_word(&term.text) {
        true if overlaps(term) => 0.0,
        true if !term.is_known => term.rarity / 4.0,
        _ => term.rarity,
    };
    let weight: f64 = held.iter().map(|term| term.rarity).sum();
    weight / (weight + missed.iter().map(lack).sum::<f64>()).max(f64::MIN_POSITIVE)
}
