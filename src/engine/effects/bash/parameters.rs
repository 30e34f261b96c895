//! `$name` and `${name…}`.

use super::State;
use super::expand::{DEFAULT_SEPARATORS, Fields, Mode};
use super::simple::is_name;
use crate::engine::effects::effect::Target;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::path::matches;
use crate::engine::secrets::is_secret_name;
use crate::engine::shell::ast::{Parameter, Part};
use crate::engine::value::marks::{FRESH, Marked, MarkedText, UNKNOWN, is_mark, is_unknown};

/// Trimming and replacing try every split of a value, so longer ones are left unknown.
const MAX_EDITED_BYTES: usize = 512;
/// So few characters from the start of a secret say what kind it is, and no more.
const HARMLESS_PREFIX: usize = 8;

/// The shell's own variables that hold a number or a plain name.
const FRESH_NAMES: [&str; 17] = [
    "$",
    "!",
    "?",
    "#",
    "-",
    "RANDOM",
    "SRANDOM",
    "BASHPID",
    "PPID",
    "SECONDS",
    "LINENO",
    "EPOCHSECONDS",
    "UID",
    "EUID",
    "HOSTNAME",
    "USER",
    "LOGNAME",
];

impl Lowering<'_> {
    /// A variable's items. One that nothing is known about gives a mark that remembers its name.
    pub(in crate::engine::effects) fn variable(
        &mut self,
        name: &str,
        state: &State,
    ) -> Step<Vec<MarkedText>> {
        if let Some(variable) = state.variables.get(name) {
            return Ok(variable.items.clone());
        }
        Ok(vec![match name {
            "@" | "*" => return Ok(state.positional.iter().skip(1).cloned().collect()),
            _ if let Ok(index) = name.parse::<usize>() => match state.positional.get(index) {
                Some(value) => value.clone(),
                // A missing argument is empty, which is rarely what its author had in mind.
                None => UNKNOWN.into(),
            },
            "PWD" => state.cwd.clone(),
            "IFS" => DEFAULT_SEPARATORS.into(),
            "HOME" if !state.assigned.contains(name) => self.home().into(),
            "BASH_SOURCE" => self
                .frame
                .script
                .as_ref()
                .map_or_else(|| UNKNOWN.into(), |script| script.path.clone()),
            "SHELL" | "BASH" => "/bin/bash".into(),
            _ if FRESH_NAMES.contains(&name) => FRESH.into(),
            _ => self.mark(Origin::Content(Target::variable(name)))?,
        }])
    }

    /// Whether a variable has a value; `None` if there is no telling.
    fn is_set(
        &self,
        name: &str,
        items: &[MarkedText],
        or_empty: bool,
        state: &State,
    ) -> Option<bool> {
        if let Ok(index) = name.parse::<usize>()
            && index >= state.positional.len()
        {
            return Some(false);
        }
        let inherited = state.assigned.contains(name)
            || self.context.machine.has_variable(name)
            || is_secret_name(name);
        match items.concat() {
            text if text.is_empty() => Some(or_empty && !items.is_empty()),
            text if !text.chars().all(is_unknown) => Some(true),
            _ if state.variables.contains_key(name) || inherited || !is_name(name) => None,
            _ => Some(false),
        }
    }

    pub(super) fn parameter(
        &mut self,
        parameter: &Parameter,
        quoted: bool,
        fields: &mut Fields,
        state: &mut State,
    ) -> Step {
        let Parameter { name, operator, operand, .. } = parameter;
        let mut items = self.selected_items(parameter, state)?;
        let is_list = name == "@" || parameter.index.is_some();
        match operator.trim_start_matches(':') {
            _ if parameter.length => items = vec![FRESH.into()],
            kind @ ("-" | "=" | "+" | "?") => {
                let set = self.is_set(name, &items, !operator.starts_with(':'), state);
                if matches!((kind, set), ("-", Some(false)) | ("+", Some(true) | None)) {
                    return match quoted {
                        true => self.parts(&operand.parts, true, fields, state),
                        false => self.unclosed_word(&operand.parts, fields, state),
                    };
                }
                let other = self.scalar(operand, state)?;
                match (kind, set) {
                    ("+", _) => items.clear(),
                    ("=", Some(false)) => {
                        state.set(name, other.clone());
                        items = vec![other];
                    }
                    ("-" | "=", None) => items = vec![(items.concat() + &other).scrambled()],
                    _ => {}
                }
            }
            _ if operator.is_empty() && operand.parts.is_empty() => {}
            _ => items = self.edited(parameter, items, is_list, state)?,
        }
        if name == "*" && quoted || items.is_empty() && !is_list {
            items = vec![items.join(" ")];
        }
        fields.push_items(&items, quoted, state);
        Ok(())
    }

    fn selected_items(
        &mut self,
        parameter: &Parameter,
        state: &mut State,
    ) -> Step<Vec<MarkedText>> {
        let mut items = self.variable(&parameter.name, state)?;
        self.spend(items.iter().map(|item| item.len() + 16).sum())?;
        let index = parameter.index.as_ref().map(|index| self.scalar(index, state)).transpose()?;
        if parameter.indirect {
            return match items.first().filter(|name| name.is_exact() && index.is_none()) {
                Some(name) => self.variable(name, state),
                None if index.is_some() => Ok(vec![FRESH.into()]),
                None => Ok(vec![self.mark(Origin::Content(Target::environment("")))?]),
            };
        }
        match index.map(|index| index.parse::<usize>()) {
            // An index that is not a plain number may pick any item, so all are judged.
            Some(Err(_)) => {}
            None if matches!(parameter.name.as_str(), "@" | "*") => {}
            Some(Ok(index)) if index > 0 && items.concat().is_exact() => {
                items = items.into_iter().skip(index).take(1).collect()
            }
            Some(Ok(index)) if index > 0 => {}
            _ => items.truncate(1),
        }
        Ok(items)
    }

    fn edited(
        &mut self,
        parameter: &Parameter,
        items: Vec<MarkedText>,
        is_list: bool,
        state: &mut State,
    ) -> Step<Vec<MarkedText>> {
        let operator = parameter.operator;
        let (pattern, replacement) =
            split_at_slash(&parameter.operand.parts, operator.starts_with('/'));
        let pattern = self.single(&pattern, Mode::Pattern, state)?;
        let replacement = self.single(&replacement, Mode::Scalar, state)?;
        if operator == ":" {
            return Ok(match range(&pattern) {
                Some((from, count)) if is_list => items
                    .into_iter()
                    .skip(from.saturating_sub(usize::from(parameter.name == "@")))
                    .take(count)
                    .collect(),
                Some((from, count)) => vec![slice(&items.concat(), from, count)],
                _ => vec![items.concat().scrambled()],
            });
        }
        let places = |item: &MarkedText| if operator == "//" { item.len().max(1) } else { 1 };
        let cost = |item| MAX_EDITED_BYTES / 4 + places(item) * replacement.len();
        self.spend(items.iter().map(cost).sum())?;
        let edit = |item: &MarkedText| {
            let known =
                !item.has_unknown() && !pattern.has_unknown() && item.len() <= MAX_EDITED_BYTES;
            known
                .then(|| edit(item, operator, &pattern, &replacement))
                .flatten()
                .unwrap_or_else(|| format!("{item}{replacement}").scrambled())
        };
        Ok(items.iter().map(edit).collect())
    }
}

/// `count` characters of `text` after the first `from`. Its known start stays known.
fn slice(text: &str, from: usize, count: usize) -> MarkedText {
    let (known, rest) = text.split_at(text.find(is_mark).unwrap_or(text.len()));
    let taken: MarkedText = known.chars().skip(from).take(count).collect();
    match count - taken.chars().count() {
        missing if missing == 0 || rest.is_empty() => taken,
        missing if missing <= HARMLESS_PREFIX && from <= known.chars().count() => {
            format!("{taken}{UNKNOWN}")
        }
        _ => taken + &rest.scrambled(),
    }
}

fn range(text: &str) -> Option<(usize, usize)> {
    let number =
        |text: &str| if text.trim().is_empty() { Some(0) } else { text.trim().parse().ok() };
    match text.split_once(':') {
        Some((from, count)) => number(from).zip(number(count)),
        None => Some((number(text)?, usize::MAX)),
    }
}

/// The two halves of `pattern/replacement`.
fn split_at_slash(parts: &[Part], replaces: bool) -> (Vec<Part>, Vec<Part>) {
    let (mut pattern, mut replacement) = (Vec::new(), None::<Vec<Part>>);
    for part in parts {
        match (&mut replacement, part) {
            (Some(replacement), _) => replacement.push(part.clone()),
            (None, Part::Bare(text))
                if replaces && let Some((before, after)) = text.split_once('/') =>
            {
                pattern.push(Part::Bare(before.into()));
                replacement = Some(vec![Part::Bare(after.into())]);
            }
            (None, _) => pattern.push(part.clone()),
        }
    }
    (pattern, replacement.unwrap_or_default())
}

fn edit(text: &str, operator: &str, pattern: &str, replacement: &str) -> Option<MarkedText> {
    let splits = |text: &'_ str| {
        text.char_indices().map(|(at, _)| at).chain([text.len()]).collect::<Vec<_>>().into_iter()
    };
    let mut prefixes = splits(text).filter(|at| matches(pattern, &text[..*at]));
    let mut suffixes = splits(text).filter(|at| matches(pattern, &text[*at..]));
    let after = |at: Option<usize>| {
        at.map_or_else(|| text.into(), |at| format!("{replacement}{}", &text[at..]))
    };
    let before = |at: Option<usize>| {
        at.map_or_else(|| text.into(), |at| format!("{}{replacement}", &text[..at]))
    };
    Some(match operator {
        "#" => after(prefixes.next()),
        "##" | "/#" => after(prefixes.next_back()),
        "%" => before(suffixes.next_back()),
        "%%" | "/%" => before(suffixes.next()),
        "/" | "//" if pattern.is_empty() => text.into(),
        "/" if pattern.is_exact() => text.replacen(pattern, replacement, 1),
        "//" if pattern.is_exact() => text.replace(pattern, replacement),
        "^^" => text.to_uppercase(),
        ",," => text.to_lowercase(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_takes_the_shortest_or_the_longest_match() {
        let trimmed =
            |operator, pattern: &str| edit("a/b.tar.gz", operator, &pattern.globbed(), "").unwrap();
        assert_eq!([trimmed("%", ".*"), trimmed("%%", ".*")], ["a/b.tar", "a/b"]);
        assert_eq!(
            [trimmed("#", "*."), trimmed("##", "*."), trimmed("#", "x")],
            ["tar.gz", "gz", "a/b.tar.gz"]
        );
    }
}
