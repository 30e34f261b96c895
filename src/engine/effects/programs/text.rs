//! `grep`, `sed`, `awk`, `cut` and `tee`: what they read, what they change and what they let through.

use super::Call;
use super::masking::{masks_values, plain_settings, stops_at_equals};
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::effect::Target;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::spec::Prints;
use crate::engine::effects::verb::Verb;
use crate::engine::path::join;
use crate::engine::value::marks::{ALL, DEEP, KEYBOARD, Marked, MarkedText, SOME, STAR, UNKNOWN};

impl Lowering<'_> {
    /// The content of `files`, or stdin if there are none.
    pub(super) fn input(&mut self, cwd: &str, files: &[&str]) -> Step<MarkedText> {
        if files.is_empty() {
            return Ok(self.frame.stdin.to_string());
        }
        files.iter().map(|path| self.content(cwd, path, false)).collect()
    }

    fn filter(&mut self, prints: Prints, input: MarkedText, names_only: bool) -> Step {
        if !names_only {
            let output = self.output_of(prints, Some(input))?;
            return self.print(&output);
        }
        let output = self.names_only(&input)?;
        self.print_line(&output)
    }

    /// What a search below `path` reads. `filters` are globs for the names of the files.
    pub(in crate::engine::effects) fn searched(
        &mut self,
        cwd: &str,
        path: &str,
        hidden_too: bool,
        filters: &[&str],
    ) -> Step<MarkedText> {
        let location = self.locate(cwd, path, Links::Follow);
        if !self.is_folder(&location) {
            return self.content(cwd, path, true);
        }
        let filters: Vec<_> = filters
            .iter()
            .filter(|glob| {
                !glob.starts_with('!') && !glob.trim_matches(['*', STAR, '/']).is_empty()
            })
            .collect();
        if filters.is_empty() {
            return self.content(
                cwd,
                &if hidden_too { path.into() } else { join(path, &STAR.to_string()) },
                true,
            );
        }
        let named = |glob: &str| {
            join(
                path,
                &format!("{DEEP}/{}", glob.file_name().globbed().replace(STAR, &ALL.to_string())),
            )
        };
        filters.iter().map(|glob| self.content(cwd, &named(glob), false)).collect()
    }

    pub(super) fn grep(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let (mut patterns, mut files) = (parsed.values("-e --regexp"), parsed.texts());
        if !parsed.has("-e --regexp -f --file --files") && !files.is_empty() {
            patterns.push(files.remove(0));
        }
        let is_grep = call.name.contains("grep");
        let recursive =
            !is_grep || parsed.has("-r -R --recursive --dereference-recursive -d=recurse");
        if files.is_empty() && recursive && (is_grep || self.frame.stdin.contains(KEYBOARD)) {
            files.push(".");
        }
        if parsed.has("-l --files-with-matches --files-without-match --files")
            || is_grep && parsed.has("-L")
        {
            return files.iter().try_for_each(|path| {
                let is_folder = self.is_folder(&self.locate(call.cwd(), path, Links::Follow))
                    || recursive && !path.contains('.');
                self.touch(Verb::Read, call.cwd(), path, false)?;
                self.print_line(&if is_folder {
                    join(path, &format!("{DEEP}/{SOME}"))
                } else {
                    (*path).into()
                })
            });
        }
        let hidden_too =
            (is_grep || parsed.has("--hidden -. -u")) && !parsed.has("--exclude-dir=.*");
        let filters = parsed.values("--include -g --glob --iglob");
        let mut input = match recursive && !files.is_empty() {
            true => files
                .iter()
                .map(|path| self.searched(call.cwd(), path, hidden_too, &filters))
                .collect::<Step<_>>()?,
            false => self.input(call.cwd(), &files)?,
        };
        if !parsed.has("-v --invert-match -A -B -C --*context -f --file -z --null-data --passthru")
            && !parsed.flags.iter().any(|flag| flag.name.ends_with(|c: char| c.is_ascii_digit()))
        {
            input = self.matching_lines(input, &patterns)?;
        }
        let modes = [
            ("-q --quiet --silent", Prints::Nothing),
            ("-c --count", Prints::Name),
            ("-o --only-matching", Prints::Rewrite),
        ];
        let prints = modes
            .into_iter()
            .find(|(options, _)| parsed.has(options))
            .map_or(Prints::Selection, |(_, prints)| prints);
        self.filter(
            prints,
            input,
            prints == Prints::Rewrite && patterns.iter().all(|pattern| stops_at_equals(pattern)),
        )
    }

    /// What is left of the environment, or of a file of settings, after a search for `patterns`.
    fn matching_lines(&mut self, input: MarkedText, patterns: &[&str]) -> Step<MarkedText> {
        let everything = Origin::Content(Target::environment(""));
        let origins = self.origins.of(&input);
        if origins.contains(&everything) {
            let found = Origin::Content(Target::environment(&patterns.join("|").unglobbed()));
            return self.map_origins(&input, |origin| {
                Some(if origin == everything { found.clone() } else { origin })
            });
        }
        let is_env_file = |origin: &Origin| matches!(origin, Origin::Content(Target::Path(file)) if file.path.marked().file_name().contains(".env"));
        let settings: Option<Vec<_>> =
            patterns.iter().map(|pattern| plain_settings(pattern)).collect();
        let Some(settings) =
            settings.filter(|_| !origins.is_empty() && origins.iter().all(is_env_file))
        else {
            return Ok(input);
        };
        let values =
            settings.concat().into_iter().map(|name| Origin::Content(Target::variable(name)));
        values.map(|origin| self.mark(origin)).collect()
    }

    pub(super) fn sed(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let in_place = parsed.has("-i -I --in-place --in-p*");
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
            return files
                .iter()
                .try_for_each(|path| self.touch(Verb::Edit, call.cwd(), path, false));
        }
        let input = self.input(call.cwd(), &files)?;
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
