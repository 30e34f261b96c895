//! From a call's actions to its effects, starting where the session's earlier calls have left off.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;
use std::slice;

use super::bash::{State, States};
use super::flow::Origin;
use super::guess::Guesses;
use super::lowering::Lowering;
use super::{Action, Effect, Gap, Site, Specs, paths};
use crate::engine::budget;
use crate::engine::context::{Context, RunningShell, Start};
use crate::engine::path::{PathPattern, REMOTE_HOME};
use crate::engine::shell;
use crate::engine::shell::ast::{Script, Span};
use crate::engine::value::Value;
use crate::engine::value::marks::Marked;

/// What one call would do.
#[derive(Default)]
pub struct Lowered {
    pub effects: Vec<Effect>,
    /// The command line that the effects' spans point into, if the call has one.
    pub source: Value,
    /// Where it would start.
    pub folder: PathPattern,
    /// The digest of each script on disk that it would run, by path.
    pub scripts: BTreeMap<String, String>,
    /// What it may do as well. See [`lower_with_guesses`].
    pub(crate) guesses: Vec<Effect>,
    /// Like `scripts`, for those.
    pub(crate) guessed_scripts: BTreeMap<String, String>,
    /// Each file that it writes, with where the content comes from.
    pub(super) written: Vec<(String, Vec<Origin>)>,
    /// The files that it leaves blank.
    pub(crate) blanked: HashSet<(Site, PathPattern)>,
    /// What it leaves in each file that it writes.
    pub(super) contents: BTreeMap<String, Value>,
    pub(super) ended: States,
    /// Something in it takes what is typed later as code.
    pub(crate) reads_keyboard: bool,
    /// Where the host says that the terminal is now.
    pub(super) arrived: Option<PathPattern>,
}

impl Lowered {
    /// The part of the command line that `span` covers.
    pub(crate) fn source_at(&self, span: Span) -> Value {
        Value::from_marked(self.source.marked().get(span.start..span.end).unwrap_or_default())
    }

    /// The text that it writes to a file, or `appends` there, if all of that is known.
    pub(crate) fn text_written_to(&self, path: &str, appends: bool) -> Option<&str> {
        let mut content = self.contents.get(path)?.marked().chars();
        // One mark stands for what was there.
        let text =
            if appends { content.next().map(|_| content.as_str())? } else { content.as_str() };
        text.is_exact().then_some(text)
    }

    /// The command line as a tree; an empty one if it does not parse.
    pub(crate) fn script(&self) -> Script {
        shell::parse(self.source.marked()).unwrap_or_default()
    }
}

/// What a walk starts with, beside its actions.
#[derive(Clone, Copy)]
struct Task<'a> {
    specs: Specs<'a>,
    context: &'a Context<'a>,
    guesses: bool,
}

pub fn lower(actions: &[Action], specs: Specs, context: &Context) -> Lowered {
    lower_as(Task { specs, context, guesses: false }, actions)
}

/// Like [`lower`], and it also [guesses](super::guess) at what else the call may do.
pub(crate) fn lower_with_guesses(actions: &[Action], specs: Specs, context: &Context) -> Lowered {
    lower_as(Task { specs, context, guesses: true }, actions)
}

/// The bytes of `actions` by which their [`budget`] grows.
pub(crate) fn size_of_actions(actions: &[Action]) -> usize {
    let size = |action: &Action| match action {
        Action::Shell { command: text, .. }
        | Action::Code { source: text, .. }
        | Action::Type { text, .. }
        | Action::Write { content: text, .. }
        | Action::Mention { text } => text.size(),
        _ => 0,
    };
    actions.iter().map(|action| size_of::<Value>() + size(action)).sum()
}

fn lower_as(task: Task, actions: &[Action]) -> Lowered {
    let Start { reported, session, .. } = task.context.start;
    if let [Action::Type { process, text }] = actions {
        let Some(shell) = session.running_shells.get(process) else { return Lowered::default() };
        let size = shell.command.size() + shell.typed.size() + text.size();
        return budget::within(size, || lower_typed(task, shell, text));
    }
    let runs =
        actions.iter().any(|action| matches!(action, Action::Shell { .. } | Action::Code { .. }));
    match reported.file_folder.as_ref().filter(|_| !runs).or(reported.folder.as_ref()) {
        Some(folder) => lower_in(task, actions, slice::from_ref(folder)),
        None => lower_in(task, actions, &remembered_folders(task.context.start)),
    }
}

fn lower_in(task: Task, actions: &[Action], folders: &[PathPattern]) -> Lowered {
    budget::within(size_of_actions(actions), || lower_from(task, actions, folders, None))
}

/// Like [`lower`], for a call that has run. The folder that the host reports is then the one where
/// the command ended, which is where it began only if it did not move.
pub(crate) fn lower_finished(actions: &[Action], specs: Specs, context: &Context) -> Lowered {
    let mut lowered = lower(actions, specs, context);
    let reported = &context.start.reported;
    let arrived = reported.folder.clone().filter(|_| !reported.starts_anew);
    if arrived.is_some() && lowered.ended.iter().any(|state| state.cwd != lowered.folder.marked()) {
        let task = Task { specs, context, guesses: false };
        lowered = lower_in(task, actions, &remembered_folders(context.start));
    }
    Lowered { arrived, ..lowered }
}

fn remembered_folders(start: &Start) -> Vec<PathPattern> {
    match start.session.folders.as_slice() {
        [] if start.reported.backend.is_none() => vec![PathPattern::of(&start.started_in)],
        [] => vec![PathPattern::of(REMOTE_HOME)],
        folders => folders.to_vec(),
    }
}

/// Runs the command again with all that it has been sent, and keeps what `text` adds.
fn lower_typed(task: Task, shell: &RunningShell, text: &Value) -> Lowered {
    let command = [Action::Shell { command: shell.command.clone(), folder: None }];
    let folders = slice::from_ref(&shell.folder);
    let with = |input: &Value| lower_from(task, &command, folders, Some(input));
    let effects = |input: &Value| {
        let Lowered { effects, guesses, .. } = with(input);
        effects.into_iter().chain(guesses).collect::<HashSet<_>>()
    };
    let (at_start, so_far, alone) =
        (effects(&Value::default()), effects(&shell.typed), effects(text));
    let mut lowered = with(&shell.typed.followed_by(text));
    let is_new = |effect: &Effect| {
        effect.verb == Gap::PastLimit.into()
            || !at_start.contains(effect) && (!so_far.contains(effect) || alone.contains(effect))
    };
    lowered.effects.retain(is_new);
    lowered.guesses.retain(is_new);
    Lowered { source: Value::default(), ended: States::new(), ..lowered }
}

fn lower_from(
    Task { specs, context, guesses }: Task,
    actions: &[Action],
    folders: &[PathPattern],
    input: Option<&Value>,
) -> Lowered {
    let site = context.start.reported.backend.clone().map_or(Site::Local, Site::Backend);
    let mut lowering = Lowering::new(*context, specs, site);
    lowering.guesses.wanted = guesses;
    if let Some(input) = input {
        lowering.frame.stdin = input.marked().into();
    }
    let mut lowered =
        Lowered { folder: folders.first().cloned().unwrap_or_default(), ..Lowered::default() };
    for action in actions {
        let state_at = |folder: &PathPattern| {
            first_state(context.start, &lowering.expand_tilde(folder.marked()))
        };
        let states = folders.iter().map(state_at).collect();
        let ended = lowering.act_all(action, states);
        let ended = ended.and_then(|ended| lowering.spend(0).map(|()| ended));
        let ended = ended.map_err(|limit| lowering.report(Gap::PastLimit, limit.0));
        if let Action::Shell { command, folder } = action {
            (lowered.source, lowered.ended) = (command.clone(), ended.unwrap_or_default());
            if let Some(folder) = folder {
                let folder = lowering.expand_tilde(folder.marked());
                let folder = paths::absolute(lowered.folder.marked(), &folder);
                lowered.folder = PathPattern::from_marked(&paths::normalize(&folder));
            }
        }
    }
    let written = lowering.written.iter();
    let blank = written.clone().filter(|(_, content)| content.trim().is_empty());
    lowered.blanked =
        blank.map(|((site, path), _)| (site.clone(), PathPattern::from_marked(path))).collect();
    lowered.blanked.extend(lowering.emptied.iter().cloned());
    let local = written.filter(|((site, path), _)| *site == Site::Local && path.is_exact());
    let written = local.map(|((_, path), content)| (path.clone(), lowering.origins.of(content)));
    let written = written.collect();
    let local = lowering.written.into_iter().filter(|((site, _), _)| *site == Site::Local);
    lowered.contents = local.map(|((_, path), it)| (path, Value::from_marked(&it))).collect();
    let Lowering { effects, scripts, reads_keyboard, mut seen, guesses, .. } = lowering;
    let Guesses { effects: mut guesses, scripts: guessed_scripts, .. } = guesses;
    guesses.retain(|guess| !seen.contains(guess));
    Lowered { effects, scripts, guesses, guessed_scripts, reads_keyboard, written, ..lowered }
}

fn first_state(start: &Start, folder: &str) -> State {
    let (mut state, exported) = (State::at(folder), &start.session.exported);
    for (name, value) in &start.inherited_variables {
        if start.reported.backend.is_none() && !exported.contains(name) {
            state.export(name, value.marked().into());
        }
    }
    State { assigned: Rc::new(exported.clone()), ..state }
}
