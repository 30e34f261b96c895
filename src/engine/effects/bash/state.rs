//! What a shell remembers between commands, on one path through a script.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::engine::effects::effect::ScriptFile;
use crate::engine::effects::lowering::{Limit, Step};
use crate::engine::secrets::is_secret_name;
use crate::engine::shell::ast::Command;
use crate::engine::value::marks::{Marked, MarkedText, UNKNOWN};

/// With more paths than this, those that differ only in their variables are joined.
const MAX_DISTINCT: usize = 8;
const MAX_STATES: usize = 64;

/// One state for each way of getting to a place in the script.
pub(crate) type States = Vec<State>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub status: Status,
    /// Set while the commands up to the end of a loop, function or script are being skipped.
    pub jump: Option<Jump>,
    pub cwd: MarkedText,
    /// Where `popd` goes.
    pub folder_stack: Vec<MarkedText>,
    /// `$0`, `$1` and so on.
    pub positional: Rc<Vec<MarkedText>>,
    pub variables: Rc<BTreeMap<String, Variable>>,
    /// The names that the agent has set, in this call or exported in an earlier one.
    pub assigned: Rc<BTreeSet<String>>,
    pub functions: Rc<BTreeMap<String, Function>>,
    /// The variables that `local` has hidden in the function being walked.
    pub hidden: Vec<(String, Option<Variable>)>,
    pub traps: Vec<MarkedText>,
    pub exits_on_error: bool,
    pub exports_all: bool,
    /// `set -x`: each command is shown with its variables expanded.
    pub traces: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Status {
    Succeeded,
    Failed,
    #[default]
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Jump {
    Continue,
    Break,
    Return,
    Exit,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Variable {
    /// One item, unless it is an array. None if it was unset.
    pub items: Vec<MarkedText>,
    pub exported: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub body: Rc<Command>,
    pub script: Option<Rc<ScriptFile>>,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.body, &other.body)
    }
}

impl State {
    pub(crate) fn at(cwd: &str) -> Self {
        Self { cwd: cwd.into(), positional: Rc::new(vec!["bash".into()]), ..Self::default() }
    }

    pub(crate) fn value(&self, name: &str) -> Option<&str> {
        self.variables.get(name)?.items.first().map(String::as_str)
    }

    /// What the agent has exported, as it would stand before a command: `AWS_PROFILE=prod `.
    pub(crate) fn settings(&self) -> MarkedText {
        let setting = |name: &String| {
            let variable = self.variables.get(name).filter(|variable| variable.exported)?;
            (!is_secret_name(name)).then(|| format!("{name}={} ", variable.items.concat()))
        };
        self.assigned.iter().filter_map(setting).collect()
    }

    pub(crate) fn variable_mut(&mut self, name: &str) -> &mut Variable {
        if !self.assigned.contains(name) {
            Rc::make_mut(&mut self.assigned).insert(name.into());
        }
        let variable = Rc::make_mut(&mut self.variables).entry(name.into()).or_default();
        variable.exported |= self.exports_all;
        variable
    }

    pub(crate) fn set(&mut self, name: &str, value: MarkedText) {
        self.variable_mut(name).items = vec![value];
    }

    pub(crate) fn export(&mut self, name: &str, value: MarkedText) {
        *self.variable_mut(name) = Variable { items: vec![value], exported: true };
    }

    /// Puts back a variable as it was; `None` makes it one that nothing is known about.
    pub(crate) fn restore(&mut self, name: &str, variable: Option<Variable>) {
        let variables = Rc::make_mut(&mut self.variables);
        match variable {
            Some(variable) => variables.insert(name.into(), variable),
            None => variables.remove(name),
        };
    }

    /// The state in which a program started from here begins.
    pub(crate) fn child(&self) -> Self {
        let exported = self.variables.iter().filter(|(_, variable)| variable.exported);
        Self {
            variables: Rc::new(
                exported.map(|(name, variable)| (name.clone(), variable.clone())).collect(),
            ),
            assigned: self.assigned.clone(),
            // `export -f` is not followed, so any function may have been passed on.
            functions: self.functions.clone(),
            ..Self::at(&self.cwd)
        }
    }

    pub(crate) fn in_folder(&self, cwd: MarkedText) -> Self {
        Self { cwd, ..self.clone() }
    }

    pub(crate) fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    /// Makes this state stand for `other` as well. Whatever differs becomes unknown.
    pub(crate) fn absorb(&mut self, other: Self) {
        let unknown =
            |a: &[MarkedText], b: &[MarkedText]| [a.concat(), b.concat()].concat().scrambled();
        if self.status != other.status {
            self.status = Status::Either;
        }
        if self.cwd != other.cwd {
            self.cwd = UNKNOWN.into();
        }
        if self.folder_stack != other.folder_stack {
            self.folder_stack =
                vec![UNKNOWN.into(); self.folder_stack.len().max(other.folder_stack.len())];
        }
        if self.positional != other.positional {
            let count = self.positional.len().max(other.positional.len());
            self.positional = Rc::new(vec![unknown(&self.positional, &other.positional); count]);
        }
        let names: Vec<String> =
            self.variables.keys().chain(other.variables.keys()).cloned().collect();
        for name in names {
            let (mine, theirs) = (self.variables.get(&name), other.variables.get(&name));
            if mine != theirs {
                let items = [mine, theirs]
                    .map(|variable| variable.map_or(&[][..], |variable| &variable.items));
                let value = unknown(items[0], items[1]);
                self.set(&name, value);
            }
        }
        let new_traps: Vec<MarkedText> =
            other.traps.into_iter().filter(|trap| !self.traps.contains(trap)).collect();
        self.traps.extend(new_traps);
        self.traces |= other.traces;
        self.exits_on_error &= other.exits_on_error;
    }
}

/// Drops repeats, and joins states until few enough are left.
pub(crate) fn settle(states: States) -> Step<States> {
    let identical = |a: &State, b: &State| a.clone().with_status(b.status) == *b;
    let alike = |a: &State, b: &State| a.jump == b.jump && a.functions == b.functions;
    let mut states = join(states, identical);
    if states.len() > MAX_DISTINCT {
        states = join(states, |a, b| alike(a, b) && a.cwd == b.cwd);
    }
    if states.len() > 2 * MAX_DISTINCT {
        states = join(states, alike);
    }
    if states.len() > MAX_STATES {
        return Err(Limit(format!("it can define its functions in more than {MAX_STATES} ways")));
    }
    Ok(states)
}

pub(crate) fn join(states: States, belong_together: impl Fn(&State, &State) -> bool) -> States {
    if states.len() < 2 {
        return states;
    }
    let mut joined = States::new();
    for state in states {
        match joined.iter_mut().find(|kept| belong_together(kept, &state)) {
            Some(kept) => kept.absorb(state),
            None => joined.push(state),
        }
    }
    joined
}
