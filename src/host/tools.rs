//! Hermes's tools, and which of their arguments carry a command, code, a path or an address.

use std::borrow::Cow;
use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};

use super::patch::{self, Header};
use crate::effects::value::unmarked;
use crate::effects::{Action, Language, Verb};
use crate::home::Home;
use crate::hook::{Outcome, ToolCall};

/// Tools whose arguments are only prose, ids and settings.
const PROSE_TOOLS: [&str; 16] = [
    "clarify",
    "delegate_task",
    "discord",
    "discord_admin",
    "memory",
    "respond",
    "session_search",
    "skills_list",
    "todo",
    "todo_list",
    "tool_describe",
    "tool_search",
    "web_search",
    "x_search",
    "kanban_comment",
    "browser_press",
];

const INCIDENTALS: [&str; 6] =
    ["timeout", "background", "pty", "notify_on_complete", "watch_patterns", "workdir"];

/// The call that runs `command` in the terminal.
pub fn terminal(command: &str) -> ToolCall {
    ToolCall { name: "terminal".into(), input: serde_json::json!({"command": command}) }
}

/// What `call` asks for. An argument of the wrong type is an error.
pub fn actions(call: &ToolCall, home: &Home) -> Result<Vec<Action>> {
    let input = Input::of(call)?;
    let file = |verb: Verb| move |path| Action::File { verb: verb.clone(), path };
    let hermes = |folder: &str, path: &str| match path.starts_with(['/', '~']) {
        true => path.to_owned(),
        false => format!("{}/{folder}/{path}", home.hermes.display()),
    };
    Ok(match call.name.as_str() {
        "terminal" => vec![Action::Shell {
            command: input.required("command")?,
            folder: input.text("workdir")?,
        }],
        "execute_code" => {
            vec![Action::Code { language: Language::Python, source: input.required("code")? }]
        }
        "process" | "process_manage" => {
            let (process, data) = (
                input.text("session_id")?.unwrap_or_default(),
                input.text("data")?.unwrap_or_default(),
            );
            match input.text("action")?.as_deref() {
                Some("write") => vec![Action::Type { process, text: data.replace('\r', "\n") }],
                Some("submit") => {
                    vec![Action::Type { process, text: data.replace('\r', "\n") + "\n" }]
                }
                _ => Vec::new(),
            }
        }
        "cronjob" | "cronjob_manage" => {
            let folder = input.text("workdir")?;
            let schedule = |script: String| Action::Schedule {
                language: (!script.ends_with(".sh") && !script.ends_with(".bash"))
                    .then_some(Language::Python),
                path: hermes("scripts", &script),
                folder,
            };
            // Hermes takes only a path here, but a model may well pass the script's text.
            let inline = input.text("script")?.filter(|script| script.contains([' ', '\n']));
            let inline = inline.map(|command| Action::Shell { command, folder: None });
            input.text("script")?.map(schedule).into_iter().chain(inline).collect()
        }
        "read_file" => vec![Action::File { verb: Verb::Show, path: input.required("path")? }],
        "write_file" => {
            vec![Action::Write {
                path: input.required("path")?,
                content: input.text("content")?.unwrap_or_default(),
            }]
        }
        "patch" => patch_actions(&input)?,
        "search_files" if matches!(input.text("target")?.as_deref(), Some("files" | "find")) => {
            vec![file(Verb::List)(input.text("path")?.unwrap_or_else(|| ".".into()))]
        }
        "search_files" => vec![Action::Search {
            path: input.text("path")?.unwrap_or_else(|| ".".into()),
            glob: input.text("file_glob")?,
        }],
        "web_extract" => {
            input.list(&["urls"])?.into_iter().map(|url| Action::Fetch { url }).collect()
        }
        "browser_navigate" => vec![Action::Fetch { url: input.required("url")? }],
        "browser_console" => input.text("expression")?.map(browser_script).into_iter().collect(),
        "browser_cdp" => {
            let parameter = |name| {
                Some(unmarked(input.fields.get("params")?.get(name)?.as_str()?).into_owned())
            };
            let files = input.fields.get("params").and_then(|params| params.get("files"));
            let files = files.map(strings).unwrap_or_default().into_iter().map(file(Verb::Upload));
            let scripts = ["expression", "source", "functionDeclaration"]
                .into_iter()
                .filter_map(parameter)
                .map(browser_script);
            parameter("url")
                .map(|url| Action::Fetch { url })
                .into_iter()
                .chain(scripts)
                .chain(files)
                .collect()
        }
        "vision_analyze" | "video_analyze" | "image_generate" | "video_generate"
        | "xai_video_edit" | "xai_video_extend" | "kanban_attach_url" => {
            let sources =
                input.list(&["image_url", "video_url", "reference_image_urls", "url"])?.into_iter();
            let upload = file(Verb::Upload);
            sources
                .map(|url| {
                    if url.contains("://") || url.starts_with("data:") {
                        Action::Fetch { url }
                    } else {
                        upload(url)
                    }
                })
                .collect()
        }
        "text_to_speech" => input.text("output_path")?.map(file(Verb::Write)).into_iter().collect(),
        "skill_view" | "skill_manage" => {
            let name = input.text("name")?.unwrap_or_default();
            let path = input.text("file_path")?.unwrap_or_else(|| "SKILL.md".into());
            let path = if path.starts_with(['/', '~']) { path } else { format!("{name}/{path}") };
            vec![Action::File {
                verb: if call.name == "skill_view" { Verb::Show } else { Verb::Write },
                path: hermes("skills", &path),
            }]
        }
        "project_create" | "kanban_create" => {
            input.list(&["path", "workspace_path"])?.into_iter().map(file(Verb::Create)).collect()
        }
        "kanban_complete" | "yb_send_dm" => {
            input.list(&["artifacts", "media_files"])?.into_iter().map(file(Verb::Upload)).collect()
        }
        // The bridge asks this for each file that a reply attaches.
        "reply_attachment" => {
            vec![Action::File { verb: Verb::Upload, path: input.required("path")? }]
        }
        name if PROSE_TOOLS.contains(&name) => Vec::new(),
        _ => strings(&call.input).into_iter().map(|text| Action::Mention { text }).collect(),
    })
}

fn browser_script(source: String) -> Action {
    Action::Code { language: Language::JavaScript, source }
}

/// Both forms are read whatever `mode` says. The diff in the result shows the lines around each edit.
fn patch_actions(input: &Input) -> Result<Vec<Action>> {
    let edit = |path: &str| {
        [Verb::Edit, Verb::Show].map(|verb| Action::File { verb, path: path.into() }).to_vec()
    };
    let mut actions = input.text("path")?.map(|path| edit(&path)).unwrap_or_default();
    for header in patch::headers(&input.text("patch")?.unwrap_or_default()) {
        actions.extend(match header {
            Header::Update(path) => edit(path),
            Header::Add(path) => vec![Action::File { verb: Verb::Write, path: path.into() }],
            Header::Delete(path) => [Verb::Delete, Verb::Show]
                .map(|verb| Action::File { verb, path: path.into() })
                .to_vec(),
            Header::Move { from, to } => vec![Action::Move { from: from.into(), to: to.into() }],
        });
    }
    Ok(actions)
}

/// Every string in `value`, at any depth.
pub fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![unmarked(text).into()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// A call's arguments, which Hermes has not yet coerced.
pub struct Input<'a> {
    tool: &'a str,
    fields: Cow<'a, Map<String, Value>>,
}

impl<'a> Input<'a> {
    pub fn of(call: &'a ToolCall) -> Result<Self> {
        let fields = match &call.input {
            Value::Object(fields) => Cow::Borrowed(fields),
            Value::Null => Cow::default(),
            _ => bail!("the arguments of `{}` must be an object", call.name),
        };
        Ok(Self { tool: &call.name, fields })
    }

    /// Null and the empty string count as absent.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        match self.fields.get(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok((!text.is_empty()).then(|| unmarked(text).into())),
            Some(_) => bail!("the argument `{name}` of `{}` must be a string", self.tool),
        }
    }

    fn required(&self, name: &str) -> Result<String> {
        let present = self.fields.get(name).is_some_and(|value| !value.is_null());
        let text = self.text(name)?.unwrap_or_default();
        present
            .then_some(text)
            .with_context(|| format!("the argument `{name}` of `{}` is missing", self.tool))
    }

    /// The items of list arguments, each of which may also be one item or JSON text.
    pub fn list(&self, names: &[&str]) -> Result<Vec<String>> {
        let mut items = Vec::new();
        for (name, value) in names.iter().filter_map(|name| Some((name, self.fields.get(*name)?))) {
            let unpacked = value
                .as_str()
                .filter(|text| text.trim_start().starts_with(['[', '{']))
                .and_then(|text| serde_json::from_str(text).ok());
            let value: &Value = unpacked.as_ref().unwrap_or(value);
            for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                match item {
                    Value::Null => {}
                    Value::String(_) => items.extend(strings(item)),
                    Value::Object(fields) => items.extend(
                        ["url", "href", "path"]
                            .iter()
                            .filter_map(|key| fields.get(*key))
                            .flat_map(strings),
                    ),
                    _ => {
                        bail!("the argument `{name}` of `{}` must be a list of strings", self.tool)
                    }
                }
            }
        }
        items.retain(|item| !item.is_empty());
        Ok(items)
    }
}

/// The call's arguments without spacing, and without those that only say how to wait and report.
pub fn substance(call: &ToolCall) -> Value {
    let mut input = call.input.clone();
    if let Some(fields) = input.as_object_mut() {
        fields.retain(|name, value| !value.is_null() && !INCIDENTALS.contains(&name.as_str()));
        if let Some(Value::String(command)) = fields.get_mut("command") {
            *command = command
                .split([' ', '\t'])
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join(" ");
        }
    }
    input
}

/// Whether the call makes further calls that name only its task.
pub fn makes_calls(call: &ToolCall) -> bool {
    call.name == "execute_code"
}

/// Whether the call's command is left running, to be reached through the process tool.
pub fn runs_in_background(call: &ToolCall) -> bool {
    call.input.get("background").is_some_and(|value| match value {
        Value::String(text) => text.trim().eq_ignore_ascii_case("true"),
        other => !matches!(other, Value::Null | Value::Bool(false)) && *other != 0,
    })
}

/// Whether a `cd` in the call's command holds for later calls.
pub fn moves_terminal(call: &ToolCall) -> bool {
    call.name == "terminal" && !runs_in_background(call)
}

/// The handle of the process that a call left running.
pub fn process_handle(outcome: &Outcome) -> Option<String> {
    Some(outcome.result.get("session_id")?.as_str()?.into())
}

/// Where the agent starts, for a Hermes process in `cwd`. A gateway service runs in its profile's
/// folder, while its agents start in the configured one, or else in the home folder.
pub fn starting_folder(cwd: PathBuf, home: &Home) -> PathBuf {
    if cwd != home.hermes && cwd != home.root().hermes {
        return cwd;
    }
    let configured = env::var_os("TERMINAL_CWD").map(|folder| home.expand(folder.as_ref()));
    configured.filter(|folder| folder.is_absolute()).unwrap_or_else(|| home.user.clone())
}

/// The terminal's back end, as Hermes tells its shell hooks.
pub fn configured_backend() -> Option<String> {
    env::var("TERMINAL_ENV").ok().filter(|name| !name.is_empty())
}
