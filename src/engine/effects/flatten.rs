//! Seeing through `bash -c`, for those who follow a call's order and exit statuses.

use std::collections::BTreeMap;

use super::{Action, Effect, Lowered, Site, Specs, Verb, lower};
use crate::engine::context::Context;
use crate::engine::shell;
use crate::engine::shell::ast::{CommandKind, RedirectKind};
use crate::engine::value::Value;
use crate::engine::value::marks::Marked;

const SHELLS: [&str; 4] = ["bash", "sh", "dash", "zsh"];
const MAX_NESTED_SHELLS: usize = 3;
/// Wrappers that may not run their command, or do not exit as it does.
const DETACHING: [&str; 7] = ["xargs", "parallel", "watch", "setsid", "tmux", "screen", "script"];

/// The call again, with each `bash -c CODE` written as the subshell that it amounts to. Then one
/// script holds all the commands, and their order and exit statuses can be followed through it.
pub(crate) fn flatten(actions: &[Action], lowered: &Lowered, context: &Context) -> Option<Lowered> {
    let mut flat = None;
    for _ in 0..MAX_NESTED_SHELLS {
        let last = flat.as_ref().unwrap_or(lowered);
        let direct = last.starts().filter(|(_, is_direct)| *is_direct);
        let subshells = direct.filter_map(|(effect, _)| {
            let text = last.source.marked().get(effect.span.start..effect.span.end)?;
            Some((effect.span.start, (effect.span.end, subshell(&effect.command, text)?)))
        });
        let Some(next) = lower_edited(context, actions, last, subshells.collect()) else { break };
        flat = Some(next);
    }
    flat
}

impl Lowered {
    /// Each start of a program on the terminal's machine, and whether its exit status is that of
    /// its command: it is not run by a script, `find` or the like.
    pub(crate) fn starts(&self) -> impl Iterator<Item = (&Effect, bool)> {
        let mut outermost = BTreeMap::new();
        let started = self.effects.iter().filter(|effect| effect.verb == Verb::Run);
        let paired = started
            .map(move |run| (run, is_direct(run, outermost.entry(run.span.start).or_insert(run))));
        paired.filter(|(run, _)| !matches!(run.site, Site::Remote(_)))
    }
}

fn is_direct(run: &Effect, outer: &Effect) -> bool {
    let wrappers = outer.command.strip_suffix(&*run.command);
    wrappers.is_some_and(|words| {
        !words.iter().any(|word| DETACHING.contains(&word.marked().file_name()))
    })
}

/// `words` are a program and its arguments, and `text` is the command that starts it.
fn subshell(words: &[Value], text: &str) -> Option<String> {
    let words: Vec<&str> = words.iter().map(Value::marked).collect();
    let [shell, ref options @ .., last_option, code] = words[..] else { return None };
    let takes_code = last_option.starts_with('-') && last_option.ends_with('c');
    if !SHELLS.contains(&shell.file_name()) || !takes_code || shell::parse(code).is_err() {
        return None;
    }
    // Inside backticks or a here-document, a span covers more than the command.
    let script = shell::parse(text).ok()?;
    let command = script.chains.first()?.first.commands.first()?;
    let CommandKind::Simple(simple) = &command.kind else { return None };
    let is_plain = simple.words.iter().any(|word| word.literal().as_deref() == Some(shell))
        && command.redirects.iter().all(|redirect| redirect.kind != RedirectKind::HereDocument);
    let options =
        options.iter().copied().chain([last_option]).filter(|word| !word.starts_with("--"));
    let options = shlex::try_join(options).ok()?;
    is_plain.then(|| format!("( set +e +o pipefail {options}\n{code}\n)"))
}

/// Lowers the call with parts of its source replaced. `edits` map a start to an end and a text.
fn lower_edited(
    context: &Context,
    actions: &[Action],
    lowered: &Lowered,
    edits: BTreeMap<usize, (usize, String)>,
) -> Option<Lowered> {
    let ([Action::Shell { folder, .. }], false) = (actions, edits.is_empty()) else { return None };
    let (mut command, mut done) = (String::new(), 0);
    for (start, (end, text)) in edits {
        if let Some(kept) = lowered.source.marked().get(done..start) {
            command.extend([kept, &text]);
            done = end;
        }
    }
    command.push_str(lowered.source.marked().get(done..)?);
    shell::parse(&command).ok()?;
    let action = Action::Shell { command: Value::from_marked(&command), folder: folder.clone() };
    Some(lower(&[action], Specs::default(), context))
}
