//! Shells and interpreters: where their code comes from.

use super::{Call, applescript, owned};
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::bash::State;
use crate::engine::effects::code::Language;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::scripts::RunBy;
use crate::engine::effects::spec::Prints;
use crate::engine::effects::verb::Verb;
use crate::engine::value::marks::{Marked, MarkedText};

impl Lowering<'_> {
    pub(super) fn shell_program(&mut self, call: Call) -> Step {
        // `+o name` and `+x` are options too.
        let words: Vec<MarkedText> = call
            .words
            .iter()
            .map(|word| {
                word.strip_prefix('+').map_or_else(|| word.clone(), |rest| format!("-{rest}"))
            })
            .collect();
        let parsed = Arguments::parse(&words, call.syntax().options_first());
        let first = parsed
            .operands
            .iter()
            .find(|operand| operand.text != "-")
            .map_or(words.len(), |operand| operand.index);
        let operands = call.words.get(first..).unwrap_or_default();
        if parsed.has("--version --help") || call.words.first().is_some_and(|word| word == "-n") {
            return Ok(());
        }
        for startup in
            parsed.values("--rcfile --init-file").into_iter().chain(call.state.value("BASH_ENV"))
        {
            self.run_file(startup, RunBy::Shell, &[], call.state.child())?;
        }
        let traces = parsed.has("-x -v") && !call.words.iter().any(|word| word == "+x");
        let state = State { traces, ..call.state.clone() };
        match operands {
            [code, positional @ ..] if parsed.has("-c --command") => {
                self.traced_shell(code, positional, &state)
            }
            [path, arguments @ ..] if !parsed.has("-s") => {
                if traces {
                    self.touch(Verb::Show, &state.cwd, path, false)?;
                }
                self.run_file(path, RunBy::Shell, arguments, state).map(drop)
            }
            arguments => self.run_file("-", RunBy::Shell, arguments, state).map(drop),
        }
    }

    pub(super) fn interpreter(&mut self, call: Call) -> Step {
        let language = Language::of_program(call.name);
        let inline = match language {
            Some(Language::Python) => "-c",
            Some(Language::JavaScript | Language::TypeScript) => "-e --eval -p --print -pe",
            Some(Language::Perl) => "-e -E",
            Some(Language::Php) => "-r",
            Some(Language::Ruby | Language::R) | None => "-e",
        };
        // Python's own options end at `-c` or `-m`.
        let ends = |word: &MarkedText| {
            language == Some(Language::Python)
                && !word.starts_with("--")
                && word.starts_with('-')
                && word.ends_with(['c', 'm'])
        };
        let (own, passed) = call.words.split_at(
            call.words
                .iter()
                .position(ends)
                .map_or(call.words.len(), |at| call.words.len().min(at + 2)),
        );
        let syntax = call.syntax().and_valued(inline).options_first();
        self.each_reading(own, syntax, |this, parsed| {
            this.start_interpreter(call, parsed, inline, passed)
        })?;
        let runs_module =
            language == Some(Language::Python) && Arguments::parse(own, syntax).has("-m");
        if runs_module { Ok(()) } else { self.forms(call) }
    }

    /// `inline` are the options that give code, and `passed` follows the interpreter's own words.
    fn start_interpreter(
        &mut self,
        call: Call,
        parsed: &Arguments,
        inline: &str,
        passed: &[MarkedText],
    ) -> Step {
        let language = Language::of_program(call.name);
        let mut operands = [owned(&parsed.texts()).as_slice(), passed].concat();
        // PHP reads its code from stdin when `--` stands where the script's name would.
        if language == Some(Language::Php) && parsed.separator.is_some() && !parsed.has("-r -f") {
            operands.insert(0, "-".into());
        }
        if let Some(module) = parsed.value("-m").filter(|_| language == Some(Language::Python)) {
            return self.program(&[vec![module.to_owned()], operands].concat(), call.state);
        }
        let mut code = parsed.values(inline).join("\n");
        if call.name == "osascript" {
            let script = if code.is_empty() { &*self.frame.stdin } else { &code };
            for command in applescript::shell_commands(script) {
                self.shell(&command, &[], call.state)?;
            }
        }
        if matches!(call.name, "deno" | "bun")
            && let Some(subcommand) = operands.first().cloned()
        {
            match subcommand.as_str() {
                "run" => drop(operands.remove(0)),
                "eval" if operands.len() > 1 => {
                    code = operands.drain(..2).collect::<Vec<_>>().pop().unwrap_or_default()
                }
                _ => {}
            }
            operands.retain(|word| !word.starts_with('-') || word == "-");
        }
        if code.is_empty() {
            if !parsed.has("--version -V --help --check") {
                self.interpret_file(call, language, &operands)?;
            }
        } else {
            if matches!(language, Some(Language::Perl | Language::Ruby)) {
                self.line_loop(call, parsed, &operands)?;
            }
            // The option stands where a script's name would.
            let prints =
                language.is_some_and(Language::is_javascript) && parsed.has("-p --print -pe");
            operands.insert(0, if prints { "-p" } else { "-e" }.into());
            self.interpret(language, &code, &operands, call.state)?;
        }
        Ok(())
    }

    fn interpret_file(
        &mut self,
        call: Call,
        language: Option<Language>,
        operands: &[MarkedText],
    ) -> Step {
        let run_by = language.map_or(RunBy::Opaque, RunBy::Interpreter);
        let (path, arguments) =
            operands.split_first().map_or(("-", &[][..]), |(path, rest)| (path.as_str(), rest));
        if path.starts_with("http://") || path.starts_with("https://") {
            let fetched = self.request(Verb::Request, path)?;
            self.check_code(&fetched);
            return Ok(());
        }
        self.run_file(path, run_by, arguments, call.state.clone())?;
        // `python manage.py flush` and `php artisan db:wipe` are known by the script's name.
        if !self.by_specs(&[path.file_name().into()], arguments, call.state)? {
            self.guess_from(arguments, call.cwd())?;
            self.guess_at_script(path, arguments, call.state)?;
        }
        Ok(())
    }

    /// With `-n`, `-p` or `-i`, Perl and Ruby work through their files as `sed` does.
    fn line_loop(&mut self, call: Call, parsed: &Arguments, files: &[MarkedText]) -> Step {
        if parsed.has("-i") {
            return files
                .iter()
                .try_for_each(|path| self.touch(Verb::Edit, call.cwd(), path, false));
        }
        if parsed.has("-n -p") {
            let files: Vec<&str> = files.iter().map(String::as_str).collect();
            let input = self.input(call.cwd(), &files)?;
            let output = self.output_of(Prints::Rewrite, Some(input))?;
            self.print(&output)?;
        }
        Ok(())
    }
}
