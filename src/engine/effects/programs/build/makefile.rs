//! As much of a Makefile as says which commands a target reaches. Every branch of a conditional counts.

use std::collections::HashMap;
use std::iter::Peekable;

use crate::engine::effects::bash::is_name;
use crate::engine::value::marks::{MarkedText, UNKNOWN};

const CONDITIONALS: [&str; 6] = ["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"];
/// The functions whose value, for all that matters here, is their argument.
const TRANSPARENT: [&str; 5] = ["wildcard", "abspath", "realpath", "strip", "sort"];
const MAX_NESTING: usize = 16;
/// One expansion gives up after so many bytes, and the rest of it is unknown.
const MAX_EXPANDED_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Makefile {
    variables: HashMap<String, MarkedText>,
    /// Those of the command line, which beat the file's.
    pub overrides: HashMap<String, MarkedText>,
    pub rules: Vec<Rule>,
    /// The commands that run as a file is read, each with the index of that file.
    pub at_once: Vec<(usize, MarkedText)>,
    /// How much has been expanded since the walk last paid for it.
    pub work: usize,
}

pub(super) struct Rule {
    pub file: usize,
    pub targets: Vec<MarkedText>,
    pub prerequisites: Vec<MarkedText>,
    pub recipe: Vec<MarkedText>,
}

/// The values of `$@`, `$1` and the like.
pub(super) type Automatic<'a> = &'a [(String, MarkedText)];

impl Makefile {
    /// Reads the file with this index, and returns the names of those that it includes.
    pub(super) fn read(&mut self, file: usize, text: &str) -> Vec<MarkedText> {
        let joined = text.replace("\\\n", " ");
        let (mut lines, mut included) = (joined.lines().peekable(), Vec::new());
        while let Some(line) = lines.next() {
            let line = line.split('#').next().unwrap_or_default().trim();
            let line = line.trim_start_matches("export ").trim_start_matches("override ");
            match line.split_once(' ') {
                _ if is_conditional(line) => {}
                Some(("include" | "-include" | "sinclude", names)) => {
                    included.extend(self.words(names))
                }
                Some(("define", name)) => {
                    let body = lines.by_ref().take_while(|line| line.trim() != "endef");
                    let name = name.trim_matches([' ', ':', '=']).into();
                    self.variables.insert(name, body.collect::<Vec<_>>().join("\n"));
                }
                _ => match (line.split_once('='), line.split_once(':')) {
                    (Some((name, value)), _) if !name.trim_end_matches(':').contains(':') => {
                        self.assign(file, name, value.trim())
                    }
                    (_, Some((targets, rest))) => self.rule(file, targets, rest, &mut lines),
                    _ => self
                        .at_once
                        .extend(line.starts_with("$(shell").then(|| (file, line.into()))),
                },
            }
        }
        included
    }

    fn assign(&mut self, file: usize, name: &str, value: &str) {
        let operator = name.chars().next_back();
        let name = name.trim_end_matches([':', '+', '?', '!']).trim().to_owned();
        let value = match (operator, self.variables.get(&name)) {
            (Some('?'), Some(_)) => return,
            (Some('+'), Some(before)) => format!("{before} {value}"),
            (Some('!'), _) => format!("$(shell {value})"),
            _ => value.into(),
        };
        if matches!(operator, Some(':' | '!')) && value.contains("$(shell") {
            self.at_once.push((file, format!(": {value}")));
        }
        self.work += value.len();
        self.variables.insert(name, value);
    }

    fn rule<'t>(
        &mut self,
        file: usize,
        targets: &str,
        rest: &str,
        lines: &mut Peekable<impl Iterator<Item = &'t str>>,
    ) {
        let (prerequisites, inline) = rest.split_once(';').unwrap_or((rest, ""));
        let goes_on = |line: &&str| {
            line.starts_with(['\t', '#']) || line.trim().is_empty() || is_conditional(line.trim())
        };
        let body = std::iter::from_fn(|| lines.next_if(goes_on));
        let commands = [inline].into_iter().chain(body.filter_map(|line| line.strip_prefix('\t')));
        let recipe = commands.filter(|line| !line.trim().is_empty()).map(Into::into).collect();
        // `target: NAME = value` sets a variable for that target.
        if let Some((name, value)) = prerequisites.split_once('=') {
            return self.assign(
                file,
                name.trim_start().trim_start_matches("export "),
                value.trim(),
            );
        }
        let (targets, prerequisites) =
            (self.words(targets), self.words(prerequisites.trim_start_matches(':')));
        self.rules.push(Rule { file, targets, prerequisites, recipe });
    }

    fn words(&mut self, text: &str) -> Vec<MarkedText> {
        self.expand(text, &[]).split_whitespace().map(Into::into).collect()
    }

    pub(super) fn default_goal(&mut self) -> Vec<MarkedText> {
        if self.variables.contains_key(".DEFAULT_GOAL") {
            return self.words("$(.DEFAULT_GOAL)");
        }
        let mut targets = self.rules.iter().flat_map(|rule| &rule.targets);
        targets.find(|it| !it.starts_with('.') && !it.contains('%')).cloned().into_iter().collect()
    }

    /// `text` as the shell gets it. The environment and `$(shell …)` are left for the shell.
    pub(super) fn expand(&mut self, text: &str, automatic: Automatic) -> MarkedText {
        let (mut expanded, mut fuel) = (MarkedText::new(), MAX_EXPANDED_BYTES);
        self.expand_into(&mut expanded, text, automatic, (0, &mut fuel));
        self.work += MAX_EXPANDED_BYTES - fuel;
        expanded
    }

    fn expand_into(
        &self,
        out: &mut MarkedText,
        mut text: &str,
        automatic: Automatic,
        (depth, fuel): (usize, &mut usize),
    ) {
        *fuel = fuel.saturating_sub(text.len() + 16);
        if depth > MAX_NESTING || *fuel == 0 {
            return out.push(UNKNOWN);
        }
        while let Some((before, after)) = text.split_once('$') {
            let (name, rest) = reference(after);
            *out += before;
            text = rest;
            let value = self.overrides.get(name).or_else(|| self.variables.get(name));
            let mut inner = |out: &mut MarkedText, text: &str, automatic: Automatic| {
                self.expand_into(out, text, automatic, (depth + 1, &mut *fuel))
            };
            match (name, name.split_once(' ')) {
                _ if let Some((_, value)) = automatic.iter().find(|it| it.0 == name) => {
                    inner(out, value, &[])
                }
                _ if let Some(value) = value => inner(out, value, automatic),
                ("$", _) => out.push('$'),
                ("MAKE", _) => *out += "make",
                ("RM", _) => *out += "rm -f",
                ("CURDIR", _) => *out += "${PWD}",
                (_, Some(("shell", command))) => {
                    *out += "$( ";
                    inner(out, command, automatic);
                    *out += " )";
                }
                (_, Some(("call", arguments))) => {
                    let (function, arguments) =
                        arguments.split_once(',').unwrap_or((arguments, ""));
                    let numbered = (1..10)
                        .map(|n: u8| n.to_string())
                        .zip(arguments.split(',').map(Into::into));
                    inner(out, &format!("$({})", function.trim()), &numbered.collect::<Vec<_>>());
                }
                (_, Some((function, argument))) if TRANSPARENT.contains(&function) => {
                    inner(out, argument, automatic)
                }
                _ if is_name(name) => out.extend(["${", name, "}"]),
                _ => out.push(UNKNOWN),
            }
        }
        *out += text;
    }
}

fn is_conditional(line: &str) -> bool {
    CONDITIONALS.contains(&line.split([' ', '(']).next().unwrap_or_default())
}

/// What a `$` before `text` refers to, and the text after that.
fn reference(text: &str) -> (&str, &str) {
    let Some(inside) = text.strip_prefix(['(', '{']) else {
        return text.split_at(text.ceil_char_boundary(1));
    };
    let mut open = 1;
    let closes = |c: char| {
        open += i32::from(matches!(c, '(' | '{')) - i32::from(matches!(c, ')' | '}'));
        open == 0
    };
    inside.split_once(closes).unwrap_or((inside, ""))
}
