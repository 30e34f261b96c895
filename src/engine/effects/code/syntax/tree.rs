//! What is left of a program, in any language, once only the flow of its values matters.

use std::rc::Rc;

use crate::engine::value::marks::{MarkedText, UNKNOWN};

/// Statements are expressions too.
#[derive(Clone, Debug, Default)]
pub(crate) enum Node {
    #[default]
    Nothing,
    Truth(bool),
    Number(i64),
    Text(MarkedText),
    Name(String),
    /// As the target of an assignment: a variable of an enclosing function.
    Outer(String),
    /// A module or built-in, whatever the program has named its own variables.
    Library(String),
    /// Makes all of a module's names visible.
    ImportAll(String),
    Template(Vec<Node>),
    List(Vec<Node>),
    /// Keys and values. A value that is a [`Self::Spread`] has no key.
    Map(Vec<(Node, Node)>),
    Spread(Box<Node>),
    /// A keyword argument.
    Named(String, Box<Node>),
    Member(Box<Node>, String),
    Index(Box<Node>, Box<Node>),
    Call(Box<Node>, Vec<Node>),
    Binary(Operator, Box<Node>, Box<Node>),
    Not(Box<Node>),
    /// A test whose outcome is left open, even where it seems certain.
    Undecided(Box<Node>),
    /// A target, which may be a list or map of targets, and its value.
    Assign(Box<Node>, Box<Node>),
    /// Has the value of its last node.
    Block(Vec<Node>),
    /// Tests and bodies. The first body whose test holds is taken.
    Branch(Vec<(Node, Node)>),
    /// A target, the items and a body. Has the list of the body's values.
    Loop(Box<Node>, Box<Node>, Box<Node>),
    Function(Rc<Function>),
    Return(Box<Node>),
    /// Leaves the block: `break`, `continue` or an exception.
    Leave,
}

#[derive(Debug)]
pub(crate) struct Function {
    /// Targets and their defaults.
    pub parameters: Vec<(Node, Option<Node>)>,
    pub body: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    /// Also joins paths.
    Divide,
    /// Also formats text.
    Remainder,
    And,
    Or,
    Equal,
    In,
    /// Compares sizes or ages.
    Order,
    Other,
}

impl Node {
    pub(crate) fn unknown() -> Self {
        Self::Text(UNKNOWN.into())
    }

    /// A regular expression: its source can be seen, but it is not exact text.
    pub(crate) fn pattern(source: &str) -> Self {
        Self::Text(format!("{UNKNOWN}{source}"))
    }

    pub(crate) fn member(self, name: &str) -> Self {
        Self::Member(self.into(), name.into())
    }

    pub(crate) fn index(self, key: Self) -> Self {
        Self::Index(self.into(), key.into())
    }

    pub(crate) fn call(self, arguments: Vec<Self>) -> Self {
        Self::Call(self.into(), arguments)
    }

    pub(crate) fn built_in(name: &str, arguments: Vec<Self>) -> Self {
        Self::Library(name.into()).call(arguments)
    }

    pub(crate) fn assign(self, value: Self) -> Self {
        Self::Assign(self.into(), value.into())
    }

    pub(crate) fn function(parameters: Vec<(Self, Option<Self>)>, body: Self) -> Self {
        Self::Function(Rc::new(Function { parameters, body }))
    }

    pub(crate) fn choice(test: Self, then: Self, otherwise: Self) -> Self {
        Self::Branch(vec![(test, then), (Self::Truth(true), otherwise)])
    }

    /// This node, where it may or may not be reached.
    pub(crate) fn perhaps(self) -> Self {
        Self::Branch(vec![(Self::unknown(), self)])
    }

    /// This node as the body of a loop.
    pub(crate) fn for_each(self, target: Self, items: Self) -> Self {
        Self::Loop(target.into(), items.into(), self.into())
    }

    pub(crate) fn repeated(self) -> Self {
        self.for_each(Self::Nothing, Self::unknown())
    }

    pub(crate) fn number(digits: &str) -> Self {
        let digits = digits.replace('_', "");
        let number = match digits.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16),
            None => digits.parse(),
        };
        Self::Number(number.unwrap_or_default())
    }

    /// `self symbol right`, by the symbols that the languages share.
    pub(crate) fn binary(self, symbol: &str, right: Self) -> Self {
        let operator = match symbol {
            "!=" | "!==" | "is not" | "ne" => return Self::Not(self.binary("==", right).into()),
            "not in" => return Self::Not(self.binary("in", right).into()),
            "+" | "." | "|" => Operator::Add,
            "/" => Operator::Divide,
            "%" => Operator::Remainder,
            "and" | "&&" => Operator::And,
            "or" | "||" | "??" => Operator::Or,
            "==" | "===" | "is" | "eq" => Operator::Equal,
            "in" => Operator::In,
            "<" | ">" | "<=" | ">=" | "=~" | "!~" | "instanceof" => Operator::Order,
            _ => Operator::Other,
        };
        Self::Binary(operator, self.into(), right.into())
    }
}
