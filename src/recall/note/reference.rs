//! What a passage points to. A reference holds a key, and finds its note only when it is followed.

use std::path::Path;

use url::Url;

use crate::recall::words::{key, key_of, phrases, words};

const EXTENSIONS: [&str; 2] = [".md", ".markdown"];
const MAX_TARGET_BYTES: usize = 512;

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::recall) enum Kind {
    Link = 0,
    /// A note's name, written as a name.
    Mention = 1,
    /// An ordinary word that is also a note's name.
    Word = 2,
    Tag = 3,
    /// Capitalised words, which other notes may share.
    Phrase = 4,
}

impl Kind {
    pub(in crate::recall) const ALL: [Self; 5] =
        [Self::Link, Self::Mention, Self::Word, Self::Tag, Self::Phrase];
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::recall) struct Reference {
    pub kind: Kind,
    pub key: String,
    /// For a link, `folder/name#heading`, with as much of the folder as is known.
    pub target: String,
}

impl Reference {
    pub(in crate::recall) fn to(kind: Kind, key: String) -> Self {
        Self { kind, key, target: String::new() }
    }

    pub(super) fn tag(name: &str) -> Self {
        Self::to(Kind::Tag, name.to_lowercase())
    }

    /// A link from the note at `from`. Names without a folder prefer a note beside that one.
    fn link(from: &Url, target: &str) -> Option<Self> {
        let url = from.join(target).ok().filter(|url| url.scheme() == "file")?;
        let path = url.to_file_path().ok().filter(|_| url.path() != from.path())?;
        let path = path.to_str()?;
        let path = without_extension(path).unwrap_or(path);
        let anchor = url::form_urlencoded::parse(url.fragment().unwrap_or_default().as_bytes());
        let anchor: String = anchor.map(|(text, _)| text).collect();
        let key = key(path.rsplit('/').next()?);
        Some(Self { kind: Kind::Link, key, target: format!("{path}#{anchor}") })
    }

    /// The path and the heading of a link.
    pub(in crate::recall) fn destination(&self) -> (&str, &str) {
        self.target.rsplit_once('#').unwrap_or_default()
    }
}

/// `None` if `name` is not that of a note.
pub(in crate::recall) fn without_extension(name: &str) -> Option<&str> {
    EXTENSIONS.iter().find_map(|extension| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        end.eq_ignore_ascii_case(extension).then_some(stem)
    })
}

pub(super) fn markdown_link(from: &Path, destination: &str) -> Option<Reference> {
    Reference::link(&Url::from_file_path(from).ok()?, destination)
}

/// `[[Name]]`, `[[folder/Name#Heading|label]]` and `![[Name]]`.
pub(super) fn wikilinks(from: &Path, prose: &str) -> impl Iterator<Item = Reference> {
    prose.split("[[").skip(1).filter_map(move |rest| {
        let (inside, _) = rest.split_once("]]")?;
        // In a table the bar is escaped.
        let target = inside.split('|').next()?.trim_end_matches('\\');
        let (name, anchor) = target.split_once('#').unwrap_or((target, ""));
        let anchor = anchor.rsplit('#').next()?;
        let name = name.trim();
        if name.is_empty() || target.len() > MAX_TARGET_BYTES || target.contains('\n') {
            return None;
        }
        let name = without_extension(name).unwrap_or(name);
        let (key, path) = (key(name.rsplit('/').next()?), from.with_file_name(name));
        Some(Reference { kind: Kind::Link, key, target: format!("{}#{anchor}", path.display()) })
    })
}

/// `#tag`, `(#tag)` and `#nested/tag`, but not `#1` or a place in a link.
pub(super) fn tags(prose: &str) -> impl Iterator<Item = Reference> {
    let belongs = |c: char| c.is_alphanumeric() || "_-/".contains(c);
    let is_gap = |c: char| c.is_whitespace() || ",，、。：".contains(c);
    let is_dress = |c: char| !c.is_alphanumeric() && !"#[]&\\".contains(c);
    let words = prose.split(is_gap).map(move |word| word.trim_start_matches(is_dress));
    let marked = words.filter_map(|word| word.strip_prefix('#'));
    let names = marked.filter_map(move |rest| rest.split(|c| !belongs(c)).next());
    let names = names.map(|name| name.trim_end_matches('_'));
    names.filter(|name| name.contains(char::is_alphabetic)).map(Reference::tag)
}

pub(super) fn shared_names(prose: &str) -> Vec<Reference> {
    phrases(&words(prose)).map(|phrase| Reference::to(Kind::Phrase, key_of(phrase))).collect()
}
