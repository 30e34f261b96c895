//! Loops.

use std::collections::HashSet;

use super::control::split;
use super::state::join;
use super::{Jump, State, States, Status};
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::shell::ast::{CommandKind, Script, Word};
use crate::engine::value::marks::{Marked, MarkedText};

impl Lowering<'_> {
    pub(super) fn for_each(
        &mut self,
        variable: &str,
        words: Option<&[Word]>,
        body: &Script,
        mut state: State,
    ) -> Step<States> {
        let mut items = match words {
            Some(words) => self.fields(words, &mut state)?,
            None => state.positional.iter().skip(1).cloned().collect(),
        };
        if items.is_empty() {
            // Nothing is known to get here, but the body is judged all the same.
            items.push(MarkedText::new());
        }
        let (mut states, mut ended) = (vec![state], States::new());
        for item in items {
            let pass = |this: &mut Self, mut states: States| {
                states.iter_mut().for_each(|state| state.set(variable, item.clone()));
                this.script(body, states)
            };
            // An item that is not exact stands for any number of them.
            let after = match item.is_exact() {
                true => self.branch(states, &ended, pass)?,
                false => self.branch(states, &ended, |this, states| this.passes(states, pass))?,
            };
            let (going_on, left) = next_pass(after);
            ended.extend(left);
            (states, ended) = (going_on, self.settle(ended)?);
        }
        ended.extend(states);
        self.leave_loop(ended)
    }

    pub(super) fn repeat_while(
        &mut self,
        until: bool,
        condition: &Script,
        body: &Script,
        state: State,
    ) -> Step<States> {
        let pass = |this: &mut Self, states: States| {
            let tested = this.tested(|this| this.script(condition, states))?;
            let (entering, mut leaving) =
                split(tested, if until { Status::Failed } else { Status::Succeeded });
            let after =
                this.branch(entering, &leaving, |this, states| this.script(body, states))?;
            leaving.iter_mut().for_each(|state| state.jump = state.jump.or(Some(Jump::Break)));
            Ok([after, leaving].concat())
        };
        let input = self.frame.stdin.clone();
        if !reads_lines(condition) || input.trim().is_empty() {
            return self.repeat(vec![state], pass);
        }
        let (mut seen, mut ended) = (HashSet::new(), vec![state.clone()]);
        for line in input.split(['\n', '\0']).filter(|line| !line.is_empty() && seen.insert(*line))
        {
            ended.extend(self.within(
                |frame| frame.stdin = line.into(),
                |this| this.repeat(vec![state.clone()], pass),
            )?);
            ended = self.settle(ended)?;
        }
        Ok(ended)
    }

    /// A loop that makes any number of passes.
    pub(super) fn repeat(
        &mut self,
        states: States,
        pass: impl Fn(&mut Self, States) -> Step<States>,
    ) -> Step<States> {
        let ended = self.passes(states, pass)?;
        self.leave_loop(ended)
    }

    /// Walks `pass` until it reaches no new state. What still changes after the second pass is
    /// made unknown for one more, so `while …; do cd ..; done` ends anywhere.
    fn passes(
        &mut self,
        states: States,
        pass: impl Fn(&mut Self, States) -> Step<States>,
    ) -> Step<States> {
        let (mut walked, mut ended, mut next) = (States::new(), States::new(), states);
        for count in 0..3 {
            next = next.into_iter().map(|state| state.with_status(Status::Either)).collect();
            next.retain(|state| !walked.contains(state));
            if next.is_empty() {
                break;
            }
            if count == 2 {
                next = join(
                    [next, walked.split_off(walked.len().saturating_sub(1))].concat(),
                    |a, b| a.functions == b.functions,
                );
            }
            walked.extend(next.iter().cloned());
            let (going_on, left) = next_pass(pass(self, next)?);
            ended.extend(going_on.iter().cloned().chain(left));
            next = going_on;
        }
        self.settle(ended)
    }

    fn leave_loop(&mut self, mut states: States) -> Step<States> {
        for state in &mut states {
            state.jump.take_if(|jump| *jump == Jump::Break);
            state.status = Status::Either;
        }
        self.settle(states)
    }
}

/// The states that start another pass, and those that have left the loop.
fn next_pass(mut states: States) -> (States, States) {
    for state in &mut states {
        state.jump.take_if(|jump| *jump == Jump::Continue);
    }
    states.into_iter().partition(|state| state.jump.is_none())
}

fn reads_lines(condition: &Script) -> bool {
    let first = condition.chains.first().and_then(|chain| chain.first.commands.first());
    matches!(first.map(|command| &command.kind), Some(CommandKind::Simple(simple))
        if simple.words.first().and_then(Word::literal).is_some_and(|name| name == "read"))
}
