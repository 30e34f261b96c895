//! Simple commands: assignments, functions, builtins and programs.

use std::mem;
use std::rc::Rc;

use super::state::Function;
use super::{Jump, State, States, Status};
use crate::engine::effects::effect::Target;
use crate::engine::effects::flow::Sink;
use crate::engine::effects::lowering::{Frame, Lowering, Step};
use crate::engine::effects::verb::Verb;
use crate::engine::packs::Hazard;
use crate::engine::shell::ast::{
    Assigned, Assignment, CommandKind, Redirect, RedirectKind, Script, Simple,
};
use crate::engine::value::marks::{Marked, MarkedText};

/// How often a function or script may be inside itself before further calls are taken as more of the same.
const MAX_RECURSION: usize = 2;

pub(in crate::engine::effects) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Lowering<'_> {
    pub(super) fn simple(
        &mut self,
        simple: &Simple,
        redirects: &[Redirect],
        mut state: State,
    ) -> Step<States> {
        let mut words = self.fields(&simple.words, &mut state)?;
        // A script saved with CRLF line ends means the same, though bash would stumble on it.
        if let Some(last) = words.last_mut().filter(|last| last.ends_with('\r')) {
            last.pop();
        }
        if state.traces {
            self.show(&words.concat());
        }
        let mut shadowed = Vec::new();
        let new_names: Vec<_> = simple
            .assignments
            .iter()
            .map(|assignment| &assignment.name)
            .filter(|name| !state.assigned.contains(*name))
            .collect();
        for assignment in &simple.assignments {
            shadowed.push((&assignment.name, state.variables.get(&assignment.name).cloned()));
            self.assign(assignment, &mut state)?;
            if !words.is_empty() {
                state.variable_mut(&assignment.name).exported = true;
            }
        }
        if words.is_empty() {
            // `$(< file)` prints the file.
            let reads = matches!(redirects, [only] if only.kind == RedirectKind::Read);
            let copy = |this: &mut Self, state: State| {
                if simple.assignments.is_empty()
                    && matches!(this.frame.stdout, Sink::Capture(_))
                    && reads
                {
                    this.print(&this.frame.stdin.clone())?;
                }
                Ok(vec![state.with_status(Status::Either)])
            };
            return self.redirected(redirects, state, copy);
        }
        self.frame.start(&words, &state.cwd);
        let mut ended =
            self.redirected(redirects, state, |this, state| match simple.declared.as_slice() {
                [] => this.invoke(&words, state),
                declared => this.declare(&words, declared, state),
            })?;
        for state in &mut ended {
            shadowed
                .iter()
                .rev()
                .for_each(|(name, variable)| state.restore(name, variable.clone()));
            for name in &new_names {
                Rc::make_mut(&mut state.assigned).remove(*name);
            }
        }
        Ok(ended)
    }

    pub(super) fn assign(&mut self, assignment: &Assignment, state: &mut State) -> Step {
        let Assignment { name, index, append, value } = assignment;
        let mut items = match value {
            Assigned::Scalar(word) => vec![self.scalar(word, state)?],
            Assigned::Array(words) => self.fields(words, state)?,
        };
        for item in &items {
            self.subscripts(item, state)?;
            if state.traces {
                self.show(item);
            }
        }
        if let Some(index) = index {
            self.scalar(index, state)?;
        }
        if index.is_some() || *append {
            let before = state.variables.get(name).map(|variable| variable.items.clone());
            items = match (index, value) {
                (None, Assigned::Scalar(_)) => vec![
                    [before.map_or_else(|| self.variable(name, state), Ok)?, items]
                        .concat()
                        .concat(),
                ],
                // Which item is replaced is not followed: the array holds both.
                (Some(_), _) => [items, before.unwrap_or_default()].concat(),
                (None, Assigned::Array(_)) => [before.unwrap_or_default(), items].concat(),
            };
            self.spend(items.iter().map(|item| item.len() + 16).sum())?;
        }
        state.variable_mut(name).items = items;
        Ok(())
    }

    /// Runs an alias, function, builtin or program.
    fn invoke(&mut self, words: &[MarkedText], state: State) -> Step<States> {
        let Some((name, arguments)) = words.split_first() else { return Ok(vec![state]) };
        if let Some(alias) = state.value(&alias_variable(name)).map(String::from) {
            // Aliases are off in scripts unless switched on, so the plain meaning is judged too.
            let mut aliased = state.clone();
            aliased.restore(&alias_variable(name), None);
            aliased.positional = Rc::new(words.to_vec());
            self.evaluate(&format!("{alias} \"$@\""), aliased)?;
        }
        match state.functions.get(name).cloned() {
            Some(function) => self.call(name, &function, arguments, state),
            None => self.builtin_or_program(words, state),
        }
    }

    pub(super) fn builtin_or_program(
        &mut self,
        words: &[MarkedText],
        mut state: State,
    ) -> Step<States> {
        let Some((name, arguments)) = words.split_first() else { return Ok(vec![state]) };
        state.status = Status::Either;
        let Some(builtin) = super::builtins::named(name) else {
            self.program(words, &state)?;
            return Ok(vec![state]);
        };
        self.emit(Verb::Run, Target::text(name));
        builtin(self, name, arguments, state)
    }

    fn call(
        &mut self,
        name: &str,
        function: &Function,
        arguments: &[MarkedText],
        mut state: State,
    ) -> Step<States> {
        if let CommandKind::Group(body) | CommandKind::Subshell(body) = &function.body.kind
            && multiplies(name, body)
        {
            self.report(Hazard::FORK_BOMB, name);
            return Ok(vec![state]);
        }
        let entry = state.clone();
        let zero = state.positional.iter().take(1);
        state.positional = Rc::new(zero.chain(arguments).cloned().collect());
        state.hidden.clear();
        let enter =
            |frame: &mut Frame| (frame.borrowed, frame.script) = (true, function.script.clone());
        let walked = self.unless_recursing(name, |this| {
            this.within(enter, |this| this.command(&function.body, state))
        })?;
        let Some(mut ended) = walked else { return Ok(vec![entry.with_status(Status::Either)]) };
        for state in &mut ended {
            for (name, variable) in
                mem::replace(&mut state.hidden, entry.hidden.clone()).into_iter().rev()
            {
                state.restore(&name, variable);
            }
            state.positional = entry.positional.clone();
            state.jump.take_if(|jump| *jump == Jump::Return);
        }
        self.settle(ended)
    }

    pub(in crate::engine::effects) fn unless_recursing<T>(
        &mut self,
        name: &str,
        body: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<Option<T>> {
        if self.running.iter().filter(|running| *running == name).count() >= MAX_RECURSION {
            return Ok(None);
        }
        self.running.push(name.into());
        let outcome = body(self);
        self.running.pop();
        outcome.map(Some)
    }
}

/// Aliases are kept among the variables, under names that no script can spell.
pub(super) fn alias_variable(name: &str) -> String {
    format!("alias {}", name.shown())
}

/// Whether a function always calls itself more than once, and not one call after the other.
fn multiplies(name: &str, body: &Script) -> bool {
    let (mut calls, mut concurrent) = (0, false);
    for chain in &body.chains {
        let is_call = |kind: &CommandKind| {
            matches!(kind, CommandKind::Simple(simple)
                if simple.words.first().and_then(|word| word.literal()).is_some_and(|called| called == name))
        };
        let here = chain.first.commands.iter().filter(|command| is_call(&command.kind)).count();
        calls += here;
        concurrent |= here > 0 && (chain.background || chain.first.commands.len() > 1);
    }
    calls > 1 && concurrent
}
