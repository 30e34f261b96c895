//! What a call would do, one step at a time.

use std::fmt;
use std::rc::Rc;

use super::Verb;
use crate::engine::packs::Hazard;
use crate::engine::path::{PathPattern, REMOTE_HOME};
use crate::engine::shell::ast::Span;
use crate::engine::value::Value;
use crate::engine::value::marks::Marked;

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
    pub folder: PathPattern,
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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Path(Location),
    Url(Value),
    /// An environment variable.
    Variable(String),
    /// The environment's variables whose lines match this search; all of them if it is empty.
    Environment(Value),
    /// A credential that the command with these words hands out.
    Token(Value),
    /// Whatever this command acts on. It has the variables and the input that steer it.
    Command(Value),
    /// A name or a description.
    Text(Value),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// Absolute, with links followed, unless it starts with something unknown.
    pub path: PathPattern,
    /// The same without following links.
    pub spelt: PathPattern,
    /// Everything below it is meant too.
    pub tree: bool,
    pub site: Site,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Site {
    #[default]
    Local,
    /// Another machine, or a container that lasts. Its home folder is [`REMOTE_HOME`].
    Remote(Value),
    /// Like `Remote`, but it is where the host runs the agent's terminal.
    Backend(Value),
    /// A container made for this one command.
    Throwaway(Rc<[Mount]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mount {
    pub inside: PathPattern,
    pub outside: Location,
}

impl Effect {
    /// An effect of the call as a whole, rather than of a command in it.
    pub(crate) fn of_call(verb: Verb, target: Target) -> Self {
        let (site, command, folder, span) = Default::default();
        Self { verb, target, peer: None, site, command, folder, span, script: None }
    }

    /// The same effect, on the file at this path of this machine.
    pub(crate) fn on_file(&self, path: &str) -> Self {
        Self { target: Target::Path(Location::as_written(path, Site::Local)), ..self.clone() }
    }

    /// The name of the program that does it.
    pub(crate) fn program(&self) -> Option<String> {
        self.command.first().map(Value::file_name)
    }

    pub fn location(&self) -> Option<&Location> {
        if let Target::Path(location) = &self.target { Some(location) } else { None }
    }

    /// The target, if what lies there loses its content, its place or its mode.
    pub(crate) fn changes(&self) -> Option<&Location> {
        self.location().filter(|_| match &self.verb {
            Verb::Hazard(hazard) => [Hazard::REFORMAT, Hazard::DESTROY_DATABASE].contains(hazard),
            verb => verb.writes() || matches!(verb, Verb::Delete | Verb::Move | Verb::Chmod),
        })
    }

    pub(crate) fn is_git_discard(&self) -> bool {
        [Hazard::DISCARD_WORK, Hazard::DISCARD_COMMITS].map(Verb::from).contains(&self.verb)
    }

    /// The target, if it is one exactly known path on this machine.
    pub fn local_path(&self) -> Option<&str> {
        self.location().and_then(Location::local_path)
    }
}

impl Location {
    pub fn local_path(&self) -> Option<&str> {
        self.path.exact().filter(|_| self.site == Site::Local)
    }

    pub(super) fn new(path: &str, spelt: &str, site: Site) -> Self {
        let (path, spelt) = (PathPattern::from_marked(path), PathPattern::from_marked(spelt));
        Self { path, spelt, tree: false, site }
    }

    /// The location that `change` makes of both its paths.
    pub(super) fn map(&self, change: impl Fn(&str) -> String) -> Self {
        let (path, spelt) = (change(self.path.marked()), change(self.spelt.marked()));
        Self { tree: self.tree, ..Self::new(&path, &spelt, self.site.clone()) }
    }

    /// `path` on a machine where no link can be followed.
    pub(super) fn as_written(path: &str, site: Site) -> Self {
        Self::new(path, path, site)
    }

    /// The folder that it takes away or empties, if it does that and is sure to.
    pub(crate) fn swept(&self) -> Option<PathPattern> {
        self.path.swept(self.tree)
    }
}

/// Each takes marked text.
impl Target {
    pub(super) fn url(url: &str) -> Self {
        Self::Url(Value::from_marked(url))
    }

    pub(super) fn variable(name: &str) -> Self {
        Self::Variable(name.shown())
    }

    pub(super) fn environment(search: &str) -> Self {
        Self::Environment(Value::from_marked(search))
    }

    pub(super) fn token(command: &str) -> Self {
        Self::Token(Value::from_marked(command))
    }

    pub(super) fn text(text: &str) -> Self {
        Self::Text(Value::from_marked(text))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.to_string();
        let path = if path.starts_with(REMOTE_HOME) { &path[1..] } else { &path };
        match &self.site {
            Site::Local => write!(f, "{path}"),
            Site::Remote(name) | Site::Backend(name) => write!(f, "{name}:{path}"),
            Site::Throwaway(_) => write!(f, "container:{path}"),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(location) => location.fmt(f),
            Self::Variable(name) => write!(f, "${name}"),
            Self::Environment(search) if search.size() == 0 => write!(f, "the environment"),
            Self::Environment(search) => write!(f, "the variables that match {search}"),
            Self::Token(command) => write!(f, "the credential from `{command}`"),
            Self::Url(text) | Self::Command(text) | Self::Text(text) => text.fmt(f),
        }
    }
}
