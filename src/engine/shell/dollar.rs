//! Everything that starts with `$`.

use std::mem;
use std::rc::Rc;

use super::ast::{Parameter, Part, Script, Word};
use super::cursor::{Parsed, Parser, is_name_character};
use super::escapes;
use super::words::Parts;

const SPECIAL_PARAMETERS: &str = "@*#?-$!";
/// These substitute their operand, where the rest take it as a pattern or a number.
const FALLBACKS: [&str; 8] = [":-", ":=", ":?", ":+", "-", "=", "?", "+"];
const EDITS: [&str; 14] =
    ["##", "#", "%%", "%", "//", "/#", "/%", "/", "^^", "^", ",,", ",", "@", ":"];

impl Parser<'_> {
    /// What follows the `$` just taken.
    pub(crate) fn dollar(&mut self, parts: &mut Parts, quoted: bool) -> Parsed<()> {
        let part = if let Some(expression) = self.arithmetic()? {
            Part::Arithmetic(expression)
        } else if self.eat("(") {
            Part::Command(self.substitution()?)
        } else if self.eat("[") {
            Part::Arithmetic(self.bracketed('[', ']')?)
        } else if self.eat("{") {
            self.nested(|parser| parser.braced_parameter(quoted))?
        } else if !quoted && self.eat("'") {
            self.ansi_c_quoted()?
        } else if !quoted && self.eat("\"") {
            self.double_quoted()?
        } else {
            let name = match self.peek() {
                Some(c) if c.is_ascii_digit() => self.take().into_iter().collect(),
                _ => self.parameter_name(),
            };
            if name.is_empty() {
                parts.push_character('$', quoted);
                return Ok(());
            }
            Part::Parameter(Rc::new(Parameter { name, ..Parameter::default() }))
        };
        parts.0.push(part);
        Ok(())
    }

    /// `((…))`, unless the parentheses turn out to be those of two subshells.
    pub(crate) fn arithmetic(&mut self) -> Parsed<Option<Word>> {
        if !self.sees("((") {
            return Ok(None);
        }
        self.speculate(|parser| {
            parser.expect("((")?;
            let expression = parser.bracketed('(', ')')?;
            Ok(parser.eat(")").then_some(expression))
        })
    }

    /// The commands after `$(`, `<(` or `>(`.
    pub(crate) fn substitution(&mut self) -> Parsed<Rc<Script>> {
        // The outer command's here-documents do not start on a line that ends in here.
        let outer = mem::take(&mut self.here_documents);
        let was_inside = mem::replace(&mut self.in_substitution, true);
        let script = self.script();
        self.in_substitution = was_inside;
        let unread = mem::replace(&mut self.here_documents, outer);
        self.here_documents.extend(unread);
        let script = script?;
        self.expect(")")?;
        Ok(Rc::new(script))
    }

    fn parameter_name(&mut self) -> String {
        match self.peek() {
            Some(c) if SPECIAL_PARAMETERS.contains(c) => self.take().into_iter().collect(),
            _ => self.take_while(is_name_character),
        }
    }

    fn braced_parameter(&mut self, quoted: bool) -> Parsed<Part> {
        let start = self.at - 1;
        // From bash 5.3 on, `${ commands; }` and `${| commands; }` are substitutions.
        if matches!(self.peek(), Some(' ' | '\t' | '\n' | '|'))
            && let Some(script) = self.speculate(|parser| {
                parser.take();
                let script = parser.script()?;
                Ok(parser.eat("}").then_some(script))
            })?
        {
            return Ok(Part::Command(Rc::new(script)));
        }
        let mut prefix = |sign| self.attempt(|parser| parser.eat(sign) && !parser.sees("}"));
        let mut parameter =
            Parameter { length: prefix("#"), indirect: prefix("!"), ..Parameter::default() };
        if !self.sees("$(") && !self.sees("${") && !self.sees("$'") {
            parameter.name = self.parameter_name();
        }
        if self.eat("[") {
            parameter.index = Some(self.bracketed('[', ']')?);
        }
        parameter.operator =
            FALLBACKS.into_iter().chain(EDITS).find(|operator| self.eat(operator)).unwrap_or("");
        let as_if_quoted =
            parameter.operator == ":" || (quoted && FALLBACKS.contains(&parameter.operator));
        let mut parts = Parts::default();
        while !self.eat("}") {
            self.peek().ok_or_else(|| self.unclosed("${", start))?;
            if self.eat("$'") {
                parts.0.push(self.ansi_c_quoted()?);
            } else if as_if_quoted {
                self.enclosed_piece(&mut parts)?;
            } else if self.eat("<(") || self.eat(">(") {
                parts.0.push(Part::Process { writes: false, script: self.substitution()? });
            } else {
                self.unquoted_piece(&mut parts)?;
            }
        }
        parameter.operand = Word { parts: parts.0, span: self.span_from(start) };
        Ok(Part::Parameter(Rc::new(parameter)))
    }

    fn ansi_c_quoted(&mut self) -> Parsed<Part> {
        let start = self.at;
        while !self.rest().starts_with('\'') {
            if self.take().ok_or_else(|| self.unclosed("$'", start - 1))? == '\\' {
                self.take();
            }
        }
        let mut text = escapes::decode(self.text_from(start));
        // Bash keeps C strings, so a NUL ends the quotation's text.
        text.truncate(text.find('\0').unwrap_or(text.len()));
        self.take();
        Ok(Part::Quoted(text))
    }
}
