//! Which tests a run takes in, so that one passing test does not clear a wider failure.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::commands::MOVING;
use crate::engine::text::digest;

/// Options that leave tests out without a separate word. Any separate word is taken to do so.
const NARROWING: &str = "--lf --last-failed --sw --stepwise --deselect --ignore --ignore-glob --lib \
                         --bins --bin --doc --test --examples --package --exclude --filter --skip \
                         --grep --testNamePattern --testPathPattern --testPathPatterns --shard \
                         --onlyChanged --onlyFailures --changed --project -run -skip -short";
/// Words that take in more than the bare command does.
const WIDENING: [&str; 4] = ["./...", "--workspace", "--all", "--all-features"];
/// A run with more words than this is told from others by the first of them.
const MAX_WORDS: usize = 16;

/// Words are kept as digests, because a command may hold a secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// The project in which it ran, where a repository has several.
    pub project: Option<PathBuf>,
    /// Each path or name that it is given, after the wider ones that hold it.
    targets: Vec<Vec<String>>,
    filters: Vec<String>,
    /// Those of [`WIDENING`] that it has.
    pub widening: Vec<String>,
}

impl Selection {
    /// `words` are those of a command that are not the step's own.
    pub(super) fn of(words: &[&str], project: Option<PathBuf>) -> Self {
        let mut selection = Self { project, ..Self::default() };
        let befores = [""].into_iter().chain(words.iter().copied());
        for (word, before) in words.iter().copied().zip(befores).take(MAX_WORDS) {
            let option = word.split('=').next().unwrap_or_default();
            let is_option = word.starts_with(['-', '+']);
            // `-n 4` and `-C backend` choose no tests.
            let is_idle = matches!(word, "." | "./" | "auto") || word.parse::<u32>().is_ok();
            if WIDENING.contains(&word) {
                selection.widening.push(word.into());
            } else if is_option {
                let is_joined =
                    ["-k", "-m"].iter().any(|it| word.len() > 2 && word.starts_with(it));
                let narrows = NARROWING.split(' ').any(|it| it == option) || is_joined;
                selection.filters.extend(narrows.then(|| digest(word)));
            } else if !is_idle && !MOVING.contains(&before) {
                selection.targets.push(holders(word));
            }
        }
        selection
    }

    /// Whether it runs every test that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let projects = other.project.as_ref().zip(self.project.as_ref());
        let is_taken_in = |target: &Vec<String>| {
            self.targets.iter().filter_map(|own| own.last()).any(|own| target.contains(own))
        };
        projects.is_none_or(|(theirs, own)| theirs.starts_with(own))
            && self.filters.iter().all(|filter| other.filters.contains(filter))
            && other.widening.iter().all(|word| self.widening.contains(word))
            && (self.targets.is_empty()
                || !other.targets.is_empty() && other.targets.iter().all(is_taken_in))
    }

    /// The least that covers both.
    pub(crate) fn whole(&self, other: &Self) -> Self {
        let mut widening = [&*self.widening, &other.widening].concat();
        widening.sort();
        widening.dedup();
        Self { widening, ..Self::default() }
    }
}

/// `tests`, `tests/a.py` and `tests/a.py::one`.
fn holders(target: &str) -> Vec<String> {
    let target = target.trim_start_matches("./").trim_end_matches("...").trim_end_matches('/');
    let ends = target.match_indices(['/', ':']).map(|(at, _)| at).take(MAX_WORDS);
    ends.chain([target.len()]).map(|end| digest(&target[..end])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(passed: &str, failed: &str) -> bool {
        let selection =
            |words: &str| Selection::of(&words.split_whitespace().collect::<Vec<_>>(), None);
        selection(passed).covers(&selection(failed))
    }

    #[test]
    fn a_run_covers_the_same_tests_or_fewer() {
        for (passed, failed) in [
            ("-q -n 4 --tb=short .", "-x"),
            ("", "-k slow tests/a.py"),
            ("-k slow", "-v -k slow"),
            ("./tests/", "tests/a.py::one"),
            ("tests/a.py tests/b.py", "tests/b.py"),
            ("./...", "./pkg/a"),
        ] {
            assert!(covers(passed, failed), "{passed} after {failed}");
        }
        for (passed, failed) in [
            ("tests/a.py::one", ""),
            ("tests/a.py::one", "tests/a.py"),
            ("tests/a.py", "tests/a.py tests/b.py"),
            ("-k one", "-k two"),
            ("-kone", ""),
            ("--lf", ""),
            ("-run=TestA ./...", "./..."),
            ("", "--workspace"),
        ] {
            assert!(!covers(passed, failed), "{passed} after {failed}");
        }
    }
}
