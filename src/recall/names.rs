//! Finding the names of notes in running text.

use anyhow::Result;

use super::words::{Word, is_filler, is_unspaced_word};

/// Longer titles are found by their words alone.
const MAX_WORDS: usize = 24;

/// What a list of names knows of a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    Not,
    /// Only longer names start so.
    Start,
    Name,
}

impl Known {
    /// `next` is the first name that does not sort before `key`.
    pub(super) fn of(key: &str, next: Option<&str>) -> Self {
        match next.and_then(|name| name.strip_prefix(key)) {
            Some("") => Self::Name,
            Some(rest) if rest.starts_with(' ') => Self::Start,
            _ => Self::Not,
        }
    }
}

pub(super) struct Mention<'a> {
    pub key: String,
    pub words: &'a [Word<'a>],
    pub followed_by: Option<&'a Word<'a>>,
}

impl Mention<'_> {
    /// Whether it is too long to have come about by chance.
    pub(super) fn is_long(&self) -> bool {
        let telling = self.words.iter().filter(|word| !is_filler(&word.folded));
        telling.count() > if is_unspaced_word(&self.key) { 2 } else { 1 }
    }

    pub(super) fn is_capitalised(&self) -> bool {
        self.words.iter().any(|word| word.is_capitalised)
    }
}

/// The names in `words`, from left to right. The longest wins where several start together.
pub(super) fn mentions<'a>(
    mut words: &'a [Word<'a>],
    mut look_up: impl FnMut(&str) -> Result<Known>,
) -> Result<Vec<Mention<'a>>> {
    let (mut found, mut key) = (Vec::new(), String::new());
    while !words.is_empty() {
        let mut longest = None;
        key.clear();
        for (count, word) in (1..=MAX_WORDS).zip(words) {
            key.push_str(&word.folded);
            match look_up(&key)? {
                Known::Not => break,
                Known::Start => {}
                Known::Name => longest = Some((count, key.clone())),
            }
            key.push(' ');
        }
        let mention = longest.map(|(count, key)| {
            let (words, rest) = words.split_at(count);
            Mention { key, words, followed_by: rest.first() }
        });
        let mention = mention.filter(|mention| can_be_a_name(mention.words));
        words = words.split_at(mention.as_ref().map_or(1, |mention| mention.words.len())).1;
        found.extend(mention);
    }
    Ok(found)
}

/// A title such as "Let It Go" is a name only when it is written as one.
fn can_be_a_name(words: &[Word]) -> bool {
    match words {
        [word] => word.folded.chars().count() > 1 && !is_filler(&word.folded),
        _ => words
            .iter()
            .any(|word| !is_filler(&word.folded) || word.looks_like_a_name() && word.folded != "i"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recall::words::words;

    #[test]
    fn the_longest_name_wins_and_fillers_alone_are_none() {
        let names = ["it", "let it go", "new york", "new york times", "times", "york", "备 份"];
        let found = |text| {
            let next = |key: &str| names.into_iter().find(|name| *name >= key);
            let words = words(text);
            let all = mentions(&words, |key| Ok(Known::of(key, next(key)))).unwrap();
            Vec::from_iter(all.into_iter().map(|mention| mention.key))
        };
        assert_eq!(found("The New York Times, new Yorkers, York"), ["new york times", "york"]);
        assert_eq!(found("Let it go, or play Let It Go 的备份"), ["let it go", "备 份"]);
    }
}
