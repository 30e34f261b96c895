//! Compound commands: groups, conditionals, loops and functions.

use std::rc::Rc;

use super::ast::{Arm, CommandKind, Script, Word};
use super::cursor::{Parsed, Parser, is_name_character};

const OPENERS: &[&str] = &["{", "if", "while", "until", "for", "select", "case", "[["];

impl Parser<'_> {
    /// The compound command that starts here, if one does.
    pub(crate) fn compound(&mut self) -> Parsed<Option<CommandKind>> {
        if let Some(expression) = self.arithmetic()? {
            return Ok(Some(CommandKind::Arithmetic(expression)));
        }
        let kind = if self.eat("(") {
            let body = self.body()?;
            self.expect(")")?;
            CommandKind::Subshell(body)
        } else if self.keyword("{") {
            CommandKind::Group(self.body_until("}")?)
        } else if self.keyword("if") {
            self.conditional()?
        } else if self.keyword("while") {
            self.repetition(false)?
        } else if self.keyword("until") {
            self.repetition(true)?
        } else if self.keyword("for") || self.keyword("select") {
            self.iteration()?
        } else if self.keyword("case") {
            self.case()?
        } else if self.keyword("[[") {
            self.test()?
        } else if self.keyword("function") {
            let name = self.required_word()?;
            self.attempt(Self::empty_parentheses);
            self.function_body(&name)?
        } else if self.keyword("coproc") {
            self.blanks();
            self.attempt(|parser| {
                !parser.at_compound()
                    && !parser.take_while(is_name_character).is_empty()
                    && parser.at_compound()
            });
            CommandKind::Coprocess(Box::new(self.nested(Self::command)?))
        } else {
            return Ok(None);
        };
        Ok(Some(kind))
    }

    fn at_compound(&mut self) -> bool {
        self.blanks();
        self.sees("(") || self.sees_keyword(OPENERS)
    }

    fn body_until(&mut self, closer: &str) -> Parsed<Script> {
        let body = self.body()?;
        self.expect_keyword(closer)?;
        Ok(body)
    }

    /// Takes the `()` after a function's name.
    pub(crate) fn empty_parentheses(&mut self) -> bool {
        ["(", ")"].iter().all(|token| {
            self.blanks();
            self.eat(token)
        })
    }

    pub(crate) fn function_body(&mut self, name: &Word) -> Parsed<CommandKind> {
        self.blank_lines()?;
        if !self.at_compound() {
            return Err(self.unexpected());
        }
        Ok(CommandKind::Function {
            name: name.literal().unwrap_or_default(),
            body: Rc::new(self.command()?),
        })
    }

    fn conditional(&mut self) -> Parsed<CommandKind> {
        let mut branches = vec![(self.body_until("then")?, self.body()?)];
        while self.keyword("elif") {
            branches.push((self.body_until("then")?, self.body()?));
        }
        let otherwise = if self.keyword("else") { Some(self.body()?) } else { None };
        self.expect_keyword("fi")?;
        Ok(CommandKind::If { branches, otherwise })
    }

    fn repetition(&mut self, until: bool) -> Parsed<CommandKind> {
        Ok(CommandKind::While {
            until,
            condition: self.body_until("do")?,
            body: self.body_until("done")?,
        })
    }

    fn iteration(&mut self) -> Parsed<CommandKind> {
        self.blanks();
        if let Some(header) = self.arithmetic()? {
            return Ok(CommandKind::ArithmeticFor { header, body: self.loop_body()? });
        }
        let variable = self.required_word()?.literal().unwrap_or_default();
        self.blank_lines()?;
        let words = if self.keyword("in") { Some(self.words()?) } else { None };
        Ok(CommandKind::For { variable, words, body: self.loop_body()? })
    }

    fn words(&mut self) -> Parsed<Vec<Word>> {
        let next = || {
            self.blanks();
            self.word().transpose()
        };
        std::iter::from_fn(next).collect()
    }

    fn loop_body(&mut self) -> Parsed<Script> {
        self.blanks();
        self.eat(";");
        self.blank_lines()?;
        if self.keyword("{") {
            return self.body_until("}");
        }
        self.expect_keyword("do")?;
        self.body_until("done")
    }

    fn case(&mut self) -> Parsed<CommandKind> {
        let subject = self.required_word()?;
        self.blank_lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        self.blank_lines()?;
        while !self.keyword("esac") {
            self.eat("(");
            let mut patterns = Vec::new();
            while patterns.is_empty() || self.eat("|") {
                patterns.push(self.required_word()?);
                self.blanks();
            }
            self.expect(")")?;
            let body = self.script()?;
            let falls_through = self.eat(";;&") || self.eat(";&");
            if !falls_through && !self.sees_keyword(&["esac"]) {
                self.expect(";;")?;
            }
            arms.push(Arm { patterns, body, falls_through });
            self.blank_lines()?;
        }
        Ok(CommandKind::Case { subject, arms })
    }

    fn test(&mut self) -> Parsed<CommandKind> {
        let mut words = Vec::new();
        self.test_expression(&mut words)?;
        self.expect_keyword("]]")?;
        Ok(CommandKind::Test(words))
    }

    fn test_expression(&mut self, words: &mut Vec<Word>) -> Parsed<()> {
        loop {
            self.blank_lines()?;
            while self.keyword("!") {}
            if self.eat("(") {
                self.nested(|parser| parser.test_expression(words))?;
                self.expect(")")?;
            } else {
                self.test_comparison(words)?;
            }
            self.blank_lines()?;
            if !self.eat("&&") && !self.eat("||") {
                return Ok(());
            }
        }
    }

    /// One operand, a unary test or a binary one.
    fn test_comparison(&mut self, words: &mut Vec<Word>) -> Parsed<()> {
        let operand = |parser: &mut Self| match parser.sees_keyword(&["]]"]) {
            true => Err(parser.unexpected()),
            false => parser.required_word(),
        };
        let finished = |parser: &mut Self| {
            parser.blanks();
            parser.sees_keyword(&["]]"]) || matches!(parser.peek(), Some('&' | '|' | ')' | '\n'))
        };
        let first = operand(self)?;
        let unary = first.literal().is_some_and(|text| text.len() == 2 && text.starts_with('-'));
        words.push(first);
        if finished(self) {
            return Ok(());
        }
        if !unary && self.keyword("=~") {
            self.blanks();
            words.push(self.regular_expression()?);
            return Ok(());
        }
        if !unary && !self.eat("<") && !self.eat(">") {
            words.push(operand(self)?);
        }
        words.push(operand(self)?);
        Ok(())
    }
}
