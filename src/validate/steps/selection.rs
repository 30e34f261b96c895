//! Which tests a run takes in, so that one passing test does not clear a wider failure.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::commands::MOVING;
use crate::engine::text::digest;

/// Words that say how tests run or report, and choose none. Any other word may leave some out.
const NEUTRAL: &str = ". ./ -- run discover --quiet --verbose --silent --exitfirst --bail --color \
                       --no-color --no-header --disable-warnings --showlocals --no-cov --coverage \
                       --strict-markers --ci --run --runInBand --watch --watchAll --no-watch \
                       --forceExit --release --locked --offline --frozen --all-targets \
                       --no-fail-fast --nocapture --no-capture --show-output -race -cover -failfast";
/// The same, for options that take a value.
const NEUTRAL_VALUED: &str = "-n -j -r -W --jobs --tb --maxfail --durations --timeout --capture \
                              --cov --cov-report --junitxml --import-mode --reporter --maxWorkers \
                              --features --test-threads --message-format -count -timeout \
                              -parallel -coverprofile";
/// The same, for short options that may be run together.
const NEUTRAL_LETTERS: [char; 4] = ['q', 's', 'v', 'x'];
/// Words that take in more than the bare command does.
const WIDENING: [&str; 4] = ["./...", "--workspace", "--all", "--all-features"];
/// A run with more words than this is told from others by the first of them.
const MAX_WORDS: usize = 16;

/// Words are kept as digests, because a command may hold a secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// Where it ran, if that is in a project. Many runners take only the tests below that folder.
    #[serde(rename = "project")]
    pub folder: Option<PathBuf>,
    /// Each path or name that it is given, after the wider ones that hold it.
    targets: Vec<Vec<String>>,
    filters: Vec<String>,
    /// Those of [`WIDENING`] that it has.
    pub widening: Vec<String>,
}

impl Selection {
    /// `words` are those of a command that are not the step's own.
    pub(super) fn of(words: &[&str], folder: Option<PathBuf>) -> Self {
        let mut selection = Self { folder, ..Self::default() };
        let mut words = words.iter().copied().peekable();
        while let Some(word) = words.next() {
            let is_neutral = is_neutral(word)
                || takes_neutral_value(word) && words.next_if(|it| !it.starts_with('-')).is_some();
            if is_neutral || selection.targets.len() + selection.filters.len() == MAX_WORDS {
                continue;
            }
            if WIDENING.contains(&word) {
                selection.widening.push(word.into());
            } else if word.starts_with('-') {
                selection.filters.push(digest(word));
            } else {
                selection.targets.push(holders(word));
            }
        }
        selection.widening.sort();
        selection.widening.dedup();
        selection
    }

    /// Whether it runs every test that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let folders = other.folder.as_ref().zip(self.folder.as_ref());
        let is_taken_in = |target: &Vec<String>| {
            self.targets.iter().filter_map(|own| own.last()).any(|own| target.contains(own))
        };
        folders.is_none_or(|(theirs, own)| theirs.starts_with(own))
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

/// `-vv`, `--tb=short`, `-n4`, or a toolchain such as `+nightly`.
fn is_neutral(word: &str) -> bool {
    let option = word.split_once('=').map_or(word, |(option, _)| option);
    let is_joined = |short| word != short && takes_neutral_value(short);
    NEUTRAL.split(' ').any(|it| it == option)
        || word.starts_with('+')
        || word.trim_end_matches(NEUTRAL_LETTERS) == "-"
        || is_joined(option)
        // Go's `-run` is no `-r`.
        || option != "-run" && word.get(..2).is_some_and(is_joined)
}

fn takes_neutral_value(option: &str) -> bool {
    NEUTRAL_VALUED.split(' ').chain(MOVING).any(|it| it == option)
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
            ("-xvs -n4 -ra --tb short --cov src --cov-report=term", ""),
            ("+nightly --release -j 2 -- --nocapture", ""),
            ("-race -count=1 ./...", "./..."),
            ("--own-flag", "--own-flag"),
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
            ("-k 404", ""),
            ("404", ""),
            ("-px", ""),
            ("-n", ""),
            ("-- --ignored", ""),
            ("--workspace=a", ""),
            ("--own-flag", ""),
            ("-run=TestA ./...", "./..."),
            ("", "--workspace"),
        ] {
            assert!(!covers(passed, failed), "{passed} after {failed}");
        }
    }
}
