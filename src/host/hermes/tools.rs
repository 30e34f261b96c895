//! Hermes's tools, and which of their arguments carry a command, code, a path or an address.

use anyhow::Result;
use serde_json::Value as Json;

use crate::engine::effects::{Action, Language, ToolInput, Verb, strings};
use crate::engine::text::spelling::spell_path;
use crate::engine::value::Value;
use crate::event::{Role, ToolCall};
use crate::home::Home;
use crate::host::patch::{self, Header};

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

pub(crate) fn call(name: String, input: Json) -> ToolCall {
    let background = input.get("background").is_some_and(|value| match value {
        Json::String(text) => text.trim().eq_ignore_ascii_case("true"),
        other => !matches!(other, Json::Null | Json::Bool(false)) && *other != 0,
    });
    let role = match name.as_str() {
        "terminal" => Role::Shell { background },
        "process" | "process_manage" => Role::Process,
        "execute_code" => Role::Code,
        "respond" => Role::Respond,
        "clarify" => Role::AskUser,
        _ => Role::Other,
    };
    ToolCall { name, input, role, alias: None }
}

pub(crate) fn actions(call: &ToolCall, home: &Home) -> Result<Vec<Action>> {
    let input = ToolInput::of(&call.name, &call.input)?;
    let file = |verb: Verb| move |path| Action::File { verb: verb.clone(), path };
    let here = || Ok::<_, anyhow::Error>(Value::literal(input.text("path")?.unwrap_or(".")));
    Ok(match call.name.as_str() {
        "terminal" => {
            let command = input.required_value("command")?;
            vec![Action::Shell { command, folder: input.value("workdir")? }]
        }
        "execute_code" | "browser_exec" => {
            vec![Action::Code { language: Language::Python, source: input.required_value("code")? }]
        }
        "process" | "process_manage" => typed(&input)?.into_iter().collect(),
        "cronjob" | "cronjob_manage" => {
            [scheduled(&input, "script", home)?, scheduled(&input, "monitor", home)?].concat()
        }
        "read_file" => vec![file(Verb::Show)(input.required_value("path")?)],
        "write_file" => {
            let content = input.value("content")?.unwrap_or_default();
            vec![Action::Write { path: input.required_value("path")?, content }]
        }
        "patch" => patched(&input)?,
        "search_files" if matches!(input.text("target")?, Some("files" | "find")) => {
            vec![file(Verb::List)(here()?)]
        }
        "search_files" => vec![Action::Search { path: here()?, glob: input.value("file_glob")? }],
        "web_extract" => {
            input.values(&["urls"])?.into_iter().map(|url| Action::Fetch { url }).collect()
        }
        "browser_navigate" => vec![Action::Fetch { url: input.required_value("url")? }],
        "browser_console" => input.value("expression")?.map(browser_script).into_iter().collect(),
        "browser_cdp" => devtools(&object(call, "params")),
        "ha_call_service" => {
            let [domain, service] = [input.text("domain")?, input.text("service")?];
            let service = format!("{}.{}", domain.unwrap_or_default(), service.unwrap_or_default());
            let details = Value::literal(&strings(&call.input).join(" "));
            vec![Action::HomeService { service: Value::literal(&service), details }]
        }
        "vision_analyze" | "video_analyze" | "image_generate" | "video_generate"
        | "xai_video_edit" | "xai_video_extend" | "kanban_attach_url" => {
            let sources = input.list(&["image_url", "video_url", "reference_image_urls", "url"])?;
            let action = |source: &String| match Value::literal(source) {
                url if source.contains("://") || source.starts_with("data:") => {
                    Action::Fetch { url }
                }
                path => Action::File { verb: Verb::Upload, path },
            };
            sources.iter().map(action).collect()
        }
        "text_to_speech" => {
            input.value("output_path")?.map(file(Verb::Write)).into_iter().collect()
        }
        "skill_view" | "skill_manage" => {
            let folder = format!("skills/{}", input.text("name")?.unwrap_or_default());
            let path = in_profile(home, &folder, input.text("file_path")?.unwrap_or("SKILL.md"));
            vec![file(if call.name == "skill_view" { Verb::Show } else { Verb::Write })(path)]
        }
        "project_create" | "kanban_create" => {
            let folders = input.values(&["path", "workspace_path"])?.into_iter();
            let worker = input.text("assignee")?.map(|name| delegate(home, name));
            folders.map(file(Verb::Create)).chain(worker).collect()
        }
        "kanban_complete" | "yb_send_dm" => {
            let mut files = input.values(&["artifacts", "media_files"])?;
            let metadata = object(call, "metadata");
            let more = metadata.get("artifacts").map(strings).unwrap_or_default();
            files.extend(more.into_iter().map(Value::literal));
            files.into_iter().map(file(Verb::Upload)).collect()
        }
        // The bridge asks this for each file that a reply attaches.
        "reply_attachment" => vec![file(Verb::Upload)(input.required_value("path")?)],
        name if PROSE_TOOLS.contains(&name) => Vec::new(),
        _ => Action::mentions(&call.input),
    })
}

/// An argument that is an object, which Hermes also takes as JSON text.
fn object(call: &ToolCall, name: &str) -> Json {
    let given = call.input.get(name).unwrap_or(&Json::Null);
    given.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| given.clone())
}

fn delegate(home: &Home, name: &str) -> Action {
    let root = home.root().profile;
    let folder = match name.trim().to_lowercase().as_str() {
        "default" => root,
        name => root.join("profiles").join(name),
    };
    Action::Delegate { profile: Value::spelt(&spell_path(&folder)) }
}

/// A relative `path` lies in this folder of the profile.
fn in_profile(home: &Home, folder: &str, path: &str) -> Value {
    match path.starts_with(['/', '~']) {
        true => Value::literal(path),
        false => Value::spelt(&spell_path(&home.profile))
            .followed_by(&Value::literal(&format!("/{folder}/{path}"))),
    }
}

fn typed(input: &ToolInput) -> Result<Option<Action>> {
    let process = input.text("session_id")?.unwrap_or_default().into();
    let data = input.text("data")?.unwrap_or_default().replace('\r', "\n");
    let text = match input.text("action")? {
        Some("write") => data,
        Some("submit") => data + "\n",
        _ => return Ok(None),
    };
    Ok(Some(Action::Type { process, text: Value::literal(&text) }))
}

fn scheduled(input: &ToolInput, argument: &str, home: &Home) -> Result<Vec<Action>> {
    let folder = input.value("workdir")?;
    let Some(script) = input.text(argument)? else { return Ok(Vec::new()) };
    if script.starts_with("http://") || script.starts_with("https://") {
        return Ok(vec![Action::Fetch { url: Value::literal(script) }]);
    }
    let is_shell = script.ends_with(".sh") || script.ends_with(".bash");
    let (path, language) =
        (in_profile(home, "scripts", script), (!is_shell).then_some(Language::Python));
    // Hermes takes only a path here, but a model may well pass the script's text.
    let inline = script.contains([' ', '\n']);
    let inline = inline.then(|| Action::Shell { command: Value::literal(script), folder: None });
    Ok([Action::Schedule { path, language, folder }].into_iter().chain(inline).collect())
}

fn browser_script(source: Value) -> Action {
    Action::Code { language: Language::JavaScript, source }
}

fn devtools(parameters: &Json) -> Vec<Action> {
    let parameter = |name| parameters.get(name)?.as_str().map(Value::literal);
    let scripts = ["expression", "source", "functionDeclaration"].into_iter().filter_map(parameter);
    let files = parameters.get("files").map(strings).unwrap_or_default().into_iter();
    let uploads = files.map(|path| Action::File { verb: Verb::Upload, path: Value::literal(path) });
    let page = parameter("url").map(|url| Action::Fetch { url });
    page.into_iter().chain(scripts.map(browser_script)).chain(uploads).collect()
}

/// Both forms are read whatever `mode` says. The diff in the result shows the lines around each edit.
fn patched(input: &ToolInput) -> Result<Vec<Action>> {
    let file = |verbs: &[Verb], path: &str| -> Vec<Action> {
        let action = |verb: &Verb| Action::File { verb: verb.clone(), path: Value::literal(path) };
        verbs.iter().map(action).collect()
    };
    let edit = |path: &str| file(&[Verb::Edit, Verb::Show], path);
    let mut actions = input.text("path")?.map(edit).unwrap_or_default();
    for header in patch::headers(input.text("patch")?.unwrap_or_default()) {
        actions.extend(match header {
            Header::Update(path) => edit(path),
            Header::Add(path) => file(&[Verb::Write], path),
            Header::Delete(path) => file(&[Verb::Delete, Verb::Show], path),
            Header::Move { from, to } => {
                vec![Action::Move { from: Value::literal(from), to: Value::literal(to) }]
            }
        });
    }
    Ok(actions)
}
