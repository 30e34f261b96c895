//! The secrets among the words of one command.

use std::rc::Rc;

use super::Suspect;
use super::words::{Command, Word};
use crate::engine::effects::Specs;
use crate::engine::effects::spec::Program;
use crate::engine::secrets::{is_hidden, is_path, is_secret_name};

/// A program is looked for this far into a command, behind `sudo`, `ssh` or `docker exec`.
const MAX_WRAPPER_WORDS: usize = 24;
/// Their arguments may be code for later, so a value in one ends where a shell would end it.
const PRINTERS: [&str; 2] = ["echo", "printf"];

/// A word, and the offset at which a secret starts in it.
type Place<'a> = (&'a Word, usize);

/// `before` is the command that stands before this one.
pub(super) fn find(command: &Command, before: Option<&Command>, specs: Specs) -> Vec<Suspect> {
    let words: Vec<_> = command.words.iter().filter(|word| !word.is_document).collect();
    let piped = before.filter(|it| it.is_piped && is_printer(it)).and_then(|it| it.words.last());
    let input = command.words.iter().find(|word| word.is_document).or(piped);
    let may_be_code = is_printer(command) && !words.iter().any(|word| word.text.ends_with(".env"));
    let is_option = |word: &&Word| word.text.starts_with('-');
    // Most lines of prose have no option, and are spared a look-up for each word.
    let may_be_programs =
        words.iter().rposition(is_option).unwrap_or(0).clamp(2, MAX_WRAPPER_WORDS);
    let mut places: Vec<Place> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let later = words.get(index + 1..).unwrap_or_default();
        match assigned(word) {
            Some(offset) if !may_be_code || is_assigned_whole(word) => places.push((word, offset)),
            None if word.text.starts_with("--") => match word.text.strip_suffix("-stdin") {
                Some(name) => places.extend(input.filter(|_| is_secret_name(name)).zip(Some(0))),
                None if word.text.contains('=') || !is_secret_name(&word.text) => {}
                None => {
                    places.extend(later.first().copied().filter(|it| !is_option(it)).zip(Some(0)))
                }
            },
            None if index < may_be_programs => {
                let specs = specs.all_of(&word.text).unwrap_or_default();
                let items = specs.iter().flat_map(|spec| spec.passwords.iter());
                places.extend(items.filter_map(|item| by_spec(item, &specs, later, input)));
            }
            _ => {}
        }
    }
    places.into_iter().filter_map(suspect).collect()
}

/// Whether `word` is `SECRET_NAME='value'` with the name outside the quotes, so that all of it is data.
pub(super) fn is_assigned_whole(word: &Word) -> bool {
    assigned(word).is_some_and(|offset| word.bare.is_none_or(|bare| bare >= offset))
}

fn is_printer(command: &Command) -> bool {
    command.words.iter().take(MAX_WRAPPER_WORDS).any(|word| PRINTERS.contains(&&*word.text))
}

/// Where the value starts in `SECRET_NAME=value`, `--password=value` or `--env=SECRET_NAME=value`.
fn assigned(word: &Word) -> Option<usize> {
    let is_name =
        |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-.".contains(&b));
    let signs = word.text.match_indices('=').take(2).map(|(at, _)| at);
    let mut names =
        signs.map(|at| (word.text[..at].rsplit('=').next().unwrap_or_default(), at + 1));
    let mut names = names.by_ref().take_while(|(name, _)| is_name(name));
    names.find(|(name, _)| is_secret_name(name)).map(|(_, offset)| offset)
}

/// What one item of a spec's `passwords` selects among the program's `arguments`.
fn by_spec<'a>(
    item: &str,
    specs: &[Rc<Program>],
    arguments: &[&'a Word],
    input: Option<&'a Word>,
) -> Option<Place<'a>> {
    let has = |text: &str| arguments.iter().any(|word| word.text == text);
    let item = match item.split_once('/') {
        Some((needed, item)) => Some(item).filter(|_| has(needed))?,
        None => item,
    };
    if item == "stdin" {
        return input.zip(Some(0));
    }
    let option = item.trim_end_matches(['*', ':']);
    let (word, offset) =
        arguments.iter().enumerate().find_map(|(index, word)| {
            match value_of(option, &word.text, specs)? {
                end if end < word.text.len() => Some((*word, end)),
                _ if item.ends_with('*') => None,
                _ => Some((*arguments.get(index + 1)?, 0)),
            }
        })?;
    let name = if item.ends_with(':') { word.text[offset..].find([':', '%', ','])? + 1 } else { 0 };
    Some((word, offset + name))
}

/// Where the value would start, if `word` is `option`, or a cluster of short options with it.
fn value_of(option: &str, word: &str, specs: &[Rc<Program>]) -> Option<usize> {
    let (&[b'-', letter], false) = (option.as_bytes(), word.starts_with("--")) else {
        let rest = word.strip_prefix(option).filter(|it| it.is_empty() || it.starts_with('='))?;
        return Some(option.len() + rest.len().min(1));
    };
    let takes_value = |other: u8| {
        specs.iter().flat_map(|spec| spec.valued.iter()).any(|it| it.as_bytes() == [b'-', other])
    };
    let has_clusters = !specs.iter().any(|spec| spec.single_dash);
    let cluster = word.strip_prefix('-')?.bytes();
    let mut cluster =
        cluster.take_while(|&it| it == letter || it.is_ascii_alphabetic() && !takes_value(it));
    cluster.position(|it| it == letter).filter(|&at| at == 0 || has_clusters).map(|at| at + 2)
}

fn suspect((word, offset): Place) -> Option<Suspect> {
    let value = word.text[offset..].trim_end_matches('\n');
    let only_refers = word.is_substituted_at(offset) || is_path(value) || is_hidden(value);
    let spans = std::iter::once(offset..offset + value.len()).collect();
    (!value.is_empty() && !only_refers).then(|| word.place(Suspect { value: value.into(), spans }))
}
