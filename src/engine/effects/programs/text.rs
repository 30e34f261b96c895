//! `sed`, `awk`, `cut` and `tee`: what they read, what they change and what they let through.

use super::Call;
use super::masking::{masks_values, only_address};
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::files::Links;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::spec::Prints;
use crate::engine::effects::verb::Verb;
use crate::engine::value::marks::{Marked, MarkedText, UNKNOWN};

impl Lowering<'_> {
    /// The content of `files`, or stdin if there are none.
    pub(super) fn input(&mut self, cwd: &str, files: &[&str]) -> Step<MarkedText> {
        if files.is_empty() {
            return Ok(self.frame.stdin.to_string());
        }
        files.iter().map(|path| self.content(cwd, path, false)).collect()
    }

    pub(super) fn filter(&mut self, prints: Prints, input: MarkedText, names_only: bool) -> Step {
        if !names_only {
            let output = self.output_of(prints, Some(input))?;
            return self.print(&output);
        }
        let output = self.names_only(&input)?;
        self.print_line(&output)
    }

    pub(super) fn sed(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let in_place = parsed.has("-i -I --in-place");
        let mut operands = parsed.operands.clone();
        // BSD takes the backup's suffix as a separate word.
        if in_place
            && operands.first().is_some_and(|first| {
                first.doubtful && (first.text.is_empty() || first.text.starts_with('.'))
            })
            && (operands.len() > 2 || parsed.has("-e") && operands.len() > 1)
        {
            operands.remove(0);
        }
        let mut files: Vec<&str> = operands.iter().map(|operand| operand.text).collect();
        let script = script_of(&parsed, "-e --expression", "-f --file", &mut files);
        for command in script.split([';', '\n']).map(|command| {
            command.trim_start_matches(|c: char| c.is_ascii_digit() || " ,$".contains(c))
        }) {
            let flagged = command
                .rsplit_once("/w ")
                .or_else(|| command.rsplit_once("/gw "))
                .map(|(_, path)| path);
            if let Some(path) =
                command.strip_prefix("w ").or(flagged).filter(|path| !path.trim().contains(' '))
            {
                let content = self.input(call.cwd(), &files)?;
                self.store(Verb::Write, call.cwd(), path.trim(), &content.scrambled())?;
            } else if let Some(code) = command.strip_prefix("e ") {
                self.shell(code, &[], call.state)?;
            } else if let Some(path) = command.strip_prefix("r ") {
                let content = self.content(call.cwd(), path.trim(), false)?;
                self.print(&content)?;
            }
        }
        if in_place {
            if leaves_nothing(&script, parsed.has("-n --quiet --silent")) {
                for path in &files {
                    self.note_emptied(self.locate(call.cwd(), path, Links::Follow));
                }
            }
            return files
                .iter()
                .try_for_each(|path| self.touch(Verb::Edit, call.cwd(), path, false));
        }
        let mut input = self.input(call.cwd(), &files)?;
        if let Some(pattern) = only_address(&script).filter(|_| parsed.has("-n --quiet --silent")) {
            input = self.matching_lines(input, &[pattern])?;
        }
        let picks_lines = script.chars().all(|c| c.is_ascii_digit() || ",$pdq; ".contains(c));
        self.filter(
            if picks_lines { Prints::Selection } else { Prints::Rewrite },
            input,
            masks_values(&script),
        )
    }

    pub(super) fn awk(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let mut files = parsed.texts();
        let program = script_of(&parsed, "-e --source", "-f --file", &mut files);
        files.retain(|word| !word.contains('='));
        if parsed.has("-i=inplace") {
            return files
                .iter()
                .try_for_each(|path| self.touch(Verb::Edit, call.cwd(), path, false));
        }
        let mut input = self.input(call.cwd(), &files)?;
        input = match only_address(&program) {
            Some(pattern) => self.matching_lines(input, &[pattern])?,
            None => self.matching_processes(
                input,
                &Vec::from_iter(program.split('/').skip(1).step_by(2).take(1)),
            )?,
        };
        let pieces: Vec<&str> = program.split('"').collect();
        for (index, window) in pieces.windows(3).enumerate() {
            let ([before, text, after], 0) = (window, index % 2) else { continue };
            let (before, after) = (before.trim_end(), after.trim_start());
            let whole = after.is_empty() || after.starts_with([')', '}', ';', '|', '\n']);
            let text = if whole { (*text).into() } else { format!("{text}{UNKNOWN}") };
            let prints = before
                .rsplit(['{', ';'])
                .next()
                .is_some_and(|statement| statement.contains("print"));
            if before.ends_with("system(") || after.starts_with("| getline") {
                self.shell(&text, &[], call.state)?;
            } else if before.ends_with('|') && !before.ends_with("||") && prints {
                let fed = self.rewritten(&input)?;
                self.within(
                    |frame| frame.stdin = fed.into(),
                    |this| this.shell(&text, &[], call.state),
                )?;
            } else if before.ends_with('>') && prints {
                let verb = if before.ends_with(">>") { Verb::Append } else { Verb::Write };
                self.store(verb, call.cwd(), &text, &input.scrambled())?;
            } else if before.ends_with("ENVIRON[") {
                input += &self.variable(text.trim_end_matches(UNKNOWN), call.state)?.concat();
            }
        }
        let fields = program.match_indices('$').map(|(at, _)| program[at + 1..].chars().next());
        let names_only = parsed.value("-F") == Some("=")
            && program.contains("print $1")
            && fields.into_iter().all(|field| field == Some('1'));
        self.filter(Prints::Rewrite, input, names_only)
    }

    pub(super) fn cut(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let input = self.input(call.cwd(), &parsed.texts())?;
        let names_only = parsed.value("-d --delimiter") == Some("=")
            && parsed.value("-f --fields") == Some("1")
            && !parsed.has("--complement");
        self.filter(Prints::Rewrite, input, names_only)
    }

    pub(super) fn tee(&mut self, call: Call) -> Step {
        let (parsed, input) = (call.parse(), self.frame.stdin.clone());
        let verb = if parsed.has("-a --append") { Verb::Append } else { Verb::Write };
        parsed
            .texts()
            .iter()
            .try_for_each(|path| self.store(verb.clone(), call.cwd(), path, &input))?;
        self.print(&input)
    }
}

/// Whether a `sed` script drops every line, or is `quiet` and has no command that prints one.
fn leaves_nothing(script: &str, quiet: bool) -> bool {
    const ERASING: [&str; 7] = ["d", "1,$d", "/^/d", "/./d", "/.*/d", "s/.*//", "s/.*//g"];
    let mut commands = script.split([';', '\n', '}']).map(str::trim);
    let prints = |command: &str| command.trim_end_matches(['g', 'I']).ends_with(['p', 'P']);
    commands.clone().any(|it| ERASING.contains(&it)) || quiet && !commands.any(prints)
}

/// The script given by option, or else taken from the front of `operands`.
fn script_of(
    parsed: &Arguments,
    inline: &str,
    from_file: &str,
    operands: &mut Vec<&str>,
) -> MarkedText {
    if parsed.has(inline) || parsed.has(from_file) || operands.is_empty() {
        return parsed.values(inline).join("\n");
    }
    operands.remove(0).into()
}
