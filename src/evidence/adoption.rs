//! Advice to adopt something takes a successful run of that very thing.

use super::claims::Judge;
use super::fields::Field;
use super::markdown::Kind;
use super::read;
use super::review::Objection;
use super::runs::{Runs, names_in};
use super::section::Section;
use crate::engine::text;

/// How much of a run record a reason quotes.
const QUOTED_CHARS: usize = 200;
/// A heading that starts with one of these names what is to go before what is to come.
const REPLACES: [&str; 8] = ["replace", "swap", "switch", "migrate", "move", "将", "把", "从"];

/// The section must cite the run.
pub(crate) fn by_verdict(section: &Section, verdict: &Field, judge: &Judge) -> Option<Objection> {
    let text: String =
        section.blocks.iter().map(|block| block.plain.text.to_lowercase() + "\n").collect();
    let headline = headline_candidate(&section.title, &judge.evidence.runs);
    let mut why = "the section cites none".to_owned();
    for (id, run) in judge.runs() {
        let is_of_candidate = match (&headline, &run.candidate, &run.name) {
            (Some(name), ..) => run.may_be_of(id, name),
            // The run's own id does not show that the section is about its candidate.
            (None, Some(candidate), Some(_)) => {
                let text = text.replace(&id.to_lowercase(), "");
                names_in(candidate).any(|name| text.contains(&name))
            }
            (None, ..) => true,
        };
        why = match run.candidate.as_ref().or(run.name.as_ref()) {
            _ if !run.succeeded() => format!("run {id} has the status \"{}\"", run.status),
            Some(tested) if !is_of_candidate => format!("run {id} tested {tested}"),
            _ => return None,
        };
    }
    let why = text::one_line(&why, QUOTED_CHARS);
    let mend = "cite one as [run:ID], or give another verdict";
    Some((
        verdict.span.clone(),
        format!("needs a successful run of the candidate, and {why}; {mend}"),
    ))
}

/// The run need only exist, because a summary repeats what a recommendation has shown.
pub(crate) fn in_prose(section: &Section, runs: &Runs) -> Option<Objection> {
    let is_proven = |name: &str| {
        runs.iter().any(|(id, run)| run.succeeded() && run.may_be_of(id, &name.to_lowercase()))
    };
    let prose = section.blocks.iter().filter(|block| matches!(block.kind, Kind::Prose | Kind::Row));
    let mut names = prose.flat_map(|block| {
        read::adopted(&block.plain.text, runs).into_iter().map(|span| (&block.plain, span))
    });
    let message = "is recommended for adoption, and has no successful run; advise a trial of it";
    let unproven = names.find(|(plain, span)| !is_proven(&plain.text[span.clone()]));
    unproven.map(|(plain, span)| (plain.source(&span), message.into()))
}

/// Which of the things that were tested a heading puts forward, in lower case.
fn headline_candidate(title: &str, runs: &Runs) -> Option<String> {
    let title = title.to_lowercase();
    let topic = title.split_once([':', '：']).map_or(&*title, |(_, topic)| topic).trim();
    let words = topic.split(|c: char| !c.is_ascii_alphanumeric());
    let replaces =
        REPLACES.iter().any(|verb| topic.starts_with(verb)) || topic.contains(['→', '>']);
    let mut tested = words.filter(|word| runs.have_tested(word));
    if replaces { tested.next_back() } else { tested.next() }.map(Into::into)
}
