//! The tokens of Perl, Ruby, PHP and R: enough to tell code from strings, patterns and comments.

use super::{MAX_NESTING, Node, loose, too_deep};
use crate::engine::effects::code::Language;
use crate::engine::effects::lowering::Step;
use crate::engine::value::marks::is_mark;

#[derive(Clone, Debug)]
pub(crate) enum Token<'s> {
    Word(&'s str),
    /// A literal or a variable with a sigil.
    MarkedText(Node),
    Symbol(&'s str),
    /// What stands between brackets. Ruby's blocks that close with `end` count as braces.
    Group(char, Vec<Token<'s>>),
}

const SYMBOLS: [&str; 19] = [
    "===", "!==", "==", "!=", "=~", "!~", "=>", "->", "<-", "::", "&&", "||", "<=", ">=", ".=",
    "+=", "..", "&.", "<<",
];
const RUBY_BLOCKS: [&str; 10] =
    ["if", "unless", "while", "until", "for", "case", "begin", "def", "class", "module"];

pub(crate) struct Lexer<'s> {
    pub language: Language,
    pub rest: &'s str,
    pub depth: usize,
    /// The word that ends the heredoc which starts on the next line.
    heredoc: Option<&'s str>,
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(crate) fn closing(opening: char) -> char {
    match opening {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        '<' => '>',
        same => same,
    }
}

impl<'s> Lexer<'s> {
    pub(crate) fn new(language: Language, source: &'s str, depth: usize) -> Self {
        Self { language, rest: source, depth, heredoc: None }
    }

    pub(crate) fn take(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(self.rest.ceil_char_boundary(length));
        self.rest = rest;
        taken
    }

    pub(crate) fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'s str {
        self.take(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()))
    }

    fn skip_past(&mut self, end: &str) {
        self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
    }

    /// The tokens up to the bracket or word that closes a group.
    pub(crate) fn group(&mut self, mut tokens: Vec<Token<'s>>, end: &str) -> Step<Vec<Token<'s>>> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(too_deep());
        }
        while let Some(token) = self.token(tokens.last())? {
            match token {
                Token::Symbol(text) | Token::Word(text) if text == end => break,
                token => tokens.push(token),
            }
        }
        self.depth -= 1;
        Ok(tokens)
    }

    /// Skips spaces, comments and documents, and says whether a line ended.
    fn skip_blanks(&mut self) -> bool {
        let (mut line_ended, php) = (false, self.language == Language::Php);
        loop {
            self.take_while(|c| c.is_whitespace() && c != '\n');
            match self.rest.as_bytes() {
                [b'\n', b'=', letter, ..] if letter.is_ascii_alphabetic() => self
                    .skip_past(if self.language == Language::Ruby { "\n=end" } else { "\n=cut" }),
                [b'\n', ..] => {
                    line_ended = true;
                    self.take(1);
                    self.skip_heredoc();
                }
                // PHP ends a comment where it ends the code, too.
                [b'#', ..] | [b'/', b'/', ..] if php => {
                    let line = self.rest.split('\n').next().unwrap_or_default();
                    self.take(line.find("?>").unwrap_or(line.len()));
                }
                [b'#', ..] => drop(self.take_while(|c| c != '\n')),
                [b'/', b'*', ..] if php => self.skip_past("*/"),
                [b'?', b'>', ..] if php => self.skip_past("<?"),
                _ if self.rest.starts_with("__END__") || self.rest.starts_with("__DATA__") => {
                    self.rest = ""
                }
                _ => return line_ended,
            }
        }
    }

    fn skip_heredoc(&mut self) {
        let Some(end) = self.heredoc.take() else { return };
        while !self.rest.is_empty()
            && self.take_while(|c| c != '\n').trim().trim_end_matches(';') != end
        {
            self.take(1);
        }
    }

    fn token(&mut self, last: Option<&Token>) -> Step<Option<Token<'s>>> {
        let line_ended = self.skip_blanks();
        let after_value = match last {
            Some(Token::Word(word)) => self.language != Language::Perl && !loose::is_keyword(word),
            Some(Token::MarkedText(_) | Token::Group(..)) => true,
            _ => false,
        };
        let lines_end_statements = matches!(self.language, Language::Ruby | Language::R);
        if line_ended && lines_end_statements && after_value && !self.rest.starts_with('.') {
            return Ok(Some(Token::Symbol(";")));
        }
        let Some(first) = self.rest.chars().next() else { return Ok(None) };
        let is_member = matches!(last, Some(Token::Symbol("." | "->" | "::")))
            && self.language != Language::Perl;
        if let Some(value) = self
            .heredoc_start()
            .map_or_else(|| self.literal(first, after_value), |it| Ok(Some(it)))?
        {
            return Ok(Some(Token::MarkedText(value)));
        }
        Ok(Some(match first {
            '(' | '[' | '{' => {
                self.take(1);
                Token::Group(first, self.group(Vec::new(), &closing(first).to_string())?)
            }
            _ if is_mark(first) => Token::MarkedText(Node::Text(self.take_while(is_mark).into())),
            '0'..='9' => Token::MarkedText(Node::number(self.take_while(is_word))),
            _ if is_word(first) => match self.word() {
                word if self.language != Language::Ruby || is_member => Token::Word(word),
                "do" => Token::Group('{', self.group(Vec::new(), "end")?),
                word if RUBY_BLOCKS.contains(&word) && !after_value => {
                    Token::Group('b', self.group(vec![Token::Word(word)], "end")?)
                }
                word => Token::Word(word),
            },
            _ => {
                let symbol = SYMBOLS.iter().find(|symbol| self.rest.starts_with(**symbol));
                Token::Symbol(self.take(symbol.map_or(1, |symbol| symbol.len())))
            }
        }))
    }

    fn word(&mut self) -> &'s str {
        let in_word = |c| match self.language {
            Language::R => is_word(c) || c == '.',
            Language::Ruby => is_word(c) || c == '?' || c == '!',
            _ => is_word(c),
        };
        self.take(self.rest.find(|c| !in_word(c)).unwrap_or(self.rest.len()))
    }

    fn heredoc_start(&mut self) -> Option<Node> {
        let name = self.rest.strip_prefix("<<")?.trim_start_matches(['<', '~', '-', '"', '\'']);
        self.rest = Some(name).filter(|name| name.starts_with(|c: char| c.is_ascii_uppercase()))?;
        self.heredoc = Some(self.take_while(is_word));
        self.rest = self.rest.strip_prefix(['"', '\'']).unwrap_or(self.rest);
        Some(Node::unknown())
    }
}
