//! Starting other programs, and calling the host's tools.

use super::{Call, Sink};
use crate::engine::effects::Action;
use crate::engine::effects::bash::State;
use crate::engine::effects::code::library::hermes_tools;
use crate::engine::effects::code::object::Object;
use crate::engine::effects::code::walk::Walk;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::Step;
use crate::engine::effects::verb::Verb;
use crate::engine::value::Value;
use crate::engine::value::marks::{FRESH, Marked, MarkedText, UNKNOWN, is_unknown};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Process {
    /// One text is shell code, and several are words. It prints, unless told otherwise.
    Run,
    /// The same, but its output is returned.
    Capture,
    /// This many arguments stand before the command's own words.
    Replace(usize),
    /// Shell code for the machine that was last connected to.
    Remote,
    /// The library's function is named after the command.
    Named,
    /// The same for a subcommand of this program.
    Subcommand(&'static str),
    Kill,
    Tool,
}

/// A command, kept so that it can be given input later.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Launch {
    words: Vec<MarkedText>,
    by_shell: bool,
    prints: bool,
    state: State,
}

/// Text that is handed to one of these is code.
const RUNS_TEXT: [&str; 8] = ["sh", "bash", "zsh", "eval", "python", "python3", "node", "perl"];

/// The function's name, and an option for each keyword that is switched on.
fn spelt_out(call: &Call) -> Vec<Object> {
    let switches = call.named.iter().filter(|(_, value)| *value == Object::Truth(true));
    let options =
        switches.map(|(name, _)| if name.len() == 1 { "-" } else { "--" }.to_owned() + name);
    [call.name.clone()]
        .into_iter()
        .chain(options)
        .map(|word| word.replace('_', "-").into())
        .collect()
}

impl Walk<'_, '_> {
    pub(super) fn start(&mut self, operation: Process, call: &Call) -> Step<Object> {
        let given = call
            .keyword("args cmd command")
            .cloned()
            .or_else(|| self.heap.entry(call.at(0), "cmd"));
        let given = given.map_or_else(|| call.positional.clone(), |given| vec![given]);
        let is_word =
            |it: &&Object| !matches!(it, Object::Map(_) | Object::Function(_) | Object::Nothing);
        let given: Vec<&Object> = given.iter().filter(is_word).collect();
        let text = |word: &str| Object::Text(word.into());
        let mut words = match operation {
            Process::Tool => return self.call_tool(call),
            Process::Remote => vec![text("ssh"), text(self.host())],
            Process::Named => spelt_out(call),
            Process::Subcommand(program) => [vec![text(program)], spelt_out(call)].concat(),
            // `kill(process, signal)`; the signal 0 only asks.
            Process::Kill if *call.at(1) == Object::Number(0) => return Ok(Object::unknown()),
            Process::Kill => {
                let words = ["kill".into(), "-9".into(), self.text_at(call, 0)];
                return self.lowering.program(&words, &self.state).map(|()| Object::unknown());
            }
            _ => Vec::new(),
        };
        let by_shell = words.is_empty()
            && matches!(given.as_slice(), [only] if !matches!(only, Object::List(_)));
        for word in given.into_iter().cloned().chain(self.heap.entry(call.at(1), "args")) {
            words.extend(if matches!(word, Object::List(_)) {
                self.heap.items(&word)
            } else {
                vec![word]
            });
        }
        if let Process::Replace(skipped) = operation {
            words.drain(..skipped.min(words.len().saturating_sub(1)));
        }
        let output = self.option(call, "stdout");
        let prints = match operation {
            Process::Capture | Process::Remote => {
                self.option(call, "stdio") == Some(text("inherit"))
            }
            _ => output.is_none() && !self.is_on(call, "capture_output intern"),
        };
        let by_shell = by_shell || self.is_on(call, "shell");
        let (state, input) = (self.surroundings(call), self.option(call, "input stdin"));
        let input = input.map_or_else(|| UNKNOWN.into(), |input| self.heap.text(&input));
        let process = self.for_each_way(&words, |this, words| {
            let words = words.iter().map(|word| this.word(word)).collect();
            this.launch(Launch { words, by_shell, prints, state: state.clone() }, &input)
        })?;
        if let Some(stream) = output {
            self.write(&stream, &self.heap.text(&process))?;
        }
        Ok(process)
    }

    fn word(&self, word: &Object) -> MarkedText {
        let word = self.heap.text(word);
        if self.quiet { word.replace(is_unknown, &FRESH.to_string()) } else { word }
    }

    /// The folder and environment that the options give.
    fn surroundings(&mut self, call: &Call) -> State {
        let mut state = self.state.clone();
        if let Some(folder) = self.option(call, "cwd chdir") {
            state.cwd = self
                .lowering
                .locate(&state.cwd, &self.path(&folder), Links::Follow)
                .spelt
                .marked()
                .to_owned();
        }
        let variables =
            self.option(call, "env").map(|it| self.heap.entries(&it)).unwrap_or_default();
        for (name, value) in variables.iter().filter(|(name, _)| name.is_exact()) {
            state.export(name, self.heap.text(value));
        }
        state
    }

    pub(super) fn launch(&mut self, launch: Launch, input: &str) -> Step<Object> {
        let code = self.shell_code(&launch.words.join(" "));
        let (output, ()) = self.lowering.capture(|lowering| {
            lowering.within(
                |frame| frame.stdin = input.into(),
                |lowering| match launch.by_shell {
                    true => lowering.shell(&code, &[], &launch.state),
                    false => lowering.program(&launch.words, &launch.state),
                },
            )
        })?;
        if launch.prints {
            self.lowering.print(&output)?;
        }
        Ok(Sink::Program(launch).with(if output.is_empty() { UNKNOWN.into() } else { output }))
    }

    /// Code often puts an id from one answer into its next command. That is an argument, not a script.
    fn shell_code(&self, code: &str) -> MarkedText {
        let runs_text = code.trim_start().starts_with(is_unknown)
            || code.split([' ', '|', '/', ';']).any(|word| RUNS_TEXT.contains(&word));
        self.without(code, |origin| !runs_text && matches!(origin, Origin::Fetched(_)), UNKNOWN)
    }

    /// The call will pass through the hooks by itself, so what is not known here can wait till then.
    fn call_tool(&mut self, call: &Call) -> Step<Object> {
        let firsts = match call.positional.first().or(call.keyword("urls")) {
            Some(list @ Object::List(_)) => self.heap.items(list).into_iter().map(Some).collect(),
            _ => vec![None],
        };
        let mut answer = MarkedText::new();
        for first in firsts {
            let argument = |position, name: &str| {
                let given =
                    first.as_ref().filter(|_| position == 0).or(call.argument(position, name))?;
                let text = self.shell_code(&self.heap.text(given));
                Some(Value::from_marked(&text.replace(UNKNOWN, &FRESH.to_string())))
            };
            let Some(action) = hermes_tools::action(&call.name, argument) else { continue };
            answer += &self.lowering.capture(|it| it.perform(&action, &self.state))?.0;
            if let Action::File { verb: Verb::Show, path } = action {
                answer += &self.read(&path.marked().to_owned().into())?;
            }
        }
        self.lowering.show(&answer);
        Ok(Sink::Closed.with(if answer.is_empty() { UNKNOWN.into() } else { answer }))
    }
}
