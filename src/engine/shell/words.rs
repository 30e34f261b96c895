//! Words and their quoting.

use std::rc::Rc;

use super::ast::{Part, Word};
use super::cursor::{Parsed, Parser, is_metacharacter};
use crate::engine::budget;

/// The parts of a word so far, with neighbouring text of one kind joined.
#[derive(Default)]
pub(super) struct Parts(pub Vec<Part>);

impl Parts {
    pub(crate) fn push_character(&mut self, c: char, quoted: bool) {
        match (self.0.last_mut(), quoted) {
            (Some(Part::Bare(text)), false) | (Some(Part::Quoted(text)), true) => text.push(c),
            (_, false) => self.0.push(Part::Bare(c.into())),
            (_, true) => self.0.push(Part::Quoted(c.into())),
        }
    }

    fn opens_extended_glob(&self) -> bool {
        matches!(self.0.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']))
    }
}

impl Parser<'_> {
    pub(crate) fn word(&mut self) -> Parsed<Option<Word>> {
        let word = self.word_with(false)?;
        Ok((!word.parts.is_empty()).then_some(word))
    }

    pub(crate) fn required_word(&mut self) -> Parsed<Word> {
        self.blanks();
        self.word()?.ok_or_else(|| self.unexpected())
    }

    /// The right side of `=~`, where parentheses and `|` belong to the word.
    pub(crate) fn regular_expression(&mut self) -> Parsed<Word> {
        self.word_with(true)
    }

    fn word_with(&mut self, regular_expression: bool) -> Parsed<Word> {
        budget::spend(4).map_err(|limit| self.limit(limit.0))?;
        let start = self.at;
        let mut parts = Parts::default();
        let mut open_groups = 0;
        while let Some(c) = self.peek() {
            match c {
                '<' | '>' if self.eat("<(") || self.eat(">(") => {
                    parts.0.push(Part::Process { writes: c == '>', script: self.substitution()? });
                    continue;
                }
                '(' if open_groups > 0 || regular_expression || parts.opens_extended_glob() => {
                    open_groups += 1
                }
                ')' if open_groups > 0 => open_groups -= 1,
                '|' if regular_expression => {}
                _ if open_groups == 0 && is_metacharacter(c) => break,
                _ => {}
            }
            self.unquoted_piece(&mut parts)?;
        }
        if open_groups > 0 {
            return Err(self.unclosed("(", start));
        }
        parts.0.shrink_to_fit();
        Ok(Word { parts: parts.0, span: self.span_from(start) })
    }

    /// One character, escape, quotation or substitution outside double quotes.
    pub(crate) fn unquoted_piece(&mut self, parts: &mut Parts) -> Parsed<()> {
        match self.take() {
            Some('\\') => parts.push_character(self.take().unwrap_or('\\'), true),
            Some('\'') => parts.0.push(Part::Quoted(self.single_quoted()?.into())),
            Some('"') => parts.0.push(self.double_quoted()?),
            Some('`') => parts.0.push(self.backticks(false)?),
            Some('$') => self.dollar(parts, false)?,
            Some(c) => parts.push_character(c, false),
            None => {}
        }
        Ok(())
    }

    /// The same inside double quotes, where a backslash escapes only `$`, itself, backticks and `also`.
    pub(crate) fn quoted_piece(&mut self, parts: &mut Parts, also: &[char]) -> Parsed<()> {
        match self.take() {
            Some('\\') => {
                let next = self.take();
                if !next.is_some_and(|c| matches!(c, '$' | '`' | '\\') || also.contains(&c)) {
                    parts.push_character('\\', true);
                }
                next.into_iter().for_each(|c| parts.push_character(c, true));
            }
            Some('`') => parts.0.push(self.backticks(also.contains(&'"'))?),
            Some('$') => self.dollar(parts, true)?,
            Some(c) => parts.push_character(c, true),
            None => {}
        }
        Ok(())
    }

    /// One piece of text that expands as in double quotes, while quotes still hide its end:
    /// in `$(( '$(a)' ))` and `"${x:-'$(a)'}"`, bash runs `a`.
    pub(crate) fn enclosed_piece(&mut self, parts: &mut Parts) -> Parsed<()> {
        let start = self.at;
        if self.eat("\"") {
            parts.0.push(self.double_quoted()?);
        } else if self.eat("'") {
            self.single_quoted()?;
            let expand = |inner: &mut Parser| Ok(Part::DoubleQuoted(inner.expanding_text()?.parts));
            parts.0.push(self.deferred(self.text_from(start), start, expand)?);
        } else {
            self.quoted_piece(parts, &['"', '}'])?;
        }
        Ok(())
    }

    fn single_quoted(&mut self) -> Parsed<&str> {
        let (text, _) =
            self.rest().split_once('\'').ok_or_else(|| self.unclosed("'", self.at - 1))?;
        self.at += text.len() + 1;
        Ok(text)
    }

    pub(crate) fn double_quoted(&mut self) -> Parsed<Part> {
        let start = self.at - 1;
        let mut parts = Parts::default();
        while !self.eat("\"") {
            self.peek().ok_or_else(|| self.unclosed("\"", start))?;
            self.quoted_piece(&mut parts, &['"'])?;
        }
        Ok(Part::DoubleQuoted(parts.0))
    }

    pub(crate) fn expanding_text(&mut self) -> Parsed<Word> {
        let mut parts = Parts::default();
        while self.peek().is_some() {
            self.quoted_piece(&mut parts, &[])?;
        }
        Ok(Word { parts: parts.0, span: self.span_from(0) })
    }

    /// Arithmetic or a subscript, up to the `close` that matches the `open` just taken.
    pub(crate) fn bracketed(&mut self, open: char, close: char) -> Parsed<Word> {
        let start = self.at;
        let mut parts = Parts::default();
        let mut depth = 0;
        loop {
            match self.peek().ok_or_else(|| self.unclosed(&open.to_string(), start - 1))? {
                c if c == close && depth == 0 => break,
                c if c == close => depth -= 1,
                c if c == open => depth += 1,
                _ => {}
            }
            self.nested(|parser| parser.enclosed_piece(&mut parts))?;
        }
        let word = Word { parts: parts.0, span: self.span_from(start) };
        self.take();
        Ok(word)
    }

    fn backticks(&mut self, in_double_quotes: bool) -> Parsed<Part> {
        let start = self.at - 1;
        let mut text = String::new();
        while !self.eat("`") {
            self.peek();
            match self.take().ok_or_else(|| self.unclosed("`", start))? {
                '\\' => {
                    let next = self.take();
                    let escapable = if in_double_quotes { "$`\\\"" } else { "$`\\" };
                    if !next.is_some_and(|c| escapable.contains(c)) {
                        text.push('\\');
                    }
                    text.extend(next);
                }
                c => text.push(c),
            }
        }
        self.deferred(&text, start, |inner| Ok(Part::Command(Rc::new(inner.whole_script()?))))
    }

    /// Parses text that bash leaves until it is expanded, so an error in it is not yet a syntax error.
    pub(crate) fn deferred(
        &self,
        text: &str,
        start: usize,
        read: impl FnOnce(&mut Parser) -> Parsed<Part>,
    ) -> Parsed<Part> {
        match self.inner(text, start).nested(read) {
            Err(error) if !error.past_limit => Ok(Part::Malformed(error)),
            other => other,
        }
    }
}
