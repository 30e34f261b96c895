//! Which citation each claim of a sentence stands beside.

use super::read::{Claim, Mention, Role, Sentence, Source};
use super::sources::Evidence;

/// How many links beside one number are searched for it.
const MOST_PAGES: usize = 16;

/// Citations with no claim between them: `[F1, F2]`, or "edge [F1] and db [F2]".
#[derive(Debug)]
struct Group<'a> {
    /// The index of its last mention.
    end: usize,
    first_clause: usize,
    last_clause: usize,
    /// It comes before what it backs: "[F1] shows 5 MB".
    leads: bool,
    /// The facts and runs that exist.
    records: Vec<&'a Source>,
    /// The pages that were fetched.
    pages: Vec<&'a str>,
    /// It cites something that does not exist, or was not fetched.
    is_flawed: bool,
}

pub(crate) enum Backing<'a> {
    /// The facts and runs before the claim, and those after it.
    Records([&'a [&'a Source]; 2]),
    /// The fetched pages of its sentence.
    Pages(Vec<&'a str>),
    /// A source that is not there, which is a fault by itself.
    Missing,
    Nothing,
}

pub(crate) struct Citations<'a>(Vec<Group<'a>>);

impl<'a> Citations<'a> {
    pub(crate) fn of(sentence: &'a Sentence, evidence: &Evidence) -> Self {
        let mut groups = Vec::<Group>::new();
        let (mut claim_clause, mut is_open, mut last_end) = (None, false, 0);
        for (index, Mention { claim, clause, span }) in sentence.mentions.iter().enumerate() {
            let source = match claim {
                Claim::Cites(Source::Url(url)) if evidence.is_local(url) => continue,
                Claim::Cites(source) => source,
                Claim::Number(number)
                    if !matches!(number.role, Role::Measurement | Role::Loose) =>
                {
                    continue;
                }
                Claim::Number(_) | Claim::Outcome(..) => {
                    (claim_clause, is_open) = (Some(*clause), false);
                    continue;
                }
                Claim::Address(_) | Claim::Unfetched(_) => continue,
            };
            let record = Some(source).filter(|source| evidence.record(source).is_some());
            // A link right beside a fact does not excuse a number that the fact lacks.
            let is_adjacent = span.start.saturating_sub(last_end) <= ") [".len() + 1;
            let joins = |group: &Group| {
                is_open && (is_adjacent || group.records.is_empty() == record.is_none())
            };
            if !groups.last().is_some_and(joins) {
                groups.push(Group {
                    end: index,
                    first_clause: *clause,
                    last_clause: *clause,
                    leads: false,
                    records: Vec::new(),
                    pages: Vec::new(),
                    is_flawed: false,
                });
            }
            if let Some(group) = groups.last_mut() {
                (group.end, group.last_clause) = (index, *clause);
                group.leads = claim_clause != Some(*clause);
                group.records.extend(record);
                group.pages.extend(source.url().filter(|url| evidence.fetched.has(url)));
                group.is_flawed |= !evidence.has(source);
            }
            (is_open, last_end) = (true, span.end);
        }
        for group in &mut groups {
            group.records.sort();
            group.records.dedup();
        }
        Self(groups)
    }

    /// What backs the mention at `index`: the citation that follows it, or one that leads up to it.
    pub(crate) fn backing(&self, index: usize, clause: usize) -> Backing<'_> {
        let (before, after) = self.0.split_at(self.0.partition_point(|group| group.end < index));
        let next = after.first();
        let previous = before
            .last()
            .filter(|group| group.leads || (next.is_none() && group.last_clause == clause));
        let nearest = next
            .filter(|group| group.first_clause == clause)
            .or(previous.filter(|group| group.last_clause == clause))
            .or(next)
            .or(previous);
        match nearest {
            None => Backing::Nothing,
            Some(group) if group.records.is_empty() && group.is_flawed => Backing::Missing,
            Some(group) if group.records.is_empty() => {
                let near = before.last().into_iter().chain(next).flat_map(|group| &group.pages);
                Backing::Pages(near.take(MOST_PAGES).copied().collect())
            }
            Some(_) => Backing::Records(
                [previous, next].map(|group| group.map_or(&[][..], |group| &group.records)),
            ),
        }
    }
}
