//! Lists, pipelines and simple commands.

use super::ast::{
    Assigned, Assignment, Chain, Command, CommandKind, Connector, Part, Pipeline, Redirect, Script,
    Simple,
};
use super::cursor::{Parsed, Parser, is_name_character};

/// The reserved words that end a list.
const CLOSERS: &[&str] = &["then", "elif", "else", "fi", "do", "done", "esac", "}"];
/// The builtins whose arguments may be assignments.
const DECLARERS: &[&str] = &["alias", "declare", "export", "local", "readonly", "typeset"];

impl Parser<'_> {
    pub(crate) fn whole_script(&mut self) -> Parsed<Script> {
        let script = self.script()?;
        if self.peek().is_some() { Err(self.unexpected()) } else { Ok(script) }
    }

    /// A list, which may be empty, up to whatever closes it.
    pub(crate) fn script(&mut self) -> Parsed<Script> {
        let mut script = Script::default();
        self.nested(|parser| parser.extend(&mut script))?;
        Ok(script)
    }

    /// Adds each chain as soon as it is complete, so an error leaves those before it.
    pub(crate) fn extend(&mut self, script: &mut Script) -> Parsed<()> {
        self.blank_lines()?;
        while !matches!(self.peek(), None | Some(')'))
            && !self.at_arm_end()
            && !self.sees_keyword(CLOSERS)
        {
            let mut chain = self.chain()?;
            chain.background = self.eat("&");
            let separated =
                chain.background || self.sees("\n") || (!self.at_arm_end() && self.eat(";"));
            script.chains.push(chain);
            if !separated {
                break;
            }
            self.blank_lines()?;
        }
        Ok(())
    }

    /// A list with at least one command.
    pub(crate) fn body(&mut self) -> Parsed<Script> {
        let script = self.script()?;
        if script.chains.is_empty() { Err(self.unexpected()) } else { Ok(script) }
    }

    fn at_arm_end(&mut self) -> bool {
        self.sees(";;") || self.sees(";&")
    }

    fn chain(&mut self) -> Parsed<Chain> {
        let mut chain = Chain { first: self.pipeline()?, rest: Vec::new(), background: false };
        loop {
            let connector = if self.eat("&&") {
                Connector::And
            } else if self.eat("||") {
                Connector::Or
            } else {
                return Ok(chain);
            };
            self.blank_lines()?;
            chain.rest.push((connector, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        let mut pipeline = Pipeline { negated: false, commands: Vec::new() };
        let mut prefixed = false;
        loop {
            // This reads `!(a)` as a negated subshell, as bash does unless extglob is on.
            if self.keyword("!") {
                pipeline.negated ^= true;
            } else if self.keyword("time") {
                self.keyword("-p");
                self.keyword("--");
            } else {
                break;
            }
            prefixed = true;
        }
        if prefixed && matches!(self.peek(), None | Some('\n' | ';')) {
            return Ok(pipeline);
        }
        pipeline.commands = vec![self.command()?];
        while !self.sees("||") && (self.eat("|&") || self.eat("|")) {
            self.blank_lines()?;
            pipeline.commands.push(self.command()?);
        }
        Ok(pipeline)
    }

    pub(crate) fn command(&mut self) -> Parsed<Command> {
        self.blanks();
        if self.sees_keyword(CLOSERS) || self.sees_keyword(&["in", "]]", "!"]) {
            return Err(self.unexpected());
        }
        let start = self.at;
        let mut redirects = Vec::new();
        let kind = match self.compound()? {
            Some(kind) => kind,
            None => self.simple(&mut redirects)?,
        };
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
        }
        let mut span = self.span_from(start);
        if span.start == start {
            span.end = span.end.min(start + self.text_from(start).trim_end().len());
        }
        Ok(Command { kind, redirects, span })
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<CommandKind> {
        let mut simple = Simple::default();
        let mut declares = false;
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if simple.words.is_empty()
                && let Some(assignment) = self.assignment()?
            {
                simple.assignments.push(assignment);
            } else if declares && let Some(assignment) = self.assignment()? {
                simple.declared.push(assignment);
            } else if let Some(word) = self.word()? {
                if simple.words.is_empty() {
                    declares = matches!(word.parts.as_slice(), [Part::Bare(name)] if DECLARERS.contains(&name.as_str()));
                }
                simple.words.push(word);
            } else {
                break;
            }
        }
        let bare =
            simple.assignments.is_empty() && simple.declared.is_empty() && redirects.is_empty();
        match simple.words.as_slice() {
            [] if bare => Err(self.unexpected()),
            [name] if bare && self.attempt(Self::empty_parentheses) => self.function_body(name),
            _ => Ok(CommandKind::Simple(simple)),
        }
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment>> {
        let mut name = String::new();
        let start = self.at;
        let named = self.attempt(|parser| {
            name = parser.take_while(is_name_character);
            name.starts_with(|c: char| !c.is_ascii_digit())
                && matches!(parser.peek(), Some('=' | '+' | '['))
        });
        if !named {
            return Ok(None);
        }
        let index = self.speculate(|parser| {
            let index = if parser.eat("[") { Some(parser.bracketed('[', ']')?) } else { None };
            Ok(index.filter(|_| parser.sees("=") || parser.sees("+=")))
        })?;
        let append = self.eat("+=");
        if !append && !self.eat("=") {
            self.at = start;
            return Ok(None);
        }
        let value = if self.eat("(") {
            self.array()?
        } else {
            Assigned::Scalar(self.word()?.unwrap_or_default())
        };
        Ok(Some(Assignment { name, index, append, value }))
    }

    fn array(&mut self) -> Parsed<Assigned> {
        let mut words = Vec::new();
        self.blank_lines()?;
        while let Some(word) = self.word()? {
            words.push(word);
            self.blank_lines()?;
        }
        self.expect(")")?;
        Ok(Assigned::Array(words))
    }
}
