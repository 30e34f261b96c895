//! Gemini CLI's `tmp/PROJECT/chats/`. A message is written again each time that it changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{PastCall, Seen, Sink, Source, lines};
use crate::home::Home;
use crate::sys;

pub(super) const SOURCE: Source =
    Source { name: "gemini", path: |folder, _| folder.join("tmp"), read };

const MAX_REGISTRY_BYTES: u64 = 16 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    session_id: Option<String>,
    id: String,
    timestamp: Option<Timestamp>,
    tool_calls: Vec<ToolCall>,
}

#[derive(Deserialize)]
struct ToolCall {
    id: Option<String>,
    name: String,
    args: Json,
}

#[derive(Default, Deserialize)]
struct Registry {
    /// The name of each project's folder, by the project's path.
    projects: BTreeMap<PathBuf, String>,
}

fn text_of(path: &Path) -> Option<String> {
    sys::fs::read_text(path, MAX_REGISTRY_BYTES).ok()?
}

fn read(root: &Path, _: &Home, since: Timestamp, sink: &mut dyn Sink) -> Result<()> {
    let registry = text_of(&root.with_file_name("projects.json"));
    let mut reader = Reader {
        registry: registry.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default(),
        seen: Seen::new(),
        session: String::new(),
        started_in: None,
        latest: Line::default(),
    };
    lines::read_all(&[root], is_session, since, &mut reader, sink)
}

/// Older versions wrote each as one JSON document.
fn is_session(file: &Path) -> bool {
    let is_json = file.extension().is_some_and(|it| it == "jsonl" || it == "json");
    is_json && project_of(file).is_some()
}

fn project_of(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| folder.ends_with("chats"))?.parent()
}

struct Reader {
    registry: Registry,
    seen: Seen,
    session: String,
    started_in: Option<PathBuf>,
    /// The latest message with calls, which may yet change.
    latest: Line,
}

impl lines::Reader for Reader {
    fn begin(&mut self, file: &Path) {
        self.session = file.file_stem().unwrap_or_default().to_string_lossy().into();
        self.started_in = project_of(file).and_then(|project| {
            let listed = self.registry.projects.iter().find(|(_, name)| project.ends_with(name));
            let marked = || Some(text_of(&project.join(".project_root"))?.trim().into());
            listed.map(|(path, _)| path.clone()).or_else(marked)
        });
    }

    fn line(&mut self, line: &[u8], sink: &mut dyn Sink) -> Option<()> {
        let mut line: Line = serde_json::from_slice(line).ok()?;
        if let Some(session) = line.session_id.take() {
            self.session = session;
        }
        if !line.tool_calls.is_empty() {
            line.timestamp?;
            if line.id != self.latest.id {
                self.end(sink);
            }
            self.latest = line;
        }
        Some(())
    }

    fn end(&mut self, sink: &mut dyn Sink) {
        let Line { id: message, timestamp, tool_calls, .. } = std::mem::take(&mut self.latest);
        for (index, ToolCall { id, name, args }) in tool_calls.into_iter().enumerate() {
            if self.seen.insert((&self.session, &message, id.ok_or(index))) {
                sink.call(PastCall {
                    session: self.session.clone(),
                    time: timestamp.unwrap_or_default(),
                    tool: name,
                    input: args,
                    started_in: self.started_in.clone(),
                    starts_anew: true,
                    ..PastCall::default()
                });
            }
        }
    }
}
