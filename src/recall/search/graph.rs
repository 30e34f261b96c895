//! The edges that leave a note. They are worked out when the walk gets there, so the index holds
//! no graph that an edit could outdate.

use std::collections::BTreeMap;

use anyhow::Result;

use super::matches::Matches;
use super::walk::Edge;
use crate::engine::path::components;
use crate::recall::index::{Holder, Index, NoteId, PassageId};
use crate::recall::note::{Kind, Reference, TRAIL, without_extension};
use crate::recall::words::{composed, key};

/// What is held by more passages than this joins nothing in particular.
pub(super) const CROWD: usize = 30;
const MAX_NAMESAKES: usize = 1000;
const MAX_REFERENCES: usize = 96;
/// A reference counts this much when it is not in the passage that the walk came by.
const ELSEWHERE_IN_THE_NOTE: f64 = 0.4;
/// How much an edge gains if its note holds one rare word of the message that this passage lacks.
const ANSWER_GAIN: f64 = 8.0;
const NAMING: [Kind; 2] = [Kind::Link, Kind::Word];

/// How two notes are joined, seen from the one that is reached.
#[derive(Clone)]
pub(super) enum Tie {
    /// The other note refers to it.
    To(Kind),
    /// It refers to the other note.
    From(Kind),
    /// Both hold this.
    Shared(Reference),
}

/// Where an edge ends.
#[derive(Clone)]
pub(super) struct Arrival {
    /// `None` for the note as a whole.
    pub passage: Option<PassageId>,
    pub tie: Tie,
}

impl Tie {
    fn weight(&self) -> f64 {
        match self {
            Self::To(Kind::Link) => 2.0,
            Self::To(Kind::Mention) => 1.0,
            Self::From(Kind::Link) => 0.4,
            Self::To(_) => 0.3,
            Self::Shared(_) => 0.15,
            Self::From(Kind::Mention) => 0.1,
            Self::From(_) => 0.03,
        }
    }

    pub(super) fn describe(&self, other: &str) -> String {
        match self {
            Self::To(Kind::Link) => format!("linked from {other}"),
            Self::To(_) => format!("mentioned in {other}"),
            Self::From(Kind::Link) => format!("links to {other}"),
            Self::From(_) => format!("mentions {other}"),
            Self::Shared(Reference { kind: Kind::Tag, key, .. }) => {
                format!("shares #{key} with {other}")
            }
            Self::Shared(Reference { key, .. }) => format!("shares \"{key}\" with {other}"),
        }
    }
}

pub(super) struct Graph<'a> {
    pub index: &'a Index,
    pub matches: &'a Matches,
}

/// The edges to each note, as one: their weights add up, and the strongest says how.
#[derive(Default)]
struct Edges(BTreeMap<NoteId, (f64, Edge<Arrival>)>);

impl Edges {
    fn add(&mut self, to: NoteId, passage: Option<PassageId>, tie: Tie, factor: f64) {
        let (weight, way) = (tie.weight() * factor, Arrival { passage, tie });
        let (strongest, edge) =
            self.0.entry(to).or_insert_with(|| (0.0, Edge { to, weight: 0.0, way: way.clone() }));
        edge.weight += weight;
        if weight > *strongest {
            (*strongest, edge.way) = (weight, way);
        }
    }
}

impl Graph<'_> {
    /// The edges from the note of `passage`, which is where the message met it.
    pub(super) fn edges(&self, passage: PassageId) -> Result<Vec<Edge<Arrival>>> {
        let (note, mut edges) = (passage.note(), Edges::default());
        for (reference, factor) in self.references(passage)? {
            self.follow(note, reference, factor, &mut edges)?;
        }
        for name in self.index.names_of(note)? {
            self.follow_back(note, &name, &mut edges)?;
        }
        edges.0.remove(&note);
        let beyond = self.matches.beyond(passage);
        let gained = |(_, edge): (f64, Edge<Arrival>)| Edge {
            weight: edge.weight * (1.0 + ANSWER_GAIN * beyond(edge.to)),
            ..edge
        };
        Ok(edges.0.into_values().map(gained).collect())
    }

    /// Those of the passage and then the surest in the rest of its note, each once.
    fn references(&self, passage: PassageId) -> Result<Vec<(Reference, f64)>> {
        let mut all = BTreeMap::new();
        for (other, _) in self.index.outline(passage.note(), CROWD)? {
            if other != passage {
                all.extend(
                    self.index
                        .references_in(other)?
                        .into_iter()
                        .map(|it| (it, ELSEWHERE_IN_THE_NOTE)),
                );
            }
        }
        all.extend(self.index.references_in(passage)?.into_iter().map(|it| (it, 1.0)));
        let mut all = Vec::from_iter(all);
        all.sort_by(|one, other| other.1.total_cmp(&one.1));
        all.truncate(MAX_REFERENCES);
        Ok(all)
    }

    fn follow(
        &self,
        from: NoteId,
        reference: Reference,
        factor: f64,
        edges: &mut Edges,
    ) -> Result<()> {
        let Reference { kind, ref key, .. } = reference;
        let targets = match kind {
            Kind::Link => self.linked(&reference)?,
            Kind::Mention | Kind::Word => {
                self.index.named(key, CROWD)?.iter().map(|it| it.note).collect()
            }
            Kind::Tag | Kind::Phrase => Vec::new(),
        };
        let kinds = if targets.is_empty() { [kind, kind] } else { NAMING };
        let holders = self.index.holders(key, kinds, CROWD + 1)?;
        let others = notes_among(&holders, from) as f64;
        // Where everything leads, no one passage does.
        let factor = factor / ((1.0 + others) * targets.len().max(1) as f64).sqrt();
        for to in &targets {
            edges.add(*to, self.anchored(*to, &reference)?, Tie::To(kind), factor);
        }
        if targets.is_empty() && holders.len() <= CROWD {
            let factor = factor * (1.0 + others).sqrt() / others.max(1.0).powf(0.75);
            for group in holders.chunk_by(|one, next| one.passage.note() == next.passage.note()) {
                if let [Holder { passage, .. }, ..] = *group {
                    edges.add(
                        passage.note(),
                        Some(passage),
                        Tie::Shared(reference.clone()),
                        factor,
                    );
                }
            }
        }
        Ok(())
    }

    fn follow_back(&self, note: NoteId, name: &str, edges: &mut Edges) -> Result<()> {
        let mut holders = self.index.holders(name, NAMING, CROWD + 1)?;
        if holders.len() > CROWD {
            holders.retain(|holder| holder.kind == Kind::Link);
        }
        if holders.is_empty() || holders.len() > CROWD {
            return Ok(());
        }
        let factor = (notes_among(&holders, note).max(1) as f64).powf(-0.75);
        let has_namesakes = self.index.named(name, 2)?.len() > 1;
        for Holder { passage, kind } in holders {
            if !has_namesakes || kind != Kind::Link || self.links_to(passage, name, note)? {
                edges.add(passage.note(), Some(passage), Tie::From(kind), factor);
            }
        }
        Ok(())
    }

    fn links_to(&self, passage: PassageId, name: &str, note: NoteId) -> Result<bool> {
        for link in self.index.references_in(passage)? {
            if link.kind == Kind::Link && link.key == name && self.linked(&link)?.contains(&note) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Of the notes with a link's name, those whose path ends most like the link's.
    fn linked(&self, link: &Reference) -> Result<Vec<NoteId>> {
        let named = self.index.named(&link.key, MAX_NAMESAKES)?;
        if let [only] = named[..] {
            return Ok(vec![only.note]);
        }
        let wanted = link.destination().0.to_lowercase();
        let mut likeness = Vec::new();
        for note in named.iter().map(|it| it.note) {
            let path = composed(&self.index.file(note)?.0).to_lowercase();
            let pairs = components(without_extension(&path).unwrap_or(&path))
                .rev()
                .zip(components(&wanted).rev());
            likeness.push((pairs.take_while(|(one, other)| one == other).count(), note));
        }
        let most = likeness.iter().map(|(count, _)| *count).max();
        Ok(likeness
            .into_iter()
            .filter(|it| Some(it.0) == most)
            .map(|it| it.1)
            .take(CROWD)
            .collect())
    }

    /// The passage under the heading that a link names.
    fn anchored(&self, note: NoteId, link: &Reference) -> Result<Option<PassageId>> {
        let wanted = key(link.destination().1);
        if wanted.is_empty() {
            return Ok(None);
        }
        let is_under = |trail: &str| trail.split(TRAIL).any(|heading| key(heading) == wanted);
        let outline = self.index.outline(note, MAX_NAMESAKES)?;
        Ok(outline.into_iter().find(|(_, trail)| is_under(trail)).map(|(passage, _)| passage))
    }
}

/// How many notes other than `own` the holders lie in.
fn notes_among(holders: &[Holder], own: NoteId) -> usize {
    let mut notes: Vec<_> =
        holders.iter().map(|it| it.passage.note()).filter(|it| *it != own).collect();
    notes.sort_unstable();
    notes.dedup();
    notes.len()
}
