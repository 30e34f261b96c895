//! Claude Code's `projects/FOLDER/SESSION.jsonl`, and its subagents' files below that.

use std::mem;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::{PastCall, Seen, Sink, Source, lines, success};
use crate::home::Home;

pub(super) const SOURCE: Source =
    Source { name: "claude", path: |folder, _| folder.join("projects"), read };

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    cwd: Option<String>,
    timestamp: Option<Timestamp>,
    #[serde(rename = "sessionId", default)]
    session: String,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    content: Json,
}

fn read(root: &Path, _: &Home, since: Timestamp, sink: &mut dyn Sink) -> Result<()> {
    let mut reader =
        Reader { seen: Seen::new(), project: String::new(), started_in: None, batch: None };
    lines::read_all(&[root], lines::is_json_lines, since, &mut reader, sink)
}

struct Reader {
    seen: Seen,
    /// The path of the file, in which one folder is named after the place where the agent started.
    project: String,
    started_in: Option<PathBuf>,
    /// The message that held the latest call, and the folder that came with it.
    batch: Option<(String, Option<String>)>,
}

impl Reader {
    /// A subagent or a resumed session may begin further down than the agent started.
    fn project_around(&self, cwd: &Path) -> PathBuf {
        let is_named = |folder: &&Path| {
            let name = folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
            self.project.contains(&format!("/{name}/"))
        };
        cwd.ancestors().find(is_named).unwrap_or(cwd).into()
    }
}

impl lines::Reader for Reader {
    fn begin(&mut self, file: &Path) {
        (self.project, self.started_in, self.batch) = (file.to_string_lossy().into(), None, None);
    }

    fn line(&mut self, line: &[u8], sink: &mut dyn Sink) -> Option<()> {
        let line: Line = serde_json::from_slice(line).ok()?;
        if self.started_in.is_none() {
            self.started_in = line.cwd.as_ref().map(|cwd| self.project_around(cwd.as_ref()));
        }
        if line.kind != "assistant" {
            return Some(());
        }
        let Message { id, mut content } = serde_json::from_str(line.message?.get()).ok()?;
        let blocks = content.as_array_mut().into_iter().flatten();
        let uses = blocks.filter(|block| block.get("type").is_some_and(|it| it == "tool_use"));
        for (index, block) in uses.enumerate() {
            let (time, input) = (line.timestamp?, block.get_mut("input")?.take());
            // The folder is from before the whole batch, in which a `cd` holds for the later calls.
            let batch = id.clone().map(|id| (id, line.cwd.clone()));
            let goes_on = mem::replace(&mut self.batch, batch) == self.batch && id.is_some();
            if self.seen.insert((time, block.get("id"), &input)) {
                sink.call(PastCall {
                    session: line.session.clone(),
                    time,
                    tool: block.get("name")?.as_str()?.into(),
                    input,
                    started_in: self.started_in.clone(),
                    folder: line.cwd.clone().filter(|_| index == 0 && !goes_on),
                    outcome: Some(success()),
                    ..PastCall::default()
                });
            }
        }
        Some(())
    }
}
