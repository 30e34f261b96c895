//! The programs that a call starts, and the directory in which each one works.

use std::path::{Path, PathBuf};

use crate::engine::effects::{Effect, Lowered, Site, paths};
use crate::engine::machine::Machine;
use crate::engine::text::spelling;
use crate::engine::value::Value;

/// Options that send a program to another directory, or to a file in one.
pub(super) const MOVING: [&str; 6] =
    ["-C", "--directory", "--dir", "--cwd", "--prefix", "--manifest-path"];

/// A program that the call starts.
pub(crate) struct Run {
    pub words: Vec<String>,
    pub directory: PathBuf,
    /// Where the command that leads to it begins in the script.
    pub at: usize,
    /// Its exit status is that command's: it is not run by a script, `find` or the like.
    pub direct: bool,
}

pub(crate) fn runs(machine: &dyn Machine, lowered: &Lowered, here: &Path) -> Vec<Run> {
    let here = spelling::spell_path(here);
    let start = lowered.folder.exact().unwrap_or(&here);
    let run = |(effect, is_direct): (&Effect, bool)| {
        let known = effect.folder.exact().filter(|_| !matches!(effect.site, Site::Throwaway(_)));
        let folder = paths::real(machine, known.unwrap_or(start));
        Run {
            words: effect.command.iter().map(Value::to_string).collect(),
            directory: spelling::path(&moved(machine, &folder, &effect.command)),
            at: effect.span.start,
            direct: lowered.source.size() > 0 && is_direct,
        }
    };
    lowered.starts().map(run).collect()
}

/// Where a program that is started in `directory` with these `words` does its work.
fn moved(machine: &dyn Machine, directory: &str, words: &[Value]) -> String {
    let values = words.iter().enumerate().filter_map(|(index, word)| {
        let word = word.exact()?;
        match word.split_once('=') {
            Some((option, value)) => MOVING.contains(&option).then_some(value),
            None => words.get(index + 1)?.exact().filter(|_| MOVING.contains(&word)),
        }
    });
    values.fold(directory.into(), |directory, value| {
        let named = paths::real(machine, &paths::absolute(&directory, value));
        // `git commit -C HEAD` names no directory.
        if machine.exists(&named) { named } else { directory }
    })
}
