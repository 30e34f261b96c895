//! The strings, patterns, backticks and variables of Perl, Ruby, PHP and R.

use super::tokens::{Lexer, closing, is_word};
use super::{Node, loose, unescape};
use crate::engine::effects::code::Language;
use crate::engine::effects::lowering::Step;

impl<'s> Lexer<'s> {
    /// The literal or variable that starts with `first`, if one does.
    pub(crate) fn literal(&mut self, first: char, after_value: bool) -> Step<Option<Node>> {
        let (perl, ruby) = (self.language == Language::Perl, self.language == Language::Ruby);
        let names = self.rest.get(1..).is_some_and(|rest| rest.starts_with(is_word));
        let kind = match first {
            '\'' if self.language != Language::R => "q",
            '\'' | '"' => "qq",
            '`' if self.language != Language::R => "qx",
            '/' if (perl || ruby) && !after_value => "m",
            '<' if perl && !after_value => "<",
            '$' if self.language != Language::R => return Ok(Some(self.variable())),
            '@' if names => return Ok(Some(self.variable())),
            '%' if perl && names && !after_value => return Ok(Some(self.variable())),
            _ => match self.quote_operator() {
                Some(kind) => kind,
                None => return Ok(None),
            },
        };
        let opening = self.rest.chars().next().unwrap_or(first);
        let body = self.delimited();
        Ok(Some(match kind {
            "q" => Node::Text(body.replace("\\'", "'").replace("\\\\", "\\")),
            "qq" => self.interpolated(body)?,
            "qx" => Node::built_in("readpipe", vec![self.interpolated(body)?]),
            "qw" => {
                Node::List(body.split_whitespace().map(|word| Node::Text(word.into())).collect())
            }
            "<" if body.is_empty() => Node::Name("ARGF".into()),
            "<" if body.trim_start_matches('$').chars().all(is_word) => Node::Name(body.into()),
            "<" => Node::built_in("glob", vec![self.interpolated(body)?]),
            _ => {
                match kind {
                    "s" | "y" | "tr" if closing(opening) != opening => drop(self.delimited()),
                    "s" | "y" | "tr" => drop(self.up_to(opening)),
                    _ => {}
                }
                self.take_while(|c| c.is_ascii_lowercase());
                match kind {
                    // In Perl, a pattern by itself tests `$_`.
                    "m" if perl => {
                        Node::Name("$_".into()).member("test").call(vec![Node::pattern(body)])
                    }
                    _ => Node::pattern(body),
                }
            }
        }))
    }

    /// Takes Perl's `qw` or Ruby's `%w` and their like, and returns Perl's name for it.
    fn quote_operator(&mut self) -> Option<&'static str> {
        let operators: &[(&str, &str)] = match self.language {
            Language::Perl => &[
                ("qq", "qq"),
                ("qw", "qw"),
                ("qx", "qx"),
                ("qr", "m"),
                ("q", "q"),
                ("m", "m"),
                ("s", "s"),
                ("tr", "tr"),
                ("y", "y"),
            ],
            Language::Ruby => {
                &[("%q", "q"), ("%Q", "qq"), ("%w", "qw"), ("%W", "qw"), ("%x", "qx"), ("%r", "m")]
            }
            _ => &[],
        };
        let opens = |rest: &&str| {
            rest.starts_with(['/', '(', '[', '{', '|', '!', '#', '\'', '"', '@', '~', '<'])
        };
        let (rest, kind) = operators.iter().find_map(|(written, kind)| {
            Some((self.rest.strip_prefix(written).filter(opens)?, *kind))
        })?;
        self.rest = rest;
        Some(kind)
    }

    fn delimited(&mut self) -> &'s str {
        let opening = self.take(1).chars().next().unwrap_or_default();
        self.up_to(opening)
    }

    /// The text up to what closes `opening`, which is taken too.
    fn up_to(&mut self, opening: char) -> &'s str {
        let (mut open, mut escaped) = (1, false);
        // Ruby's `#{…}` may hold quotes of its own.
        let has_code = self.language == Language::Ruby && matches!(opening, '"' | '`');
        let (mut previous, mut in_code) = (opening, false);
        let end = self.rest.find(|c| {
            let after_hash = std::mem::replace(&mut previous, c) == '#';
            match c {
                _ if std::mem::take(&mut escaped) => {}
                '{' if has_code && after_hash => in_code = true,
                _ if in_code => in_code = c != '}',
                '\\' => escaped = true,
                _ if c == closing(opening) => open -= 1,
                _ if c == opening => open += 1,
                _ => {}
            }
            open == 0
        });
        let body = self.take(end.unwrap_or(self.rest.len()));
        self.take(1);
        body
    }

    /// `$x`, `@x` and `%x` are one variable here. In Perl, `{key}` may follow.
    fn variable(&mut self) -> Node {
        self.take(1);
        let name = match self.take_while(is_word) {
            "" if self.rest.starts_with('{') => self.delimited(),
            "" if self.rest.starts_with(|c: char| c.is_ascii_punctuation()) => self.take(1),
            name => name,
        };
        let variable = Node::Name(format!("${name}"));
        if self.language != Language::Perl || !self.rest.starts_with('{') {
            return variable;
        }
        variable.index(match self.delimited().trim_matches(['"', '\'']) {
            key if key.starts_with('$') => Node::Name(key.into()),
            key => Node::Text(key.into()),
        })
    }

    /// A string with the variables or code in it.
    fn interpolated(&self, body: &'s str) -> Step<Node> {
        let mut inner = Lexer::new(self.language, body, self.depth + 1);
        let (mut parts, mut text) = (Vec::new(), String::new());
        while !inner.rest.is_empty() {
            let value = match (self.language, inner.rest.as_bytes()) {
                (_, [b'\\', b'$' | b'@' | b'#' | b'`', ..]) => {
                    text += inner.take(2).trim_start_matches('\\');
                    continue;
                }
                (Language::Ruby, [b'#', b'{', ..]) | (Language::Php, [b'{', b'$', ..]) => {
                    inner.take_while(|c| c == '#');
                    loose::parse_at(self.language, inner.delimited(), inner.depth)?
                }
                (Language::Perl | Language::Php, [b'$', next, ..])
                    if is_word(char::from(*next)) || *next == b'{' =>
                {
                    inner.variable()
                }
                (_, bytes) => {
                    text += inner.take(if bytes.starts_with(b"\\") { 2 } else { 1 });
                    continue;
                }
            };
            parts.extend([Node::Text(unescape(&std::mem::take(&mut text))), value]);
        }
        parts.push(Node::Text(unescape(&text)));
        Ok(Node::Template(parts))
    }
}
