//! Personalised PageRank, pushed outward from the seeds, so that its cost does not depend on the
//! size of the graph.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::Result;

use super::best;
use crate::recall::index::NoteId;

/// The share of a note's rank that it passes on.
const DAMPING: f64 = 0.5;
const ROUNDS: usize = 3;
const NOTES_PER_ROUND: usize = 8;
/// The weight of going nowhere, so that a note's only edge does not carry everything if it is weak.
const RELUCTANCE: f64 = 0.2;

pub(super) struct Edge<W> {
    pub to: NoteId,
    pub weight: f64,
    pub way: W,
}

/// An edge, and how much has flowed along it.
pub(super) struct Flow<W> {
    pub from: NoteId,
    pub edge: Edge<W>,
    pub amount: f64,
}

pub(super) struct Walk<W> {
    pub ranks: BTreeMap<NoteId, f64>,
    /// The largest first.
    pub flows: Vec<Flow<W>>,
}

/// The shares of the `seeds` add up to 1. A note that has less than `least` to pass on keeps it.
pub(super) fn walk<W>(
    seeds: &BTreeMap<NoteId, f64>,
    least: f64,
    mut edges: impl FnMut(NoteId) -> Result<Vec<Edge<W>>>,
) -> Result<Walk<W>> {
    let (mut ranks, mut arrived) = (seeds.clone(), seeds.clone());
    let mut flows: BTreeMap<NoteId, Vec<Flow<W>>> = BTreeMap::new();
    for _ in 0..ROUNDS {
        let busiest = best(std::mem::take(&mut arrived), NOTES_PER_ROUND);
        for (from, share) in busiest.into_iter().filter(|(_, share)| share * DAMPING > least) {
            let leaving = match flows.entry(from) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let unused = |edge| Flow { from, edge, amount: 0.0 };
                    new.insert(edges(from)?.into_iter().map(unused).collect())
                }
            };
            let total = RELUCTANCE + leaving.iter().map(|flow| flow.edge.weight).sum::<f64>();
            for flow in leaving {
                let amount = share * DAMPING * flow.edge.weight / total;
                flow.amount += amount;
                *arrived.entry(flow.edge.to).or_default() += amount;
                *ranks.entry(flow.edge.to).or_default() += amount;
            }
        }
    }
    let mut flows: Vec<_> = flows.into_values().flatten().collect();
    flows.sort_by(|one, other| other.amount.total_cmp(&one.amount));
    Ok(Walk { ranks, flows })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ranks of a walk from note 1, in a graph of `(from, to)` pairs.
    fn ranks(graph: &[(NoteId, NoteId)], least: f64) -> BTreeMap<NoteId, f64> {
        let edges = |note| {
            let leaving = graph.iter().filter(|(from, _)| *from == note);
            Ok(leaving.map(|(_, to)| Edge { to: *to, weight: 1.8, way: () }).collect())
        };
        walk(&[(1, 1.0)].into(), least, edges).unwrap().ranks
    }

    #[test]
    fn rank_fades_along_a_chain_and_stops_below_the_least() {
        let chain = [(1, 2), (2, 3), (3, 4), (5, 1)];
        let percent =
            |least| Vec::from_iter(ranks(&chain, least).values().map(|it| (it * 100.0).round()));
        assert_eq!(percent(0.005), [100.0, 45.0, 20.0, 9.0]);
        assert_eq!(percent(0.3), [100.0, 45.0]);
    }

    #[test]
    fn a_note_that_two_paths_reach_outranks_one_that_one_does() {
        let ranks = ranks(&[(1, 2), (1, 3), (2, 4), (3, 4), (3, 5)], 0.005);
        assert!(ranks[&4] > 2.0 * ranks[&5]);
    }
}
