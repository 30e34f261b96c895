//! What picks among the files of a pattern, such as `-mtime +30` or `| tail -n +8`.

use super::facts::Facts;
use crate::engine::effects::{Effect, Verb};
use crate::engine::shell::ast::{Command, CommandKind, Span};
use crate::engine::value::marks::Marked;
use crate::engine::{text, value};

const MAX_QUOTED_CHARS: usize = 240;
/// A larger call is not gone through once for each of its patterns.
const MAX_EFFECTS: usize = 256;
const MAX_SOURCE_BYTES: usize = 8 << 10;

/// The commands on which it depends which files `effect` gets. `None` if it simply gets them all.
pub(super) fn picked_by(effect: &Effect, facts: &Facts) -> Option<String> {
    let at = effect.location().filter(|at| at.path.has_wildcard())?;
    let Some(pipeline) = plain_pipeline(effect, facts) else {
        return Some(facts.whole_call().into());
    };
    let is_glob = effect.command.iter().any(|word| word.marked().has_wildcard());
    let only_acts =
        |run: &Effect| is_glob && !at.path.is_selection() && run.command.ends_with(&effect.command);
    let picks = |it: &&Effect| match it.verb {
        Verb::Run => (pipeline.start..pipeline.end).contains(&it.span.start) && !only_acts(it),
        Verb::List => {
            let is_here = it.location().is_some_and(|listed| at.path.lies_in(listed.path.root()));
            is_here && it.span.start < pipeline.end
        }
        _ => false,
    };
    let mut commands: Vec<_> = facts.effects.iter().filter(picks).map(|it| &it.command).collect();
    // `sudo find …` is followed by the `find` that it runs, which then lists.
    commands.dedup_by(|next, kept| {
        let is_wrapped = kept.ends_with(next);
        *kept = if is_wrapped { next } else { kept };
        is_wrapped
    });
    let all = commands.iter().map(|it| value::line(it)).collect::<Vec<_>>().join(" | ");
    let shown = text::one_line(&all, MAX_QUOTED_CHARS);
    let digest = (shown != all).then(|| format!(" #{:.12}", text::digest(&all)));
    (!all.is_empty()).then(|| format!("`{shown}`{}", digest.unwrap_or_default()))
}

/// The pipeline that holds `effect`, if its commands are all that it does. A loop or a script may
/// test each file in ways that are no command.
fn plain_pipeline(effect: &Effect, facts: &Facts) -> Option<Span> {
    if facts.effects.len() > MAX_EFFECTS || facts.lowered.source.size() > MAX_SOURCE_BYTES {
        return None;
    }
    let script = facts.lowered.script();
    let pipelines = script.chains.iter().flat_map(|chain| {
        [&chain.first].into_iter().chain(chain.rest.iter().map(|(_, pipeline)| pipeline))
    });
    let holds = |it: &Command| (it.span.start..it.span.end).contains(&effect.span.start);
    let commands = pipelines.map(|it| &it.commands).find(|commands| commands.iter().any(holds))?;
    let is_plain = commands.iter().all(|it| matches!(it.kind, CommandKind::Simple(_)));
    let span = Span { start: commands.first()?.span.start, end: commands.last()?.span.end };
    (is_plain && effect.script.is_none()).then_some(span)
}
