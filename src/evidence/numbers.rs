//! Holds the numbers of one section against what it cites.

use std::collections::BTreeSet;

use super::backing::Backing;
use super::binding::Match;
use super::read::{Number, Quantity, Role, Sentence, Source};
use super::sources::Evidence;
use super::workings;
use crate::engine::text;

/// How many sources, and how many characters of each, a reason quotes.
const QUOTED_SOURCES: usize = 3;
const QUOTED_CHARS: usize = 200;
/// How many facts or runs are searched for the one that the author may have meant.
pub(super) const SEARCHED_FOR_HINT: usize = 500;
/// No section repeats more numbers than this, and each is compared with them all.
const MOST_REMEMBERED: usize = 256;

const OTHER_FORMS: &str = "If you worked it out, put the working and its sources after it, as in \
                           `64% (= 301.2 GiB / 467.9 GiB) [F002]`. If it is a target or a plan, put \
                           [proposed] right after it";

pub(crate) struct Numbers<'a> {
    evidence: &'a Evidence,
    /// The facts and runs that the section cites anywhere, and that exist.
    pub cited: Vec<&'a Source>,
    /// The numbers that it has worked out, and so may repeat.
    worked: Vec<Quantity>,
    /// Those that it has found on a page, and may repeat except as a fact's or a run's.
    paged: Vec<Quantity>,
    /// Those that it has marked `[proposed]`, and may work with.
    proposed: Vec<Quantity>,
    /// The numbers that it writes outside any working.
    written: Vec<Quantity>,
}

impl<'a> Numbers<'a> {
    pub(crate) fn new(evidence: &'a Evidence, sentences: &[&'a Sentence]) -> Self {
        let cited: BTreeSet<_> = sentences.iter().flat_map(|sentence| sentence.sources()).collect();
        let cited = cited.into_iter().filter(|source| evidence.record(source).is_some()).collect();
        let having = |role| {
            let all = sentences.iter().flat_map(|sentence| sentence.numbers());
            all.filter(move |it| it.role == role).map(|it| it.quantity).take(MOST_REMEMBERED)
        };
        let mut numbers = Self {
            evidence,
            cited,
            worked: Vec::new(),
            paged: Vec::new(),
            proposed: having(Role::Proposed).map(Quantity::into_source).collect(),
            written: having(Role::Measurement).collect(),
        };
        for sentence in sentences {
            let verdicts = workings::judge(&numbers, sentence);
            let results =
                sentence.workings.iter().flat_map(|it| it.result.iter().chain(&it.earlier));
            let worked = results.filter(|at| verdicts.get(at) == Some(&None));
            let worked = worked.filter_map(|at| sentence.number(*at)).map(|it| it.quantity);
            let claims = sentence.numbers().filter(|number| number.role != Role::Proposed);
            let paged =
                claims.map(|it| it.quantity).filter(|it| is_on_page(evidence, sentence, *it));
            numbers.worked.extend(worked.map(Quantity::into_source));
            numbers.paged.extend(paged.map(Quantity::into_source));
            numbers.worked.truncate(MOST_REMEMBERED);
            numbers.paged.truncate(MOST_REMEMBERED);
        }
        numbers
    }

    /// What is wrong with `number`, which has this `backing`.
    pub(crate) fn objection(
        &self,
        number: &Number,
        sentence: &Sentence,
        backing: &Backing,
    ) -> Option<String> {
        let claimed = number.quantity;
        let sources: Vec<_> = match backing {
            Backing::Records(sides) => sides.concat(),
            Backing::Missing => return None,
            Backing::Pages(urls)
                if urls.iter().any(|url| self.evidence.fetched.may_hold(url, claimed)) =>
            {
                return None;
            }
            Backing::Pages(_) | Backing::Nothing => self.cited.clone(),
        };
        let repeats = |shown: &[Quantity]| shown.iter().any(|shown| claimed.restates(shown));
        if repeats(&self.worked)
            || (repeats(&self.paged) && !matches!(backing, Backing::Records(_)))
        {
            return None;
        }
        let quoted: Vec<_> =
            sentence.numbers().take(MOST_REMEMBERED).map(|it| it.quantity).collect();
        let mut misbound = None;
        for found in self.matches(sources.iter().copied(), claimed) {
            misbound.get_or_insert(found.objection(number, &quoted)?);
        }
        match backing {
            _ if misbound.is_some() => misbound,
            Backing::Records(_) => Some(format!(
                "is not in what it cites: {}{}. Copy the number and its unit from the source. {OTHER_FORMS}",
                self.quote(&sources, &claimed),
                self.holder(claimed),
            )),
            Backing::Pages(_) => Some(format!(
                "is not on the page that it cites, as that was fetched{}. Copy the number and its \
                 unit from the page, and fetch the whole page if you saw only a search result. {OTHER_FORMS}",
                self.holder(claimed),
            )),
            _ => Some(format!(
                "has no fact, run or fetched URL behind it{}. Put the id of its source after it, as \
                 in [F001] or [run:ID]. {OTHER_FORMS}",
                self.holder(claimed),
            )),
        }
    }

    /// The values that an operand restates. They are those that its sentence cites, unless that
    /// cites nothing or the section has the number in the open too.
    pub(crate) fn operands(&self, sentence: &'a Sentence, operand: Quantity) -> Vec<Match<'a>> {
        let beside: Vec<_> =
            self.matches(sentence.sources().take(MOST_REMEMBERED), operand).collect();
        let is_repeated = || self.written.iter().any(|it| it.value == operand.value);
        match beside.is_empty() && (sentence.sources().next().is_none() || is_repeated()) {
            true => self.matches(self.cited.iter().copied(), operand).collect(),
            false => beside,
        }
    }

    /// The number that `claimed` repeats, of a page that its sentence cites or of this section.
    pub(crate) fn shown(&self, sentence: &Sentence, claimed: Quantity) -> Option<Quantity> {
        let mut earlier = self.worked.iter().chain(&self.paged).chain(&self.proposed);
        let earlier = earlier.find(|shown| claimed.restates(shown));
        earlier.copied().or_else(|| is_on_page(self.evidence, sentence, claimed).then_some(claimed))
    }

    fn matches(
        &self,
        sources: impl Iterator<Item = &'a Source>,
        claimed: Quantity,
    ) -> impl Iterator<Item = Match<'a>> {
        let evidence = self.evidence;
        let records = sources.filter_map(move |source| Some((source, evidence.record(source)?)));
        records.flat_map(move |(source, record)| {
            record.matching(claimed).map(move |value| Match { evidence, source, record, value })
        })
    }

    fn holder(&self, claimed: Quantity) -> String {
        let mut records = self.evidence.records().take(SEARCHED_FOR_HINT);
        let holder = records.find(|(_, record)| record.holds(claimed));
        let name = holder.map(|(source, _)| self.evidence.name(&source));
        name.map(|name| format!("; {name} has such a number, but is not cited here"))
            .unwrap_or_default()
    }

    fn quote(&self, sources: &[&Source], claimed: &Quantity) -> String {
        let quotes = sources.iter().filter_map(|source| {
            let lines = self.evidence.record(source)?.lines_like(claimed).join(", ");
            let name = self.evidence.name(source);
            Some(format!("{name} says \"{}\"", text::one_line(&lines, QUOTED_CHARS)))
        });
        quotes.take(QUOTED_SOURCES).collect::<Vec<_>>().join("; ")
    }
}

fn is_on_page(evidence: &Evidence, sentence: &Sentence, claimed: Quantity) -> bool {
    let near = sentence.mentions.iter().take(MOST_REMEMBERED);
    near.filter_map(|it| it.source()?.url()).any(|url| evidence.fetched.may_hold(url, claimed))
}
