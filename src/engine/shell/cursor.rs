//! The parser's place in its source, and the token-level moves.

use std::cell::Cell;

use super::ast::Span;
use super::redirects::PendingHereDocument;
use super::{MAX_DEPTH, ParseError};

pub(super) type Parsed<T> = Result<T, ParseError>;

pub(super) struct Parser<'a> {
    source: &'a str,
    pub at: usize,
    depth: usize,
    /// Where this source lies in the outermost one, if it was cut out and unescaped.
    within: Option<Span>,
    rereading: &'a Cell<usize>,
    pub here_documents: Vec<PendingHereDocument>,
    pub in_substitution: bool,
}

pub(super) fn is_metacharacter(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

pub(super) fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl<'a> Parser<'a> {
    pub(crate) fn new(source: &'a str, rereading: &'a Cell<usize>) -> Self {
        Self {
            source,
            at: 0,
            depth: 0,
            within: None,
            rereading,
            here_documents: Vec::new(),
            in_substitution: false,
        }
    }

    /// A parser for `text`, which was read from `start` up to here.
    pub(crate) fn inner<'b>(&self, text: &'b str, start: usize) -> Parser<'b>
    where
        'a: 'b,
    {
        Parser {
            depth: self.depth,
            within: Some(self.span_from(start)),
            ..Parser::new(text, self.rereading)
        }
    }

    pub(crate) fn span_from(&self, start: usize) -> Span {
        self.within.unwrap_or(Span { start, end: self.at })
    }

    /// The source from here on, line continuations included.
    pub(crate) fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    pub(crate) fn text_from(&self, start: usize) -> &'a str {
        &self.source[start..self.at]
    }

    /// The next character. A line continuation may stand anywhere, even inside an operator.
    pub(crate) fn peek(&mut self) -> Option<char> {
        while self.rest().starts_with("\\\n") {
            self.at += 2;
        }
        self.rest().chars().next()
    }

    /// Takes the next character exactly as it is written.
    pub(crate) fn take(&mut self) -> Option<char> {
        let c = self.rest().chars().next()?;
        self.at += c.len_utf8();
        Some(c)
    }

    pub(crate) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        let mut text = String::new();
        while self.peek().is_some_and(&wanted) {
            text.extend(self.take());
        }
        text
    }

    pub(crate) fn eat(&mut self, token: &str) -> bool {
        self.attempt(|parser| {
            token.chars().all(|c| parser.peek() == Some(c) && parser.take().is_some())
        })
    }

    pub(crate) fn sees(&mut self, token: &str) -> bool {
        self.looking(|parser| parser.eat(token))
    }

    /// Takes `word` if it stands alone and unquoted.
    pub(crate) fn keyword(&mut self, word: &str) -> bool {
        self.blanks();
        self.attempt(|parser| parser.eat(word) && parser.peek().is_none_or(is_metacharacter))
    }

    pub(crate) fn sees_keyword(&mut self, words: &[&str]) -> bool {
        self.looking(|parser| words.iter().any(|word| parser.keyword(word)))
    }

    pub(crate) fn expect_keyword(&mut self, word: &str) -> Parsed<()> {
        if self.keyword(word) { Ok(()) } else { Err(self.expected(word)) }
    }

    pub(crate) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(token)) }
    }

    /// Goes back unless `read` succeeds.
    pub(crate) fn attempt(&mut self, read: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.at;
        let found = read(self);
        if !found {
            self.at = start;
        }
        found
    }

    /// Goes back whatever `read` finds.
    pub(crate) fn looking<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.at;
        let found = read(self);
        self.at = start;
        found
    }

    /// Tries a reading that may run far before it proves wrong.
    pub(crate) fn speculate<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Parsed<Option<T>>,
    ) -> Parsed<Option<T>> {
        let (start, here_documents) = (self.at, self.here_documents.clone());
        match read(self) {
            Ok(Some(found)) => return Ok(Some(found)),
            Err(error) if error.past_limit => return Err(error),
            Ok(None) | Err(_) => {}
        }
        let left = self.rereading.get().checked_sub(self.at - start + here_documents.len());
        self.rereading
            .set(left.ok_or_else(|| self.limit("too many of its brackets are ambiguous".into()))?);
        (self.at, self.here_documents) = (start, here_documents);
        Ok(None)
    }

    pub(crate) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(self.limit(format!("it nests more than {MAX_DEPTH} levels deep")));
        }
        self.depth += 1;
        let found = read(self);
        self.depth -= 1;
        found
    }

    /// Skips spaces and a comment, up to the end of the line.
    pub(crate) fn blanks(&mut self) {
        while matches!(self.peek(), Some(' ' | '\t')) {
            self.at += 1;
        }
        if self.peek() == Some('#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    /// Skips blank lines, and reads the here-documents that begin on them.
    pub(crate) fn blank_lines(&mut self) -> Parsed<()> {
        self.blanks();
        while self.eat("\n") {
            self.read_here_documents()?;
            self.blanks();
        }
        Ok(())
    }

    pub(crate) fn error_at(&self, offset: usize, message: String) -> ParseError {
        ParseError {
            offset: self.within.map_or(offset, |span| span.start),
            message,
            past_limit: false,
        }
    }

    pub(crate) fn limit(&self, message: String) -> ParseError {
        ParseError { past_limit: true, ..self.error_at(self.at, message) }
    }

    pub(crate) fn unclosed(&self, opener: &str, start: usize) -> ParseError {
        self.error_at(start, format!("`{opener}` is never closed"))
    }

    pub(crate) fn unexpected(&self) -> ParseError {
        self.error_at(self.at, format!("unexpected {}", self.next_token()))
    }

    fn expected(&self, token: &str) -> ParseError {
        self.error_at(self.at, format!("expected `{token}` but found {}", self.next_token()))
    }

    fn next_token(&self) -> String {
        match self.rest().chars().next() {
            None => "end of input".into(),
            Some('\n') => "end of line".into(),
            Some(c) if is_metacharacter(c) => format!("`{c}`"),
            Some(_) => {
                let word = self.rest().chars().take_while(|c| !is_metacharacter(*c));
                format!("`{}`", word.take(20).collect::<String>())
            }
        }
    }
}
