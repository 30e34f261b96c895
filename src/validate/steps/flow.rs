//! Whether a script's exit status, or its reaching some command, proves that a step succeeded.
//!
//! Suppose that the step fails, and follow every path through the script. If none of them can exit
//! with 0, then a 0 proves the step; if none reaches `git push`, the push is safe to allow.

use serde::{Deserialize, Serialize};

use super::reach::{Options, Paths, set};
use crate::engine::shell::ast::{
    Chain, Command, CommandKind, Connector, Part, Pipeline, Script, Simple, Span, Word,
};

/// Why a run of a step proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hidden {
    /// `set -o pipefail` is all that is missing.
    Piped,
    /// By `|| true`, a later command, `&`, a substitution and so on.
    Masked,
    /// The tool returned before the command had ended.
    Background,
}

#[derive(Clone, Copy)]
pub(crate) enum Goal {
    Success,
    /// Running the command at this offset.
    Reach(usize),
}

/// Why `goal` could be met although the simple commands at `steps` all failed, if it could.
/// `steps` are offsets, in ascending order.
pub(crate) fn hidden(script: &Script, steps: &[usize], goal: Goal) -> Option<Hidden> {
    let is_possible = |pipefail| {
        let mut walk = Walk { steps, goal, exits_well: false, reached: None };
        let entry = Paths::succeeding(Some(Options { pipefail, errexit: false }));
        let end = walk.script(script, entry, false);
        match goal {
            Goal::Success => end.ok.is_some() || walk.exits_well,
            Goal::Reach(_) => walk.reached.unwrap_or(true),
        }
    };
    is_possible(false).then(|| if is_possible(true) { Hidden::Masked } else { Hidden::Piped })
}

struct Walk<'a> {
    steps: &'a [usize],
    goal: Goal,
    /// An `exit` can end the current shell with 0.
    exits_well: bool,
    /// `None` until the walk has come across the goal.
    reached: Option<bool>,
}

impl Walk<'_> {
    fn script(&mut self, script: &Script, entry: Paths, tested: bool) -> Paths {
        script.chains.iter().fold(entry, |paths, chain| {
            if !chain.background {
                return self.chain(chain, paths, tested);
            }
            self.subshell(paths, |walk| walk.chain(chain, paths, tested));
            Paths::succeeding(paths.any())
        })
    }

    fn chain(&mut self, chain: &Chain, entry: Paths, tested: bool) -> Paths {
        let mut paths = self.pipeline(&chain.first, entry, tested || !chain.rest.is_empty());
        for (index, (connector, pipeline)) in chain.rest.iter().enumerate() {
            let (ok, failed) = (Paths::succeeding(paths.ok), Paths::failing(paths.failed));
            let (run, skip) =
                if *connector == Connector::And { (ok, failed) } else { (failed, ok) };
            paths = self.pipeline(pipeline, run, tested || index + 1 < chain.rest.len()).or(skip);
        }
        paths
    }

    fn pipeline(&mut self, pipeline: &Pipeline, entry: Paths, tested: bool) -> Paths {
        let tested = tested || pipeline.negated;
        let end = match pipeline.commands.as_slice() {
            [command] => self.command(command, entry, tested),
            stages => {
                let pipefail = entry.any().is_some_and(|options| options.pipefail);
                let mut end = entry.either();
                for stage in stages {
                    let ok = self.subshell(entry, |walk| walk.command(stage, entry, tested)).ok;
                    end.ok = if pipefail { end.ok.and(ok) } else { ok };
                }
                end.surviving(tested)
            }
        };
        if pipeline.negated { Paths { ok: end.failed, failed: end.ok } } else { end }
    }

    fn command(&mut self, command: &Command, entry: Paths, tested: bool) -> Paths {
        match &command.kind {
            CommandKind::Simple(simple) => {
                self.simple(simple, command.span, entry).surviving(tested)
            }
            CommandKind::Group(body) => self.script(body, entry, tested),
            CommandKind::Subshell(body) => {
                self.subshell(entry, |walk| walk.script(body, entry, tested)).surviving(tested)
            }
            CommandKind::If { branches, otherwise } => {
                let (mut end, mut undecided) = (Paths::default(), entry);
                for (condition, body) in branches {
                    let outcome = self.script(condition, undecided, true);
                    end = end.or(self.script(body, Paths::succeeding(outcome.ok), tested));
                    undecided = Paths::failing(outcome.failed);
                }
                end.or(match otherwise {
                    Some(body) => self.script(body, undecided, tested),
                    None => Paths::succeeding(undecided.failed),
                })
            }
            CommandKind::While { condition, body, .. } => {
                self.perhaps([condition, body].into_iter(), entry)
            }
            CommandKind::For { body, .. } | CommandKind::ArithmeticFor { body, .. } => {
                self.perhaps([body].into_iter(), entry)
            }
            CommandKind::Case { arms, .. } => self.perhaps(arms.iter().map(|arm| &arm.body), entry),
            CommandKind::Function { body, .. } => {
                entry.or(self.command(body, entry.either(), true)).either()
            }
            _ => entry.either(),
        }
    }

    /// Bodies that run any number of times, and so prove nothing.
    fn perhaps<'s>(&mut self, bodies: impl Iterator<Item = &'s Script>, entry: Paths) -> Paths {
        bodies.fold(entry, |paths, body| paths.or(self.script(body, paths.either(), true))).either()
    }

    /// Neither an `exit` nor a `set` reaches beyond a subshell.
    fn subshell(&mut self, entry: Paths, run: impl FnOnce(&mut Self) -> Paths) -> Paths {
        let outer = std::mem::take(&mut self.exits_well);
        let ends_well = run(self).ok.is_some();
        let exits_well = std::mem::replace(&mut self.exits_well, outer);
        Paths { ok: entry.any().filter(|_| ends_well || exits_well), failed: entry.any() }
    }

    fn simple(&mut self, simple: &Simple, span: Span, entry: Paths) -> Paths {
        if let Goal::Reach(goal) = self.goal
            && (span.start..span.end).contains(&goal)
        {
            self.reached = Some(entry.any().is_some());
        }
        if self.steps.binary_search(&span.start).is_ok() {
            return Paths::failing(entry.any());
        }
        let mut words = simple.words.iter().map(|word| word.literal().unwrap_or_default());
        match words.next().unwrap_or_default().as_str() {
            "set" => Paths::succeeding(entry.any().map(|options| set(options, words))),
            "exit" | "return" => {
                let keeps_status = simple.words.get(1).is_none_or(is_last_status);
                let fails = words.next().and_then(|code| code.parse::<u8>().ok()) > Some(0);
                let from = if keeps_status { entry.ok } else { entry.any() };
                self.exits_well |= from.is_some() && !fails;
                Paths::default()
            }
            "trap" | "eval" if words.any(|code| code.contains("exit")) => {
                self.exits_well |= entry.any().is_some();
                entry.either()
            }
            "false" => Paths::failing(entry.any()),
            _ => entry.either(),
        }
    }
}

/// Whether `word` is `$?`.
fn is_last_status(word: &Word) -> bool {
    fn is_status(parts: &[Part]) -> bool {
        match parts {
            [Part::Parameter(parameter)] => parameter.name == "?",
            [Part::DoubleQuoted(parts)] => is_status(parts),
            _ => false,
        }
    }
    is_status(&word.parts)
}

#[cfg(test)]
mod tests {
    use super::Hidden::{Masked, Piped};
    use super::*;

    /// `T` is the step, and `P`, if there is one, the command to reach.
    fn judge(source: &str) -> Option<Hidden> {
        let steps: Vec<_> = source.match_indices('T').map(|(at, _)| at).collect();
        let goal = source.find('P').map_or(Goal::Success, Goal::Reach);
        hidden(&crate::engine::shell::parse(source).unwrap(), &steps, goal)
    }

    #[test]
    fn these_prove_the_step() {
        for source in [
            "T",
            "cd x && T && echo ok",
            "echo a; T",
            "(cd x; T) 2>&1",
            "{ T; }",
            "yes | T",
            "T; exit",
            "T; exit \"$?\"",
            "T || exit 1; echo",
            "T || { echo no; false; }",
            "set -e; T; echo",
            "set -euo pipefail\nT | tail\necho",
            "cd x && set -o pipefail && T | tail",
            "T && P",
            "T && git add . && P | cat",
            "if T; then P; fi",
            "T || exit 1\nP",
            "if ! T; then exit 1; fi; P",
            "set -e; T; P",
            "T && echo $(P)",
        ] {
            assert_eq!(judge(source), None, "{source}");
        }
    }

    #[test]
    fn these_lack_only_pipefail() {
        for source in ["T | tail", "T 2>&1 | tee log && P", "(set -o pipefail); T | tail"] {
            assert_eq!(judge(source), Some(Piped), "{source}");
        }
    }

    #[test]
    fn these_prove_nothing() {
        for source in [
            "T || true",
            "T; echo $?",
            "T &",
            "! T",
            "true || T",
            "echo $(T)",
            "T || exit 0",
            "if T; then :; fi",
            "for x in $y; do T; done",
            "f() { T; }",
            "exit 0; T",
            "(T || exit 0)",
            "set -e; T && echo; echo",
            "set -e; set +e; T; echo",
            "set -e; (T; echo) || false",
            "set -o pipefail; set +o pipefail; T | tail",
            "trap 'exit 0' 0; T",
            "T; P",
            "T || P",
            "P && T",
            "T & P",
            "T | P",
            "T && a; P",
            "T && a || P",
        ] {
            assert_eq!(judge(source), Some(Masked), "{source}");
        }
    }
}
