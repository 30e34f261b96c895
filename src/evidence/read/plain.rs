//! Text without its decoration, in one alphabet of digits and punctuation.

use std::ops::Range;

use super::words;

const ENTITIES: [(&str, char); 8] = [
    ("&nbsp;", ' '),
    ("&amp;", '&'),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&times;", '×'),
    ("<br>", ' '),
    ("<br/>", ' '),
    ("<br />", ' '),
];

/// Folded text that remembers where each of its bytes came from.
#[derive(Debug, Default)]
pub(crate) struct Plain {
    pub text: String,
    origins: Vec<Origin>,
    in_url: bool,
}

#[derive(Clone, Copy, Debug)]
struct Origin {
    offset: usize,
    width: u8,
    is_code: bool,
}

impl Plain {
    pub(crate) fn of(text: &str) -> Self {
        let mut plain = Self::default();
        plain.push(text, 0, |_| false);
        plain
    }

    /// Appends `source`, which starts at `offset` of its file.
    pub(crate) fn push(&mut self, source: &str, offset: usize, is_code: impl Fn(usize) -> bool) {
        let mut rest = source;
        while let Some((c, width)) = first_char(rest) {
            let offset = offset + source.len() - rest.len();
            rest = &rest[width..];
            let origin = Origin { offset, width: width as u8, is_code: is_code(offset) };
            self.fold(c, rest, origin);
        }
    }

    /// Appends text that the file implies at `offset` and does not hold there.
    pub(crate) fn imply(&mut self, text: &str, offset: usize) {
        self.in_url = false;
        text.chars().for_each(|c| self.put(c, Origin { offset, width: 0, is_code: false }));
    }

    /// The part of the file that `span` of this text came from.
    pub(crate) fn source(&self, span: &Range<usize>) -> Range<usize> {
        let start = self.origins.get(span.start).map_or(0, |origin| origin.offset);
        let last = self.origins.get(span.end.saturating_sub(1));
        start..last.map_or(start, |last| start.max(last.offset + usize::from(last.width)))
    }

    pub(crate) fn is_code(&self, at: usize) -> bool {
        self.origins.get(at).is_some_and(|origin| origin.is_code)
    }

    fn fold(&mut self, c: char, rest: &str, origin: Origin) {
        let after_digit = self.text.ends_with(|c: char| c.is_ascii_digit());
        let next = rest.chars().next().map(narrow);
        let is_adjacent = self
            .origins
            .last()
            .is_some_and(|last| last.offset + usize::from(last.width) == origin.offset);
        if self.in_url && (c == '`' || !(c.is_ascii_graphic() || c.is_alphanumeric())) {
            self.in_url = false;
            self.put(' ', origin);
        }
        match c {
            '*' if is_adjacent && self.multiplies(next) => self.put('×', origin),
            '*' | '`' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            '\\' if next.is_some_and(|c| c.is_ascii_punctuation()) => {}
            '_' if !self.in_url
                && (!self.text.ends_with(|c: char| c.is_ascii_alphanumeric())
                    || !next.is_some_and(|c| c.is_ascii_alphanumeric())) => {}
            '，' | '\u{a0}' | '\u{2009}' | '\u{202f}' | '\'' | '’'
                if after_digit && is_digit_group(rest) =>
            {
                self.put(',', origin);
            }
            ' ' if after_digit && is_digit_group(rest) && self.ends_with_first_group() => {
                self.put(',', origin)
            }
            // These end a clause even with no space after them.
            '，' | '。' | '；' | '！' | '？' => {
                self.put(narrow(c), origin);
                self.put(' ', origin);
            }
            _ => self.put(narrow(c), origin),
        }
        self.in_url |= self.text.ends_with("://");
    }

    /// Whether a star before `next` is arithmetic, and not emphasis: `2*3`, `GiB*2`, `2 * 3`.
    fn multiplies(&self, next: Option<char>) -> bool {
        let ends_operand = |c: char| c.is_ascii_alphanumeric() || matches!(c, ')' | '%');
        match self.text.strip_suffix(' ') {
            Some(text) => text.ends_with(ends_operand) && next == Some(' '),
            None => self.text.ends_with(ends_operand) && next.is_some_and(|c| c.is_ascii_digit()),
        }
    }

    /// Whether digits that follow would continue a number: `uses 1 536 MB`, not `Debian 12 512 MB`.
    fn ends_with_first_group(&self) -> bool {
        let mut words = self.text.rsplit(' ');
        let (digits, word) = (words.next().unwrap_or_default(), words.next().unwrap_or("a"));
        let is_group = |group: &str| group.len() <= 3 && group.bytes().all(|b| b.is_ascii_digit());
        digits.len() < 16
            && digits.split(',').all(is_group)
            && word.bytes().all(|b| b.is_ascii_lowercase())
            && !words::LABELS.has(word)
            && !words::GUESTS.has(word)
    }

    fn put(&mut self, c: char, origin: Origin) {
        self.text.push(c);
        self.origins.resize(self.text.len(), origin);
    }
}

/// The next character and its width. An entity is one, and a terminal colour is an invisible one.
fn first_char(text: &str) -> Option<(char, usize)> {
    let c = text.chars().next()?;
    if let Some(colour) = text.strip_prefix("\x1b[") {
        let length =
            colour.bytes().take(32).take_while(|b| b.is_ascii_digit() || *b == b';').count();
        if colour[length..].starts_with('m') {
            return Some(('\u{200b}', "\x1b[m".len() + length));
        }
    }
    let mut entities = ENTITIES.iter().filter(|_| matches!(c, '&' | '<'));
    let entity = entities.find(|(name, _)| text.starts_with(name));
    Some(entity.map_or((c, c.len_utf8()), |(name, c)| (*c, name.len())))
}

/// Whether `text` starts with exactly three digits that have no fraction.
fn is_digit_group(text: &str) -> bool {
    let mut chars = text.chars().map(narrow);
    chars.by_ref().take(3).filter(char::is_ascii_digit).count() == 3
        && match chars.next() {
            Some('.') => !chars.next().is_some_and(|c| c.is_ascii_digit()),
            other => !other.is_some_and(|c| c.is_ascii_digit()),
        }
}

fn narrow(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '【' | '〔' | '〖' => '[',
        '】' | '〕' | '〗' => ']',
        '。' => '.',
        '‐' | '‑' | '–' | '−' => '-',
        '〜' => '~',
        '’' => '\'',
        '￥' => '¥',
        'μ' => 'µ',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoration_goes_and_full_width_forms_narrow() {
        let plain = |text| Plain::of(text).text;
        assert_eq!(plain("**11**9&nbsp;`MB` \\[F1\\] __a_b__"), "119 MB [F1] a_b");
        assert_eq!(plain("１，２０４次，0，119.1％【F1】。"), "1,204次, 0, 119.1%[F1]. ");
        assert_eq!(plain("\x1b[1;32m5\x1b[0m MB"), "5 MB");
        assert_eq!(plain("https://a.io/_b_（2*3）"), "https://a.io/_b_ (2×3)");
    }

    #[test]
    fn a_span_leads_back_to_the_file() {
        let source = "**内存**５MB";
        assert_eq!(&source[Plain::of(source).source(&(6..9))], "５MB");
    }
}
