//! SQL cut into statements and tokens, with the comments left out.

use std::mem;

use crate::engine::value::marks::is_mark;

/// The clients of the servers that follow MySQL in their strings and comments.
const LIKE_MYSQL: [&str; 8] =
    ["mysql", "maria", "mycli", "clickhouse", "bq", "hive", "beeline", "spark"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    Standard,
    /// A backslash escapes a quote, and `#` starts a comment.
    Mysql,
}

impl Quoting {
    pub(crate) fn of_client(name: &str) -> Self {
        match LIKE_MYSQL.iter().any(|client| name.starts_with(client)) {
            true => Self::Mysql,
            false => Self::Standard,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    /// A keyword, name or number.
    Word(&'a str),
    /// A string or a quoted name, without its quotes.
    Quoted(&'a str),
    Symbol(char),
}

impl Token<'_> {
    /// Whether it is one of `keywords`, which have spaces between them.
    pub(crate) fn is(&self, keywords: &str) -> bool {
        matches!(self, Self::Word(word) if keywords.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word)))
    }
}

#[derive(Debug)]
pub(crate) enum Piece<'a> {
    Statement(Vec<Token<'a>>),
    /// A line for the client itself, such as `\i file` or `.read file`.
    Command(&'a str),
}

pub(crate) fn pieces(text: &str, quoting: Quoting) -> Vec<Piece<'_>> {
    let mut lexer = Lexer { rest: text, quoting, tokens: Vec::new(), pieces: Vec::new() };
    while let Some(next) = lexer.rest.chars().next() {
        lexer.step(next);
    }
    lexer.end_statement();
    lexer.pieces
}

struct Lexer<'a> {
    rest: &'a str,
    quoting: Quoting,
    tokens: Vec<Token<'a>>,
    pieces: Vec<Piece<'a>>,
}

impl<'a> Lexer<'a> {
    fn step(&mut self, next: char) {
        let mysql = self.quoting == Quoting::Mysql;
        let starts = |prefixes: &[&str]| prefixes.iter().any(|start| self.rest.starts_with(start));
        match next {
            _ if next.is_whitespace() => self.rest = self.rest.trim_start(),
            _ if starts(&["--"]) || mysql && next == '#' => drop(self.until("\n")),
            // MySQL runs what stands in `/*!50000 … */`.
            _ if starts(&["/*!"]) => {
                self.rest = self.rest[3..].trim_start_matches(|c: char| c.is_ascii_digit())
            }
            _ if starts(&["/*"]) => drop(self.until("*/")),
            _ if starts(&["*/"]) => drop(self.take(2)),
            _ if mysql && starts(&["\\G", "\\g"]) => {
                self.take(2);
                self.end_statement();
            }
            ';' => {
                self.take(1);
                self.end_statement();
            }
            '\\' => self.command(),
            '.' | '!' if self.tokens.is_empty() => self.command(),
            _ if self.tokens.is_empty() && starts(&["source ", "SOURCE ", "system ", "use "]) => {
                self.command_to_semicolon()
            }
            '\'' | '"' | '`' => self.quoted(next),
            '$' if self.dollar_quoted() => {}
            _ if is_word_part(next) => self.word(),
            _ => {
                self.take(next.len_utf8());
                self.tokens.push(Token::Symbol(next));
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Takes `end` too, or everything if it never comes.
    fn until(&mut self, end: &str) -> &'a str {
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn end_statement(&mut self) {
        let tokens = mem::take(&mut self.tokens);
        // In a dump, rows follow `COPY … FROM stdin;` up to a line `\.`.
        if let [first, .., last] = tokens[..]
            && first.is("copy")
            && last.is("stdin")
            && self.rest.starts_with(['\r', '\n'])
        {
            self.until("\n\\.");
        }
        if !tokens.is_empty() {
            self.pieces.push(Piece::Statement(tokens));
        }
    }

    fn command(&mut self) {
        self.end_statement();
        let line = self.until("\n");
        self.pieces.push(Piece::Command(line.trim()));
    }

    /// MySQL's commands that are words need no semicolon, but end at one.
    fn command_to_semicolon(&mut self) {
        let line = self.take(self.rest.find([';', '\n']).unwrap_or(self.rest.len()));
        self.pieces.push(Piece::Command(line.trim()));
    }

    fn quoted(&mut self, quote: char) {
        let escapes =
            self.quoting == Quoting::Mysql || self.tokens.last().is_some_and(|last| last.is("e"));
        self.take(1);
        let mut escaped = false;
        let end = self.rest.find(|c| {
            let closes = c == quote && !escaped;
            escaped = escapes && c == '\\' && !escaped;
            closes
        });
        let content = self.take(end.unwrap_or(self.rest.len()));
        self.take(end.map_or(0, |_| 1));
        self.tokens.push(Token::Quoted(content));
    }

    /// Takes `$tag$ … $tag$`, and says whether that stood here.
    fn dollar_quoted(&mut self) -> bool {
        let after_tag =
            self.rest[1..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let opens = self.quoting == Quoting::Standard && after_tag.starts_with('$');
        if opens {
            let delimiter = self.take(self.rest.len() - after_tag.len() + 1);
            let content = self.until(delimiter);
            self.tokens.push(Token::Quoted(content));
        }
        opens
    }

    fn word(&mut self) {
        let word = self.take(self.rest.find(|c| !is_word_part(c)).unwrap_or(self.rest.len()));
        // SQL Server ends a batch with `GO` at the end of a line.
        match word.eq_ignore_ascii_case("go") && self.rest.starts_with(['\r', '\n']) {
            true => self.end_statement(),
            false => self.tokens.push(Token::Word(word)),
        }
    }
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || is_mark(c)
}
