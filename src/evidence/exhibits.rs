//! What the owner is shown beside a section: the facts and runs that it cites, as they stand.

use super::read::Source;
use super::sources::Evidence;
use crate::engine::text;

/// A run record may hold a whole log.
const LONGEST: usize = 1000;
/// What opens the fact that stands in for a source which failed.
const MISSING: &str = "MISSING";

/// A line for each cited source, for the `proposed` numbers, and for each source that is missing.
pub(crate) fn lines(evidence: &Evidence, cited: &[&Source], proposed: &[&str]) -> Vec<String> {
    let line = |source: &&Source| {
        let lines = &evidence.record(source)?.lines;
        let Source::Run(id) = source else {
            return Some(format!("[{}] {}", evidence.name(source), lines.join(" ")));
        };
        let mark = if evidence.runs.get(id)?.succeeded() { "succeeded" } else { "FAILED" };
        Some(format!("[run:{id}] {mark}. {}", lines.join(", ")))
    };
    let proposed = Some(proposed).filter(|it| !it.is_empty()).map(|it| it.join("; "));
    let proposed = proposed.map(|numbers| format!("Proposed, not measured: {numbers}"));
    let missing = evidence.facts.iter().filter(|(number, fact)| {
        fact.record.lines.first().is_some_and(|text| text.starts_with(MISSING))
            && !cited.contains(&&Source::Fact(**number))
    });
    let missing = missing.filter_map(|(number, _)| line(&&Source::Fact(*number)));
    let lines = cited.iter().filter_map(line).chain(proposed).chain(missing);
    lines.map(|line| text::one_line(&line, LONGEST)).collect()
}
