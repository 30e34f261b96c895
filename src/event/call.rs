//! A tool call, and how it ended.

use serde_json::{Value, json};

/// The names by which configs and examples speak of tools and their arguments, on any host.
pub mod names {
    pub(crate) const SHELL: &str = "terminal";
    pub const COMMAND: &str = "command";
    pub(crate) const READ_FILE: &str = "read_file";
    pub const PATH: &str = "path";
    /// The tool with which a model gives its final answer. The bridge offers it.
    pub(crate) const RESPOND: &str = "respond";
    pub(crate) const MESSAGE: &str = "message";
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    pub name: String,
    /// As the model wrote it: not coerced, and not necessarily an object.
    pub input: Value,
    pub role: Role,
    pub alias: Option<Alias>,
}

/// How configs speak of a tool that its host calls otherwise.
#[derive(Clone, Copy, Debug)]
pub struct Alias {
    pub name: &'static str,
    /// An argument's name in configs, and a name that the host has for it.
    pub arguments: &'static [(&'static str, &'static str)],
}

/// What a tool is for, whatever its host calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Runs a command. One in the background is left running.
    Shell {
        background: bool,
    },
    /// Reaches a command that was left running.
    Process,
    /// Runs code that may make further calls.
    Code,
    /// Gives the final answer.
    Respond,
    AskUser,
    Other,
}

impl ToolCall {
    /// The call that runs `command` in the terminal.
    pub fn terminal(command: &str) -> Self {
        let role = Role::Shell { background: false };
        Self {
            name: names::SHELL.into(),
            input: json!({names::COMMAND: command}),
            role,
            alias: None,
        }
    }

    /// The name that is the same on every host.
    pub(crate) fn common_name(&self) -> &str {
        self.alias.map_or(&self.name, |alias| alias.name)
    }

    /// The host's name for the tool, and the common one.
    pub(crate) fn names(&self) -> [&str; 2] {
        [&self.name, self.common_name()]
    }

    /// The host's name for the argument that configs call `name`.
    pub(crate) fn argument_name<'a>(&self, name: &'a str) -> &'a str {
        let renamed = self.alias.iter().flat_map(|alias| alias.arguments);
        let own = renamed.filter(|(common, _)| *common == name).map(|(_, own)| *own);
        own.min_by_key(|own| self.input.get(own).is_none()).unwrap_or(name)
    }

    pub(crate) fn argument(&self, name: &str) -> Option<&Value> {
        self.input.get(self.argument_name(name))
    }

    pub(crate) fn runs_a_command(&self) -> bool {
        matches!(self.role, Role::Shell { .. })
    }

    pub(crate) fn runs_in_background(&self) -> bool {
        self.role == Role::Shell { background: true }
    }

    /// Whether it may run commands without being the terminal: typed into a shell, or from code.
    pub(crate) fn runs_commands_indirectly(&self) -> bool {
        matches!(self.role, Role::Process | Role::Code)
    }

    /// Whether a `cd` in its command holds for later calls.
    pub(crate) fn moves_terminal(&self) -> bool {
        self.role == Role::Shell { background: false }
    }
}

/// A tool that the model may call.
#[derive(Debug)]
pub struct OfferedTool {
    pub name: String,
    /// The JSON Schema of its parameters.
    pub schema: Option<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// The tool ran. A command may still have exited with a failure.
    Ok,
    Error,
    /// A hook or the host stopped the call before it ran.
    Blocked,
    /// Cancelled, timed out, or something this version does not know.
    #[default]
    Interrupted,
}

/// How a tool call ended.
#[derive(Debug, Default)]
pub struct Outcome {
    pub status: Status,
    pub exit_code: Option<i64>,
    /// The tool's own result: JSON where it was JSON, else a string.
    pub result: Value,
    /// A hook stopped the call, or the host's own check of dangerous commands did.
    pub never_ran: bool,
    /// The result reports a failure, whatever the status says.
    pub admits_failure: bool,
    /// The handle of the process that the call left running.
    pub process: Option<String>,
    /// The pages that the call fetched, or returned as results. Links inside a page are neither.
    pub fetched: Vec<FetchedPage>,
    pub skill: Option<ViewedSkill>,
}

/// The end of a process that a call had left running.
#[derive(Debug)]
pub struct Exit {
    /// Its handle, as in [`Outcome::process`].
    pub process: String,
    pub code: i64,
}

/// A page, or as much of it as the model was shown.
#[derive(Debug, Default)]
pub struct FetchedPage {
    /// More than one after a redirect. None for another look at the page that the browser shows.
    pub urls: Vec<String>,
    pub text: String,
    pub in_browser: bool,
}

/// The main page of a skill, as the model was shown it.
#[derive(Debug)]
pub struct ViewedSkill {
    pub name: String,
    pub text: String,
}
