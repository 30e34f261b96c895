//! Perl, Ruby, PHP and R, read loosely: calls, assignments, loops and conditions are found, and
//! whatever else there is gets passed over.

use super::tokens::{Lexer, Token};
use super::{MAX_NESTING, Node, perl, too_deep};
use crate::engine::budget;
use crate::engine::effects::code::Language;
use crate::engine::effects::lowering::Step;

const KEYWORDS: [&str; 17] = [
    "if", "unless", "while", "until", "for", "foreach", "and", "or", "not", "then", "else",
    "elsif", "as", "in", "eq", "ne", "when",
];
/// From the loosest to the tightest.
const OPERATORS: [&str; 6] =
    ["or and", "= <- .= +=", "? : || &&", "== != === eq ne =~ !~ < > <= >=", "+ . - <<", "* / %"];

pub(crate) fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

pub(crate) fn parse_at(language: Language, source: &str, depth: usize) -> Step<Node> {
    let tokens = Lexer::new(language, source, depth).group(Vec::new(), "")?;
    Parser { language, tokens: &tokens, depth }.block()
}

#[derive(Clone, Copy)]
struct Parser<'t> {
    language: Language,
    tokens: &'t [Token<'t>],
    depth: usize,
}

impl<'t> Parser<'t> {
    fn inside(self, tokens: &'t [Token<'t>]) -> Self {
        Self { tokens, depth: self.depth + 1, ..self }
    }

    fn next(&mut self) -> Option<&'t Token<'t>> {
        self.tokens.split_off_first()
    }

    /// Takes the next token if it is one of the words or symbols in `list`.
    fn eat(&mut self, list: &str) -> Option<&'t str> {
        let (Token::Word(text) | Token::Symbol(text)) = self.tokens.first()? else { return None };
        list.split(' ').any(|listed| listed == *text).then(|| self.next())?;
        Some(text)
    }

    fn eat_group(&mut self, opening: char) -> Option<Self> {
        let Token::Group(kind, tokens) = self.tokens.first()? else { return None };
        (*kind == opening).then(|| self.next())?;
        Some(self.inside(tokens))
    }

    /// Counts one more level of the tree that is being built.
    fn descend(&mut self) -> Step {
        budget::spend(8)?;
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(too_deep()) } else { Ok(()) }
    }

    fn block(mut self) -> Step<Node> {
        let (mut statements, depth) = (Vec::new(), self.depth);
        while !self.tokens.is_empty() {
            if self.eat("; ,").is_none() {
                statements.push(self.statement()?);
                self.depth = depth;
            }
        }
        Ok(Node::Block(statements))
    }

    fn statement(&mut self) -> Step<Node> {
        self.descend()?;
        if self.eat("for foreach").is_some() {
            return self.for_loop();
        }
        if let Some(word) = self.eat("if elsif elseif unless while until") {
            let test = self.eat_group('(').map_or_else(|| self.expression(0), Self::block)?;
            return Ok(guarded(word, test, self.body()?));
        }
        let mut statement = self.expression(0)?;
        while !matches!(statement, Node::Block(_) | Node::Function(_))
            && let Some(word) = self.eat("if unless while until for foreach")
        {
            let operand = self.expression(0)?;
            statement = match word {
                "for" | "foreach" => statement.for_each(Node::Name("$_".into()), flat(operand)),
                _ => guarded(word, operand, statement),
            };
        }
        Ok(statement)
    }

    /// What a condition or loop governs. In Ruby that is the rest of its group.
    fn body(&mut self) -> Step<Node> {
        match self.eat_group('{') {
            Some(block) => block.block(),
            None if self.language == Language::Ruby => {
                self.inside(std::mem::take(&mut self.tokens)).block()
            }
            None => self.statement(),
        }
    }

    /// `for my $x (items)`, `foreach (items as $x)`, `for (x in items)` or `for x in items`.
    fn for_loop(&mut self) -> Step<Node> {
        self.eat("my our");
        let mut target = Node::Name("$_".into());
        if let Some(Token::MarkedText(variable)) = self.tokens.first() {
            target = variable.clone();
            self.next();
        }
        let mut own = self.eat_group('(');
        let head = own.as_mut().unwrap_or(self);
        let mut items = vec![head.expression(0)?];
        match head.eat("in as") {
            Some("in") => {
                target = std::mem::replace(&mut items, vec![head.expression(0)?]).swap_remove(0)
            }
            Some(_) => target = head.expression(0)?,
            None => items.extend(own.map_or(Ok(Vec::new()), Self::arguments)?),
        }
        Ok(self.body()?.for_each(target, flat(Node::List(items))))
    }

    fn expression(&mut self, level: usize) -> Step<Node> {
        let Some(symbols) = OPERATORS.get(level) else { return self.operand() };
        let depth = self.depth;
        let mut left = self.expression(level + 1)?;
        while let Some(symbol) = self.eat(symbols) {
            self.descend()?;
            let right = self.expression(level + 1)?;
            left = match symbol {
                "=" | "<-" => left.assign(right),
                ".=" | "+=" | "<<" => left.clone().assign(left.binary("+", right)),
                "?" => left.binary("&&", right),
                ":" => left.binary("||", right),
                _ => left.binary(symbol, right),
            };
        }
        self.depth = depth;
        Ok(left)
    }

    fn operand(&mut self) -> Step<Node> {
        let depth = self.depth;
        self.descend()?;
        let mut node = match self.next() {
            Some(Token::MarkedText(value)) => value.clone(),
            Some(Token::Symbol("!") | Token::Word("not")) => Node::Not(self.operand()?.into()),
            Some(Token::Word("my" | "our" | "local" | "new" | "return" | "do" | "eval"))
                if self.language != Language::Ruby && !self.follows_call() =>
            {
                self.operand()?
            }
            Some(Token::Word("sub" | "function" | "def")) => self.function()?,
            Some(Token::Word("true" | "TRUE")) => Node::Truth(true),
            Some(Token::Word("false" | "FALSE")) => Node::Truth(false),
            Some(Token::Word(word)) if !is_keyword(word) => {
                self.called(Node::Name((*word).into()), word)?
            }
            Some(Token::Group('(', tokens)) => {
                match <[Node; 1]>::try_from(self.inside(tokens).arguments()?) {
                    Ok([only]) => only,
                    Err(several) => Node::List(several),
                }
            }
            Some(Token::Group('[', tokens)) => Node::List(self.inside(tokens).arguments()?),
            Some(Token::Group(_, tokens)) => self.inside(tokens).block()?,
            _ => Node::unknown(),
        };
        let access = if self.language == Language::Ruby { ". &. ::" } else { "-> :: $" };
        loop {
            if let Some(key) = self.eat_group('[') {
                node = node.index(key.block()?);
            } else if let [_, Token::Word(name), ..] = self.tokens
                && self.eat(access).is_some()
            {
                self.next();
                node = self.called(node.member(name), name)?;
            } else {
                self.depth = depth;
                return Ok(node);
            }
            self.descend()?;
        }
    }

    /// Whether a word that may be a mere prefix is given an argument, as in `eval "…"`.
    fn follows_call(&self) -> bool {
        matches!(
            self.tokens.first(),
            Some(Token::Group('(', _) | Token::MarkedText(Node::Template(_) | Node::Text(_)))
        )
    }

    /// `callee` with the arguments that follow, in brackets or not.
    fn called(&mut self, callee: Node, name: &str) -> Step<Node> {
        let is_method = matches!(callee, Node::Member(..)) && name.starts_with(char::is_lowercase);
        let takes_bare = name.starts_with(char::is_lowercase) && self.language != Language::R;
        let mut arguments = match self.eat_group('(') {
            Some(inside) => Some(inside.arguments()?),
            None if takes_bare && self.starts_operand(name) => Some(self.bare_arguments()?),
            None if self.language == Language::Perl && perl::takes_topic(name) => {
                Some(vec![Node::Name("$_".into())])
            }
            None => (is_method && self.language == Language::Ruby).then(Vec::new),
        };
        if self.language == Language::Ruby
            && let Some(mut block) = self.eat_group('{')
        {
            let mut parameters = Vec::new();
            if block.eat("|").is_some() {
                while let Some(Token::Word(name)) = block.next() {
                    parameters.push((Node::Name((*name).into()), None));
                    block.eat(",");
                }
            }
            let body = Node::Return(block.block()?.into());
            arguments.get_or_insert_default().push(Node::function(parameters, body));
        }
        Ok(match arguments {
            Some(arguments) if self.language == Language::Perl => {
                perl::call(callee, name, arguments)
            }
            Some(arguments) => callee.call(arguments),
            None => callee,
        })
    }

    fn starts_operand(&self, after: &str) -> bool {
        match self.tokens.first() {
            Some(Token::Word(word)) => !is_keyword(word),
            Some(Token::Group('{', _)) => self.language == Language::Perl,
            Some(Token::Group('[', _)) => after.starts_with("rm") || after.starts_with("remove"),
            Some(Token::MarkedText(_)) => true,
            _ => false,
        }
    }

    fn bare_arguments(&mut self) -> Step<Vec<Node>> {
        let mut arguments = vec![self.argument()?];
        while self.eat(", =>").is_some() || self.starts_operand("") {
            arguments.push(self.argument()?);
        }
        Ok(arguments)
    }

    fn arguments(mut self) -> Step<Vec<Node>> {
        let mut arguments = Vec::new();
        while !self.tokens.is_empty() {
            if self.eat(", ; =>").is_none() {
                arguments.push(self.argument()?);
            }
        }
        Ok(arguments)
    }

    fn argument(&mut self) -> Step<Node> {
        let names = if self.language == Language::R { "=" } else { ":" };
        match self.tokens {
            [Token::Word(name), Token::Symbol(symbol), rest @ ..]
                if *symbol == names || *symbol == "=>" =>
            {
                self.tokens = rest;
                Ok(Node::Named((*name).into(), self.expression(1)?.into()))
            }
            _ => self.expression(1),
        }
    }

    fn function(&mut self) -> Step<Node> {
        let name =
            if let Some(Token::Word(name)) = self.tokens.first() { Some(*name) } else { None };
        name.map(|_| self.next());
        let parameters = match self.eat_group('(') {
            Some(list) => list.arguments()?,
            None => vec![Node::Spread(Node::Name("$_".into()).into())],
        };
        let parameters = parameters.into_iter().map(|parameter| match parameter {
            Node::Assign(target, default) => (*target, Some(*default)),
            target => (target, None),
        });
        let function = Node::function(parameters.collect(), Node::Return(self.body()?.into()));
        Ok(match name {
            Some(name) => Node::Block(vec![Node::Name(name.into()).assign(function)]),
            None => function,
        })
    }
}

fn guarded(keyword: &str, test: Node, body: Node) -> Node {
    let test = match keyword {
        "unless" | "until" => Node::Not(test.into()),
        // Perl's `while (<FILE>)` sets its topic.
        "while" => Node::Name("$_".into()).assign(test),
        _ => test,
    };
    // So much is passed over that no test is taken as decided.
    Node::Branch(vec![(Node::Undecided(test.into()), body)])
}

/// A list with the items of the lists in it.
pub(crate) fn flat(list: Node) -> Node {
    let items = if let Node::List(items) = list { items } else { vec![list] };
    Node::List(items.into_iter().map(|item| Node::Spread(item.into())).collect())
}
