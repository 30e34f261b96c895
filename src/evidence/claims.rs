//! Holds each claim of a section against the evidence.

use std::collections::BTreeSet;

use super::address::Address;
use super::backing::{Backing, Citations};
use super::numbers::{Numbers, SEARCHED_FOR_HINT};
use super::read::{Claim, Mention, Role, Sentence, Source, Subject};
use super::runs::Run;
use super::sources::Evidence;
use super::workings;
use crate::engine::text;

/// How many characters of a status a reason quotes.
const QUOTED_CHARS: usize = 200;

/// The evidence, as one section sees it.
pub(crate) struct Judge<'a> {
    pub evidence: &'a Evidence,
    pub numbers: Numbers<'a>,
    /// Not even a fact or a run that does not exist.
    pub cites_nothing: bool,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(evidence: &'a Evidence, sentences: &[&'a Sentence]) -> Self {
        let mut sources = sentences.iter().flat_map(|sentence| sentence.sources());
        let cites_nothing = sources.all(|source| source.url().is_some());
        Self { evidence, numbers: Numbers::new(evidence, sentences), cites_nothing }
    }

    /// The runs that the section cites.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (&'a str, &'a Run)> {
        self.runs_among(self.numbers.cited.iter().copied())
    }

    /// What is wrong with each mention. `is_exempt` is given each number, and whether a citation
    /// stands beside it.
    pub(crate) fn objections(
        &self,
        sentence: &'a Sentence,
        is_exempt: impl Fn(&Mention, bool) -> bool,
    ) -> impl Iterator<Item = (&'a Mention, String)> {
        let citations = Citations::of(sentence, self.evidence);
        let is_mixed = tells_both_outcomes_of_one_run(sentence);
        let citing = sentence.mentions.iter().filter(|it| matches!(it.claim, Claim::Cites(_)));
        let cited_clauses: BTreeSet<_> = citing.map(|mention| mention.clause).collect();
        let mut worked = workings::judge(&self.numbers, sentence);
        sentence.mentions.iter().enumerate().filter_map(move |(index, mention)| {
            let backing = citations.backing(index, mention.clause);
            let objection = match &mention.claim {
                Claim::Cites(source) => self.source(source),
                Claim::Unfetched(url) => Address::of_local_url(url).and_then(|it| self.address(&it)),
                Claim::Address(address) => self.address(address),
                Claim::Number(_) if worked.contains_key(&mention.span.start) => {
                    worked.remove(&mention.span.start).flatten().filter(|why| !why.is_empty())
                }
                Claim::Number(number) => match number.role {
                    Role::Guest => (!self.evidence.knows_guest(&number.quantity)).then(|| {
                        "is a guest id that is in no fact; use one from the fact pack, or leave the \
                         id out"
                            .into()
                    }),
                    _ if is_exempt(mention, matches!(backing, Backing::Records(_))) => None,
                    Role::Loose if !cited_clauses.contains(&mention.clause) => None,
                    Role::Measurement | Role::Loose => {
                        self.numbers.objection(number, sentence, &backing)
                    }
                    _ => None,
                },
                Claim::Outcome(..) if is_mixed => None,
                Claim::Outcome(succeeded, subject) => {
                    self.outcome(*succeeded, subject, sentence, &backing)
                }
            };
            Some((mention, objection?))
        })
    }

    fn source(&self, source: &Source) -> Option<String> {
        let evidence = self.evidence;
        match source {
            _ if evidence.has(source) => None,
            Source::Fact(_) => {
                Some(match (evidence.facts.values().next(), evidence.facts.values().next_back()) {
                    (Some(first), Some(last)) => format!(
                        "cites {}, which is not in the fact pack; cite one of {} to {}",
                        evidence.name(source),
                        first.id,
                        last.id
                    ),
                    _ => "cites a fact, and the fact pack has no line such as `[F001] …`; cite a run, or say that \
                          nothing was measured".into(),
                })
            }
            Source::Run(id) => {
                let nearest = text::nearest(
                    id,
                    evidence.runs.iter().take(SEARCHED_FOR_HINT).map(|(id, _)| id),
                );
                let hint = nearest.map(|id| format!("; the nearest is {id}")).unwrap_or_default();
                Some(format!("cites a run that has no record{hint}; cite only a `run_id` of the run records"))
            }
            Source::Url(url) => match Address::of_local_url(url) {
                Some(address) => self.address(&address),
                None => Some("was not fetched in this session; fetch it with a web tool, leave it out, \
                     or write `I could not fetch URL`".into()),
            },
        }
    }

    fn address(&self, address: &Address) -> Option<String> {
        (address.is_private() && !self.evidence.knows_address(address)).then(|| {
            "is a private address that is in no fact; use one from the fact pack, or \
                      leave it out"
                .into()
        })
    }

    fn outcome(
        &self,
        succeeded: bool,
        subject: &Subject,
        sentence: &Sentence,
        backing: &Backing,
    ) -> Option<String> {
        let runs: Vec<_> = match backing {
            Backing::Records(sides) => {
                self.runs_among(sides.iter().copied().flatten().copied()).collect()
            }
            Backing::Nothing if sentence.is_about_test => self.runs().collect(),
            Backing::Nothing | Backing::Pages(_) | Backing::Missing => return None,
        };
        let agrees = |(_, run): &(&str, &Run)| run.succeeded() == succeeded;
        let contradiction = |runs: &[(&str, &Run)]| {
            let (id, run) = runs.first().filter(|_| !runs.iter().any(agrees))?;
            let status = text::one_line(&run.status, QUOTED_CHARS);
            Some(format!(
                "contradicts run {id}, whose status is \"{status}\"; tell it as its record does"
            ))
        };
        // Leaving the citation out, or citing a rival's run, does not change how a candidate did.
        let of_candidate = |name: &String| {
            let cited = runs.iter().copied().filter(|(id, run)| run.may_be_of(id, name));
            let mut own: Vec<_> = cited.collect();
            if own.is_empty() && (sentence.is_about_test || !runs.is_empty()) {
                own.extend(self.evidence.runs.of(name));
            }
            contradiction(&own)
        };
        match subject {
            Subject::Each(names) if succeeded && names.len() > 1 => {
                names.iter().find_map(of_candidate)
            }
            Subject::Each(_) if succeeded => runs.chunks(1).find_map(contradiction),
            Subject::Candidate(name) => of_candidate(name),
            Subject::Each(_) | Subject::Unnamed => contradiction(&runs),
        }
    }

    fn runs_among<'s>(
        &self,
        sources: impl Iterator<Item = &'s Source>,
    ) -> impl Iterator<Item = (&'s str, &'a Run)> {
        let runs = &self.evidence.runs;
        sources.filter_map(|source| match source {
            Source::Run(id) => Some((id.as_str(), runs.get(id)?)),
            _ => None,
        })
    }
}

/// "It passed the first check and then failed" is a fair account of a failed run.
fn tells_both_outcomes_of_one_run(sentence: &Sentence) -> bool {
    let (mut outcomes, mut sources, mut names) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for mention in &sentence.mentions {
        match &mention.claim {
            Claim::Outcome(succeeded, subject) => {
                outcomes.insert(succeeded);
                names.extend(subject.names());
            }
            Claim::Cites(source) => drop(sources.insert(source)),
            _ => {}
        }
    }
    outcomes.len() > 1 && sources.len() <= 1 && names.len() <= 1
}
