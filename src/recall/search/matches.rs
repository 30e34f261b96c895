//! The text search: what each word of a message adds to the score of each passage.
//!
//! BM25 is a sum over words. Keeping its parts apart lets the gate test each sentence alone, and
//! lets the walk prefer notes that hold what the first note lacked.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::recall::index::{Fact, Index, NoteId, PassageId};
use crate::recall::words::{self, Word, is_filler, is_unspaced_word};

const MAX_TERMS: usize = 48;
const MAX_FILLERS: usize = 12;
/// A word in more passages than this says too little to be worth reading them all.
const MAX_PASSAGES_PER_TERM: usize = 3000;
const MAX_PASSAGES_PER_FILLER: usize = 200;
/// How many pairs of word and passage get their exact BM25, from the rarest word on. Each takes a
/// look-up, so in the rest a word counts as if it stood once in a passage of average length.
const MAX_EXACT_SCORES: usize = 1500;
/// A word that no note holds may be the start of one, if it is this long.
const LEAST_PREFIX_BYTES: usize = 5;
const PREFIX_WEIGHT: f64 = 0.5;

pub(super) struct Term {
    pub text: String,
    /// Its inverse document frequency.
    pub rarity: f64,
    /// Whether the passages hold the word itself, and not only a longer one.
    pub is_known: bool,
    /// In the order of the passages.
    scores: Vec<(PassageId, f64)>,
}

impl Term {
    pub(super) fn is_in(&self, passage: PassageId) -> bool {
        self.stress_in(passage).is_some()
    }

    /// 1 if it stands once in a passage of average length, and up to 2.2 if it stands often or in a
    /// heading. `None` if the passage lacks it.
    pub(super) fn stress_in(&self, passage: PassageId) -> Option<f64> {
        let place = self.scores.binary_search_by_key(&passage, |(id, _)| *id).ok();
        self.scores.get(place.filter(|_| self.is_known)?).map(|(_, score)| score / self.rarity)
    }

    /// Whether the stemmer takes them for one word, as it does "day" and "days".
    pub(super) fn is_form_of(&self, other: &Self) -> bool {
        self.text.chars().take(3).eq(other.text.chars().take(3))
            && self.scores.iter().map(|it| it.0).eq(other.scores.iter().map(|it| it.0))
    }

    fn scores_in(&self, note: NoteId) -> &[(PassageId, f64)] {
        let start = |note| self.scores.partition_point(|(id, _)| id.note() < note);
        self.scores.get(start(note)..start(note + 1)).unwrap_or_default()
    }

    fn query(&self) -> String {
        format!("\"{}\"{}", self.text, if self.is_known { "" } else { "*" })
    }

    fn score_exactly(&mut self, index: &Index, size: f64) -> Result<()> {
        let [(_, plain), ..] = self.scores[..] else { return Ok(()) };
        // FTS5 has an inverse frequency of its own, which is zero for half of a small collection.
        let count = self.scores.len() as f64;
        let theirs = Some(((size - count + 0.5) / (count + 0.5)).ln()).filter(|it| *it > 0.0);
        self.scores = index.scored(&self.query())?;
        self.scores.iter_mut().for_each(|(_, score)| *score *= plain / theirs.unwrap_or(1e-6));
        Ok(())
    }
}

pub(super) struct Matches {
    pub terms: Vec<Term>,
    /// Those that few passages hold.
    pub fillers: Vec<Term>,
    /// How many passages there are.
    pub size: f64,
}

impl Matches {
    pub(super) fn find(index: &Index, words: &[Word]) -> Result<Self> {
        let size = index.fact::<u32>(Fact::Passages)?.unwrap_or(0).into();
        let mut matches = Self { terms: Vec::new(), fillers: Vec::new(), size };
        let (telling, fillers) = distinct_terms(words);
        for text in telling {
            matches.terms.push(matches.look_up(index, text, MAX_PASSAGES_PER_TERM)?);
        }
        for text in fillers.into_iter().take(MAX_FILLERS) {
            let term = matches.look_up(index, text, MAX_PASSAGES_PER_FILLER)?;
            if term.is_known && term.scores.len() < MAX_PASSAGES_PER_FILLER {
                matches.fillers.push(term);
            }
        }
        matches.terms.sort_by_key(|term| term.scores.len());
        let mut left = MAX_EXACT_SCORES;
        for term in matches.terms.iter_mut().chain(&mut matches.fillers) {
            if let Some(rest) = left.checked_sub(term.scores.len()) {
                left = rest;
                term.score_exactly(index, size)?;
            }
        }
        Ok(matches)
    }

    fn look_up(&self, index: &Index, text: String, most: usize) -> Result<Term> {
        let mut term = Term { text, rarity: self.rarity(1), is_known: true, scores: Vec::new() };
        let mut passages = index.matching(&term.query(), most)?;
        let mut score = self.rarity(passages.len());
        term.rarity = score;
        if passages.is_empty() {
            term.is_known = false;
            // One Chinese character is indexed only as the start of a pair.
            let is_character = is_unspaced_word(&term.text) && term.text.chars().count() == 1;
            if is_character || term.text.is_ascii() && term.text.len() >= LEAST_PREFIX_BYTES {
                passages = index.matching(&term.query(), most)?;
                score = PREFIX_WEIGHT * self.rarity(passages.len());
            }
        } else if passages.len() == most {
            // Not all were read, and those that were must gain next to nothing by it.
            (term.rarity, score) = (term.rarity / 2.0, 1e-3);
        }
        term.scores = passages.into_iter().map(|passage| (passage, score)).collect();
        Ok(term)
    }

    /// That of a word which this many passages hold.
    pub(super) fn rarity(&self, passages: usize) -> f64 {
        let count = passages.max(1) as f64;
        (1.0 + ((self.size - count).max(0.0) + 0.5) / (count + 0.5)).ln()
    }

    /// The terms that `words` hold.
    pub(super) fn of(&self, words: &[Word]) -> Vec<&Term> {
        let held: BTreeSet<_> = words::terms(words).collect();
        self.terms.iter().filter(|term| held.contains(&*term.text)).collect()
    }

    /// What `note` scores by the words that `other` lacks, in units of one very rare word.
    pub(super) fn beyond(&self, other: PassageId) -> impl Fn(NoteId) -> f64 {
        let lacking: Vec<_> = self.terms.iter().filter(|term| !term.is_in(other)).collect();
        let unit = self.rarity(1);
        move |note| {
            let best =
                |term: &&Term| term.scores_in(note).iter().fold(0.0, |most, it| it.1.max(most));
            lacking.iter().map(best).sum::<f64>() / unit
        }
    }
}

/// Each passage's BM25 for these terms, in the order of the passages.
pub(super) fn totals<'a>(terms: impl IntoIterator<Item = &'a Term>) -> BTreeMap<PassageId, f64> {
    let mut all: Vec<_> = terms.into_iter().flat_map(|term| &term.scores).collect();
    all.sort_by_key(|(passage, _)| *passage);
    let sum =
        |parts: &[&(PassageId, f64)]| Some((parts.first()?.0, parts.iter().map(|it| it.1).sum()));
    all.chunk_by(|one, next| one.0 == next.0).filter_map(sum).collect()
}

/// The words to search for, and the fillers, which stand in for them where there is nothing else.
/// Of a long message, both ends are kept.
fn distinct_terms(words: &[Word]) -> (Vec<String>, Vec<String>) {
    let mut seen = BTreeSet::new();
    let all = words::terms(words).filter(|term| !term.is_empty() && seen.insert(term.clone()));
    let (mut fillers, mut terms): (Vec<_>, Vec<_>) =
        all.map(String::from).partition(|it| is_filler(it));
    if terms.is_empty() {
        terms.append(&mut fillers);
    }
    if terms.len() > MAX_TERMS {
        terms.drain(MAX_TERMS / 2..terms.len() - MAX_TERMS / 2);
    }
    (terms, fillers)
}
