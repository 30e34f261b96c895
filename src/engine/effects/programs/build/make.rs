//! The recipes that `make` would run for its goals. It is never asked, since `make -n` runs code too.

use std::collections::HashSet;

use super::BuildFile;
use super::makefile::{Automatic, Makefile};
use crate::engine::effects::bash::State;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::programs::Call;
use crate::engine::value::marks::MarkedText;

const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const MAX_FILES: usize = 32;

impl Lowering<'_> {
    pub(in crate::engine::effects::programs) fn make(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let (state, rehearses) = (call.moved(&parsed), call.is_harmless(&parsed));
        let (mut makefile, mut goals) = (Makefile::default(), Vec::new());
        // `-j 8` may or may not have its number.
        for word in parsed.texts().into_iter().filter(|word| word.parse::<u32>().is_err()) {
            match word.split_once('=') {
                Some((name, value)) => drop(makefile.overrides.insert(name.into(), value.into())),
                None => goals.push(word.to_owned()),
            }
        }
        let named = parsed.values("-f --file --makefile");
        self.guess(|this| {
            let mut files = Vec::new();
            for names in if named.is_empty() { vec![&NAMES[..]] } else { named.chunks(1).collect() }
            {
                files.extend(this.build_file(&state.cwd, names)?);
            }
            let Some(first) = files.first().cloned() else { return Ok(()) };
            this.in_build_file(&first, &goals.join(" "), false, |this| {
                this.read_makefiles(&mut makefile, &mut files, &state.cwd)?;
                for (file, code) in std::mem::take(&mut makefile.at_once) {
                    let code = makefile.expand(&code, &[]);
                    this.run_recipe(files.get(file), "$(shell)", &[code], &state)?;
                }
                let goals = if goals.is_empty() { makefile.default_goal() } else { goals };
                // Even a dry run runs the lines that are marked with a plus.
                let runs = |line: &MarkedText| {
                    !rehearses || line.trim_start_matches(['@', '-', ' ']).starts_with('+')
                };
                for (file, target, mut lines) in this.recipes(&mut makefile, goals)? {
                    lines.retain(runs);
                    this.run_recipe(files.get(file), &format!("{target}:"), &lines, &state)?;
                }
                Ok(())
            })
        })
    }

    /// Adds the files that they include.
    fn read_makefiles(
        &mut self,
        makefile: &mut Makefile,
        files: &mut Vec<BuildFile>,
        cwd: &str,
    ) -> Step {
        for index in 0..MAX_FILES {
            let Some(file) = files.get(index) else { break };
            for name in makefile.read(index, &file.text).iter().take(MAX_FILES) {
                let new = self.build_file(cwd, &[name])?;
                files.extend(new.filter(|new| files.iter().all(|file| file.path != new.path)));
            }
            self.spend(std::mem::take(&mut makefile.work))?;
        }
        Ok(())
    }

    /// The file, the target and the expanded lines of each rule that the goals reach.
    fn recipes(
        &mut self,
        makefile: &mut Makefile,
        mut waiting: Vec<MarkedText>,
    ) -> Step<Vec<(usize, MarkedText, Vec<MarkedText>)>> {
        let (mut seen, mut recipes) = (HashSet::new(), Vec::new());
        let rules = std::mem::take(&mut makefile.rules);
        let one_shell = rules.iter().any(|rule| rule.targets == [".ONESHELL"]);
        let size: usize = rules.iter().map(|rule| rule.targets.len()).sum();
        while let Some(target) = waiting.pop() {
            if !seen.insert(target.clone()) {
                continue;
            }
            self.spend(size + 64)?;
            let is_named = rules.iter().any(|rule| rule.targets.contains(&target));
            for rule in &rules {
                let stem = |pattern: &MarkedText| match pattern.split_once('%') {
                    Some((start, end)) if !is_named => {
                        target.strip_prefix(start)?.strip_suffix(end)
                    }
                    _ => (*pattern == target).then_some(""),
                };
                let Some(stem) = rule.targets.iter().find_map(stem) else { continue };
                let needed: Vec<_> =
                    rule.prerequisites.iter().map(|it| it.replace('%', stem)).collect();
                let first = needed.first().cloned().unwrap_or_default();
                let values = [
                    ("@", target.clone()),
                    ("*", stem.into()),
                    ("<", first),
                    ("^", needed.join(" ")),
                ];
                let automatic: Automatic = &values.map(|(name, value)| (name.into(), value));
                let mut lines = Vec::new();
                for line in &rule.recipe {
                    lines.extend(makefile.expand(line, automatic).lines().map(String::from));
                    self.spend(4 * std::mem::take(&mut makefile.work))?;
                }
                if one_shell {
                    lines =
                        vec![lines.iter().map(|it| command_of(it)).collect::<Vec<_>>().join("\n")];
                }
                self.spend(needed.iter().map(|it| 32 + it.len()).sum())?;
                recipes.push((rule.file, target.clone(), lines));
                // The source of a pattern rule is a file, and another pattern would match it for ever.
                waiting
                    .extend(needed.into_iter().filter(|it| stem.is_empty() || !it.contains(stem)));
            }
        }
        // What a target needs is made before it.
        recipes.reverse();
        Ok(recipes)
    }

    /// Each line has a shell of its own.
    pub(super) fn run_recipe(
        &mut self,
        file: Option<&BuildFile>,
        name: &str,
        lines: &[MarkedText],
        state: &State,
    ) -> Step {
        let Some(file) = file.filter(|_| !lines.is_empty()) else { return Ok(()) };
        self.in_build_file(file, name, false, |this| {
            lines.iter().try_for_each(|line| this.shell(command_of(line), &[], state))
        })
    }
}

/// A recipe's line without the signs that say how to run it.
fn command_of(line: &str) -> &str {
    line.trim_start_matches(['@', '-', '+', ' ', '\t'])
}
