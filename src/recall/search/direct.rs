//! What the searches found, as one score for each passage. They are merged before the walk,
//! because merging finished rankings does harm.

use std::collections::BTreeMap;

use anyhow::Result;

use super::best;
use super::graph::CROWD;
use super::matches::{Matches, totals};
use crate::recall::index::{Index, NoteId, PassageId};
use crate::recall::names::Mention;
use crate::recall::note::Kind;
use crate::recall::words::{self, Word, is_unspaced_word};

/// What each source adds, where the best hit of the text search has 1.
const NAME: f64 = 1.5;
const PHRASE: f64 = 0.6;
const MEANING: f64 = 1.5;
const COMMAND: f64 = 1.2;
/// What a filler counts, where any other word counts 1.
const FILLER: f64 = 0.4;
/// The nearest passages count by how far they stand out from this one.
const MEANING_FLOOR: usize = 30;
const USES_COUNTED: usize = 100;

/// A name in the message, and the notes that have it.
pub(super) struct Naming<'a> {
    pub mention: Mention<'a>,
    pub notes: Vec<NoteId>,
    /// Its own note, or the others, mostly write it as an ordinary word.
    pub is_common: bool,
}

impl<'a> Naming<'a> {
    pub(super) fn new(index: &Index, mention: Mention<'a>) -> Result<Self> {
        let named = index.named(&mention.key, CROWD)?;
        let uses = |kinds| index.holders(&mention.key, kinds, USES_COUNTED).map(|all| all.len());
        let is_common = named.iter().any(|it| it.is_common)
            || uses([Kind::Word; 2])? > 1 + uses([Kind::Link, Kind::Mention])?;
        Ok(Self { mention, notes: named.iter().map(|it| it.note).collect(), is_common })
    }
}

#[derive(Default)]
pub(super) struct Direct {
    pub scores: BTreeMap<PassageId, f64>,
    /// Why a note was found, beside the words that it holds.
    pub reasons: BTreeMap<NoteId, Vec<&'static str>>,
}

impl Direct {
    pub(super) fn from_text(matches: &Matches) -> Self {
        let mut direct = Self { scores: totals(&matches.terms), ..Self::default() };
        // "When" and "why" find no passage, but they choose between those on one subject.
        for (passage, score) in totals(&matches.fillers) {
            direct.scores.entry(passage).and_modify(|total| *total += FILLER * score);
        }
        direct.scale();
        direct
    }

    /// Makes the best score 1.
    pub(super) fn scale(&mut self) {
        let top = self.scores.values().fold(f64::MIN_POSITIVE, |top, score| score.max(top));
        self.scores.values_mut().for_each(|score| *score /= top);
    }

    /// The passage that stands for `note`: its best, or else its first.
    pub(super) fn best_of(&self, note: NoteId) -> PassageId {
        let first = PassageId::first_of(note);
        let own = self.scores.range(first..PassageId::first_of(note + 1)).rev();
        own.max_by(|one, other| one.1.total_cmp(other.1)).map_or(first, |(passage, _)| *passage)
    }

    fn add(&mut self, passage: PassageId, score: f64, reason: Option<&'static str>) {
        *self.scores.entry(passage).or_default() += score;
        if let Some(reason) = reason {
            let reasons = self.reasons.entry(passage.note()).or_default();
            reasons.extend(Some(reason).filter(|reason| !reasons.contains(reason)));
        }
    }

    /// A name counts less if it is made of common words, is not written as one, or is shared.
    pub(super) fn add_name(&mut self, Naming { mention, notes, .. }: &Naming, matches: &Matches) {
        let rarity: f64 = matches.of(mention.words).iter().map(|term| term.rarity).sum();
        let is_plain = mention.words.len() == 1 || !mention.is_capitalised();
        let weight = if is_plain { (rarity / matches.rarity(1)).min(1.0) } else { 1.0 };
        let is_sure =
            mention.is_capitalised() || is_unspaced_word(&mention.key) && mention.is_long();
        let score = NAME * weight * if is_sure { 1.0 } else { 0.5 } / (notes.len() as f64).sqrt();
        for note in notes {
            self.add(self.best_of(*note), score, Some("named"));
        }
    }

    /// The names in the message that are no note's, but that a few passages hold.
    pub(super) fn add_phrases(&mut self, index: &Index, words: &[Word]) -> Result<()> {
        for key in words::phrases(words).map(words::key_of).take(CROWD) {
            let holders = index.holders(&key, [Kind::Phrase; 2], CROWD + 1)?;
            if holders.len() <= CROWD && index.named(&key, 1)?.is_empty() {
                let score = PHRASE / (holders.len() as f64).sqrt();
                holders.iter().for_each(|holder| self.add(holder.passage, score, None));
            }
        }
        Ok(())
    }

    /// Returns how far the nearest passage is on the way from the usual cosine to a perfect one.
    /// Unlike the cosine itself, that means much the same for every model.
    pub(super) fn add_meaning(&mut self, cosines: Vec<(PassageId, f64)>) -> f64 {
        let (count, sum) = (cosines.len() as f64, cosines.iter().map(|it| it.1).sum::<f64>());
        let nearest = best(cosines, MEANING_FLOOR);
        let [(_, top), ..] = nearest[..] else { return 0.0 };
        let floor = nearest.last().filter(|_| nearest.len() > 1).map_or(0.0, |it| it.1);
        for (passage, cosine) in nearest.into_iter().filter(|(_, cosine)| *cosine > floor) {
            let lead = (cosine - floor) / (top - floor);
            self.add(passage, MEANING * lead, (lead > 0.5).then_some("near in meaning"));
        }
        let usual = (sum - top) / (count - 1.0).max(1.0);
        (top - usual) / (1.0 - usual).max(f64::EPSILON)
    }

    pub(super) fn add_listed(&mut self, notes: &[NoteId]) {
        for (rank, note) in (0..).zip(notes) {
            let score = COMMAND * 0.85_f64.powi(rank);
            self.add(self.best_of(*note), score, Some("found by the search command"));
        }
    }
}
