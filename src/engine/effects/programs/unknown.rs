//! Programs that have no spec, or whose name is not known.

use super::Call;
use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::bash::State;
use crate::engine::effects::effect::Target;
use crate::engine::effects::files::Links;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::paths::MAX_PATH_BYTES;
use crate::engine::effects::scripts::RunBy;
use crate::engine::effects::verb::Verb;
use crate::engine::value::marks::{Marked, MarkedText, UNKNOWN};

/// The long options with which programs of all kinds name a file that they write.
const OUTPUT_OPTIONS: &str =
    "--output --out --outfile --output-file --output_file --out-file --result-file";

impl Lowering<'_> {
    /// `$X …`: the program may be anything, or nothing at all.
    pub(super) fn unknown_program(
        &mut self,
        path: &str,
        arguments: &[MarkedText],
        state: &State,
    ) -> Step {
        self.run_unknown(path.file_name(), RunBy::Shell, arguments, state)?;
        let named_after = |origin| match origin {
            Origin::Content(Target::Variable(name)) => {
                name.to_lowercase().split('_').next().map(String::from)
            }
            _ => None,
        };
        let guesses: Vec<MarkedText> =
            self.origins.of(path.file_name()).into_iter().filter_map(named_after).collect();
        let is_rm_option = |word: &MarkedText| {
            word.contains(['r', 'R']) && word.chars().all(|c| "-rRfv".contains(c))
        };
        let (options, operands): (Vec<_>, Vec<_>) =
            arguments.iter().partition(|word| word.starts_with('-'));
        if options.into_iter().any(is_rm_option) {
            operands
                .iter()
                .try_for_each(|path| self.touch(Verb::MayDelete, &state.cwd, path, true))?;
        }
        if !self.by_specs(&guesses, arguments, state)? {
            self.unspecified(arguments, state)?;
        }
        let first =
            arguments.iter().position(|word| !word.has_unknown()).unwrap_or(arguments.len());
        match arguments.get(first..) {
            Some(rest @ [name, ..]) if !self.specs_of(name)?.is_empty() => {
                self.program(rest, state)
            }
            _ => Ok(()),
        }
    }

    /// A program whose arguments are only names, patterns or prose, however they read.
    pub(super) fn plain(&mut self, call: Call) -> Step {
        self.unspecified(call.words, call.state)?;
        self.forms(call)
    }

    /// A program without a spec may pass on the files and downloads it is fed.
    pub(super) fn unspecified(&mut self, arguments: &[MarkedText], state: &State) -> Step {
        self.guess_from(arguments, &state.cwd)?;
        let passes = |origin: Origin| {
            Some(origin).filter(|origin| {
                matches!(origin, Origin::Fetched(_) | Origin::Content(Target::Path(_)))
            })
        };
        let output = self.map_origins(&self.frame.stdin.clone(), passes)?;
        self.print_line(&output)
    }

    /// What can be told from the arguments of a program that has no spec.
    pub(super) fn guess_from(&mut self, words: &[MarkedText], cwd: &str) -> Step {
        let parsed = Arguments::parse(words, Syntax::valued(OUTPUT_OPTIONS));
        let rehearses = parsed.has("--dry-run --dryrun --check --help");
        for path in parsed.values(OUTPUT_OPTIONS).into_iter().filter(|_| !rehearses) {
            // The same options also name formats, templates and folders.
            let is_file = path.file_name().contains('.')
                && path.is_exact()
                && !path.contains([':', '=', '{', '%']);
            let path = self.expand_tilde(path);
            if is_file && !self.is_folder(&self.locate(cwd, &path, Links::Follow)) {
                self.touch(Verb::Write, cwd, &path, false)?;
            }
        }
        self.mention(words, cwd)
    }

    /// Reports the words that may be paths or addresses.
    pub(in crate::engine::effects) fn mention(&mut self, words: &[MarkedText], cwd: &str) -> Step {
        for word in words.iter().filter(|word| word.len() < MAX_PATH_BYTES && !word.contains('\n'))
        {
            let word = word
                .split_once('=')
                .filter(|(name, _)| !name.contains('/'))
                .map_or(word.as_str(), |(_, value)| value);
            let has_port = word
                .split('/')
                .next()
                .and_then(|host| host.rsplit_once(':'))
                .is_some_and(|(_, port)| port.parse::<u16>().is_ok());
            if word.contains("://") || has_port {
                if !word.contains(' ') {
                    self.emit(Verb::Mention, Target::url(&word.unglobbed()));
                }
            } else if !word.starts_with(['-', UNKNOWN]) {
                self.touch(
                    Verb::Mention,
                    cwd,
                    &self.expand_tilde(word.trim_start_matches('@')),
                    false,
                )?;
            }
        }
        Ok(())
    }
}
