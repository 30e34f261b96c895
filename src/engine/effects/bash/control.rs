//! Lists, pipelines, conditionals and subshells.

use std::mem;
use std::rc::Rc;

use super::state::{self, Function};
use super::{Jump, State, States, Status};
use crate::engine::effects::lowering::{COMMAND_COST, Frame, Lowering, Step};
use crate::engine::shell::ast::{Arm, Chain, Command, CommandKind, Connector, Pipeline, Script};
use crate::engine::value::marks::MarkedText;

impl Lowering<'_> {
    /// Walks `script` from each of `states`, and returns the states in which it can end.
    pub(in crate::engine::effects) fn script(
        &mut self,
        script: &Script,
        mut states: States,
    ) -> Step<States> {
        for chain in &script.chains {
            let (mut left, running): (States, States) =
                states.into_iter().partition(|state| state.jump.is_some());
            let ended = self.branch(running, &left, |this, states| this.chain(chain, states))?;
            left.extend(ended);
            states = self.settle(left)?;
        }
        Ok(states)
    }

    /// Walks `body` from the states that reach it. If none does, it is still judged, from one of
    /// the `others`: no command escapes because it looked unreachable.
    pub(super) fn branch(
        &mut self,
        reaching: States,
        others: &[State],
        body: impl FnOnce(&mut Self, States) -> Step<States>,
    ) -> Step<States> {
        if !reaching.is_empty() {
            return body(self, reaching);
        }
        body(
            self,
            others.iter().take(1).map(|state| State { jump: None, ..state.clone() }).collect(),
        )?;
        Ok(States::new())
    }

    pub(super) fn settle(&mut self, states: States) -> Step<States> {
        if states.len() > 1 {
            self.spend(states.iter().map(|state| 16 * state.variables.len()).sum())?;
        }
        state::settle(states)
    }

    fn chain(&mut self, chain: &Chain, states: States) -> Step<States> {
        if chain.background {
            return self.apart(states, |this, states| this.links(chain, states));
        }
        let mut states = self.links(chain, states)?;
        if chain.rest.is_empty() && !chain.first.negated && !self.frame.tested {
            let failing = states
                .iter_mut()
                .filter(|state| state.exits_on_error && state.status == Status::Failed);
            failing.for_each(|state| state.jump = state.jump.or(Some(Jump::Exit)));
        }
        Ok(states)
    }

    fn links(&mut self, chain: &Chain, states: States) -> Step<States> {
        if chain.rest.is_empty() {
            return self.pipeline(&chain.first, states);
        }
        let mut states = self.tested(|this| this.pipeline(&chain.first, states))?;
        for (connector, pipeline) in &chain.rest {
            let wanted =
                if *connector == Connector::And { Status::Succeeded } else { Status::Failed };
            let (going_on, mut skipping) = split(states, wanted);
            let ended = self.tested(|this| {
                this.branch(going_on, &skipping, |this, states| this.pipeline(pipeline, states))
            })?;
            skipping.extend(ended);
            states = self.settle(skipping)?;
        }
        Ok(states)
    }

    pub(super) fn tested<T>(&mut self, body: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.within(|frame| frame.tested = true, body)
    }

    fn pipeline(&mut self, pipeline: &Pipeline, states: States) -> Step<States> {
        let mut ended = States::new();
        for state in states {
            ended.extend(match pipeline.commands.as_slice() {
                [command] => self.command(command, state)?,
                stages => self.stages(stages, state)?,
            });
        }
        for state in ended.iter_mut().filter(|_| pipeline.negated) {
            state.status = opposite(state.status);
        }
        Ok(ended)
    }

    fn stages(&mut self, stages: &[Command], state: State) -> Step<States> {
        let mut input = self.frame.stdin.clone();
        for (index, stage) in stages.iter().enumerate() {
            let walk = |this: &mut Self| {
                let stage = |this: &mut Self| {
                    this.subshell(&state, |this, state| this.command(stage, state))
                };
                this.within(|frame| frame.stdin = input.clone(), stage)
            };
            if index + 1 == stages.len() {
                walk(self)?;
            } else {
                input = self.capture(walk)?.0.into();
            }
        }
        Ok(vec![state.with_status(Status::Either)])
    }

    /// Walks `body` in a shell of its own, whose traps run at its end and whose changes are lost.
    pub(in crate::engine::effects) fn subshell(
        &mut self,
        state: &State,
        body: impl FnOnce(&mut Self, State) -> Step<States>,
    ) -> Step {
        let ended = body(self, State { traps: Vec::new(), ..state.clone() })?;
        self.run_traps(&ended)
    }

    fn apart(
        &mut self,
        states: States,
        body: impl Fn(&mut Self, States) -> Step<States>,
    ) -> Step<States> {
        for state in &states {
            self.subshell(state, |this, state| body(this, vec![state]))?;
        }
        Ok(states.into_iter().map(|state| state.with_status(Status::Either)).collect())
    }

    pub(in crate::engine::effects) fn run_traps(&mut self, ended: &[State]) -> Step {
        for state in ended.iter().filter(|state| !state.traps.is_empty()) {
            let mut state = State { jump: None, ..state.clone() };
            for trap in mem::take(&mut state.traps) {
                self.evaluate(&trap, state.clone())?;
            }
        }
        Ok(())
    }

    /// What `script` prints, as `$(…)` and `<(…)` take it.
    pub(super) fn substitute(&mut self, script: &Script, state: &State) -> Step<MarkedText> {
        // Bash switches `set -e` off inside a substitution.
        let state = State { exits_on_error: false, ..state.clone() };
        Ok(self
            .capture(|this| this.subshell(&state, |this, state| this.script(script, vec![state])))?
            .0)
    }

    /// Gives `input` to the commands behind a `>(…)`.
    pub(in crate::engine::effects) fn feed(
        &mut self,
        script: &Script,
        cwd: &str,
        input: &str,
    ) -> Step {
        self.within(
            |frame| frame.stdin = input.into(),
            |this| this.script(script, vec![State::at(cwd)]).map(drop),
        )
    }

    pub(super) fn command(&mut self, command: &Command, state: State) -> Step<States> {
        self.spend(COMMAND_COST)?;
        let locate = |frame: &mut Frame| {
            if !frame.borrowed {
                (frame.span, frame.command) = (command.span, Rc::default());
            }
        };
        self.within(locate, |this| match &command.kind {
            CommandKind::Simple(simple) => this.simple(simple, &command.redirects, state),
            kind => {
                this.redirected(&command.redirects, state, |this, state| this.compound(kind, state))
            }
        })
    }

    fn compound(&mut self, kind: &CommandKind, mut state: State) -> Step<States> {
        match kind {
            CommandKind::Simple(simple) => return self.simple(simple, &[], state),
            CommandKind::Group(body) => return self.script(body, vec![state]),
            CommandKind::If { branches, otherwise } => {
                return self.conditional(branches, otherwise.as_ref(), state);
            }
            CommandKind::While { until, condition, body } => {
                return self.repeat_while(*until, condition, body, state);
            }
            CommandKind::For { variable, words, body } => {
                return self.for_each(variable, words.as_deref(), body, state);
            }
            CommandKind::ArithmeticFor { header, body } => {
                self.arithmetic(header, &mut state)?;
                return self.repeat(vec![state], |this, states| this.script(body, states));
            }
            CommandKind::Case { subject, arms } => {
                self.scalar(subject, &mut state)?;
                return self.case(arms, state);
            }
            CommandKind::Subshell(body) => {
                self.subshell(&state, |this, state| this.script(body, vec![state]))?
            }
            CommandKind::Coprocess(command) => {
                self.subshell(&state, |this, state| this.command(command, state))?
            }
            CommandKind::Function { name, body } => {
                let function = Function { body: body.clone(), script: self.frame.script.clone() };
                Rc::make_mut(&mut state.functions).insert(name.clone(), function);
            }
            CommandKind::Test(words) => {
                for word in words {
                    let value = self.scalar(word, &mut state)?;
                    self.subscripts(&value, &mut state)?;
                }
            }
            CommandKind::Arithmetic(expression) => self.arithmetic(expression, &mut state)?,
        }
        Ok(vec![state.with_status(Status::Either)])
    }

    fn conditional(
        &mut self,
        branches: &[(Script, Script)],
        otherwise: Option<&Script>,
        state: State,
    ) -> Step<States> {
        let entry = [state.clone()];
        let (mut untaken, mut ended) = (vec![state], States::new());
        for (condition, body) in branches {
            let tested = self.tested(|this| {
                this.branch(untaken, &entry, |this, states| this.script(condition, states))
            })?;
            let (taken, rest) = split(tested, Status::Succeeded);
            ended.extend(self.branch(taken, &entry, |this, states| this.script(body, states))?);
            untaken = rest;
        }
        ended.extend(match otherwise {
            Some(body) => self.branch(untaken, &entry, |this, states| this.script(body, states))?,
            None => untaken.into_iter().map(|state| state.with_status(Status::Succeeded)).collect(),
        });
        self.settle(ended)
    }

    fn case(&mut self, arms: &[Arm], mut state: State) -> Step<States> {
        let (mut ended, mut falling) = (States::new(), States::new());
        for arm in arms {
            for pattern in &arm.patterns {
                self.scalar(pattern, &mut state)?;
            }
            falling.push(state.clone());
            let after = self.script(&arm.body, mem::take(&mut falling))?;
            if arm.falls_through {
                falling.clone_from(&after);
            }
            ended.extend(after);
            ended = self.settle(ended)?;
        }
        let always_matches = |arm: &Arm| {
            arm.patterns.iter().any(|pattern| pattern.literal().is_some_and(|text| text == "*"))
        };
        if !arms.iter().any(always_matches) {
            ended.push(state.with_status(Status::Succeeded));
        }
        self.settle(ended)
    }
}

/// The states that can have the `wanted` status and go on, and the rest.
pub(super) fn split(states: States, wanted: Status) -> (States, States) {
    let (mut going_on, mut rest) = (States::new(), States::new());
    for state in states {
        match state.status {
            _ if state.jump.is_some() => rest.push(state),
            Status::Either => {
                going_on.push(state.clone().with_status(wanted));
                rest.push(state.with_status(opposite(wanted)));
            }
            status if status == wanted => going_on.push(state),
            _ => rest.push(state),
        }
    }
    (going_on, rest)
}

fn opposite(status: Status) -> Status {
    match status {
        Status::Succeeded => Status::Failed,
        Status::Failed => Status::Succeeded,
        Status::Either => Status::Either,
    }
}
