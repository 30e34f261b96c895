//! The recipes that `just` would run.

use std::collections::{HashMap, HashSet};

use crate::engine::effects::bash::State;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::programs::Call;
use crate::engine::effects::scripts::RunBy;
use crate::engine::value::marks::{MarkedText, UNKNOWN};

const NAMES: [&str; 3] = ["justfile", "Justfile", ".justfile"];
const MAX_VALUE_BYTES: usize = 4096;

type Variables<'t> = HashMap<&'t str, MarkedText>;

#[derive(Default)]
struct Justfile<'t> {
    variables: Variables<'t>,
    aliases: HashMap<&'t str, &'t str>,
    recipes: Vec<Recipe<'t>>,
}

struct Recipe<'t> {
    name: &'t str,
    parameters: Vec<&'t str>,
    /// With their arguments, as in `(build "x")`.
    dependencies: &'t str,
    body: Vec<&'t str>,
}

impl<'t> Justfile<'t> {
    fn read(text: &'t str, given: &[(&'t str, &str)]) -> Self {
        let variables = given.iter().map(|(name, value)| (*name, (*value).into())).collect();
        let (mut file, mut lines) =
            (Self { variables, ..Self::default() }, text.lines().peekable());
        while let Some(line) = lines.next() {
            if line.starts_with(['#', '[', ' ', '\t']) {
                continue;
            }
            if let Some((name, value)) = line.split_once(":=") {
                match name.split_whitespace().collect::<Vec<_>>()[..] {
                    ["alias", name] => drop(file.aliases.insert(name, value.trim())),
                    ["export", name] | [name] => {
                        let value = evaluate(value, &file.variables);
                        file.variables.entry(name).or_insert(value);
                    }
                    _ => {}
                }
            } else if let Some((head, dependencies)) =
                line.split(" #").next().and_then(|it| it.rsplit_once(':'))
            {
                let is_body = |line: &&str| line.is_empty() || line.starts_with([' ', '\t']);
                let body = std::iter::from_fn(|| lines.next_if(is_body))
                    .filter(|it| !it.trim().is_empty());
                let mut words = head.trim_start_matches('@').split_whitespace();
                let (name, body) = (words.next().unwrap_or_default(), body.collect());
                file.recipes.push(Recipe { name, parameters: words.collect(), dependencies, body });
            }
        }
        file
    }

    fn recipe(&self, name: &str) -> Option<&Recipe<'t>> {
        let name = self.aliases.get(name).copied().unwrap_or(name);
        self.recipes.iter().find(|recipe| recipe.name == name)
    }

    /// The variables with which `recipe` runs. It takes its arguments from the front of `words`.
    fn bind(
        &self,
        recipe: &Recipe<'t>,
        words: &mut impl Iterator<Item = MarkedText>,
    ) -> Variables<'t> {
        let mut variables = self.variables.clone();
        for parameter in &recipe.parameters {
            let (name, default) = parameter.split_once('=').unwrap_or((parameter, "''"));
            let given = match name.starts_with(['+', '*']) {
                true => words.reduce(|all, word| all + " " + &word),
                false => words.next(),
            };
            let value = given.unwrap_or_else(|| evaluate(default, &variables));
            variables.insert(name.trim_start_matches(['+', '*', '$']), value);
        }
        variables
    }
}

/// Strings and variables, joined by `+` or `/`. The environment and backticks are left for the shell.
fn evaluate(expression: &str, variables: &Variables) -> MarkedText {
    let term = |term: &str| match term.trim() {
        "justfile_directory()" | "justfile_dir()" => "${PWD}".into(),
        "home_directory()" | "home_dir()" => "${HOME}".into(),
        term if let Some(text) = between(term, "'", "'").or(between(term, "\"", "\"")) => {
            text.into()
        }
        term if let Some(code) = between(term, "`", "`") => format!("$( {code} )"),
        term if let Some(name) = between(term, "env_var(", ")").or(between(term, "env(", ")")) => {
            format!("${{{}}}", name.split(',').next().unwrap_or(name).trim_matches(['\'', '"']))
        }
        name => variables.get(name).cloned().unwrap_or_else(|| UNKNOWN.into()),
    };
    let mut value = MarkedText::new();
    for (at, part) in expression.split(" / ").enumerate() {
        value += if at > 0 { "/" } else { "" };
        for piece in part.split(" + ") {
            value += &term(piece);
            if value.len() > MAX_VALUE_BYTES {
                return UNKNOWN.into();
            }
        }
    }
    value
}

fn between<'t>(text: &'t str, start: &str, end: &str) -> Option<&'t str> {
    text.strip_prefix(start)?.strip_suffix(end)
}

impl Lowering<'_> {
    pub(in crate::engine::effects::programs) fn just(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        if call.is_harmless(&parsed) {
            return Ok(());
        }
        let operands = parsed.texts();
        let given: Vec<_> = operands.iter().map_while(|word| word.split_once('=')).collect();
        let words = operands.iter().skip(given.len()).map(|word| (*word).to_owned());
        self.guess(|this| {
            let file = match parsed.value("-f --justfile") {
                Some(path) => this.build_file(call.cwd(), &[path])?,
                None => this.nearest_build_file(call.cwd(), &NAMES)?,
            };
            let Some(file) = file else { return Ok(()) };
            let state = match parsed.has(call.spec.chdir.as_str()) {
                true => call.moved(&parsed),
                false => call.state.in_folder(file.folder().into()),
            };
            this.spend(MAX_VALUE_BYTES / 8 * file.text.matches(":=").count())?;
            let text = file.text.replace("\\\n", " ");
            let justfile = Justfile::read(&text, &given);
            for (recipe, variables) in this.reached(&justfile, words.collect())? {
                let lines = recipe.body.iter().map(|line| this.interpolate(line, &variables));
                let lines = lines.collect::<Step<Vec<_>>>()?;
                match lines.first().is_some_and(|first| first.trim_start().starts_with("#!")) {
                    true => this.in_build_file(&file, recipe.name, false, |this| {
                        this.script_recipe(&lines, &state)
                    })?,
                    false => this.run_recipe(Some(&file), recipe.name, &lines, &state)?,
                }
            }
            Ok(())
        })
    }

    /// The recipes that `words` name and those that they depend on, which come first.
    fn reached<'j, 't>(
        &mut self,
        justfile: &'j Justfile<'t>,
        words: Vec<MarkedText>,
    ) -> Step<Vec<(&'j Recipe<'t>, Variables<'t>)>> {
        let first = justfile.recipes.first().map(|recipe| vec![recipe.name.to_owned()]);
        let mut waiting = vec![if words.is_empty() { first.unwrap_or_default() } else { words }];
        let (mut seen, mut reached) = (HashSet::new(), Vec::new());
        while let Some(words) = waiting.pop() {
            let mut words = words.into_iter();
            while let Some(recipe) = words.next().and_then(|name| justfile.recipe(&name)) {
                let variables = justfile.bind(recipe, &mut words);
                self.spend(
                    justfile.recipes.len()
                        + variables.values().map(|it| 64 + it.len()).sum::<usize>(),
                )?;
                for (at, group) in recipe.dependencies.split(['(', ')']).enumerate() {
                    let mut words = group.split_whitespace();
                    let calls: Vec<Vec<MarkedText>> = match at % 2 {
                        0 => words.map(|name| vec![name.into()]).collect(),
                        _ => vec![
                            words
                                .next()
                                .map(Into::into)
                                .into_iter()
                                .chain(words.map(|it| evaluate(it, &variables)))
                                .collect(),
                        ],
                    };
                    self.spend(calls.iter().flatten().map(|it| 32 + it.len()).sum())?;
                    waiting.extend(calls.into_iter().filter(|call| seen.insert(call.clone())));
                }
                reached.push((recipe, variables));
            }
        }
        reached.reverse();
        Ok(reached)
    }

    fn interpolate(&mut self, line: &str, variables: &Variables) -> Step<MarkedText> {
        let mut pieces = line.split("{{");
        let mut text = MarkedText::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (expression, rest) = piece.split_once("}}").unwrap_or(("''", piece));
            let value = evaluate(expression, variables);
            self.spend(value.len())?;
            text.extend([value.as_str(), rest]);
        }
        Ok(text)
    }

    /// A recipe that starts with `#!` is one script.
    fn script_recipe(&mut self, lines: &[MarkedText], state: &State) -> Step {
        let indent = lines.first().map_or(0, |first| first.len() - first.trim_start().len());
        let lines: Vec<_> =
            lines.iter().map(|line| line.get(indent..).unwrap_or_default()).collect();
        self.run_text(&lines.join("\n"), "just", RunBy::Kernel, &[], state.clone()).map(drop)
    }
}
