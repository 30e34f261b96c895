//! Code in languages other than the shell's.
//!
//! [`syntax`] reads each language into one small tree. [`walk`] evaluates that tree over partly
//! known [`object`]s. At a call, [`library`] says which of the [`operations`] it stands for, and
//! that has the same effects as the shell command that would do the job.

mod access;
mod calls;
mod conditions;
mod library;
mod object;
mod operations;
mod syntax;
mod walk;

use std::borrow::Cow;

use object::Object;
use walk::Walk;

use super::bash::State;
use super::effect::Target;
use super::flow::Origin;
use super::lowering::{Lowering, Step};
use crate::engine::effects::Gap;
use crate::engine::text;
use crate::engine::value::marks::{Marked, MarkedText};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    /// Read as JavaScript, passing over the types.
    TypeScript,
    Perl,
    Ruby,
    Php,
    R,
}

impl Language {
    pub(crate) fn of_program(name: &str) -> Option<Self> {
        match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "python" | "pypy" | "ipython" => Some(Self::Python),
            "node" | "nodejs" => Some(Self::JavaScript),
            "bun" | "deno" | "tsx" | "ts-node" => Some(Self::TypeScript),
            "perl" => Some(Self::Perl),
            "ruby" => Some(Self::Ruby),
            "php" => Some(Self::Php),
            "Rscript" | "rscript" | "R" => Some(Self::R),
            _ => None,
        }
    }

    /// What ends a line and a comment, beside a line feed.
    fn line_ends(self) -> &'static [char] {
        match self {
            Self::JavaScript | Self::TypeScript => &JAVASCRIPT_LINE_ENDS,
            Self::Python | Self::Php | Self::R => &['\r'],
            Self::Perl | Self::Ruby => &[],
        }
    }

    pub(super) fn is_javascript(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript)
    }
}

pub(super) const JAVASCRIPT_LINE_ENDS: [char; 3] = ['\r', '\u{2028}', '\u{2029}'];

/// `text` with a line feed for each CRLF and for each of `ends`.
pub(super) fn with_line_feeds<'t>(text: &'t str, ends: &[char]) -> Cow<'t, str> {
    match text.contains(ends) || text.contains("\r\n") {
        true => text.replace("\r\n", "\n").replace(ends, "\n").into(),
        false => text.into(),
    }
}

impl Lowering<'_> {
    /// Lowers `source`. `arguments` is what it sees as its command line, its own name first.
    pub(super) fn code(
        &mut self,
        language: Language,
        source: &str,
        arguments: &[MarkedText],
        state: &State,
    ) -> Step {
        // Each effect carries the command, which need not repeat the whole source every time.
        self.frame.command = self.frame.command.iter().take(1).cloned().collect();
        let environment = self.mark(Origin::Content(Target::environment("")))?;
        let mut walk = Walk::new(self, language, arguments, state.clone());
        walk.heap.environment = environment;
        let last = walk.source(source)?;
        // `node -p` prints its last value.
        if arguments.first().is_some_and(|option| option == "-p") {
            walk.lowering.print_line(&walk.heap.text(&last))?;
        }
        walk.uncalled_functions()
    }
}

impl Walk<'_, '_> {
    /// Parses and walks `source`, and returns the value of its last statement.
    fn source(&mut self, source: &str) -> Step<Object> {
        self.lowering.spend(source.len())?;
        let source = &*with_line_feeds(source, self.language.line_ends());
        let parsed = syntax::parse(self.language, source)?;
        // What a mark stands for may be just what the grammar misses.
        if let Some(offset) = parsed.error.filter(|_| source.is_exact()) {
            let (line, column) = text::position(source, offset);
            self.lowering
                .report(Gap::Unparsable, format!("line {line}, column {column}: invalid syntax"));
        }
        self.evaluate(&parsed.tree)
    }
}
