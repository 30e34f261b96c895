//! The syntax tree of a bash script.

use std::cell::OnceCell;
use std::rc::Rc;

use super::ParseError;

/// A range of bytes in the source. Inside backticks and here-documents it is that of the whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// Commands separated by `;`, `&` or new lines.
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub chains: Vec<Chain>,
}

/// Pipelines joined by `&&` and `||`.
#[derive(Clone, Debug)]
pub struct Chain {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    And,
    Or,
}

/// A leading `time` is dropped. A bare `time` or `!` has no commands.
#[derive(Clone, Debug)]
pub struct Pipeline {
    pub negated: bool,
    pub commands: Vec<Command>,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum CommandKind {
    Simple(Simple),
    Group(Script),
    Subshell(Script),
    /// Each branch is a condition and a body.
    If {
        branches: Vec<(Script, Script)>,
        otherwise: Option<Script>,
    },
    While {
        until: bool,
        condition: Script,
        body: Script,
    },
    /// Also `select`. Without `in`, the words are the positional parameters.
    For {
        variable: String,
        words: Option<Vec<Word>>,
        body: Script,
    },
    ArithmeticFor {
        header: Word,
        body: Script,
    },
    Case {
        subject: Word,
        arms: Vec<Arm>,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    /// `[[ … ]]`: its operands and named operators, in order.
    Test(Vec<Word>),
    Arithmetic(Word),
    Coprocess(Box<Command>),
}

#[derive(Clone, Debug, Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    /// The `NAME=value` arguments of `export`, `local` and their kin, which are not split.
    pub declared: Vec<Assignment>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    pub append: bool,
    pub value: Assigned,
}

#[derive(Clone, Debug)]
pub enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: Script,
    /// Ended by `;&` or `;;&`.
    pub falls_through: bool,
}

#[derive(Clone, Debug)]
pub struct Redirect {
    /// The descriptor written in front of the operator. `{name}` counts as 10.
    pub descriptor: Option<u32>,
    pub kind: RedirectKind,
    /// A here-document's body follows its line, so it is filled in late.
    pub(super) operand: Rc<OnceCell<Word>>,
}

impl Redirect {
    /// The file or descriptor, or the text of a here-document or here-string.
    pub fn operand(&self) -> &Word {
        self.operand.get_or_init(Word::default)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedirectKind {
    Read,
    Write,
    Append,
    ReadWrite,
    /// `&>`
    WriteBoth,
    /// `&>>`
    AppendBoth,
    /// `<&`
    DuplicateInput,
    /// `>&`
    DuplicateOutput,
    HereDocument,
    HereString,
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    pub parts: Vec<Part>,
    pub span: Span,
}

impl Word {
    /// The word without its quotes, if nothing in it is substituted.
    pub fn literal(&self) -> Option<String> {
        literal(&self.parts)
    }
}

fn literal(parts: &[Part]) -> Option<String> {
    let text = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
        Part::DoubleQuoted(parts) => literal(parts),
        _ => None,
    };
    parts.iter().map(text).collect()
}

#[derive(Clone, Debug)]
pub enum Part {
    /// Unquoted text, in which braces, a tilde and globs are live.
    Bare(String),
    Quoted(String),
    DoubleQuoted(Vec<Part>),
    Parameter(Rc<Parameter>),
    /// `$(…)` or backticks.
    Command(Rc<Script>),
    /// `<(…)`, or with `writes`, `>(…)`.
    Process {
        writes: bool,
        script: Rc<Script>,
    },
    Arithmetic(Word),
    /// Text that bash parses only when it gets there, and that does not parse.
    Malformed(ParseError),
}

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: String,
    /// `${#name}`
    pub length: bool,
    /// `${!name}`
    pub indirect: bool,
    pub index: Option<Word>,
    /// As written: `:-`, `##`, `/` and so on. Empty if there is none.
    pub operator: &'static str,
    pub operand: Word,
}
