//! The builtins that change the shell's own state.

use std::rc::Rc;

use super::expand::DEFAULT_SEPARATORS;
use super::simple::{alias_variable, is_name};
use super::{Jump, State, States, Status};
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::effect::Target;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::paths::{MAX_PATH_BYTES, absolute, normalize};
use crate::engine::shell::ast::Assignment;
use crate::engine::value::marks::{FRESH, Marked, MarkedText, UNKNOWN};

/// Takes the builtin's name, its arguments and the state before it.
type Builtin<'a> = fn(&mut Lowering<'a>, &str, &[MarkedText], State) -> Step<States>;

pub(super) fn named<'a>(name: &str) -> Option<Builtin<'a>> {
    Some(match name {
        "cd" | "pushd" | "popd" => Lowering::change_folder,
        "alias" | "declare" | "export" | "local" | "readonly" | "typeset" => {
            Lowering::declare_words
        }
        "break" | "continue" | "exit" | "return" => Lowering::jump,
        "builtin" | "command" | "exec" => Lowering::bypass_functions,
        "read" | "mapfile" | "readarray" | "getopts" => Lowering::read,
        "set" | "shift" => Lowering::set,
        "trap" => Lowering::trap,
        "unset" | "let" | "test" | "[" => Lowering::on_names,
        "printf" => Lowering::printf_builtin,
        "eval" => |this, _, arguments, state| {
            this.evaluate(arguments.join(" ").trim_start_matches("-- "), state)
        },
        "source" | "." => |this, _, arguments, state| this.source(arguments, state),
        ":" | "true" => |_, _, _, state| Ok(vec![state.with_status(Status::Succeeded)]),
        "false" => |_, _, _, state| Ok(vec![state.with_status(Status::Failed)]),
        _ => return None,
    })
}

impl Lowering<'_> {
    fn change_folder(
        &mut self,
        name: &str,
        arguments: &[MarkedText],
        state: State,
    ) -> Step<States> {
        let parsed = Arguments::parse(arguments, Syntax::default());
        let mut moved = state.clone().with_status(Status::Succeeded);
        let destination = match (name, parsed.texts().first().copied()) {
            ("popd", _) | ("pushd", None) => {
                moved.folder_stack.pop().unwrap_or_else(|| UNKNOWN.into())
            }
            (_, None) => self.variable("HOME", &state)?.concat(),
            (_, Some("-")) => self.variable("OLDPWD", &state)?.concat(),
            (_, Some(folder))
                if state.value("CDPATH").is_some() && !folder.starts_with(['/', '.']) =>
            {
                UNKNOWN.into()
            }
            (_, Some(folder)) => folder.into(),
        };
        if name == "pushd" {
            moved.folder_stack.push(state.cwd.clone());
        }
        moved.set("OLDPWD", state.cwd.clone());
        moved.restore("PWD", None);
        let location = self.locate(&state.cwd, &destination, Links::Follow);
        let physical = parsed.has("-P") || destination.contains('\n');
        moved.cwd = if physical {
            location.path.marked().to_owned()
        } else {
            normalize(&absolute(&state.cwd, &destination))
        };
        if moved.cwd.len() > MAX_PATH_BYTES {
            moved.cwd = UNKNOWN.into();
        }
        self.spend(moved.cwd.len())?;
        // After `cd nowhere; rm -rf *` the delete runs right here.
        let may_fail = location.local_path().is_some() && !self.is_folder(&location);
        Ok([moved].into_iter().chain(may_fail.then(|| state.with_status(Status::Failed))).collect())
    }

    fn declare_words(
        &mut self,
        name: &str,
        arguments: &[MarkedText],
        state: State,
    ) -> Step<States> {
        self.declare(&[&[name.to_owned()], arguments].concat(), &[], state)
    }

    /// `export`, `local` and their kin, given as plain words and as parsed assignments.
    pub(super) fn declare(
        &mut self,
        words: &[MarkedText],
        declared: &[Assignment],
        mut state: State,
    ) -> Step<States> {
        let Some((builtin, arguments)) = words.split_first() else { return Ok(vec![state]) };
        let parsed = Arguments::parse(arguments, Syntax::default());
        let lists = parsed.has("-p") || (parsed.operands.is_empty() && declared.is_empty());
        if lists
            && matches!(builtin.as_str(), "export" | "declare" | "typeset")
            && !parsed.has("-f -F")
        {
            self.print_variables(&parsed.texts(), &state)?;
        }
        let spelt = parsed.texts().into_iter().map(|word| {
            word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)))
        });
        let spelt: Vec<_> = spelt.collect();
        let names = spelt
            .iter()
            .map(|(name, _)| *name)
            .chain(declared.iter().map(|assignment| assignment.name.as_str()));
        let names: Vec<&str> = names.filter(|name| is_name(name) || builtin == "alias").collect();
        let before: Vec<_> = names
            .iter()
            .map(|name| (name.to_string(), state.variables.get(*name).cloned()))
            .collect();
        for (name, value) in &spelt {
            self.subscripts(name, &mut state)?;
            value
                .iter()
                .filter(|_| names.contains(name))
                .for_each(|value| state.set(name, value.to_string()));
        }
        declared.iter().try_for_each(|assignment| self.assign(assignment, &mut state))?;
        for (name, before) in before {
            let Some(value) = state.value(&name).map(String::from) else { continue };
            if builtin == "alias" {
                state.set(&alias_variable(&name), value);
                state.restore(&name, before);
                continue;
            }
            if builtin == "export" || parsed.has("-x") {
                state.variable_mut(&name).exported = true;
            } else if builtin != "readonly" && !parsed.has("-g") {
                state.hidden.push((name.clone(), before));
            }
            if builtin != "export" && parsed.has("-n -i -l -u") {
                // These attributes change the value in ways that are not followed.
                state.variable_mut(&name).items = if parsed.has("-n") {
                    self.variable(&value, &state)?
                } else {
                    vec![value.scrambled()]
                };
            }
        }
        Ok(vec![state.with_status(Status::Succeeded)])
    }

    /// Prints the variables with these names, or all of them.
    pub(in crate::engine::effects) fn print_variables(
        &mut self,
        names: &[&str],
        state: &State,
    ) -> Step {
        if names.is_empty() {
            let all = self.mark(Origin::Content(Target::environment("")))?;
            return self.print_line(&all);
        }
        for name in names {
            let value = self.variable(name, state)?.concat();
            self.print_line(&value)?;
        }
        Ok(())
    }

    fn jump(&mut self, name: &str, _: &[MarkedText], state: State) -> Step<States> {
        let jump = match name {
            "break" => Jump::Break,
            "continue" => Jump::Continue,
            "return" => Jump::Return,
            _ => Jump::Exit,
        };
        // Outside a function or script these only complain, and the shell goes on.
        let ignored = (jump == Jump::Return && self.running.is_empty()).then(|| state.clone());
        Ok([State { jump: Some(jump), ..state }].into_iter().chain(ignored).collect())
    }

    fn bypass_functions(
        &mut self,
        name: &str,
        arguments: &[MarkedText],
        state: State,
    ) -> Step<States> {
        let parsed = Arguments::parse(arguments, Syntax::valued("-a").options_first());
        let words: Vec<MarkedText> = parsed.texts().into_iter().map(Into::into).collect();
        if name == "command" && parsed.has("-v -V") {
            words
                .iter()
                .try_for_each(|word| self.print_line(&format!("/usr/bin/{}", word.file_name())))?;
            return Ok(vec![state]);
        }
        let folder = state.cwd.clone();
        self.within(
            |frame| frame.start(&words, &folder),
            |this| this.builtin_or_program(&words, state),
        )
    }

    fn read(&mut self, name: &str, arguments: &[MarkedText], mut state: State) -> Step<States> {
        let valued =
            if name == "read" { "-a -d -i -n -N -p -t -u" } else { "-d -n -O -s -u -C -c" };
        let parsed = Arguments::parse(arguments, Syntax::valued(valued));
        let input = parsed
            .value("-u")
            .map_or_else(|| self.frame.stdin.to_string(), |fd| self.descriptor_content(fd, &state));
        self.spend(input.len())?;
        let mut names = parsed.texts();
        if name == "getopts" {
            names.iter().skip(1).take(1).for_each(|name| state.set(name, FRESH.into()));
            state.set("OPTARG", state.positional.concat().scrambled());
            return Ok(vec![state]);
        }
        let separators = state.value("IFS").unwrap_or(DEFAULT_SEPARATORS).to_owned();
        self.spend(input.len() * (separators.len() / 64))?;
        let line = input.trim_end_matches(['\n', '\0']);
        if name != "read" || parsed.has("-a") {
            let items = line
                .split(|c| c == '\n' || c == '\0' || (name == "read" && separators.contains(c)));
            let array = parsed.value("-a").or(names.pop()).unwrap_or("MAPFILE");
            state.variable_mut(array).items =
                items.filter(|item| !item.is_empty()).map(Into::into).collect();
            return Ok(vec![state]);
        }
        if names.is_empty() {
            names.push("REPLY");
        }
        // Which of several lines is next is not followed.
        let vague =
            (line.contains('\n') && !parsed.has("-d")) || line.has_unknown() && names.len() > 1;
        let mut pieces = line.trim_start().splitn(names.len(), |c| separators.contains(c));
        for name in names {
            self.spend(if vague { line.len() / 8 } else { 0 })?;
            self.subscripts(name, &mut state)?;
            state.set(
                name,
                if vague {
                    line.scrambled()
                } else {
                    pieces.next().unwrap_or_default().trim_start().into()
                },
            );
        }
        Ok(vec![state])
    }

    fn set(&mut self, name: &str, arguments: &[MarkedText], mut state: State) -> Step<States> {
        if name == "shift" {
            let count =
                arguments.first().map_or(Ok(1), |count| count.parse::<usize>()).unwrap_or(0);
            let positional = Rc::make_mut(&mut state.positional);
            positional
                .drain(positional.len().min(1)..positional.len().min(count.saturating_add(1)));
            return Ok(vec![state]);
        }
        if arguments.is_empty() {
            self.print_variables(&[], &state)?;
        }
        let mut words = arguments.iter().peekable();
        let mut replaces = false;
        while !replaces && let Some(option) = words.next_if(|word| word.starts_with(['-', '+'])) {
            let long =
                if option.ends_with('o') { words.next().map_or("", String::as_str) } else { "" };
            if option.contains('e') || long == "errexit" {
                state.exits_on_error = option.starts_with('-');
            }
            if option.contains('a') || long == "allexport" {
                state.exports_all = option.starts_with('-');
            }
            if option.contains('x') || long == "xtrace" {
                state.traces = option.starts_with('-');
            }
            replaces = option == "--";
        }
        if replaces || words.peek().is_some() {
            state.positional =
                Rc::new(state.positional.iter().take(1).chain(words).cloned().collect());
        }
        Ok(vec![state.with_status(Status::Succeeded)])
    }

    /// A trap is judged when its shell ends, by when the variables it names have been set.
    fn trap(&mut self, _: &str, arguments: &[MarkedText], mut state: State) -> Step<States> {
        let arguments = arguments.strip_prefix(&["--".to_owned()]).unwrap_or(arguments);
        if let [action, signals @ ..] = arguments
            && !signals.is_empty()
            && !action.starts_with('-')
        {
            if signals
                .iter()
                .any(|signal| matches!(signal.to_uppercase().as_str(), "DEBUG" | "RETURN"))
            {
                self.evaluate(action, state.clone())?;
            }
            if !state.traps.contains(action) {
                self.spend(state.traps.len() * 64)?;
                state.traps.push(action.clone());
            }
        }
        Ok(vec![state])
    }

    fn on_names(
        &mut self,
        builtin: &str,
        arguments: &[MarkedText],
        mut state: State,
    ) -> Step<States> {
        for word in arguments {
            match builtin {
                "let" => self.calculate(word, &mut state)?,
                "unset" if is_name(word) && state.functions.contains_key(word) => {
                    Rc::make_mut(&mut state.functions).remove(word);
                }
                "unset" if is_name(word) => state.variable_mut(word).items.clear(),
                _ => self.subscripts(word, &mut state)?,
            }
        }
        Ok(vec![state])
    }

    fn printf_builtin(
        &mut self,
        _: &str,
        arguments: &[MarkedText],
        mut state: State,
    ) -> Step<States> {
        match arguments {
            [option, name, rest @ ..] if option == "-v" => {
                self.subscripts(name, &mut state)?;
                state.set(name, self.capture(|this| this.printf(rest))?.0);
            }
            _ => self.printf(arguments)?,
        }
        Ok(vec![state])
    }
}
