//! Text and files that are run as code.

use std::rc::Rc;

use super::bash::{Jump, State, States, Status};
use super::code::Language;
use super::effect::{Location, ScriptFile, Site, Target};
use super::files::Links;
use super::flow::Origin;
use super::lowering::{Frame, Limit, Lowering, Step};
use super::paths;
use super::verb::Verb;
use crate::engine::effects::Gap;
use crate::engine::machine::Kind;
use crate::engine::packs::Hazard;
use crate::engine::secrets::is_secret_name;
use crate::engine::text::digest;
use crate::engine::value::Value;
use crate::engine::value::marks::{KEYBOARD, Marked, MarkedText, is_unknown};
use crate::engine::{shell, text};

/// The longest script that is read from disk.
const MAX_SCRIPT_BYTES: u64 = 2 << 20;
/// A longer file in another language is an installed program, and is not read.
const MAX_PROGRAM_BYTES: u64 = 256 << 10;
/// Enough of a file to tell a script from a binary.
const HEAD_BYTES: u64 = 256;

const INSTALLED: [&str; 2] = ["/node_modules/", "/site-packages/"];
/// What lies here belongs to the system, and is judged by its name.
const SYSTEM_PROGRAMS: [&str; 7] =
    ["/bin/", "/sbin/", "/usr/", "/opt/homebrew/", "/nix/", "/snap/", "/System/"];

/// What reads a script file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RunBy {
    /// The current shell.
    Source,
    Shell,
    Interpreter(Language),
    /// Whatever its first line names.
    Kernel,
    /// A language that is not followed.
    Opaque,
}

impl Lowering<'_> {
    /// Walks `code` in the shell that has `state`.
    pub(super) fn evaluate(&mut self, code: &str, state: State) -> Step<States> {
        self.spend(code.len())?;
        self.check_code(code);
        self.within(|frame| frame.borrowed = true, |this| this.parse_and_walk(code, vec![state]))
    }

    pub(super) fn parse_and_walk(&mut self, code: &str, states: States) -> Step<States> {
        match shell::parse(code) {
            Ok(script) => self.script(&script, states),
            Err(error) if error.past_limit => Err(Limit(error.message)),
            // Code with CRLF line ends is judged as it was meant, and as far as bash would get with it.
            Err(_) if let Ok(meant) = shell::parse(&with_plain_line_ends(code)) => {
                self.script(&shell::parse_leading(code), states.clone())?;
                self.within(|frame| frame.borrowed = true, |this| this.script(&meant, states))
            }
            Err(error) => {
                let (line, column) = text::position(code, error.offset);
                if !self.frame.borrowed {
                    self.frame.span = shell::ast::Span {
                        start: error.offset,
                        end: code.ceil_char_boundary(error.offset + 20),
                    };
                }
                self.report(Gap::Unparsable, format!("line {line}, column {column}: {error}"));
                self.script(&shell::parse_leading(code), states)
            }
        }
    }

    /// Walks `code` in a new shell, whose `$0`, `$1` and so on are `positional`.
    pub(super) fn shell(&mut self, code: &str, positional: &[MarkedText], state: &State) -> Step {
        let mut child = state.child();
        if !positional.is_empty() {
            child.positional = Rc::new(positional.to_vec());
        }
        self.subshell(&child, |this, state| this.evaluate(code, state))
    }

    /// The same in a shell that was started with `-x`, if `state` says so.
    pub(super) fn traced_shell(
        &mut self,
        code: &str,
        positional: &[MarkedText],
        state: &State,
    ) -> Step {
        match state.traces {
            true => self.shell(&format!("set -x; {code}"), positional, state),
            false => self.shell(code, positional, state),
        }
    }

    /// Takes the rest of stdin for the caller to treat as code.
    pub(super) fn take_stdin(&mut self) -> Rc<str> {
        self.reads_keyboard |= self.frame.stdin.contains(KEYBOARD);
        std::mem::replace(&mut self.frame.stdin, "".into())
    }

    /// Reports downloaded text anywhere in `code`: even in a quoted place, it can break out.
    pub(super) fn check_code(&mut self, code: &str) {
        for origin in self.origins.of(code) {
            if let Origin::Fetched(url) = origin {
                self.emit(Hazard::RUN_FETCHED.into(), Target::url(&url));
            }
        }
    }

    /// Unknown `text` stands where a command or statement begins, so it is itself the code.
    pub(super) fn run_unknown(
        &mut self,
        text: &str,
        run_by: RunBy,
        arguments: &[MarkedText],
        state: &State,
    ) -> Step {
        self.check_code(text);
        let origins = self.origins.of(text);
        if origins.contains(&Origin::Rewritten) {
            self.report(Hazard::RUN_FETCHED, "decoded or generated text");
            return Ok(());
        }
        for origin in origins {
            if let Origin::Content(Target::Path(location)) = origin {
                self.run_location(location, run_by, arguments, state.clone())?;
            }
        }
        Ok(())
    }

    /// Runs `code` in a language other than the shell's.
    pub(super) fn interpret(
        &mut self,
        language: Option<Language>,
        code: &str,
        arguments: &[MarkedText],
        state: &State,
    ) -> Step {
        self.spend(code.len())?;
        self.check_code(code);
        let run_by = language.map_or(RunBy::Opaque, RunBy::Interpreter);
        for line in code.lines().filter(|line| !line.is_empty() && line.chars().all(is_unknown)) {
            self.run_unknown(line, run_by, arguments.get(1..).unwrap_or_default(), state)?;
        }
        match language {
            Some(language) if !code.trim().chars().all(is_unknown) => self.within(
                |frame| frame.borrowed = true,
                |this| this.code(language, code, arguments, &state.child()),
            ),
            _ => Ok(()),
        }
    }

    pub(super) fn source(&mut self, arguments: &[MarkedText], state: State) -> Step<States> {
        let Some((path, arguments)) = arguments.split_first() else { return Ok(vec![state]) };
        if state.traces {
            self.touch(Verb::Show, &state.cwd, path, false)?;
        }
        let mut ended = self.run_file(path, RunBy::Source, arguments, state.clone())?;
        // A secret that is known from here on must still be noticed when it is printed.
        let holds_secrets = path.file_name().contains(".env");
        for after in &mut ended {
            let changed = after
                .variables
                .iter()
                .filter(|(name, value)| state.variables.get(*name) != Some(value));
            let secret: Vec<String> = changed
                .map(|(name, _)| name.clone())
                .filter(|name| holds_secrets || is_secret_name(name))
                .collect();
            secret.iter().for_each(|name| after.restore(name, None));
            after.positional = state.positional.clone();
            after.jump.take_if(|jump| *jump == Jump::Return);
            after.status = Status::Either;
        }
        Ok(ended)
    }

    /// Runs the script at `path`. Only [`RunBy::Source`] can change the state.
    pub(super) fn run_file(
        &mut self,
        path: &str,
        run_by: RunBy,
        arguments: &[MarkedText],
        state: State,
    ) -> Step<States> {
        if matches!(path, "-" | "/dev/stdin" | "/dev/fd/0") {
            let code = self.take_stdin();
            return self.run_text(&code, path, run_by, arguments, state);
        }
        let location = self.locate(&state.cwd, path, Links::Follow);
        if location.site == Site::Local && location.path.marked().has_wildcard() {
            for path in paths::matching(self.context.machine, location.path.marked()) {
                self.run_file(&path, run_by, arguments, state.clone())?;
            }
        }
        self.run_location(location, run_by, arguments, state)
    }

    fn run_location(
        &mut self,
        location: Location,
        run_by: RunBy,
        arguments: &[MarkedText],
        state: State,
    ) -> Step<States> {
        let unchanged = vec![state.clone()];
        let name = location.path.marked().to_owned();
        self.emit(Verb::Execute, Target::Path(location.clone()));
        let key = (location.site.clone(), name.clone());
        if let Some(code) = self.written.remove(&key) {
            // While it runs, a mark for the file's own earlier content must lead to the disk.
            let ended = self.unless_recursing(&name, |this| {
                this.run_text(&code, &name, run_by, arguments, state)
            });
            self.written.entry(key).or_insert(code);
            return Ok(ended?.unwrap_or(unchanged));
        }
        if location.local_path().is_none() {
            return Ok(unchanged);
        }
        if self.context.history.was_downloaded(&name) {
            self.emit(Hazard::RUN_FETCHED.into(), Target::Path(location));
        }
        let Some((code, run_by)) = self.read_script(&name, run_by) else { return Ok(unchanged) };
        self.scripts.insert(name.clone(), digest(&code));
        let shell = matches!(run_by, RunBy::Source | RunBy::Shell);
        let script = Rc::new(ScriptFile {
            path: name.clone(),
            shell,
            arguments: arguments.iter().map(|word| Value::from_marked(word)).collect(),
        });
        let ended = self.within(
            |frame: &mut Frame| frame.script = Some(script),
            |this| {
                Ok(this.contained(|this| {
                    this.unless_recursing(&name, |this| {
                        this.run_text(&code, &name, run_by, arguments, state)
                    })
                }))
            },
        )?;
        Ok(ended.flatten().unwrap_or(unchanged))
    }

    /// The text of a script on disk and what reads it, unless there is nothing to follow.
    fn read_script(&mut self, path: &str, run_by: RunBy) -> Option<(MarkedText, RunBy)> {
        let machine = self.context.machine;
        let of_the_system = run_by == RunBy::Kernel
            && SYSTEM_PROGRAMS.iter().any(|folder| path.starts_with(folder));
        if run_by == RunBy::Opaque
            || of_the_system
            || path == "/dev/null"
            || machine.entry(path)?.kind == Kind::Folder
        {
            return None;
        }
        let read = || {
            let head = machine.read(path, HEAD_BYTES)?;
            let run_by = if run_by == RunBy::Kernel {
                what_runs(&String::from_utf8_lossy(&head))
            } else {
                run_by
            };
            let is_shell = matches!(run_by, RunBy::Source | RunBy::Shell);
            if run_by == RunBy::Opaque
                || !is_shell && INSTALLED.iter().any(|folder| path.contains(folder))
            {
                return Ok(None);
            }
            let most = if is_shell { MAX_SCRIPT_BYTES } else { MAX_PROGRAM_BYTES };
            let bytes = machine.read(path, most + 1)?;
            if bytes.len() as u64 > most {
                anyhow::ensure!(!is_shell, "it is larger than {} MiB", MAX_SCRIPT_BYTES >> 20);
                return Ok(None);
            }
            let text = text::spelling::spell(&bytes);
            let text =
                if is_shell { with_plain_line_ends(&text) } else { text.replace("\r\n", "\n") };
            Ok(Some((text.trim_start_matches('\u{feff}').to_owned(), run_by)))
        };
        read()
            .map_err(|error: anyhow::Error| {
                self.report(Gap::UnreadableScript, format!("{path}: {error}"))
            })
            .ok()?
    }

    pub(super) fn run_text(
        &mut self,
        code: &str,
        name: &str,
        run_by: RunBy,
        arguments: &[MarkedText],
        mut state: State,
    ) -> Step<States> {
        let positional = [&[name.to_owned()], arguments].concat();
        match if run_by == RunBy::Kernel { what_runs(code) } else { run_by } {
            RunBy::Source => {
                if !arguments.is_empty() {
                    state.positional = Rc::new(positional);
                }
                return self.evaluate(code, state);
            }
            RunBy::Shell | RunBy::Kernel => self.traced_shell(code, &positional, &state)?,
            RunBy::Interpreter(language) => {
                self.interpret(Some(language), code, &positional, &state)?
            }
            RunBy::Opaque => self.interpret(None, code, &positional, &state)?,
        }
        Ok(vec![state])
    }
}

/// To bash, a backslash before CRLF continues no line, so there the next line stays a command.
fn with_plain_line_ends(code: &str) -> String {
    code.replace("\\\r\n", "\\ \n").replace("\r\n", "\n")
}

/// What runs a file that starts with `head`. Without a `#!` line, the shell does.
fn what_runs(head: &str) -> RunBy {
    let first = head.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
    let Some(line) = first.strip_prefix("#!") else {
        return if first.contains('\0') { RunBy::Opaque } else { RunBy::Shell };
    };
    let mut names = line
        .split_whitespace()
        .map(Marked::file_name)
        .filter(|word| *word != "env" && !word.starts_with('-'));
    match names.next().unwrap_or("sh") {
        "sh" | "bash" | "dash" | "zsh" | "ksh" | "ash" => RunBy::Shell,
        name => Language::of_program(name).map_or(RunBy::Opaque, RunBy::Interpreter),
    }
}
