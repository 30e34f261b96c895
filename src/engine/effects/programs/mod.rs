//! What starting a program does: by its specs, or by a named analyser where a table cannot say.

mod applescript;
mod archives;
pub(crate) mod containers;
mod databases;
mod find;
mod fit;
mod forms;
mod git;
mod http;
mod interpreters;
mod masking;
mod names;
mod processes;
mod text;
mod transfer;
mod xargs;

use serde::Deserialize;

use super::arguments::{Arguments, Reading, Syntax};
use super::bash::{State, is_name};
use super::effect::{Site, Target};
use super::files::Links;
use super::flow::Origin;
use super::lowering::{COMMAND_COST, Frame, Lowering, Step};
use super::paths::{self, MAX_PATH_BYTES, absolute, normalize};
use super::scripts::RunBy;
use super::spec::Program;
use super::verb::Verb;
use crate::engine::path::REMOTE_HOME;
use crate::engine::value::Value;
use crate::engine::value::marks::{Marked, MarkedText, UNKNOWN};

/// The long options with which programs of all kinds name a file that they write.
const OUTPUT_OPTIONS: &str =
    "--output --out --outfile --output-file --output_file --out-file --result-file";

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Analyser {
    Awk,
    Container,
    Copy,
    Curl,
    Cut,
    Echo,
    Env,
    Fd,
    Find,
    Git,
    Grep,
    Httpie,
    Interpreter,
    Kill,
    Link,
    List,
    Move,
    Names,
    Parallel,
    Sed,
    Shell,
    Sync,
    Tar,
    Tee,
    Tmux,
    Wget,
    Xargs,
}

impl Analyser {
    /// Whether it tells options from operands as its spec does. The others have a grammar of their own.
    fn follows_the_spec(self) -> bool {
        use Analyser::*;
        !matches!(
            self,
            Container
                | Echo
                | Fd
                | Find
                | Git
                | Interpreter
                | Kill
                | List
                | Names
                | Shell
                | Tar
                | Tee
                | Tmux
        )
    }
}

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

    /// What it costs to go through the words once more.
    fn cost(&self) -> usize {
        self.words.iter().map(|word| 32 + word.len() / 4).sum()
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
            if path.contains('/') || path.has_wildcard() {
                names.extend(this.other_names(path, state));
                this.run_file(path, RunBy::Kernel, arguments, state.clone())?;
            }
            if !this.by_specs(&names, arguments, state)? {
                this.unspecified(arguments, state)?;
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

    fn apply(&mut self, call: Call) -> Step {
        let Some(analyser) = call.spec.analyser else { return self.forms(call) };
        if analyser.follows_the_spec() {
            for reading in self.other_readings(call)? {
                self.spend(call.cost())?;
                self.guess(|this| this.analyse(analyser, Call { reading, ..call }))?;
            }
        }
        self.analyse(analyser, call)
    }

    fn other_readings(&mut self, call: Call) -> Step<Vec<Reading>> {
        if !self.guesses.wanted || call.reading != Reading::default() {
            return Ok(Vec::new());
        }
        self.spend(call.cost())?;
        Ok(call.syntax().other_readings(call.words))
    }

    fn analyse(&mut self, analyser: Analyser, call: Call) -> Step {
        match analyser {
            Analyser::Awk => self.awk(call),
            Analyser::Container => self.container(call),
            Analyser::Copy => self.copy(call, false),
            Analyser::Curl => self.curl(call),
            Analyser::Cut => self.cut(call),
            Analyser::Echo if call.name == "printf" => self.printf(call.words),
            Analyser::Echo => self.echo(call.words),
            Analyser::Env => self.env(call),
            Analyser::Fd => self.fd(call),
            Analyser::Find => self.find(call),
            Analyser::Git => self.git(call),
            Analyser::Grep => self.grep(call),
            Analyser::Httpie => self.httpie(call),
            Analyser::Interpreter => self.interpreter(call),
            Analyser::Kill => self.kill(call),
            Analyser::Link => self.link(call),
            Analyser::List => self.list(call),
            Analyser::Move => self.copy(call, true),
            Analyser::Names => self.names(call),
            Analyser::Parallel => self.parallel(call),
            Analyser::Sed => self.sed(call),
            Analyser::Shell => self.shell_program(call),
            Analyser::Sync => self.sync(call),
            Analyser::Tar => self.tar(call),
            Analyser::Tee => self.tee(call),
            Analyser::Tmux => self.tmux(call),
            Analyser::Wget => self.wget(call),
            Analyser::Xargs => self.xargs(call),
        }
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

    /// `$X …`: the program may be anything, or nothing at all.
    fn unknown_program(&mut self, path: &str, arguments: &[MarkedText], state: &State) -> Step {
        self.run_unknown(path.file_name(), RunBy::Shell, arguments, state)?;
        let named_after = |origin| match origin {
            Origin::Content(Target::Variable(name)) => {
                name.to_lowercase().split('_').next().map(String::from)
            }
            _ => None,
        };
        let guesses: Vec<MarkedText> =
            self.origins.of(path.file_name()).into_iter().filter_map(named_after).collect();
        let is_rm_option = |word: &MarkedText| {
            word.contains(['r', 'R']) && word.chars().all(|c| "-rRfv".contains(c))
        };
        let (options, operands): (Vec<_>, Vec<_>) =
            arguments.iter().partition(|word| word.starts_with('-'));
        if options.into_iter().any(is_rm_option) {
            operands
                .iter()
                .try_for_each(|path| self.touch(Verb::MayDelete, &state.cwd, path, true))?;
        }
        if !self.by_specs(&guesses, arguments, state)? {
            self.unspecified(arguments, state)?;
        }
        let first =
            arguments.iter().position(|word| !word.has_unknown()).unwrap_or(arguments.len());
        match arguments.get(first..) {
            Some(rest @ [name, ..]) if !self.specs_of(name)?.is_empty() => {
                self.program(rest, state)
            }
            _ => Ok(()),
        }
    }

    /// A program without a spec may pass on the files and downloads it is fed.
    fn unspecified(&mut self, arguments: &[MarkedText], state: &State) -> Step {
        self.guess_from(arguments, &state.cwd)?;
        let passes = |origin: Origin| {
            Some(origin).filter(|origin| {
                matches!(origin, Origin::Fetched(_) | Origin::Content(Target::Path(_)))
            })
        };
        let output = self.map_origins(&self.frame.stdin.clone(), passes)?;
        self.print_line(&output)
    }

    /// What can be told from the arguments of a program that has no spec.
    fn guess_from(&mut self, words: &[MarkedText], cwd: &str) -> Step {
        let parsed = Arguments::parse(words, Syntax::valued(OUTPUT_OPTIONS));
        let rehearses = parsed.has("--dry-run --dryrun --check --help");
        for path in parsed.values(OUTPUT_OPTIONS).into_iter().filter(|_| !rehearses) {
            // The same options also name formats, templates and folders.
            let is_file = path.file_name().contains('.')
                && path.is_exact()
                && !path.contains([':', '=', '{', '%']);
            let path = self.expand_tilde(path);
            if is_file && !self.is_folder(&self.locate(cwd, &path, Links::Follow)) {
                self.touch(Verb::Write, cwd, &path, false)?;
            }
        }
        self.mention(words, cwd)
    }

    /// Reports the words that may be paths or addresses.
    pub(super) fn mention(&mut self, words: &[MarkedText], cwd: &str) -> Step {
        for word in words.iter().filter(|word| word.len() < MAX_PATH_BYTES && !word.contains('\n'))
        {
            let word = word
                .split_once('=')
                .filter(|(name, _)| !name.contains('/'))
                .map_or(word.as_str(), |(_, value)| value);
            let has_port = word
                .split('/')
                .next()
                .and_then(|host| host.rsplit_once(':'))
                .is_some_and(|(_, port)| port.parse::<u16>().is_ok());
            if word.contains("://") || has_port {
                if !word.contains(' ') {
                    self.emit(Verb::Mention, Target::url(&word.unglobbed()));
                }
            } else if !word.starts_with(['-', UNKNOWN]) {
                self.touch(
                    Verb::Mention,
                    cwd,
                    &self.expand_tilde(word.trim_start_matches('@')),
                    false,
                )?;
            }
        }
        Ok(())
    }
}
