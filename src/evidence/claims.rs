//! Holds each claim of a section against the evidence.

use std::collections::BTreeSet;

use super::address::Address;
use super::backing::{Backing, Citations};
use super::read::{Claim, Mention, Quantity, Role, Sentence, Source, Subject};
use super::runs::Run;
use super::sources::Evidence;
use crate::engine::text;

/// How many sources, and how many characters of each, a reason quotes.
const QUOTED_SOURCES: usize = 3;
const QUOTED_CHARS: usize = 200;
/// How many facts or runs are searched for the one that the author may have meant.
const SEARCHED_FOR_HINT: usize = 500;

/// The evidence, as one section sees it.
pub(crate) struct Judge<'a> {
    pub evidence: &'a Evidence,
    /// The facts and runs that the section cites anywhere.
    cited: Vec<&'a Source>,
    /// Not even a fact or a run that does not exist.
    pub cites_nothing: bool,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(
        evidence: &'a Evidence,
        sentences: impl Iterator<Item = &'a Sentence>,
    ) -> Self {
        let cited =
            sentences.flat_map(|sentence| &sentence.mentions).filter_map(|mention| match &mention
                .claim
            {
                Claim::Cites(source @ (Source::Fact(_) | Source::Run(_))) => Some(source),
                _ => None,
            });
        let cited: BTreeSet<_> = cited.collect();
        let exists = |source: &&Source| evidence.record(source).is_some();
        Self {
            evidence,
            cites_nothing: cited.is_empty(),
            cited: cited.into_iter().filter(exists).collect(),
        }
    }

    /// The runs that the section cites.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (&'a str, &'a Run)> {
        self.runs_among(self.cited.iter().copied())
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
        sentence.mentions.iter().enumerate().filter_map(move |(index, mention)| {
            let backing = citations.backing(index, mention.clause);
            let objection = match &mention.claim {
                Claim::Cites(source) => self.source(source),
                Claim::Address(address) => self.address(address),
                Claim::Number(Role::Guest, id) => (!self.evidence.knows_guest(id))
                    .then(|| "is a guest id that is in no fact".into()),
                Claim::Number(..) if is_exempt(mention, matches!(backing, Backing::Records(_))) => {
                    None
                }
                Claim::Number(Role::Planned, _) if !cited_clauses.contains(&mention.clause) => None,
                Claim::Number(role, quantity) => self.number(role, quantity, &backing),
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
            _ if evidence.record(source).is_some() => None,
            Source::Fact(_) => {
                Some(match (evidence.facts.values().next(), evidence.facts.values().next_back()) {
                    (Some(first), Some(last)) => format!(
                        "cites {}, which is not in the fact pack ({} to {})",
                        evidence.name(source),
                        first.id,
                        last.id
                    ),
                    _ => "cites a fact, and the fact pack has no line such as `[F001] …`".into(),
                })
            }
            Source::Run(id) => {
                let nearest = text::nearest(
                    id,
                    evidence.runs.iter().take(SEARCHED_FOR_HINT).map(|(id, _)| id),
                );
                let hint = nearest.map(|id| format!("; the nearest is {id}")).unwrap_or_default();
                Some(format!("cites a run that has no record{hint}"))
            }
            Source::Url(url) if evidence.fetched.has(url) || evidence.named_urls.has(url) => None,
            Source::Url(url) => match Address::of_local_url(url) {
                Some(address) => self.address(&address),
                None => Some("was not fetched in this session".into()),
            },
        }
    }

    fn address(&self, address: &Address) -> Option<String> {
        (address.is_private() && !self.evidence.knows_address(address))
            .then(|| "is a private address that is in no fact".into())
    }

    fn number(&self, role: &Role, claimed: &Quantity, backing: &Backing) -> Option<String> {
        let record = |source: &Source| self.evidence.record(source);
        let holds = |source: &Source| record(source).is_some_and(|record| record.holds(claimed));
        match backing {
            Backing::Records(sides) => {
                let beside = || sides.iter().copied().flatten().copied();
                let is_claim = match role {
                    Role::After(_) => {
                        beside().filter_map(record).any(|record| record.has_number_as(role))
                    }
                    _ => matches!(role, Role::Measurement | Role::Loose | Role::Planned),
                };
                (is_claim && !beside().any(holds))
                    .then(|| format!("is not in what it cites: {}", self.quote(beside(), claimed)))
            }
            Backing::Nothing
                if *role == Role::Measurement && !self.cited.iter().copied().any(holds) =>
            {
                let mut facts = self.evidence.facts.values().take(SEARCHED_FOR_HINT);
                let holder = facts.find(|fact| fact.record.holds(claimed));
                let hint = holder
                    .map(|fact| format!("; {} has such a number, but is not cited here", fact.id));
                Some(format!(
                    "has no fact, run or fetched URL behind it{}",
                    hint.unwrap_or_default()
                ))
            }
            Backing::Nothing | Backing::Other => None,
        }
    }

    fn quote<'s>(&self, sources: impl Iterator<Item = &'s Source>, claimed: &Quantity) -> String {
        let quotes = sources.filter_map(|source| {
            let lines = self.evidence.record(source)?.lines_like(claimed).join(", ");
            Some(format!(
                "{} says \"{}\"",
                self.evidence.name(source),
                text::one_line(&lines, QUOTED_CHARS)
            ))
        });
        quotes.take(QUOTED_SOURCES).collect::<Vec<_>>().join("; ")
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
            Backing::Nothing | Backing::Other => return None,
        };
        let agrees = |(_, run): &(&str, &Run)| run.succeeded() == succeeded;
        let contradiction = |runs: &[(&str, &Run)]| {
            let (id, run) = runs.first().filter(|_| !runs.iter().any(agrees))?;
            let status = text::one_line(&run.status, QUOTED_CHARS);
            Some(format!("contradicts run {id}, whose status is \"{status}\""))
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
