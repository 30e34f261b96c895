//! Redirections and here-documents.

use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use super::ast::{Part, Redirect, RedirectKind, Word};
use super::cursor::{Parsed, Parser, is_name_character};

/// Longer operators stand before their prefixes.
const OPERATORS: [(&str, RedirectKind); 12] = [
    ("<<<", RedirectKind::HereString),
    ("<<-", RedirectKind::HereDocument),
    ("<<", RedirectKind::HereDocument),
    ("<>", RedirectKind::ReadWrite),
    ("<&", RedirectKind::DuplicateInput),
    ("<", RedirectKind::Read),
    (">>", RedirectKind::Append),
    (">&", RedirectKind::DuplicateOutput),
    (">|", RedirectKind::Write),
    (">", RedirectKind::Write),
    ("&>>", RedirectKind::AppendBoth),
    ("&>", RedirectKind::WriteBoth),
];

/// A here-document whose body starts on the next line.
#[derive(Clone)]
pub(super) struct PendingHereDocument {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    /// Skips blanks, then reads the redirection that starts there, if one does.
    pub(crate) fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        self.blanks();
        let start = self.at;
        let descriptor = self.descriptor();
        let operator = match self.peek() {
            Some('<' | '>' | '&') if !self.sees("<(") && !self.sees(">(") => {
                OPERATORS.into_iter().find(|(operator, _)| self.eat(operator))
            }
            _ => None,
        };
        let Some((operator, kind)) = operator else {
            self.at = start;
            return Ok(None);
        };
        self.blanks();
        let word_start = self.at;
        let word = self.required_word()?;
        let operand = Rc::new(OnceCell::new());
        if kind == RedirectKind::HereDocument {
            let written = self.text_from(word_start).replace("\\\n", "");
            self.here_documents.push(PendingHereDocument {
                delimiter: word.literal().unwrap_or_else(|| written.replace(['"', '\'', '\\'], "")),
                expands: !written.contains(['"', '\'', '\\']),
                strips_tabs: operator == "<<-",
                body: operand.clone(),
            });
        } else {
            operand.get_or_init(|| word);
        }
        Ok(Some(Redirect { descriptor, kind, operand }))
    }

    /// The number or `{name}` that stands right against a redirection operator.
    fn descriptor(&mut self) -> Option<u32> {
        let mut descriptor = None;
        self.attempt(|parser| {
            descriptor = match parser.eat("{") {
                true => (!parser.take_while(is_name_character).is_empty() && parser.eat("}"))
                    .then_some(10),
                false => parser.take_while(|c| c.is_ascii_digit()).parse().ok(),
            };
            descriptor.take_if(|_| !matches!(parser.peek(), Some('<' | '>')));
            descriptor.is_some()
        });
        descriptor
    }

    pub(crate) fn read_here_documents(&mut self) -> Parsed<()> {
        for document in mem::take(&mut self.here_documents) {
            let start = self.at;
            let text = self.here_document_text(&document);
            let part = match document.expands {
                true => self.deferred(&text, start, |inner| {
                    Ok(Part::DoubleQuoted(inner.expanding_text()?.parts))
                })?,
                false => Part::Quoted(text),
            };
            document.body.get_or_init(|| Word { parts: vec![part], span: self.span_from(start) });
        }
        Ok(())
    }

    /// Reads up to the delimiter, or like bash to the end if there is none.
    fn here_document_text(&mut self, document: &PendingHereDocument) -> String {
        let mut text = String::new();
        while !self.rest().is_empty() {
            if document.strips_tabs {
                self.at += self.rest().len() - self.rest().trim_start_matches('\t').len();
            }
            let (line_start, kept) = (self.at, text.len());
            self.push_line(&mut text, document.expands);
            match text[kept..].strip_prefix(&document.delimiter) {
                Some("") => {}
                // In `$(…)`, bash lets the closing parenthesis share the delimiter's line.
                Some(tail) if self.in_substitution && tail.contains(')') => {
                    self.at = line_start;
                    self.eat(&document.delimiter);
                }
                _ => {
                    text.push('\n');
                    continue;
                }
            }
            text.truncate(kept);
            break;
        }
        text
    }

    /// Takes one line and pushes it without its end.
    fn push_line(&mut self, text: &mut String, joins_continuations: bool) {
        loop {
            let line = self.rest().split('\n').next().unwrap_or_default();
            self.at += line.len();
            let backslashes = line.len() - line.trim_end_matches('\\').len();
            let continued = self.take().is_some() && joins_continuations && backslashes % 2 == 1;
            text.push_str(&line[..line.len() - usize::from(continued)]);
            if !continued {
                return;
            }
        }
    }
}
