//! `find` and `fd`: which names reach each action.

use std::iter::Peekable;
use std::slice::Iter;

use super::{Call, owned};
use crate::engine::effects::arguments::Arguments;
use crate::engine::effects::lowering::{Limit, Lowering, Step};
use crate::engine::effects::verb::Verb;
use crate::engine::path::{is_sweeping, join};
use crate::engine::value::marks::{ALL, DEEP, FRESH, Marked, MarkedText, SOME, STAR};

const MAX_NESTING: usize = 32;
/// Tests that take a value and leave nearly everything in.
const WIDE_TESTS: &str = "-type -xtype -mindepth -maxdepth -regextype -fstype -D";
const NARROWING_TESTS: &str =
    "-regex -iregex -lname -ilname -size -perm -user -group -uid -gid -links -inum -samefile -used";

/// The names that can get to a place in the expression.
type Names = Vec<MarkedText>;

enum Action<'c> {
    Print,
    Delete,
    Run(&'c [MarkedText]),
    WriteTo(&'c str),
}

struct Expression<'c> {
    words: Peekable<Iter<'c, MarkedText>>,
    all: &'c [MarkedText],
    actions: Vec<(Action<'c>, Names)>,
    depth: usize,
}

fn everything() -> Names {
    vec![ALL.into()]
}

/// What is left of `names` after a test that lets `passing` through.
fn narrowed(names: Names, passing: MarkedText) -> Names {
    let is_vague = |name: &MarkedText| is_sweeping(name) || *name == SOME.to_string();
    if is_sweeping(&passing) && !passing.starts_with('.') || !names.iter().all(is_vague) {
        names
    } else {
        vec![passing]
    }
}

fn name_pattern(glob: &str) -> MarkedText {
    glob.globbed().replace(STAR, &ALL.to_string())
}

impl<'c> Expression<'c> {
    fn alternatives(&mut self, names: &Names) -> Step<Names> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Limit(format!(
                "its find expression nests more than {MAX_NESTING} levels deep"
            )));
        }
        let mut passing = self.sequence(names.clone())?;
        while self.words.next_if(|word| matches!(word.as_str(), "-o" | "-or" | ",")).is_some() {
            // The right side sees only what the left side turned down.
            passing.extend(self.sequence(narrowed(names.clone(), SOME.into()))?);
        }
        passing.dedup();
        self.depth -= 1;
        Ok(passing)
    }

    fn sequence(&mut self, mut names: Names) -> Step<Names> {
        let mut negated = false;
        while let Some(word) =
            self.words.next_if(|word| !matches!(word.as_str(), "-o" | "-or" | "," | ")"))
        {
            if matches!(word.as_str(), "!" | "-not") {
                negated = !negated;
                continue;
            }
            let passing = self.primary(word, &names)?;
            names =
                if std::mem::take(&mut negated) { narrowed(names, SOME.into()) } else { passing };
        }
        Ok(names)
    }

    fn primary(&mut self, word: &str, names: &Names) -> Step<Names> {
        let listed = |list: &str| list.split(' ').any(|test| test == word);
        let action = match word {
            "(" => {
                let passing = self.alternatives(names)?;
                self.words.next();
                return Ok(passing);
            }
            "-name" | "-iname" => return Ok(narrowed(names.clone(), name_pattern(self.value()))),
            "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                let path = name_pattern(self.value());
                let path = path.trim_start_matches([ALL, '.']).trim_start_matches('/');
                let vague = path.is_empty() || path.contains("..");
                return Ok(narrowed(names.clone(), if vague { SOME.into() } else { path.into() }));
            }
            // An empty file or folder holds nothing to lose.
            "-empty" => return Ok(vec![FRESH.into()]),
            "-delete" => Action::Delete,
            "-print" | "-print0" | "-ls" => Action::Print,
            "-printf" => {
                self.value();
                Action::Print
            }
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => Action::WriteTo(self.value()),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let rest = self.all.get(self.all.len() - self.words.len()..).unwrap_or_default();
                let count = self
                    .words
                    .by_ref()
                    .take_while(|word| !matches!(word.as_str(), ";" | "+"))
                    .count();
                Action::Run(rest.get(..count).unwrap_or_default())
            }
            _ if listed(WIDE_TESTS) => {
                self.value();
                return Ok(names.clone());
            }
            _ if listed(NARROWING_TESTS)
                || ["time", "min", "newer"].iter().any(|part| word.contains(part)) =>
            {
                self.value();
                return Ok(narrowed(names.clone(), SOME.into()));
            }
            _ => return Ok(names.clone()),
        };
        self.actions.push((action, names.clone()));
        Ok(names.clone())
    }

    fn value(&mut self) -> &'c str {
        self.words.next().map_or("", String::as_str)
    }
}

impl Lowering<'_> {
    pub(super) fn find(&mut self, call: Call) -> Step {
        let is_option = |word: &&MarkedText| {
            matches!(word.as_str(), "-H" | "-L" | "-P" | "-E" | "-x" | "-s" | "-d" | "-f" | "--")
                || word.starts_with("-O")
        };
        let words =
            call.words.get(call.words.iter().take_while(is_option).count()..).unwrap_or_default();
        let is_root =
            |word: &&MarkedText| !word.starts_with('-') && !matches!(word.as_str(), "(" | "!");
        let (roots, all) = words.split_at(words.iter().take_while(is_root).count());
        let mut expression =
            Expression { words: all.iter().peekable(), all, actions: Vec::new(), depth: 0 };
        let mut passing = expression.alternatives(&everything())?;
        while expression.words.next().is_some() {
            passing.extend(expression.alternatives(&everything())?);
        }
        if expression.actions.is_empty() {
            expression.actions.push((Action::Print, passing));
        }
        let depth = all.iter().skip_while(|word| *word != "-maxdepth").nth(1).map(String::as_str);
        let roots = if roots.is_empty() { &[".".into()] } else { roots };
        roots.iter().try_for_each(|root| self.touch(Verb::List, call.cwd(), root, false))?;
        for (action, names) in &expression.actions {
            self.spend(roots.len() * names.len() * 64)?;
            let paths = roots
                .iter()
                .flat_map(|root| names.iter().map(move |name| below(root, name, depth)));
            self.act_on_found(call, action, &paths.collect::<Vec<_>>())?;
        }
        Ok(())
    }

    pub(super) fn fd(&mut self, call: Call) -> Step {
        let is_exec =
            |word: &MarkedText| matches!(word.as_str(), "-x" | "--exec" | "-X" | "--exec-batch");
        let (own, command) =
            call.words.split_at(call.words.iter().position(is_exec).unwrap_or(call.words.len()));
        let parsed = Arguments::parse(own, call.syntax());
        let operands = parsed.texts();
        let pattern = operands.first().map_or("", |pattern| pattern.trim_matches(['^', '$']));
        let name = match parsed.value("-e --extension") {
            Some(extension) => format!("{STAR}.{extension}"),
            None if matches!(pattern, "" | ".") => STAR.into(),
            None if parsed.has("-g --glob") => pattern.globbed(),
            None if pattern.chars().all(|c| c.is_alphanumeric() || "_-.\\".contains(c)) => {
                pattern.replace('\\', "")
            }
            None => SOME.into(),
        };
        let roots = operands.get(1..).filter(|roots| !roots.is_empty()).unwrap_or(&["."]);
        let paths: Vec<MarkedText> = roots.iter().map(|root| below(root, &name, None)).collect();
        let mut command = command.get(1..).unwrap_or_default().to_vec();
        if command.is_empty() {
            return self.act_on_found(call, &Action::Print, &paths);
        }
        if !command.iter().any(|word| word.contains('{')) {
            command.extend(owned(&["{}"]));
        }
        self.act_on_found(call, &Action::Run(&command), &paths)
    }

    fn act_on_found(&mut self, call: Call, action: &Action, paths: &[MarkedText]) -> Step {
        paths.iter().try_for_each(|path| match action {
            Action::Print => self.print_line(path),
            Action::Delete => self.touch(Verb::Delete, call.cwd(), path, false),
            Action::WriteTo(file) => self.touch(Verb::Write, call.cwd(), file, false),
            Action::Run(command) => {
                let places: usize = command.iter().map(|word| word.matches("{}").count()).sum();
                self.spend(places * path.len())?;
                let words: Vec<MarkedText> =
                    command.iter().map(|word| word.replace("{}", path)).collect();
                self.program(&words, call.state)
            }
        })
    }
}

fn below(root: &str, name: &str, max_depth: Option<&str>) -> MarkedText {
    match max_depth {
        Some("0") => root.into(),
        Some("1") => join(root, name),
        _ => join(root, &format!("{DEEP}/{name}")),
    }
}
