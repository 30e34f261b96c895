//! From scores to hits: rank flows from notes through links to passages.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::best;
use super::direct::Direct;
use super::graph::{Arrival, Graph};
use super::walk::{Flow, walk};
use crate::recall::index::{NoteId, PassageId};
use crate::recall::{Library, scan};

const SEEDS: usize = 10;
/// The power that turns a direct score into a seed's share, so that weak hits spread little.
const SHARPNESS: i32 = 3;
/// What flowed in is set against the best seed's share, raised to a power and weighted.
const FLOW_POWER: f64 = 0.6;
const FLOW_WEIGHT: f64 = 2.0;
/// Another note is likelier to add something than another passage of the same one.
const FURTHER_PASSAGE: f64 = 0.6;
/// How many passages are looked at for each that is wanted, since some prove out of date.
const SPARE: usize = 16;

#[derive(Serialize)]
pub(crate) struct Hit {
    pub path: String,
    pub heading: String,
    pub text: String,
    pub score: f64,
    /// How the searches found it, if they did.
    pub why: Vec<String>,
    /// The link that led to it, if one did.
    pub link: Option<String>,
}

/// What is wanted of a search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// The passages that are worth a model's attention.
    Passages,
    /// The best passage of each note, down to the weakest hit.
    Notes,
}

pub(super) struct Ranking<'a> {
    library: &'a Library,
    graph: Graph<'a>,
    direct: Direct,
    /// The path of each note that was looked at, if it may still be quoted.
    paths: BTreeMap<NoteId, Option<String>>,
}

impl<'a> Ranking<'a> {
    pub(super) fn new(library: &'a Library, graph: Graph<'a>, direct: Direct) -> Self {
        Self { library, graph, direct, paths: BTreeMap::new() }
    }

    /// The index may lag behind the disk and the config, and what it holds then must not get out.
    fn path(&mut self, note: NoteId) -> Result<Option<String>> {
        if !self.paths.contains_key(&note) {
            let (path, stamp) = self.graph.index.file(note)?;
            let file = Path::new(&path);
            let is_current = scan::is_unchanged(file, stamp) && self.library.scope.admits(file);
            self.paths.insert(note, is_current.then_some(path));
        }
        Ok(self.paths.get(&note).cloned().flatten())
    }

    /// The best direct hits, each of another note.
    fn seeds(&mut self, most: usize) -> Result<Vec<(PassageId, f64)>> {
        let mut seeds: Vec<(PassageId, f64)> = Vec::new();
        let all = self.direct.scores.iter().map(|(passage, score)| (*passage, *score));
        for (passage, score) in best(all, most.saturating_mul(SPARE)) {
            let is_new = seeds.iter().all(|(seed, _)| seed.note() != passage.note());
            if seeds.len() < most && is_new && self.path(passage.note())?.is_some() {
                seeds.push((passage, score));
            }
        }
        Ok(seeds)
    }

    pub(super) fn hits(mut self, wanted: Wanted) -> Result<Vec<Hit>> {
        let settings = &self.library.settings;
        let (least, count) = (settings.min_score.0, settings.passages.get());
        let seeds = self.seeds(SEEDS.max(count))?;
        let [(pinned, top), ..] = seeds[..] else { return Ok(Vec::new()) };
        let total: f64 = seeds.iter().map(|(_, score)| score.powi(SHARPNESS)).sum();
        let share = |score: f64| score.powi(SHARPNESS) / total;
        let shares = seeds.iter().map(|(passage, score)| (passage.note(), share(*score))).collect();
        let mut walk = walk(&shares, least, |note| match self.path(note)? {
            Some(_) => self.graph.edges(self.direct.best_of(note)),
            None => Ok(Vec::new()),
        })?;

        let is_kept = |note: NoteId| walk.ranks.get(&note).is_some_and(|rank| *rank > least);
        walk.flows.retain(|flow| is_kept(flow.edge.to));
        walk.flows.truncate(settings.links);
        // For each note, the largest flow picks the passage that gets them all.
        let mut inflows: BTreeMap<NoteId, (&Flow<Arrival>, f64)> = BTreeMap::new();
        for flow in &walk.flows {
            inflows.entry(flow.edge.to).or_insert((flow, 0.0)).1 += flow.amount;
        }
        let is_shown = |note| wanted == Wanted::Notes || is_kept(note) || note == pinned.note();
        let notes: BTreeSet<_> = shares.keys().chain(inflows.keys()).copied().collect();
        let mut scores = self.direct.scores.clone();
        scores.retain(|passage, _| notes.contains(&passage.note()) && is_shown(passage.note()));
        let mut links = BTreeMap::new();
        for (note, (flow, amount)) in inflows {
            let own = self.direct.best_of(note);
            let is_seed = seeds.iter().any(|(seed, score)| *seed == own && share(*score) > amount);
            let passage = flow.edge.way.passage.filter(|_| !is_seed).unwrap_or(own);
            let gain = top * FLOW_WEIGHT * (amount / share(top)).powf(FLOW_POWER);
            let direct = |passage| self.direct.scores.get(&passage).copied().unwrap_or(0.0);
            scores.insert(passage, direct(own) + gain);
            links.extend((!is_seed).then_some((passage, flow)));
        }
        // Spreading must not unseat the best direct hit.
        let highest = scores.values().fold(top, |highest, score| score.max(highest));
        scores.insert(pinned, highest * 1.001);

        let mut hits = Vec::new();
        for (passage, score) in diversified(scores, wanted) {
            if hits.len() < count {
                hits.extend(self.hit(
                    passage,
                    score / (highest * 1.001),
                    links.get(&passage).copied(),
                )?);
            }
        }
        Ok(hits)
    }

    fn hit(
        &mut self,
        passage: PassageId,
        score: f64,
        flow: Option<&Flow<Arrival>>,
    ) -> Result<Option<Hit>> {
        let Some(path) = self.path(passage.note())? else { return Ok(None) };
        let (heading, text) = self.graph.index.passage(passage)?;
        let held = self.graph.matches.terms.iter().filter(|term| term.is_in(passage));
        let held = Vec::from_iter(held.map(|term| &*term.text));
        let reasons = self.direct.reasons.get(&passage.note()).into_iter().flatten();
        let mut why: Vec<_> = reasons.map(ToString::to_string).collect();
        why.extend((!held.is_empty()).then(|| format!("holds {}", held.join(", "))));
        let source = flow.map(|flow| self.path(flow.from)).transpose()?.flatten();
        let link = flow.zip(source).map(|(flow, source)| flow.edge.way.tie.describe(&source));
        // A key may have been added to `.env` since the note was indexed.
        let mask = |text: &str| self.library.credentials.redact(text);
        Ok(Some(Hit {
            path: mask(&path),
            heading: mask(&heading),
            text: mask(&text),
            score: (score * 1e4).round() / 1e4,
            why,
            link: link.as_deref().map(mask),
        }))
    }
}

/// Best first, with each further passage of a note worth less, or left out.
fn diversified(scores: BTreeMap<PassageId, f64>, wanted: Wanted) -> Vec<(PassageId, f64)> {
    let mut taken: BTreeMap<NoteId, i32> = BTreeMap::new();
    let discounted = best(scores, usize::MAX).into_iter().filter_map(|(passage, score)| {
        let before = *taken.entry(passage.note()).and_modify(|count| *count += 1).or_insert(0);
        (before == 0 || wanted == Wanted::Passages)
            .then(|| (passage, score * FURTHER_PASSAGE.powi(before)))
    });
    best(discounted, usize::MAX)
}
