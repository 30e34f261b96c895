//! The state of one walk through a call: where it is, and what it has found.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::BuildHasher;
use std::mem;
use std::rc::Rc;

use super::bash::State;
use super::effect::{Effect, Location, ScriptFile, Site, Target};
use super::flow::{Origins, Sink};
use super::guess::Guesses;
use super::spec::{Program, Specs};
use super::verb::Verb;
use crate::engine::budget;
pub(crate) use crate::engine::budget::{COMMAND_COST, Limit, Step};
use crate::engine::context::Context;
use crate::engine::effects::Gap;
use crate::engine::path::PathPattern;
use crate::engine::shell::ast::{Script, Span};
use crate::engine::value::Value;
use crate::engine::value::marks::{KEYBOARD, MarkedText};

/// Commands within commands, counting functions, `eval`, scripts and wrappers.
const MAX_DEPTH: usize = 128;

/// What a command inherits from the commands around it.
#[derive(Clone)]
pub(super) struct Frame {
    pub stdin: Rc<str>,
    pub stdout: Sink,
    pub site: Site,
    pub command: Rc<[Value]>,
    pub folder: PathPattern,
    pub span: Span,
    /// The code being walked is not the call's own text, so its spans mean nothing there.
    pub borrowed: bool,
    pub script: Option<Rc<ScriptFile>>,
    /// A failure here is tested, so `set -e` does not act on it.
    pub tested: bool,
    /// What it does is a [guess](super::guess).
    pub guessed: bool,
}

impl Frame {
    /// Makes it the frame of the command with these words.
    pub(super) fn start(&mut self, words: &[MarkedText], folder: &str) {
        self.command = words.iter().map(|word| Value::from_marked(word)).collect();
        self.folder = PathPattern::from_marked(folder);
    }
}

/// The effects so far, by a randomly keyed hash. A command with many operands is hashed only once.
#[derive(Default)]
pub(super) struct Seen {
    hashes: HashSet<u64>,
    last_command: (Rc<[Value]>, u64),
}

impl Seen {
    /// Whether `effect` is new.
    fn insert(&mut self, effect: &Effect) -> bool {
        let hash = self.hash(effect);
        self.hashes.insert(hash)
    }

    pub(super) fn contains(&mut self, effect: &Effect) -> bool {
        let hash = self.hash(effect);
        self.hashes.contains(&hash)
    }

    fn hash(&mut self, effect: &Effect) -> u64 {
        let Effect { verb, target, peer, site, command, folder, span, script } = effect;
        if !Rc::ptr_eq(&self.last_command.0, command) {
            self.last_command = (command.clone(), self.hashes.hasher().hash_one(command));
        }
        let whole = (verb, target, peer, site, self.last_command.1, folder, span, script);
        self.hashes.hasher().hash_one(whole)
    }
}

pub(crate) struct Lowering<'a> {
    pub(super) context: Context<'a>,
    specs: Specs<'a>,
    pub(super) frame: Frame,
    pub(super) effects: Vec<Effect>,
    pub(super) seen: Seen,
    pub(super) guesses: Guesses,
    pub(super) origins: Origins,
    /// The output so far of each substitution or pipe that is open.
    pub(super) captures: Vec<MarkedText>,
    /// The content that the call gives to files, by site and path.
    pub(super) written: HashMap<(Site, MarkedText), MarkedText>,
    /// The files that it empties by other means than writing nothing.
    pub(super) emptied: HashSet<(Site, PathPattern)>,
    /// The links that the call makes.
    pub(super) links: HashMap<String, MarkedText>,
    /// Where the call has moved things to, and from.
    pub(super) moved: Vec<(MarkedText, Location)>,
    /// The folders that the call makes.
    pub(super) folders: BTreeSet<MarkedText>,
    /// The commands behind each `>(…)`.
    pub(super) consumers: HashMap<MarkedText, Rc<Script>>,
    /// A digest of each script that was read from disk.
    pub(super) scripts: BTreeMap<String, String>,
    /// The functions and scripts that are being walked.
    pub(super) running: Vec<String>,
    /// Something takes what is typed later as code.
    pub(super) reads_keyboard: bool,
    /// The git branch that the call has switched to.
    pub(super) checked_out: Option<MarkedText>,
    /// Numbers the temporary files and pipes.
    pub(super) made_up: usize,
    parsed_specs: HashMap<String, Vec<Rc<Program>>>,
    depth: usize,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(context: Context<'a>, specs: Specs<'a>, site: Site) -> Self {
        let frame = Frame {
            stdin: KEYBOARD.to_string().into(),
            stdout: Sink::Model,
            site,
            command: Rc::default(),
            folder: PathPattern::default(),
            span: Span::default(),
            borrowed: false,
            script: None,
            tested: false,
            guessed: false,
        };
        Self {
            context,
            specs,
            frame,
            effects: Vec::new(),
            seen: Seen::default(),
            guesses: Guesses::default(),
            origins: Origins::default(),
            captures: Vec::new(),
            written: HashMap::new(),
            emptied: HashSet::new(),
            links: HashMap::new(),
            moved: Vec::new(),
            folders: BTreeSet::new(),
            consumers: HashMap::new(),
            scripts: BTreeMap::new(),
            running: Vec::new(),
            reads_keyboard: false,
            checked_out: None,
            made_up: 0,
            parsed_specs: HashMap::new(),
            depth: 0,
        }
    }

    pub(super) fn emit(&mut self, verb: Verb, target: Target) {
        self.emit_towards(verb, target, None);
    }

    pub(super) fn emit_towards(&mut self, verb: Verb, target: Target, peer: Option<&str>) {
        // What is found after the budget has run out may rest on answers that were cut short.
        if !budget::affords(0) && verb != Gap::PastLimit.into() {
            return;
        }
        let Frame { site, command, folder, span, script, .. } = self.frame.clone();
        let effect = Effect {
            verb,
            target,
            peer: peer.map(Value::from_marked),
            site,
            command,
            folder,
            span,
            script,
        };
        // A command is walked once for each way of getting there, and mostly does the same.
        let (seen, effects) = match self.frame.guessed {
            // What was only guessed to be code need not parse.
            true if effect.verb == Gap::Unparsable.into() => return,
            true => (&mut self.guesses.seen, &mut self.guesses.effects),
            false => (&mut self.seen, &mut self.effects),
        };
        if seen.insert(&effect) {
            effects.push(effect);
        }
    }

    /// Reports what a command does to something that is no file, such as `destroy-database`.
    pub(super) fn report_command(
        &mut self,
        verb: impl Into<Verb>,
        line: &str,
        state: &State,
    ) -> Step {
        let settings = state.settings();
        self.spend(state.assigned.len() * COMMAND_COST)?;
        self.emit(verb.into(), Target::Command(Value::from_marked(&(settings + line))));
        Ok(())
    }

    /// Reports something that can only be described, such as `unparsable`.
    pub(super) fn report(&mut self, verb: impl Into<Verb>, subject: impl AsRef<str>) {
        self.emit(verb.into(), Target::text(subject.as_ref()));
    }

    /// Walks `body` in a frame that `change` has altered.
    pub(super) fn within<T>(
        &mut self,
        change: impl FnOnce(&mut Frame),
        body: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        if self.depth >= 2 * MAX_DEPTH {
            return Err(Limit(format!(
                "its commands run one another more than {MAX_DEPTH} levels deep"
            )));
        }
        self.spend(0)?;
        let mut frame = self.frame.clone();
        change(&mut frame);
        let outer = mem::replace(&mut self.frame, frame);
        self.depth += 1;
        let outcome = body(self);
        self.depth -= 1;
        self.frame = outer;
        outcome
    }

    /// Fails once the [`budget`] has run out.
    pub(super) fn spend(&self, work: usize) -> Step {
        budget::spend(work)
    }

    /// Walks `body` on half of the budget that is left. Reaching a limit is reported as an effect.
    pub(super) fn contained<T>(&mut self, body: impl FnOnce(&mut Self) -> Step<T>) -> Option<T> {
        let outcome = budget::within_half(|| body(self));
        outcome.map_err(|Limit(limit)| self.report(Gap::PastLimit, limit)).ok()
    }

    pub(super) fn specs_of(&mut self, name: &str) -> Step<Vec<Rc<Program>>> {
        if let Some(specs) = self.parsed_specs.get(name) {
            return Ok(specs.clone());
        }
        let specs = self
            .specs
            .of(name)
            .map_err(|error| Limit(format!("a built-in spec is broken: {error}")))?;
        self.parsed_specs.insert(name.into(), specs.clone());
        Ok(specs)
    }
}
