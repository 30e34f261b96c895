//! Words in the form in which a report's are compared with the evidence's.

use std::collections::{BTreeSet, HashSet};

use super::words::{self, is_han};
use super::{glossary, units};

/// Cut to this many letters, "Postgres" is "PostgreSQL" and "compressed" is "compression".
const STEM: usize = 6;
/// A longer name has more to it than its stem.
const SHORT_NAME: usize = 10;
/// A longer run of Chinese is no clause that anybody wrote.
const LONGEST_RUN: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Term {
    /// A line of the glossary.
    Known(&'static str),
    /// The stem of an English word, or two neighbouring Chinese characters.
    Stem(String),
}

pub(crate) type Terms = BTreeSet<Term>;

/// What the evidence calls things.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    /// The things that were measured.
    pub names: HashSet<Term>,
    /// What was measured of them.
    pub labels: HashSet<Term>,
}

impl Vocabulary {
    pub(super) fn is_label(&self, term: &Term) -> bool {
        term.is_known() || self.labels.contains(term)
    }

    pub(super) fn has_label(&self, word: &str) -> bool {
        Term::all(word).iter().any(|term| self.is_label(term))
    }
}

impl Term {
    /// The terms of a word, a compound such as `peak_rss_mb`, or a run of Chinese.
    pub(crate) fn all(text: &str) -> Vec<Self> {
        if text.starts_with(is_han) {
            return chinese(text);
        }
        let text = text.to_lowercase();
        text.split(|c: char| !c.is_alphanumeric()).flat_map(english).collect()
    }

    /// One term for a name, whether it is written `home-assistant` or "Home Assistant".
    pub(crate) fn joined(name: &str) -> Self {
        stem(&name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""))
    }

    /// A long word in full, since VictoriaLogs is not VictoriaMetrics.
    pub(crate) fn whole(word: &str) -> Option<Self> {
        let is_long = word.len() > SHORT_NAME && word.chars().all(|c| c.is_ascii_alphabetic());
        is_long.then(|| Self::Stem(word.to_lowercase()))
    }

    pub(crate) fn known(&self) -> Option<&'static str> {
        match self {
            Self::Known(label) => Some(label),
            Self::Stem(_) => None,
        }
    }

    pub(crate) fn is_known(&self) -> bool {
        self.known().is_some()
    }

    pub(super) fn is_counted(&self) -> bool {
        self.known().is_some_and(glossary::is_counted)
    }

    pub(crate) fn excludes(&self, other: &Self) -> bool {
        self.known().zip(other.known()).is_some_and(|(one, other)| glossary::exclude(one, other))
    }
}

/// Whether the glossary has `word` as something that is counted.
pub(super) fn is_counted(word: &str) -> bool {
    Term::all(word).iter().any(Term::is_counted)
}

pub(super) fn is_known(word: &str) -> bool {
    Term::all(word).iter().any(Term::is_known)
}

fn english(word: &str) -> Vec<Term> {
    let percentile = word.strip_suffix("th").filter(|rank| rank.parse::<u8>().is_ok());
    let percentile = percentile.map(|rank| format!("p{rank}"));
    let word = percentile.as_deref().unwrap_or(word);
    let is_empty = matches!(word, "" | "count" | "number" | "last" | "past")
        || units::named(word).is_some()
        || words::RUNS.has(word);
    match glossary::labels(word) {
        [] if is_empty => Vec::new(),
        [] => vec![stem(word)],
        labels => labels.iter().copied().map(Term::Known).collect(),
    }
}

fn stem(word: &str) -> Term {
    // `server01` is not `server02`.
    if word.contains(char::is_numeric) {
        return Term::Stem(word.into());
    }
    let endings =
        [("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("es", ""), ("s", ""), ("e", "")];
    let cut = |&(ending, base)| Some((word.strip_suffix(ending).filter(|it| it.len() > 2)?, base));
    let (stem, base) = endings.iter().find_map(cut).unwrap_or((word, ""));
    let mut letters: Vec<_> = stem.chars().chain(base.chars()).collect();
    match letters.as_mut_slice() {
        // "Dropped" is "drop", and "sent" is "send".
        [_, _, .., one, other] if one == other => letters.truncate(letters.len() - 1),
        [.., 'n', last @ 't'] => *last = 'd',
        _ => {}
    }
    Term::Stem(letters.into_iter().take(STEM).collect())
}

fn chinese(mut text: &str) -> Vec<Term> {
    let (mut terms, mut before) = (Vec::new(), None);
    while let Some(c) = text.chars().next().filter(|_| terms.len() < LONGEST_RUN) {
        if let Some((word, labels)) = glossary::leading(text) {
            terms.extend(labels.iter().copied().map(Term::Known));
            (text, before) = (&text[word.len()..], None);
            continue;
        }
        terms.extend(before.map(|before| Term::Stem(String::from_iter([before, c]))));
        (text, before) = (&text[c.len_utf8()..], Some(c).filter(|c| !"的了为是约数".contains(*c)));
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_thing_share_a_term() {
        for (one, other) in [
            ("PostgreSQL", "postgres"),
            ("peak_rss_mb", "峰值内存"),
            ("95th", "P95"),
            ("retry", "retries"),
            ("drops", "dropped"),
            ("sends", "sent"),
            ("snapshots", "snapshot_count"),
        ] {
            assert_eq!(Term::all(one), Term::all(other));
        }
        assert_ne!(Term::all("server01"), Term::all("server02"));
        assert_ne!(Term::all("Blocky"), Term::all("blocked"));
        assert_ne!(Term::all("frees"), Term::all("free"));
    }
}
