//! One note: its names, its passages and what they point to. Nothing here looks at a file.

mod front_matter;
mod outline;
mod reference;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::Path;

use front_matter::FrontMatter;
use outline::Outline;
pub(super) use outline::{MAX_PASSAGE_BYTES, TRAIL};
pub(super) use reference::{Kind, Reference, without_extension};

use super::words::{composed, key, words};
use crate::engine::text;

/// The heading under which the rest of the front matter is quoted.
const PROPERTIES: &str = "Properties";
const PRIVATE_TAG: &str = "private";
const MAX_NAMES: usize = 32;
const MAX_NAME_CHARACTERS: usize = 200;

pub(super) struct Note {
    pub names: Vec<Name>,
    pub passages: Vec<Passage>,
}

pub(super) struct Name {
    pub key: String,
    /// The note itself writes it in lower case, as it would "backups" and would not "Oslo".
    pub is_common: bool,
}

pub(super) struct Passage {
    pub heading: String,
    /// What the passage is about: its note's names and its headings.
    pub label: String,
    pub text: String,
    pub references: BTreeSet<Reference>,
}

impl Note {
    /// `None` if the note is marked private.
    pub(super) fn parse(path: &Path, text: &str) -> Option<Self> {
        let text = composed(text);
        let (front, body) = FrontMatter::split_off(&text);
        let outline = Outline::of(body);
        let front_tags = front.tags.iter().map(|tag| Reference::tag(tag));
        let is_private = |tag: Reference| tag.key.split('/').next() == Some(PRIVATE_TAG);
        let mut tags = front_tags.clone().chain(reference::tags(&outline.prose));
        if front.is_private || tags.any(is_private) {
            return None;
        }

        let titles = titles(path, &front, &outline);
        let label = titles.join(", ");
        let mut passages = passages(path, body, &outline, &label);
        // A passage of its own, so that a list of dates and flags is quoted only when it is asked for.
        let label = if passages.is_empty() { &label } else { "" };
        let properties =
            self::passages(path, &front.properties, &Outline::of(&front.properties), label);
        passages
            .extend(properties.into_iter().map(|it| Passage { heading: PROPERTIES.into(), ..it }));
        if let Some(first) = passages.first_mut() {
            first.references.extend(front_tags);
            first.references.extend(reference::shared_names(&format!("of {}", titles.join(", "))));
            first.label.extend(front.tags.iter().take(MAX_NAMES).map(|tag| format!(" #{tag}")));
        }
        Some(Self { names: names(&titles, &outline.prose), passages })
    }
}

/// The title, the file's name and the aliases, each once.
fn titles(path: &Path, front: &FrontMatter, outline: &Outline) -> Vec<String> {
    let stem = path.file_stem().map(|stem| composed(&stem.to_string_lossy()).into_owned());
    let all = [&front.title, &outline.title, &stem].into_iter().flatten().chain(&front.aliases);
    let mut seen = BTreeSet::new();
    let distinct = all.filter(|title| seen.insert(key(title))).take(MAX_NAMES);
    distinct.map(|title| text::shorten(title, MAX_NAME_CHARACTERS).into()).collect()
}

/// "Mercury (planet)" answers to "Mercury" too.
fn names(titles: &[String], prose: &str) -> Vec<Name> {
    let unqualified =
        titles.iter().filter_map(|it| Some(it.strip_suffix(')')?.rsplit_once(" (")?.0));
    let keys: BTreeSet<_> = titles.iter().map(String::as_str).chain(unqualified).map(key).collect();
    let words = words(prose);
    let is_common = |key: &str| {
        let uses = words.iter().filter(|word| word.folded == key && !word.starts_sentence);
        uses.map(|word| if word.is_capitalised { -1 } else { 1 }).sum::<i32>() > 0
    };
    keys.into_iter().map(|key| Name { is_common: is_common(&key), key }).collect()
}

fn passages(path: &Path, text: &str, outline: &Outline, label: &str) -> Vec<Passage> {
    let (mut links, mut done) = (outline.links.iter().peekable(), 0);
    let mut passages = Vec::new();
    for (heading, place) in &outline.passages {
        // From the end of the passage before, so that a link in a heading counts.
        let prose = outline.prose.get(done..place.end).unwrap_or_default();
        done = place.end;
        let mut references: BTreeSet<_> = reference::wikilinks(path, prose).collect();
        while let Some((_, destination)) = links.next_if(|(at, _)| *at < place.end) {
            references.extend(reference::markdown_link(path, destination));
        }
        references.extend(reference::tags(prose));
        references.extend(reference::shared_names(&outline.prose[place.clone()]));
        let is_title = outline.title.as_ref() == Some(heading) || heading.is_empty();
        passages.push(Passage {
            label: if is_title { label.into() } else { format!("{label}{TRAIL}{heading}") },
            heading: heading.clone(),
            text: text[place.clone()].trim_start_matches('\n').trim_end().into(),
            references,
        });
    }
    passages
}
