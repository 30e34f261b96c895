//! The operands with which a reading program does more than read.

use super::{Checked, refuse};
use crate::engine::packs::Hazard;
use crate::engine::value::marks::{Marked, MarkedText};

/// The words with which a jq filter reaches the environment or another file.
const JQ_REACHES: [&str; 5] = ["env", "ENV", "import", "include", "modulemeta"];

/// The parts of a `find` expression that only select and print names.
const FIND_TESTS: &str = "-name -iname -path -ipath -regex -type -maxdepth -mindepth -size -mtime -mmin \
    -empty -not -o -or -a -and -prune -print -print0 -printf -ls";

pub(crate) fn check_find(words: &[MarkedText]) -> Checked {
    let is_unlisted = |word: &&MarkedText| match word.strip_prefix('-') {
        // `-mtime -7`
        Some(rest) if rest.starts_with(|c: char| c.is_ascii_digit()) => false,
        Some(_) => !FIND_TESTS.split(' ').any(|test| test == *word),
        None => word.starts_with_wildcard(),
    };
    let unlisted = words.iter().find(is_unlisted);
    unlisted.map_or(Ok(()), |it| {
        refuse(Hazard::UNLISTED_OPTION, format!("{it}; find may have {FIND_TESTS}"))
    })
}

pub(crate) fn check_jq(filter: &str) -> Checked {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && !"._".contains(c);
    // After a dot, a word is the name of a field.
    let mut names = filter.split(is_separator).filter_map(|path| path.split('.').next());
    match names.find(|name| JQ_REACHES.contains(name)) {
        Some(name) => refuse(Hazard::UNLISTED_OPTION, format!("`{name}` in a jq filter")),
        None if filter.has_wildcard() => refuse(Hazard::UNLISTED_OPTION, "an unquoted jq filter"),
        None => Ok(()),
    }
}

/// Other sed commands can write files and run programs.
pub(crate) fn check_sed(script: &str) -> Checked {
    match script.chars().all(|c| c.is_ascii_digit() || ",$pdq; ".contains(c)) {
        true => Ok(()),
        false => refuse(
            Hazard::UNLISTED_OPTION,
            format!("{script}; sed may only pick lines, as in 5,20p"),
        ),
    }
}

/// Any other operand sets the clock.
pub(crate) fn check_date(operand: &str) -> Checked {
    match operand.starts_with('+') {
        true => Ok(()),
        false => {
            refuse(Hazard::UNLISTED_OPTION, format!("{operand}; date may only have a +FORMAT"))
        }
    }
}

/// Poppler opens `file://` and `https://` addresses, which would be taken for relative paths.
pub(crate) fn check_pdf(operand: &str) -> Checked {
    match operand.contains("://") {
        true => refuse(Hazard::UNLISTED_OPTION, format!("{operand}; fetch it first, with curl -o")),
        false => Ok(()),
    }
}
