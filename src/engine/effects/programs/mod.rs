//! What starting a program does: by its specs, or by a named analyser where a table cannot say.

mod analysers;
mod applescript;
mod archives;
mod build;
pub(crate) mod containers;
mod databases;
mod devices;
mod find;
mod fit;
mod forms;
mod git;
mod http;
mod interpreters;
mod kubectl;
mod masking;
mod names;
mod processes;
mod queries;
mod searches;
mod subcommands;
mod text;
mod tmux;
mod transfer;
mod unknown;
mod wrappers;
mod xargs;

pub(super) use analysers::Analyser;

use super::arguments::{Arguments, Reading, Syntax};
use super::bash::{State, is_name};
use super::effect::{Site, Target};
use super::files::Links;
use super::flow::Origin;
use super::lowering::{COMMAND_COST, Frame, Lowering, Step};
use super::paths::{self, absolute, normalize};
use super::scripts::RunBy;
use super::spec::Program;
use super::verb::Verb;
use crate::engine::path::REMOTE_HOME;
use crate::engine::value::Value;
use crate::engine::value::marks::{Marked, MarkedText};

/// One start of a program, as one of its specs sees it.
#[derive(Clone, Copy)]
struct Call<'c> {
    name: &'c str,
    words: &'c [MarkedText],
    spec: &'c Program,
    state: &'c State,
    reading: Reading,
}

impl<'c> Call<'c> {
    fn syntax(&self) -> Syntax<'c> {
        Syntax { reading: self.reading, ..self.spec.syntax() }
    }

    fn is_harmless(&self, parsed: &Arguments) -> bool {
        parsed.surely_has(self.spec.harmless.as_str())
    }

    fn parse(&self) -> Arguments<'c> {
        Arguments::parse(self.words, self.syntax())
    }

    fn cwd(&self) -> &'c str {
        &self.state.cwd
    }

    /// The state after the program has moved to the folders that its options name.
    fn moved(&self, parsed: &Arguments) -> State {
        let folders = parsed.values(self.spec.chdir.as_str()).into_iter();
        self.state.in_folder(
            folders.fold(self.cwd().into(), |cwd: MarkedText, folder| {
                normalize(&absolute(&cwd, folder))
            }),
        )
    }

    fn line(&self) -> MarkedText {
        [self.name]
            .into_iter()
            .chain(self.words.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// What it costs to go through `words` once more.
fn cost_of(words: &[MarkedText]) -> usize {
    words.iter().map(|word| 32 + word.len() / 4).sum()
}

fn owned(words: &[&str]) -> Vec<MarkedText> {
    words.iter().map(|word| (*word).into()).collect()
}

impl Lowering<'_> {
    /// Starts the program that `words` name. What it prints goes to the frame's stdout.
    pub(super) fn program(&mut self, words: &[MarkedText], state: &State) -> Step {
        let Some((path, arguments)) = words.split_first() else { return Ok(()) };
        self.spend(COMMAND_COST / 4 + words.len())?;
        let enter = |frame: &mut Frame| {
            frame.start(words, &state.cwd);
            // A script is not the author of a command that it was handed.
            frame.script.take_if(|script| {
                script.arguments.iter().any(|given| {
                    given.marked() == path || given.marked().starts_with(&format!("{path} "))
                })
            });
        };
        self.within(enter, |this| {
            this.emit(Verb::Run, Target::text(path));
            if path.file_name().has_unknown() {
                return this.unknown_program(path, arguments, state);
            }
            let mut names = vec![path.file_name().to_owned()];
            let scripts = this.scripts.len();
            if path.contains('/') || path.has_wildcard() {
                names.extend(this.other_names(path, state));
                this.run_file(
                    path,
                    RunBy::Kernel,
                    arguments,
                    State { traces: false, ..state.clone() },
                )?;
            }
            if !this.by_specs(&names, arguments, state)? {
                this.unspecified(arguments, state)?;
                this.guess_at(words, this.scripts.len() > scripts, state)?;
            }
            Ok(())
        })
    }

    /// What the program at `path` is called where it really lies, or where it was copied from.
    fn other_names(&self, path: &str, state: &State) -> Vec<MarkedText> {
        let location = self.locate(&state.cwd, path, Links::Follow);
        let mut paths = if location.site == Site::Local {
            paths::matching(self.context.machine, location.path.marked())
        } else {
            Vec::new()
        };
        let content = self.written.get(&(location.site, location.path.marked().to_owned()));
        for origin in content.map(|content| self.origins.of(content)).unwrap_or_default() {
            if let Origin::Content(Target::Path(source)) = origin {
                paths.push(source.spelt.marked().to_owned());
            }
        }
        paths
            .iter()
            .map(String::as_str)
            .chain([location.path.marked()])
            .take(8)
            .map(|path| path.file_name().into())
            .collect()
    }

    /// Applies the specs of the first of `names` that has any, and says whether one had.
    fn by_specs(
        &mut self,
        names: &[MarkedText],
        words: &[MarkedText],
        state: &State,
    ) -> Step<bool> {
        for name in names {
            let specs = self.specs_of(name)?;
            for spec in &specs {
                self.apply(Call { name, words, spec, state, reading: Reading::default() })?;
            }
            if !specs.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Starts a wrapped command, in front of which `NAME=value` words may stand.
    fn wrapped(&mut self, mut words: &[MarkedText], state: &State) -> Step {
        let mut state = state.clone();
        while let Some((word, rest)) = words.split_first()
            && let Some((name, value)) = word.split_once('=').filter(|(name, _)| is_name(name))
        {
            state.export(name, value.into());
            words = rest;
        }
        self.program(words, &state)
    }

    /// Walks `body` on another machine or in a lasting container.
    fn remotely(&mut self, name: &str, body: impl FnOnce(&mut Self, &State) -> Step) -> Step {
        let state = State::at(REMOTE_HOME);
        self.within(
            |frame| frame.site = Site::Remote(Value::from_marked(name)),
            |this| body(this, &state),
        )
    }
}
