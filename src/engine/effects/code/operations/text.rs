//! Strings: exactly where they are known, and by their origins where they are not.

use super::paths::glob;
use super::{Call, File};
use crate::engine::budget::{self, affordable};
use crate::engine::effects::code::conditions::ANY_EXTENSION;
use crate::engine::effects::code::object::Object;
use crate::engine::effects::code::walk::Walk;
use crate::engine::effects::lowering::Step;
use crate::engine::shell::escapes;
use crate::engine::value::marks::{
    ALL, FRESH, Marked, MarkedText, SOME, UNKNOWN, is_mark, is_unknown,
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Text {
    /// Its first argument, for all that matters here.
    Same,
    /// Another form of all its arguments.
    Derived,
    Decoded,
    /// A number, date or digest, which gives nothing away and names nothing precious.
    Fresh,
    /// A yes or no, or anything else that gives nothing away.
    Fact,
    Trim,
    Case,
    Replace,
    /// `sub(pattern, replacement, text)`.
    Substitute,
    Split,
    Lines,
    /// As a shell splits them.
    WordList,
    Quote,
    Join,
    Concatenate,
    Format,
    Printf,
    StartsWith,
    EndsWith,
    Contains,
    /// `fnmatch(name, glob)`.
    Matches,
    /// With a regular expression.
    Search,
}

/// As much of a credential as may be shown to tell it from another.
const GLIMPSE: i64 = 10;

impl Walk<'_, '_> {
    pub(super) fn on_text(&mut self, operation: Text, call: &Call) -> Step<Object> {
        let (text, second) = (self.text_at(call, 0), self.text_at(call, 1));
        Ok(Object::Text(match operation {
            // `Buffer.from(text, "base64")`.
            Text::Same if call.name == "from" && ["base64", "hex"].contains(&second.as_str()) => {
                self.lowering.rewritten(&text)?
            }
            Text::Same => {
                return Ok(match call.at(0) {
                    Object::Stream(_) if !call.name.ends_with("riter") => text.into(),
                    Object::Nothing => Object::unknown(),
                    same => same.clone(),
                });
            }
            Text::Derived => self.origins_of(call),
            Text::Decoded => self.lowering.rewritten(&self.origins_of(call))?,
            Text::Fresh => FRESH.into(),
            Text::Fact => UNKNOWN.into(),
            Text::Trim => {
                self.lowering.spend(text.len() * (second.len() / 64))?;
                let cut = |c: char| {
                    call.at(1).as_exact().map_or(c.is_whitespace(), |set| set.contains(c))
                };
                let text = if call.name == "rstrip" { &text } else { text.trim_start_matches(cut) };
                if call.name == "lstrip" { text } else { text.trim_end_matches(cut) }.into()
            }
            Text::Case if call.name.to_lowercase().contains("up") => text.to_uppercase(),
            Text::Case => text.to_lowercase(),
            // `path.replace(target)` moves a file.
            Text::Replace if call.positional.len() == 2 && !text.chars().all(is_unknown) => {
                return self.on_file(File::Move, call);
            }
            Text::Replace => self.replaced(&text, &second, &self.text_at(call, 2))?,
            Text::Substitute => {
                self.replaced(&self.text_at(call, 2), &format!("{UNKNOWN}{text}"), &second)?
            }
            Text::Split => return self.split(&text, call.at(1).as_exact()),
            Text::Lines => return self.split(&text, Some("\n")),
            Text::WordList => {
                return Ok(self.texts(shlex::split(&text).unwrap_or_else(|| vec![text])));
            }
            Text::Quote if matches!(call.at(0), Object::List(_)) => {
                let words = self.heap.items(call.at(0)).into_iter();
                words
                    .map(|word| escapes::quote(&self.heap.text(&word)))
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            Text::Quote => escapes::quote(&text),
            Text::Join => return self.join_items(call),
            Text::Concatenate => self.concatenation(&call.positional),
            Text::Format => self.format(&text, call),
            Text::Printf => self.printf(&text, call.rest(1)),
            Text::StartsWith | Text::EndsWith | Text::Matches => {
                return Ok(self.name_test(operation, &text, call.at(1)));
            }
            Text::Contains => return Ok(self.containment(call.at(0), call.at(1))),
            Text::Search => match (text.has_wildcard(), second.has_wildcard()) {
                (false, false) => self.origins_of(call),
                (first, _) => {
                    let pattern = if first { second } else { text }.replace(is_mark, "");
                    return Ok(Object::filter([format!("{SOME}{}", pattern.replace('/', ""))]));
                }
            },
        }))
    }

    pub(in crate::engine::effects::code) fn concatenation(&self, parts: &[Object]) -> MarkedText {
        parts.iter().map(|part| self.heap.text(part)).collect()
    }

    fn name_test(&mut self, test: Text, name: &str, wanted: &Object) -> Object {
        if !name.has_wildcard() {
            return Object::unknown();
        }
        let wanted = if matches!(wanted, Object::List(_)) {
            self.heap.items(wanted)
        } else {
            vec![wanted.clone()]
        };
        let pattern = |wanted: &Object| match (test, self.heap.text(wanted).file_name()) {
            (Text::Matches, wanted) => glob(wanted, ALL),
            (Text::StartsWith, wanted) if name != ANY_EXTENSION => format!("{wanted}{ALL}"),
            (_, wanted) => format!("{ALL}{wanted}"),
        };
        Object::filter(wanted.iter().map(pattern))
    }

    fn replaced(&mut self, text: &str, old: &str, new: &str) -> Step<MarkedText> {
        let hides_values = ["=.*", "=.+", "=).*", "=).+"].iter().any(|rest| old.contains(rest));
        if hides_values && text.has_unknown() {
            return self.lowering.names_only(text);
        }
        if !old.is_exact() || old.is_empty() {
            return Ok([text, new].concat().scrambled());
        }
        budget::hold(text.matches(old).count().saturating_mul(new.len()))?;
        Ok(match text.contains(old) || text.is_exact() {
            true => text.replace(old, new),
            // Some of the files, under other names.
            false if text.has_wildcard() => format!("{text}{FRESH}"),
            false if new.has_unknown() => text.to_owned() + &new.scrambled(),
            false => text.into(),
        })
    }

    fn split(&mut self, text: &str, separator: Option<&str>) -> Step<Object> {
        let parts: Vec<MarkedText> = match separator {
            Some("=") if text.chars().all(is_unknown) => {
                vec![self.lowering.names_only(text)?, text.into()]
            }
            Some("") => vec![text.scrambled()],
            Some("\n") => affordable(text.lines()).map(Into::into).collect(),
            Some(separator) => affordable(text.split(separator)).map(Into::into).collect(),
            None => affordable(text.split_whitespace()).map(Into::into).collect(),
        };
        Ok(self.texts(parts))
    }

    /// `separator.join(items)` or `items.join(separator)`.
    fn join_items(&mut self, call: &Call) -> Step<Object> {
        let (items, separator) = match (call.at(0), call.at(1)) {
            (items @ Object::List(_), separator) | (separator, items @ Object::List(_)) => {
                (items, separator)
            }
            _ => return Ok(self.origins_of(call).into()),
        };
        let (separator, items) = (separator.as_text().unwrap_or(""), self.heap.items(items));
        budget::hold(separator.len() * items.len())?;
        self.for_each_way(&items, |this, items| {
            let texts: Vec<MarkedText> = items.iter().map(|item| this.heap.text(item)).collect();
            Ok(texts.join(separator).into())
        })
    }

    /// Python's `format`.
    fn format(&self, format: &str, call: &Call) -> MarkedText {
        if format.chars().all(is_unknown) {
            return self.origins_of(call);
        }
        let mut next = 0..;
        self.filled(format, '{', |piece| {
            let (field, rest) = piece.split_once('}')?;
            let name = field.split([':', '!', '.', '[']).next().unwrap_or(field);
            let position = if name.is_empty() { next.next() } else { name.parse().ok() };
            let value =
                position.map_or(call.keyword(name), |at: usize| call.positional.get(at + 1))?;
            Some((value.clone(), rest))
        })
    }

    pub(in crate::engine::effects::code) fn printf(
        &self,
        format: &str,
        values: &[Object],
    ) -> MarkedText {
        let mut values = values.iter();
        let first = values.as_slice().first().cloned().unwrap_or_default();
        self.filled(format, '%', |piece| {
            match piece.strip_prefix('(').and_then(|it| it.split_once(')')) {
                Some((name, rest)) => Some((self.heap.entry(&first, name)?, rest.get(1..)?)),
                None => {
                    let rest = piece.split_once(|c: char| c.is_ascii_alphabetic())?.1;
                    Some((values.next()?.clone(), rest))
                }
            }
        })
    }

    /// `format`, where `field` gives the value and the remaining text for what follows each `opening`.
    fn filled<'f>(
        &self,
        format: &'f str,
        opening: char,
        mut field: impl FnMut(&'f str) -> Option<(Object, &'f str)>,
    ) -> MarkedText {
        let mut pieces = format.split(opening);
        let mut text = MarkedText::from(pieces.next().unwrap_or_default());
        for piece in affordable(pieces) {
            match field(piece) {
                Some((value, rest)) => {
                    // A mark that was taken for part of the field must not get lost with it.
                    let field = piece.strip_suffix(rest).unwrap_or_default();
                    text.extend(field.matches(is_mark));
                    text.extend([self.heap.text(&value).as_str(), rest]);
                }
                None => text.extend([opening.to_string().as_str(), piece]),
            }
        }
        text
    }

    pub(in crate::engine::effects::code) fn slice(
        &mut self,
        whole: &Object,
        start: Option<i64>,
        end: Option<i64>,
    ) -> Object {
        let range = |length: usize| {
            let at = |bound: i64| match usize::try_from(bound) {
                Ok(at) => at.min(length),
                Err(_) => length.saturating_sub(bound.unsigned_abs() as usize),
            };
            at(start.unwrap_or(0))..end.map_or(length, at)
        };
        if let Object::List(_) = whole {
            let items = self.heap.items(whole);
            // An item that stands for many now stands for some of them.
            let some = |item: &Object| match item.as_text() {
                Some(text) if let Some(folder) = text.strip_suffix(ALL) => {
                    format!("{folder}{SOME}").into()
                }
                _ => item.clone(),
            };
            return match items.as_slice() {
                [only] if self.heap.text(only).contains(is_mark) => self.heap.list([some(only)]),
                _ => self.heap.list(items.get(range(items.len())).unwrap_or_default().to_vec()),
            };
        }
        let text = self.heap.text(whole);
        let is_glimpse = match (start, end) {
            (Some(0), Some(end)) => (0..=GLIMPSE).contains(&end),
            (Some(start), None) => (-GLIMPSE..0).contains(&start),
            _ => false,
        };
        match text.get(range(text.len())).filter(|_| text.is_ascii() && start.is_some()) {
            Some(part) => part.to_owned().into(),
            None if is_glimpse => Object::Text(FRESH.into()),
            None => text.scrambled().into(),
        }
    }
}
