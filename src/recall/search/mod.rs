//! From a message to passages: search gives the seeds, and PageRank spreads them.

mod direct;
mod gate;
mod graph;
mod hits;
mod matches;
mod walk;

use std::borrow::Cow;
use std::thread::{self, ScopedJoinHandle};

use anyhow::{Result, anyhow};
use direct::{Direct, Naming};
use gate::Gate;
use graph::Graph;
use hits::Ranking;
pub(crate) use hits::{Hit, Wanted};
use matches::Matches;

use super::index::{Fact, Index, NoteId};
use super::{Library, command, names, words};

/// Of a longer message, such as a pasted log, only both ends are searched for.
const MAX_QUERY_BYTES: usize = 3000;
const MAX_LISTED: usize = 10;
const MAX_LINES: usize = 200;

#[derive(Default)]
pub(crate) struct Found {
    pub hits: Vec<Hit>,
    /// Why an endpoint or a command took no part.
    pub troubles: Vec<anyhow::Error>,
}

impl Library {
    /// With `gated`, a message that is not about the notes finds nothing.
    pub(super) fn search(
        &self,
        index: &Index,
        message: &str,
        wanted: Wanted,
        gated: bool,
    ) -> Result<Found> {
        let query = self.credentials.redact(&words::composed(&both_ends(message)));
        let words = words::words(&query);
        let (_snapshot, mut found) = (index.snapshot()?, Found::default());
        if words.is_empty() || index.fact(Fact::Passages)?.unwrap_or(0) == 0 {
            return Ok(found);
        }
        let (settings, model) = (&self.settings, index.fact::<String>(Fact::Model)?);
        let endpoint = settings.embeddings.as_ref().filter(|it| Some(&it.model) == model.as_ref());
        let (home, credentials, query) = (&self.home, &self.credentials, &*query);
        let (matches, vectors, printed) = thread::scope(|threads| {
            let vectors = endpoint.map(|endpoint| {
                threads
                    .spawn(move || endpoint.embed(&[query], endpoint.timeout.0, home, credentials))
            });
            let printed =
                settings.search.as_ref().map(|it| threads.spawn(move || it.run(query, home)));
            (Matches::find(index, &words), found.join(vectors), found.join(printed))
        });

        let (matches, mut is_relevant) = (matches?, !gated);
        let gate = Gate { index, words: &words, matches: &matches };
        let mut direct = Direct::from_text(&matches);
        if let Some(vector) = vectors.iter().flatten().next() {
            is_relevant |= gate.is_near(direct.add_meaning(index.cosines(vector)?));
        }
        if let Some((search, printed)) = settings.search.as_ref().zip(printed) {
            let listed = self.listed(index, &printed)?;
            is_relevant |= search.abstains && !listed.is_empty();
            direct.add_listed(&listed);
        }
        direct.scale();
        let mut mentions = names::mentions(&words, |key| index.knows(key))?;
        mentions.sort_by(|one, other| one.key.cmp(&other.key));
        mentions.dedup_by(|one, other| one.key == other.key);
        for mention in mentions {
            let naming = Naming::new(index, mention)?;
            is_relevant = is_relevant || gate.is_meant(&naming);
            direct.add_name(&naming, &matches);
        }
        if is_relevant || gate.holds_part_of_a_name()? || gate.is_covered() {
            direct.add_phrases(index, &words)?;
            found.hits =
                Ranking::new(self, Graph { index, matches: &matches }, direct).hits(wanted)?;
        }
        Ok(found)
    }

    /// The indexed notes among what a search command printed. It can bring in no other file.
    fn listed(&self, index: &Index, printed: &str) -> Result<Vec<NoteId>> {
        let mut notes = Vec::new();
        'lines: for line in printed.lines().take(MAX_LINES) {
            for written in command::paths_in(line).map(|path| self.home.expand(path.as_ref())) {
                for path in self.scope.roots.iter().map(|root| root.real.join(&written)) {
                    for path in [path.with_added_extension("md"), path] {
                        let Ok(real) = path.canonicalize() else { continue };
                        if let Some(note) = index.note_at(&real.to_string_lossy())? {
                            notes.extend(Some(note).filter(|note| !notes.contains(note)));
                            continue 'lines;
                        }
                    }
                }
            }
        }
        notes.truncate(MAX_LISTED);
        Ok(notes)
    }
}

impl Found {
    fn join<T>(&mut self, search: Option<ScopedJoinHandle<Result<T>>>) -> Option<T> {
        let result = search?.join().unwrap_or_else(|_| Err(anyhow!("a search panicked")));
        result.map_err(|error| self.troubles.push(error)).ok()
    }
}

/// Cut between words, so that no half of a credential is left to get past the masking.
fn both_ends(message: &str) -> Cow<'_, str> {
    if message.len() <= MAX_QUERY_BYTES {
        return message.into();
    }
    let start = &message[..message.floor_char_boundary(MAX_QUERY_BYTES / 2)];
    let end = &message[message.floor_char_boundary(message.len() - MAX_QUERY_BYTES / 2)..];
    let is_token = |c: char| c.is_ascii_graphic();
    format!("{}\n{}", start.trim_end_matches(is_token), end.trim_start_matches(is_token)).into()
}

/// The `most` items with the highest scores, best first. Among equals the smaller key wins.
fn best<K: Ord>(scored: impl IntoIterator<Item = (K, f64)>, most: usize) -> Vec<(K, f64)> {
    let order =
        |one: &(K, f64), other: &(K, f64)| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0));
    let mut all = Vec::from_iter(scored);
    if most < all.len() {
        all.select_nth_unstable_by(most, order);
        all.truncate(most);
    }
    all.sort_unstable_by(order);
    all
}
