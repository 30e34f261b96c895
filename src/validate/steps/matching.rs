//! Finding a step in a call.

use std::path::Path;

use super::activity::Activity;
use super::commands::Run;
use crate::engine::path::file_name;
use crate::engine::text::{of_json, wildcard};
use crate::event::ToolCall;
use crate::event::names::SHELL;
use crate::validate::config::{Pattern, Step};

/// Programs whose `-h` is a host, a size for humans or the like, and not a call for help.
const OWN_DASH_H: &str = "df du ls free sort grep tar rsync docker podman psql pg_dump pg_dumpall \
                          pg_restore pg_isready mysql mysqldump mariadb mariadb-dump redis-cli";
/// Options that commonly come before a subcommand, with a value and without one.
const VALUED: &str = "-p -C -c -f -Z --package --config --manifest-path --directory --file --dir \
                      --cwd --prefix --workspace --filter";
const SWITCHES: &str = "-q -v -vv -s -k -B --quiet --verbose --silent --locked --offline --frozen";

/// Whether a command that may or may not be the step is taken for it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Doubt {
    Matches,
    Misses,
}

/// One place in a call where a step is taken.
#[derive(Clone, Copy)]
pub(crate) struct Occurrence<'a> {
    pub alternative: usize,
    pub directory: &'a Path,
    /// `None` if the step is the whole call.
    pub run: Option<&'a Run>,
}

impl Step {
    /// A cheap test that comes before the call is analysed.
    pub(crate) fn concerns(&self, call: &ToolCall) -> bool {
        self.alternatives.iter().any(|pattern| pattern.fits(call))
    }

    pub(crate) fn occurrences<'a>(&self, activity: &'a Activity) -> Vec<Occurrence<'a>> {
        self.find(activity, Doubt::Misses)
    }

    fn find<'a>(&self, activity: &'a Activity, doubt: Doubt) -> Vec<Occurrence<'a>> {
        let mut found = Vec::new();
        let fitting = self.alternatives.iter().enumerate().filter(|(_, p)| p.fits(activity.call));
        for (alternative, pattern) in fitting {
            let whole = |directory| Occurrence { alternative, directory, run: None };
            if pattern.words.is_empty() {
                found.push(whole(activity.location()));
                continue;
            }
            let runs = activity.runs.iter().filter(|run| pattern.leads(&run.words, doubt));
            found.extend(runs.map(|run| Occurrence { run: Some(run), ..whole(&run.directory) }));
        }
        found
    }

    /// Like [`Self::occurrences`], for a call that has to wait: it gets no benefit of the doubt.
    pub(crate) fn suspected<'a>(&self, activity: &'a Activity) -> Vec<Occurrence<'a>> {
        let mentions = |pattern: &Pattern| {
            let words = || pattern.words.iter().flat_map(|word| word.split('*'));
            let mut unread = activity.unreadable.iter();
            pattern.fits(activity.call)
                && unread.any(|text| words().all(|word| text.contains(word)))
        };
        let mentioned = self.alternatives.iter().position(mentions);
        let doubtful = mentioned.map(|alternative| Occurrence {
            alternative,
            directory: &activity.directory,
            run: None,
        });
        self.find(activity, Doubt::Matches).into_iter().chain(doubtful).collect()
    }
}

impl Pattern {
    fn fits(&self, call: &ToolCall) -> bool {
        // A command is the same command if it is typed into a running shell or started from code.
        let is_shell =
            self.tool == SHELL && !self.words.is_empty() && call.runs_commands_indirectly();
        (is_shell || call.names().iter().any(|name| wildcard(&self.tool, name)))
            && self.args.iter().all(|(key, wanted)| {
                // Hermes may not have turned `"5"` into 5 yet, so values are compared as text.
                call.argument(key).is_some_and(|given| wildcard(&of_json(wanted), &of_json(given)))
            })
    }

    /// The words of a `command` that it leads, less its own.
    pub(super) fn rest<'c>(&self, command: &'c [String]) -> Vec<&'c str> {
        let mut own = self.words.iter().skip(1).peekable();
        let words =
            command.iter().skip(1).filter(|word| own.next_if(|own| wildcard(own, word)).is_none());
        words.map(String::as_str).collect()
    }

    /// Whether a command begins with this pattern's words. Options may come between them.
    fn leads(&self, command: &[String], doubt: Doubt) -> bool {
        let (Some((program, words)), Some((given, arguments))) =
            (self.words.split_first(), command.split_first())
        else {
            return false;
        };
        let is_strict = doubt == Doubt::Misses;
        let only_informs = |word: &String| match word.as_str() {
            "--help" => true,
            "-h" => is_strict && !lists(OWN_DASH_H, file_name(given)),
            "--version" => is_strict && arguments.last() == Some(word),
            _ => false,
        };
        let excludes = |word: &String| {
            (only_informs(word) && !words.contains(word))
                || self.unless.iter().any(|unless| wildcard(unless, word))
        };
        if !wildcard(file_name(program), file_name(given)) || arguments.iter().any(excludes) {
            return false;
        }
        let mut wanted = words.iter().peekable();
        let mut option = None;
        for (index, argument) in arguments.iter().enumerate() {
            let next = arguments.get(index + 1).filter(|_| wanted.len() == 1);
            let is_value = is_strict && option.is_some_and(|it| is_value_of(it, argument, next));
            let Some(word) = wanted.peek() else { break };
            if !is_value && wildcard(word, argument) {
                wanted.next();
            } else if !argument.starts_with(['-', '+']) && option.is_none() {
                return false;
            }
            option =
                Some(argument.as_str()).filter(|it| takes_a_value(it) && !words.contains(argument));
        }
        wanted.peek().is_none()
    }
}

/// A guess, for the `x` of `git -C x push`.
fn takes_a_value(word: &str) -> bool {
    word.starts_with('-') && !word.contains('=') && !word.starts_with("--no-") && word != "--"
}

/// After an unknown option, `word` is taken for its value if `next` could be the real subcommand.
fn is_value_of(option: &str, word: &str, next: Option<&String>) -> bool {
    let has_rival = next.is_some_and(|next| !next.starts_with('-'));
    !word.starts_with('-') && (lists(VALUED, option) || (has_rival && !lists(SWITCHES, option)))
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leads(pattern: &str, command: &str) -> bool {
        let words = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
        let (tool, args) = Default::default();
        Pattern { tool, args, words: words(pattern), unless: words("--no-run") }
            .leads(&words(command), Doubt::Misses)
    }

    #[test]
    fn leading_words_match_across_options() {
        assert!(leads("cargo test", "/usr/bin/cargo +nightly -q test --all"));
        assert!(leads("git push", "git -C x -c a=b --no-pager push"));
        assert!(leads("python* -m pytest", "python3.12 -X dev -m pytest"));
        assert!(!leads("python -m pytest", "python -m pip pytest"));
        assert!(!leads("git push", "git --no-pager stash push"));
        assert!(!leads("git push", "git commit -m push"));
        assert!(!leads("cargo test", "cargo testify"));
        assert!(!leads("cargo test", "cargo"));
        assert!(!leads("cargo test", "cargo test --help"));
        assert!(!leads("cargo test", "cargo test --no-run"));
    }
}
