//! Text as words, in the same way for notes, names and messages.

use std::borrow::Cow;
use std::iter;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// English words that say nothing of a subject, in order.
const FILLERS: &str = include_str!("fillers.txt");
/// The same for Chinese: pronouns, particles and question words.
const FILLER_CHARACTERS: &str =
    "的了是吗呢吧啊呀哦嗯我你您他她它们这那哪谁什么怎请谢很都也还和与在有个";

pub(super) struct Word<'a> {
    /// In lower case and without accents. A script that has no spaces gives a word for each character.
    pub folded: Cow<'a, str>,
    pub is_capitalised: bool,
    pub starts_sentence: bool,
    /// What stands between the word before and this one.
    gap: &'a str,
}

impl Word<'_> {
    /// Whether only a space, a hyphen or the dot of an initial parts this word from the one before.
    pub(super) fn carries_on(&self) -> bool {
        !self.starts_sentence && matches!(self.gap, " " | "-" | "." | ". ")
    }

    /// Whether a capital letter stands where only a name would have one.
    pub(super) fn looks_like_a_name(&self) -> bool {
        self.is_capitalised && !self.starts_sentence
    }
}

/// `text` in the one spelling that Unicode prefers. macOS writes file names in another.
pub(super) fn composed(text: &str) -> Cow<'_, str> {
    if unicode_normalization::is_nfc(text) { text.into() } else { text.nfc().collect() }
}

pub(super) fn words(mut text: &str) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::new();
    while let Some((start, first)) = text.char_indices().find(|(_, c)| c.is_alphanumeric()) {
        let (gap, rest) = text.split_at(start);
        let ends = |c: char| is_unspaced(c) || !(c.is_alphanumeric() || is_combining_mark(c));
        let length = rest.find(ends).unwrap_or(rest.len()).max(first.len_utf8());
        let (word, after) = rest.split_at(length);
        let starts_sentence = words.last().is_none_or(|last| ends_sentence(last, gap));
        words.push(Word {
            folded: fold(word),
            is_capitalised: first.is_uppercase(),
            starts_sentence,
            gap,
        });
        text = after;
    }
    words
}

fn ends_sentence(last: &Word, gap: &str) -> bool {
    let is_initial = last.is_capitalised && last.folded.len() == 1;
    gap.contains(['\n', '!', '?', '。', '！', '？']) || gap.contains(". ") && !is_initial
}

fn fold(word: &str) -> Cow<'_, str> {
    let is_kept = |c: &char| {
        (c.is_alphanumeric() || is_combining_mark(*c)) && !('\u{300}'..='\u{36f}').contains(c)
    };
    if is_unspaced_word(word) || word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    {
        word.into()
    } else if word.is_ascii() {
        word.to_ascii_lowercase().into()
    } else {
        word.nfkd().flat_map(char::to_lowercase).filter(is_kept).collect()
    }
}

/// Thai, kana, Han and Hangul.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

pub(super) fn is_unspaced_word(word: &str) -> bool {
    word.starts_with(is_unspaced)
}

pub(super) fn is_filler(term: &str) -> bool {
    static SORTED: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| FILLERS.split_ascii_whitespace().collect());
    if term.is_ascii() {
        SORTED.binary_search(&term).is_ok()
    } else {
        term.contains(|c| FILLER_CHARACTERS.contains(c))
    }
}

/// What the text search looks up: each word, or each pair of characters where there are no spaces.
pub(super) fn terms<'a>(words: &'a [Word]) -> impl Iterator<Item = Cow<'a, str>> {
    let are_joined = |one: &Word, next: &Word| {
        next.gap.is_empty() && is_unspaced_word(&one.folded) && is_unspaced_word(&next.folded)
    };
    words.chunk_by(are_joined).flat_map(|run| {
        let alone = run.first().filter(|_| run.len() == 1).map(|word| Cow::from(&*word.folded));
        let pairs = run.array_windows().map(|[one, next]| [&*one.folded, &*next.folded].concat());
        alone.into_iter().chain(pairs.map(Cow::from))
    })
}

/// What every spelling of a name has in common.
pub(super) fn key(name: &str) -> String {
    key_of(&words(&composed(name)))
}

pub(super) fn key_of(words: &[Word]) -> String {
    words.iter().map(|word| &*word.folded).collect::<Vec<_>>().join(" ")
}

/// The runs of capitalised words, which are mostly names.
pub(super) fn phrases<'a>(words: &'a [Word<'a>]) -> impl Iterator<Item = &'a [Word<'a>]> {
    let are_joined =
        |one: &Word, next: &Word| one.is_capitalised && next.is_capitalised && next.carries_on();
    let tells = |word: &Word| word.is_capitalised && !is_filler(&word.folded);
    words.chunk_by(are_joined).filter_map(move |run| {
        match run.get(run.iter().position(tells)?..=run.iter().rposition(tells)?)? {
            [word] if word.starts_sentence || word.folded.len() < 3 => None,
            phrase => Some(phrase),
        }
    })
}

/// All of the words, and then each sentence if there are several.
pub(super) fn parts<'a>(words: &'a [Word<'a>]) -> impl Iterator<Item = &'a [Word<'a>]> {
    let sentences = words.chunk_by(|_, next| !next.starts_sentence);
    iter::once(words).chain(sentences.filter(|sentence| sentence.len() < words.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_name_share_a_key() {
        for name in ["Café Noir", "cafe-noir", "CAFE\u{301}_NOIR", "ｃａｆｅ noir!"] {
            assert_eq!(key(name), "cafe noir");
        }
    }

    #[test]
    fn text_without_spaces_is_searched_in_pairs() {
        let words = words("用NAS备份照片，猫");
        assert_eq!(Vec::from_iter(terms(&words)), ["用", "nas", "备份", "份照", "照片", "猫"]);
    }

    #[test]
    fn a_capital_that_only_starts_a_sentence_makes_no_name() {
        let words = words("Today I met Edwin L. Marin in Oslo. The Blue Lamp, Rome. Later on");
        let found: Vec<_> = phrases(&words).map(key_of).collect();
        assert_eq!(found[1..], ["edwin l marin", "oslo", "blue lamp", "rome"][1..]);
        assert_eq!(found.len(), 4, "{found:?}");
    }

    #[test]
    fn the_fillers_are_in_order() {
        assert!(FILLERS.split_ascii_whitespace().is_sorted());
    }
}
