//! Codex's `sessions/YEAR/MONTH/DAY/rollout-*.jsonl`.
//!
//! A model's attempt is a `response_item`, and what ran is an `item_completed`. Models that call
//! their tools from JavaScript leave only the second kind in a form that can be read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use url::Url;

use super::{PastCall, Seen, Sink, Source, lines};
use crate::engine::text;
use crate::home::Home;

pub(super) const SOURCE: Source =
    Source { name: "codex", path: |folder, _| folder.join("sessions"), read };

/// The tools that no hook is shown.
const UNHOOKED: [&str; 3] = ["exec", "wait", "write_stdin"];

#[derive(Deserialize)]
struct Line<'a> {
    timestamp: Timestamp,
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    payload: &'a RawValue,
}

/// The fields that matter in any kind of payload or item. The others hold whole outputs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    #[serde(rename = "type")]
    kind: String,
    id: Option<String>,
    call_id: Option<String>,
    cwd: Option<String>,
    name: Option<String>,
    namespace: Option<String>,
    server: Option<String>,
    tool: Option<String>,
    arguments: Json,
    input: Json,
    action: Json,
    command: Json,
    changes: Json,
    item: Option<Box<Item>>,
}

/// A tool's name and input as the hook gets them, and the folder if the call names one.
type Shown = (String, Json, Option<String>);

fn read(root: &Path, _: &Home, since: Timestamp, sink: &mut dyn Sink) -> Result<()> {
    let mut reader = Reader { seen: Seen::new(), session: String::new(), cwd: PathBuf::new() };
    let archive = root.with_file_name("archived_sessions");
    let roots: &[&Path] = if archive.exists() { &[root, &archive] } else { &[root] };
    lines::read_all(roots, is_session, since, &mut reader, sink)
}

fn is_session(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"rollout-"))
}

struct Reader {
    seen: Seen,
    session: String,
    cwd: PathBuf,
}

impl lines::Reader for Reader {
    fn begin(&mut self, file: &Path) {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        (self.session, self.cwd) = (name.into(), PathBuf::new());
    }

    fn line(&mut self, line: &[u8], sink: &mut dyn Sink) -> Option<()> {
        let Line { timestamp, kind, payload } = serde_json::from_slice(line).ok()?;
        if !["session_meta", "turn_context", "response_item", "event_msg"].contains(&kind) {
            return Some(());
        }
        let mut item: Item = serde_json::from_str(payload.get()).ok()?;
        match kind {
            "session_meta" => (self.cwd, self.session) = (item.cwd.take()?.into(), item.id.take()?),
            "turn_context" => self.cwd = item.cwd.take()?.into(),
            "event_msg" if item.kind == "item_completed" => item = *item.item?,
            _ => {}
        }
        let id = item.call_id.take().or(item.id.take());
        let Some((tool, input, folder)) = shown(item)? else { return Some(()) };
        if id.is_none() || self.seen.insert((&self.session, id)) {
            sink.call(PastCall {
                session: self.session.clone(),
                time: timestamp,
                tool,
                input,
                started_in: Some(self.cwd.clone()).filter(|cwd| cwd.is_absolute()),
                folder: folder.map(|folder| self.cwd.join(folder).to_string_lossy().into()),
                starts_anew: true,
                ..PastCall::default()
            });
        }
        Some(())
    }
}

/// The outer `None` is for a call that cannot be read, the inner one for what is no call.
fn shown(item: Item) -> Option<Option<Shown>> {
    let patch = |text: Json| ("apply_patch".into(), json!({"command": text}), None);
    Some(Some(match (item.kind.as_str(), item.name.as_deref()) {
        (_, Some(name)) if item.namespace.is_none() && UNHOOKED.contains(&name) => {
            return Some(None);
        }
        ("function_call", name) => {
            let mut input: Json = serde_json::from_str(item.arguments.as_str()?).ok()?;
            match (item.namespace, name?) {
                (Some(server), name) if server.starts_with("mcp__") => {
                    (format!("{}__{name}", server.trim_end_matches('_')), input, None)
                }
                (_, "exec_command") => shell(input.get("cmd")?, input.get("workdir"))?,
                (_, "shell" | "shell_command") => {
                    shell(input.get("command")?, input.get("workdir"))?
                }
                (_, "apply_patch") => patch(input.get_mut("input")?.take()),
                (namespace, name) => (namespace.unwrap_or_default() + name, input, None),
            }
        }
        ("custom_tool_call", Some("apply_patch")) => patch(item.input),
        ("custom_tool_call", name) => (name?.into(), json!({"input": item.input}), None),
        ("local_shell_call", _) => {
            shell(item.action.get("command")?, item.action.get("working_directory"))?
        }
        ("CommandExecution", _) => {
            let cwd = item.cwd?;
            let folder = Url::parse(&cwd).map_or(Ok(cwd.into()), |url| url.to_file_path());
            shell(&item.command, Some(&folder.ok()?.to_str()?.into()))?
        }
        ("FileChange", _) => patch(patch_of(item.changes)?.into()),
        ("McpToolCall", _) => {
            (format!("mcp__{}__{}", item.server?, item.tool?), item.arguments, None)
        }
        _ => return Some(None),
    }))
}

/// `command` is a script, or the words of one program.
fn shell(command: &Json, folder: Option<&Json>) -> Option<Shown> {
    let script = match command {
        Json::String(script) => script.clone(),
        words => match &Vec::<&str>::deserialize(words).ok()?[..] {
            [shell, "-lc" | "-c", script] if shell.ends_with("sh") => (*script).into(),
            words => Vec::from_iter(words.iter().map(|word| text::quoted(word))).join(" "),
        },
    };
    Some(("Bash".into(), json!({"command": script}), folder.and_then(Json::as_str).map(Into::into)))
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Change {
    Add { content: String },
    Update { unified_diff: String, move_path: Option<String> },
    Delete {},
}

/// The patch that would make these changes.
fn patch_of(changes: Json) -> Option<String> {
    let section = |(path, change): (String, Change)| match change {
        Change::Add { content } => {
            let lines: String = content.lines().flat_map(|line| ["+", line, "\n"]).collect();
            format!("*** Add File: {path}\n{lines}")
        }
        Change::Update { unified_diff, move_path } => {
            let moved = move_path.map(|to| format!("*** Move to: {to}\n")).unwrap_or_default();
            format!("*** Update File: {path}\n{moved}{}\n", unified_diff.trim_end_matches('\n'))
        }
        Change::Delete {} => format!("*** Delete File: {path}\n"),
    };
    let changes: BTreeMap<String, Change> = serde_json::from_value(changes).ok()?;
    let sections: String = changes.into_iter().map(section).collect();
    Some(format!("*** Begin Patch\n{sections}*** End Patch\n"))
}
