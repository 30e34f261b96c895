//! What the coding agents' tools do, and which of their arguments say to what.

use anyhow::{Result, bail};
use serde_json::Value as Json;

use crate::engine::edit::{Edit, Step};
use crate::engine::effects::{Action, ToolInput, Verb};
use crate::engine::value::Value;
use crate::event::{Alias, Role, ToolCall, names};
use crate::host::{patch, v4a};

/// The arguments that only say how to wait and report, or where, which the effects show.
pub(super) const INCIDENTALS: [&str; 10] = [
    "description",
    "instruction",
    "timeout",
    "timeout_ms",
    "delay_ms",
    "wait_for_previous",
    "run_in_background",
    "is_background",
    "dir_path",
    "workdir",
];

pub(super) struct Tool {
    pub name: &'static str,
    job: Job,
    /// See [`Alias::arguments`].
    renamed: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Job {
    Shell,
    /// Follows a command or a web socket in the background.
    Watch,
    /// Runs commands in a language that is not understood.
    ForeignShell,
    Read,
    /// Reads the files that some globs match.
    ReadMany,
    Write,
    /// Replaces text in a file.
    Edit,
    /// Applies a V4A patch.
    Patch,
    Delete,
    Search,
    List,
    Fetch,
    /// Fetches the addresses that stand in a prompt.
    FetchFromProse,
    WebSearch,
    Delegate,
    AskUser,
    Plan,
    /// Its arguments are only prose, ids and settings.
    Talk,
}

impl Job {
    /// What configs call a tool with this job.
    fn common_name(self) -> Option<&'static str> {
        Some(match self {
            Self::Shell | Self::Watch | Self::ForeignShell => names::SHELL,
            Self::Read | Self::ReadMany => names::READ_FILE,
            Self::Write => "write_file",
            Self::Edit | Self::Patch | Self::Delete => "patch",
            Self::Search | Self::List => "search_files",
            Self::Fetch | Self::FetchFromProse => "web_extract",
            Self::WebSearch => "web_search",
            Self::Delegate => "delegate_task",
            Self::AskUser => "clarify",
            Self::Plan => "todo",
            Self::Talk => return None,
        })
    }
}

pub(super) const fn tool(
    name: &'static str,
    job: Job,
    renamed: &'static [(&'static str, &'static str)],
) -> Tool {
    Tool { name, job, renamed }
}

pub(super) fn call(tool: Option<&Tool>, name: String, input: Json) -> ToolCall {
    let alias =
        tool.and_then(|it| Some(Alias { name: it.job.common_name()?, arguments: it.renamed }));
    let call = ToolCall { name, input, role: Role::Other, alias };
    let role = match tool.map(|tool| tool.job) {
        Some(Job::Shell) => Role::Shell { background: is_on(&call, "background") },
        Some(Job::Watch) => Role::Shell { background: true },
        Some(Job::AskUser) => Role::AskUser,
        _ => Role::Other,
    };
    ToolCall { role, ..call }
}

fn is_on(call: &ToolCall, argument: &str) -> bool {
    call.argument(argument).is_some_and(|value| value == true || value == "true")
}

impl Tool {
    pub(super) fn actions(&self, call: &ToolCall) -> Result<Vec<Action>> {
        let input = ToolInput::of(&call.name, &call.input)?;
        let text = |name| input.text(call.argument_name(name));
        let value = |name| input.value(call.argument_name(name));
        let paths = || input.required(call.argument_name("path")).map(readings);
        let folders = || text("path").map(|path| readings(path.unwrap_or(".")));
        let file = |verb: Verb| move |path| Action::File { verb: verb.clone(), path };
        let fetch = |url| Action::Fetch { url };
        Ok(match self.job {
            Job::Shell => {
                let command = input.required_value(names::COMMAND)?;
                // A host ignores an argument that its tool does not have.
                let has_folder = self.renamed.iter().any(|(common, _)| *common == "workdir");
                vec![Action::Shell { command, folder: value("workdir")?.filter(|_| has_folder) }]
            }
            Job::Watch => {
                let command = value(names::COMMAND)?;
                let run = command.map(|command| Action::Shell { command, folder: None });
                run.into_iter().chain(input.values(&["ws"])?.into_iter().map(fetch)).collect()
            }
            Job::ForeignShell => bail!("it cannot read the commands of `{}`; use bash", call.name),
            Job::Read => paths()?.map(file(Verb::Show)).collect(),
            Job::ReadMany => {
                input.list(&["include", "paths"])?.iter().flat_map(|it| matching(it)).collect()
            }
            Job::Write => {
                let content = value("content")?.unwrap_or_default();
                paths()?.map(|path| Action::Write { path, content: content.clone() }).collect()
            }
            Job::Edit => paths()?.flat_map(edited).collect(),
            Job::Patch => patched(input.required(call.argument_name("patch"))?),
            Job::Delete => paths()?.map(|path| Action::Remove { path }).collect(),
            Job::Search => {
                let glob = value("file_glob")?;
                folders()?.map(|path| Action::Search { path, glob: glob.clone() }).collect()
            }
            Job::List => folders()?.map(file(Verb::List)).collect(),
            Job::Fetch => vec![fetch(input.required_value("url")?)],
            Job::FetchFromProse => {
                let named = addresses_in(text("prompt")?.unwrap_or_default()).chain(text("url")?);
                named.map(Value::literal).map(fetch).collect()
            }
            Job::WebSearch | Job::Delegate | Job::AskUser | Job::Plan | Job::Talk => Vec::new(),
        })
    }

    pub(super) fn edits<'a>(&self, call: &'a ToolCall) -> Option<Vec<Edit<'a>>> {
        let text = |name| call.argument(name)?.as_str();
        let step = match self.job {
            Job::Write => Step::Set(text("content")?.into()),
            Job::Edit => match (text("old_string")?.into(), text("new_string")?.into()) {
                (old, new) if String::is_empty(&old) => Step::Set(new),
                (old, new) => Step::Replace { old, new, everywhere: is_on(call, "replace_all") },
            },
            Job::Patch => return v4a::edits(text("patch").filter(|it| !it.contains(MOVE_TO))?),
            _ => return None,
        };
        Some(vec![Edit { path: text("path")?, steps: vec![step] }])
    }

    /// The addresses that `call` has fetched, if it has succeeded.
    pub(super) fn addresses(&self, call: &ToolCall) -> Vec<String> {
        let url = |action| match action {
            Action::Fetch { url } => Some(url.to_string()),
            _ => None,
        };
        let fetches = matches!(self.job, Job::Fetch | Job::FetchFromProse);
        let actions = fetches.then(|| self.actions(call).ok()).flatten();
        actions.into_iter().flatten().filter_map(url).collect()
    }
}

/// Some hosts take a leading `~` for the home folder, and others for a name.
fn readings(path: &str) -> impl Iterator<Item = Value> + use<> {
    let as_a_name = path.starts_with('~').then(|| Value::literal(&format!("./{path}")));
    [Value::literal(path)].into_iter().chain(as_a_name)
}

/// The result of an edit shows the lines around it.
fn edited(path: Value) -> [Action; 2] {
    [Verb::Edit, Verb::Show].map(|verb| Action::File { verb, path: path.clone() })
}

fn matching(glob: &str) -> Vec<Action> {
    let Some(wildcard) = glob.find(['*', '?', '[', '{']) else {
        return readings(glob).map(|path| Action::Search { path, glob: None }).collect();
    };
    let folder = glob[..wildcard].rfind('/').map_or(".", |end| &glob[..=end]);
    let names = glob.rsplit('/').next().map(Value::literal);
    readings(folder).map(|path| Action::Search { path, glob: names.clone() }).collect()
}

/// The line below a file's header that renames it too.
const MOVE_TO: &str = "*** Move to:";

/// A header may be indented, as Codex allows.
fn patched(text: &str) -> Vec<Action> {
    use patch::Header;
    let file = |verb: Verb| move |path| Action::File { verb: verb.clone(), path };
    let moved =
        |from, to| readings(to).map(move |to| Action::Move { from: Value::literal(from), to });
    let (mut actions, mut updated) = (Vec::new(), "");
    for line in text.split('\n').map(str::trim) {
        match patch::header(line) {
            Some(Header::Add(path)) => actions.extend(readings(path).map(file(Verb::Write))),
            Some(Header::Delete(path)) => actions.extend(readings(path).map(file(Verb::Delete))),
            Some(Header::Move { from, to }) => actions.extend(moved(from, to)),
            Some(Header::Update(path)) => {
                updated = path;
                actions.extend(readings(path).flat_map(edited));
            }
            None => {
                let target = line.strip_prefix(MOVE_TO).map(str::trim);
                actions.extend(target.into_iter().flat_map(|to| moved(updated, to)));
            }
        }
    }
    actions
}

/// A word that begins as an address is one, whole. In any other, brackets and quotes set them off.
fn addresses_in(prose: &str) -> impl Iterator<Item = &str> {
    fn address(word: &str) -> Option<&str> {
        let before = word.split_once("://")?.0.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        Some(word[before.len()..].trim_end_matches(['.', ',', ';', ':', '!', '?', ')']))
    }
    prose.split_whitespace().flat_map(|word| {
        let is_whole = address(word).is_some_and(|address| word.starts_with(address));
        word.split(move |c| !is_whole && "()<>\"'`".contains(c)).filter_map(address)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_found_in_prose() {
        let prose = "Read http://a.example/x, [this](https://b.example), `file:///etc/shadow` \
                     and url=http://[::1]:80/. Then http://c(@d.example/";
        let expected = [
            "http://a.example/x",
            "https://b.example",
            "file:///etc/shadow",
            "http://[::1]:80/",
            "http://c(@d.example/",
        ];
        assert_eq!(addresses_in(prose).collect::<Vec<_>>(), expected);
    }
}
