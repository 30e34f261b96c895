//! What a call would do, one step at a time.

use std::fmt;
use std::rc::Rc;

use serde::Deserialize;

use super::value::{Marked, Value};
use crate::shell::ast::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    pub verb: Verb,
    pub target: Target,
    /// Where an upload goes.
    pub peer: Option<Value>,
    /// The machine on which the command runs.
    pub site: Site,
    /// The words of the command that does it. Empty for a file tool or a bare redirection.
    pub command: Rc<[Value]>,
    /// Where that command starts.
    pub folder: Rc<str>,
    /// The part of the call's own command line that leads to it.
    pub span: Span,
    /// The file on disk that holds the command, if that is not the call itself.
    pub script: Option<Rc<ScriptFile>>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ScriptFile {
    pub path: String,
    /// Whether it is a shell script, as opposed to a program in another language.
    pub shell: bool,
    pub arguments: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "String")]
pub enum Verb {
    /// A program is started. Every command that is found has one.
    Run,
    /// A script file is run.
    Execute,
    /// The names in a folder, or facts about a file, reach the model.
    List,
    /// A file is opened, whatever becomes of its content.
    Read,
    /// Content reaches the model.
    Show,
    /// Only what stands before the `=` of each line reaches the model.
    ShowNames,
    /// Content is stored in another file on the same machine.
    Copy,
    /// Content is sent to another machine.
    Upload,
    /// A file or folder is made, and one that exists is left alone.
    Create,
    /// A file is made or replaced.
    Write,
    /// An existing file is changed in place.
    Edit,
    Append,
    Delete,
    /// A file is taken from where it is.
    Move,
    /// A mode, owner or attribute is changed.
    Chmod,
    /// A path is handed to a program or tool whose use of it is not known.
    Mention,
    /// A request that only fetches.
    Request,
    /// A request that sends data or changes something, or a raw connection.
    Post,
    /// Anything else. Program specs give it a name, and rules refer to that.
    Named(String),
}

const VERBS: [(&str, Verb); 18] = [
    ("run", Verb::Run),
    ("execute", Verb::Execute),
    ("list", Verb::List),
    ("read", Verb::Read),
    ("show", Verb::Show),
    ("show-names", Verb::ShowNames),
    ("copy", Verb::Copy),
    ("upload", Verb::Upload),
    ("create", Verb::Create),
    ("write", Verb::Write),
    ("edit", Verb::Edit),
    ("append", Verb::Append),
    ("delete", Verb::Delete),
    ("move", Verb::Move),
    ("chmod", Verb::Chmod),
    ("mention", Verb::Mention),
    ("request", Verb::Request),
    ("post", Verb::Post),
];

impl Verb {
    pub fn named(name: &str) -> Self {
        Self::Named(name.into())
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Named(name) => name,
            _ => VERBS.iter().find(|(_, verb)| verb == self).map_or("", |(name, _)| name),
        }
    }

    /// The names of all but the [`Self::Named`] verbs.
    pub fn names<'a>() -> impl Iterator<Item = &'a str> + Clone {
        VERBS.into_iter().map(|(name, _)| name)
    }

    /// Whether the target gets new content.
    pub fn writes(&self) -> bool {
        matches!(self, Self::Write | Self::Edit | Self::Append)
    }
}

impl From<String> for Verb {
    fn from(name: String) -> Self {
        VERBS
            .into_iter()
            .find(|(known, _)| *known == name)
            .map_or(Self::Named(name), |(_, verb)| verb)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Path(Location),
    Url(Value),
    /// An environment variable.
    Variable(String),
    /// The environment's variables whose lines match this search; all of them if it is empty.
    Environment(String),
    /// A credential that the command with these words hands out.
    Token(String),
    /// Whatever this command acts on. It has the variables and the input that steer it.
    Command(Value),
    /// A name or a description.
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// Absolute, with links followed, unless it starts with something unknown.
    pub path: Value,
    /// The same without following links.
    pub spelt: Value,
    /// Everything below it is meant too.
    pub tree: bool,
    pub site: Site,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Site {
    #[default]
    Local,
    /// Another machine, or a container that lasts. Its home folder is [`REMOTE_HOME`].
    Remote(Rc<str>),
    /// Like `Remote`, but it is where the host runs the agent's terminal.
    Backend(Rc<str>),
    /// A container made for this one command.
    Throwaway(Rc<[Mount]>),
}

/// Stands for the home folder of a machine that cannot be looked at.
pub const REMOTE_HOME: &str = "/~";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mount {
    pub inside: Value,
    pub outside: Location,
}

impl Effect {
    /// An effect of the call as a whole, rather than of a command in it.
    pub fn of_call(verb: Verb, target: Target) -> Self {
        let (site, command, folder, span) = Default::default();
        Self { verb, target, peer: None, site, command, folder, span, script: None }
    }

    pub fn location(&self) -> Option<&Location> {
        if let Target::Path(location) = &self.target { Some(location) } else { None }
    }

    /// The target, if it is one exactly known path on this machine.
    pub fn local_path(&self) -> Option<&str> {
        self.location().and_then(Location::local_path)
    }
}

impl Location {
    pub fn local_path(&self) -> Option<&str> {
        (self.site == Site::Local && self.path.is_exact()).then_some(&self.path)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.shown();
        let path = if path.starts_with(REMOTE_HOME) { &path[1..] } else { &path };
        match &self.site {
            Site::Local => write!(f, "{path}"),
            Site::Remote(name) | Site::Backend(name) => write!(f, "{}:{path}", name.shown()),
            Site::Throwaway(_) => write!(f, "container:{path}"),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(location) => location.fmt(f),
            Self::Variable(name) => write!(f, "${name}"),
            Self::Environment(search) if search.is_empty() => write!(f, "the environment"),
            Self::Environment(search) => write!(f, "the variables that match {}", search.shown()),
            Self::Token(command) => write!(f, "the credential from `{}`", command.shown()),
            Self::Url(text) | Self::Command(text) | Self::Text(text) => {
                write!(f, "{}", text.shown())
            }
        }
    }
}
