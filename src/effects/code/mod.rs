//! Code in languages other than the shell's.

use super::bash::State;
use super::lowering::{Lowering, Step};
use super::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
}

impl Language {
    pub fn of_program(name: &str) -> Option<Self> {
        match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "python" | "pypy" | "ipython" => Some(Self::Python),
            "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" => Some(Self::JavaScript),
            "perl" => Some(Self::Perl),
            "ruby" => Some(Self::Ruby),
            _ => None,
        }
    }
}

impl Lowering<'_> {
    /// Lowers `source`. `arguments` is what it sees as its command line, its own name first.
    pub(super) fn code(
        &mut self,
        _language: Language,
        _source: &str,
        _arguments: &[Value],
        _state: &State,
    ) -> Step {
        Ok(())
    }
}
