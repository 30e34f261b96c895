//! Commands and words as a shell would read them, in text of any kind.
//!
//! The bash parser will not do here: what is stored may be cut short, prose or another language,
//! and each byte of a word must be traced back to where it is written.

use std::mem;
use std::ops::Range;

use super::Suspect;

#[derive(Default)]
pub(super) struct Command {
    pub words: Vec<Word>,
    /// Its output goes to the next command.
    pub is_piped: bool,
}

#[derive(Default)]
pub(super) struct Word {
    /// Without its quotes and escapes.
    pub text: String,
    /// How many bytes stand before its first quote or escape. `None` if it has neither.
    pub bare: Option<usize>,
    /// It is a comment, a here-document or a here-string, and no argument.
    pub is_document: bool,
    /// Where `text` has a `$` or a backtick that the shell would act on.
    live: Vec<usize>,
    /// Each stretch of `text`, and where it is written. Only an escape is longer there.
    pieces: Vec<(Range<usize>, Range<usize>)>,
}

impl Word {
    pub(super) fn may_hold_code(&self) -> bool {
        self.bare.is_some() && self.text.contains([' ', '\t', '\n', '=', ':'])
    }

    pub(super) fn is_substituted_at(&self, offset: usize) -> bool {
        self.live.binary_search(&offset).is_ok()
    }

    /// A suspect in this word's text, placed in the text that holds the word.
    pub(super) fn place(&self, Suspect { value, spans }: Suspect) -> Suspect {
        let sources = |span: Range<usize>| {
            let first = self.pieces.partition_point(|(part, _)| part.end <= span.start);
            let pieces = self.pieces.iter().skip(first);
            pieces.take_while(move |(part, _)| part.start < span.end).map(move |(part, source)| {
                source.start + span.start.saturating_sub(part.start)
                    ..source.end - part.end.saturating_sub(span.end)
            })
        };
        Suspect { value, spans: spans.into_iter().flat_map(sources).collect() }
    }

    fn push(&mut self, text: &str, source: Range<usize>) {
        let part = self.text.len()..self.text.len() + text.len();
        self.text += text;
        match self.pieces.last_mut() {
            Some((last, written))
                if written.end == source.start
                    && (last.len(), part.len()) == (written.len(), source.len()) =>
            {
                (last.end, written.end) = (part.end, source.end);
            }
            _ => self.pieces.push((part, source)),
        }
    }

    fn quote(&mut self) {
        self.bare.get_or_insert(self.text.len());
    }
}

pub(super) fn split(text: &str) -> Vec<Command> {
    let mut reader = Reader { text, at: 0 };
    let (mut commands, mut command) = (Vec::new(), Command::default());
    let (mut delimiters, mut operator) = (Vec::<String>::new(), "");
    while let Some(next) = reader.rest().chars().next() {
        match next {
            '\n' | ';' | '&' | '|' | '(' | ')' | '`' => {
                reader.at += 1;
                for delimiter in delimiters.extract_if(.., |_| next == '\n') {
                    command.words.push(reader.here_document(&delimiter));
                }
                commands.push(Command { is_piped: next == '|', ..mem::take(&mut command) });
            }
            '<' | '>' => operator = reader.take(|c| matches!(c, '<' | '>')),
            '#' => {
                reader.at += 1;
                let length = reader.rest().find('\n').unwrap_or(reader.rest().len());
                command.words.push(reader.document(length));
            }
            _ if reader.rest().starts_with("\\\n") => reader.at += 2,
            _ if next.is_whitespace() => reader.at += next.len_utf8(),
            _ => match (mem::take(&mut operator), reader.word()) {
                ("<<", word) => delimiters.push(word.text.trim_start_matches('-').to_owned()),
                (operator, word) => {
                    command.words.push(Word { is_document: operator == "<<<", ..word });
                }
            },
        }
    }
    commands.push(command);
    commands.retain(|command| !command.words.is_empty());
    commands
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, accept: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !accept(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Adds the next `length` bytes to `word`, less the first `skipped`.
    fn copy(&mut self, word: &mut Word, skipped: usize, length: usize) {
        word.push(&self.rest()[skipped..length], self.at..self.at + length);
        self.at += length;
    }

    fn document(&mut self, length: usize) -> Word {
        let mut word = Word { bare: Some(0), is_document: true, ..Word::default() };
        self.copy(&mut word, 0, length);
        word
    }

    fn here_document(&mut self, delimiter: &str) -> Word {
        let lines = self.rest().split_inclusive('\n').take_while(|line| line.trim() != delimiter);
        self.document(lines.map(str::len).sum())
    }

    /// A quote that is never closed runs to the end.
    fn word(&mut self) -> Word {
        let (mut word, mut quote, mut has_escapes) = (Word::default(), None, true);
        while let Some(next) = self.rest().chars().next() {
            let after = self.rest()[next.len_utf8()..].chars().next();
            match (quote, next, after) {
                (None, _, _) if next.is_whitespace() || ";&|()<>`".contains(next) => break,
                (None, '$', Some('\'')) => {
                    word.quote();
                    (quote, self.at) = (after, self.at + 2);
                }
                (None, '\'' | '"', _) => {
                    word.quote();
                    (quote, has_escapes, self.at) = (Some(next), next == '"', self.at + 1);
                }
                _ if quote == Some(next) => {
                    (quote, has_escapes, self.at) = (None, true, self.at + 1);
                }
                (_, '\\', Some(escaped))
                    if has_escapes && (quote.is_none() || "$`\"'\\".contains(escaped)) =>
                {
                    word.quote();
                    self.copy(&mut word, 1, 1 + escaped.len_utf8());
                }
                (None | Some('"'), '$' | '`', _) => {
                    word.live.push(word.text.len());
                    // Inside `"$(…)"` quotes start afresh, so it is kept whole for the next level.
                    let is_command = quote.is_some() && after == Some('(');
                    self.copy(&mut word, 0, if is_command { closed(self.rest()) } else { 1 });
                }
                _ => {
                    let plain = self.rest().bytes().take_while(u8::is_ascii_alphanumeric).count();
                    self.copy(&mut word, 0, plain.max(next.len_utf8()));
                }
            }
        }
        word
    }
}

/// The length of `text` up to the bracket that closes its first one.
fn closed(text: &str) -> usize {
    let mut open = 0;
    let closes = |byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && open == 0
    };
    text.bytes().position(closes).map_or(text.len(), |at| at + 1)
}
