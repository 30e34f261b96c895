//! Hermes's `state.db`. It does not say where a command ran, so each call waits for its result.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Row;
use serde_json::Value as Json;

use super::database::Database;
use super::{PastCall, Seen, Sink, Source, success};
use crate::event::{Outcome, Status, names};
use crate::home::Home;
use crate::{sys, yaml};

pub(super) const SOURCE: Source =
    Source { name: "hermes", path: |folder, _| folder.join("state.db"), read };

/// With more sessions than this in the middle of a call, their results are no longer awaited.
const MAX_WAITING: usize = 256;
const MAX_CONFIG_BYTES: u64 = 4 << 20;

struct Message {
    session: String,
    /// In seconds.
    time: f64,
    cwd: Option<String>,
    calls: Option<String>,
    /// The id of the call that this is the `result` of.
    answers: Option<String>,
    result: Option<String>,
    /// Compression has put a summary, and copies of the last messages, in its place.
    is_compressed: bool,
}

fn query(database: &Database) -> Result<String> {
    let (message, session) = (
        |name| database.column("messages", "m", name),
        |name| database.column("sessions", "s", name),
    );
    let (content, tool, compacted) =
        (message("content")?, message("tool_name")?, message("compacted")?);
    let (parent, end_reason) = (session("parent_session_id")?, session("end_reason")?);
    let (cwd, parents_cwd) = (session("cwd")?, database.column("sessions", "p", "cwd")?);
    Ok(format!(
        "SELECT m.session_id, m.timestamp, coalesce({cwd}, {parents_cwd}), nullif(m.tool_calls, ''),
            m.tool_call_id, iif(m.role = 'tool', {content}, NULL),
            {compacted} IS 1 OR {end_reason} IS 'compression'
        FROM messages m LEFT JOIN sessions s ON s.id = m.session_id LEFT JOIN sessions p ON p.id = {parent}
        WHERE m.rowid BETWEEN ?1 AND ?2
            AND (m.role = 'assistant' OR m.role = 'tool' AND coalesce({tool}, 'terminal') = 'terminal')
        ORDER BY m.rowid"
    ))
}

fn message(row: &Row) -> Result<Message> {
    Ok(Message {
        session: row.get(0)?,
        time: row.get(1)?,
        cwd: row.get(2)?,
        calls: row.get(3)?,
        answers: row.get(4)?,
        result: row.get(5)?,
        is_compressed: row.get(6)?,
    })
}

fn read(path: &Path, home: &Home, _: Timestamp, sink: &mut dyn Sink) -> Result<()> {
    let database = Database::open(path)?;
    let setting = terminal_settings(home);
    let mut reader = Reader {
        waiting: BTreeMap::new(),
        compressed: Seen::new(),
        folder: setting("cwd").map(|it| home.expand(it.as_ref())).filter(|it| it.is_absolute()),
        backend: setting("backend").filter(|name| name != "local"),
    };
    let take = |message, sink: &mut dyn Sink| reader.message(message, sink);
    let read = database.for_each("messages", &query(&database)?, message, sink, take);
    reader.give_up_waiting(sink);
    read
}

fn terminal_settings(home: &Home) -> impl Fn(&str) -> Option<String> + use<> {
    let text = sys::fs::read_text(&home.profile.join("config.yaml"), MAX_CONFIG_BYTES);
    let config = text.ok().flatten().and_then(|text| yaml::read(&text).ok()).unwrap_or_default();
    move |key| Some(config.get("terminal")?.get(key)?.as_str()?.into())
}

struct Reader {
    /// The calls of each session's latest message, with their ids.
    waiting: BTreeMap<String, Vec<(String, PastCall)>>,
    compressed: Seen,
    /// Only a local session of the command line records its folder. Others go by the config.
    folder: Option<PathBuf>,
    backend: Option<String>,
}

impl Reader {
    fn message(&mut self, message: Message, sink: &mut dyn Sink) {
        if let Some(id) = &message.answers {
            let mut calls = self.waiting.get_mut(&message.session).into_iter().flatten();
            if let Some((_, call)) = calls.find(|(asked, _)| asked == id) {
                call.outcome = call.outcome.as_ref().map(|_| outcome(message.result.as_deref()));
            }
            return;
        }
        let earlier = self.waiting.remove(&message.session).into_iter().flatten();
        earlier.for_each(|(_, call)| sink.call(call));
        if self.waiting.len() > MAX_WAITING {
            self.give_up_waiting(sink);
        }
        let Some(listed) = &message.calls else { return };
        let Ok(listed) = serde_json::from_str::<Vec<Json>>(listed) else {
            return sink.unreadable();
        };
        for entry in listed {
            let Some((id, call)) = self.call(&message, entry) else {
                sink.unreadable();
                continue;
            };
            let key = (&id, &call.tool, &call.input);
            let is_copy = !id.is_empty()
                && match message.is_compressed {
                    true => !self.compressed.insert(key),
                    false => self.compressed.contains(key),
                };
            if !is_copy {
                self.waiting.entry(message.session.clone()).or_default().push((id, call));
            }
        }
    }

    fn call(&self, message: &Message, mut entry: Json) -> Option<(String, PastCall)> {
        let id = entry.get("id").and_then(Json::as_str).unwrap_or_default().into();
        let mut function = entry.get_mut("function").map(Json::take).unwrap_or(entry);
        let input = match function.get_mut("arguments")?.take() {
            Json::String(text) if text.trim().is_empty() => Json::Object(Default::default()),
            Json::String(text) => serde_json::from_str(&text).ok()?,
            parsed => parsed,
        };
        let tool = function.get("name")?.as_str()?;
        let call = PastCall {
            session: message.session.clone(),
            time: Timestamp::from_millisecond((message.time * 1000.0) as i64).ok()?,
            tool: tool.into(),
            input,
            started_in: message.cwd.as_ref().map(PathBuf::from).or_else(|| self.folder.clone()),
            folder: None,
            starts_anew: false,
            backend: self.backend.clone().filter(|_| message.cwd.is_none()),
            outcome: [names::SHELL, "process", "process_manage"].contains(&tool).then(success),
        };
        Some((id, call))
    }

    fn give_up_waiting(&mut self, sink: &mut dyn Sink) {
        let calls = std::mem::take(&mut self.waiting).into_values().flatten();
        calls.for_each(|(_, call)| sink.call(call));
    }
}

/// Hermes may add advice after the JSON of a result. A command that never ran has only an error.
fn outcome(result: Option<&str>) -> Outcome {
    let mut values = serde_json::Deserializer::from_str(result.unwrap_or_default()).into_iter();
    let result: Json = values.next().and_then(Result::ok).unwrap_or_default();
    let exit_code = result.get("exit_code").and_then(Json::as_i64);
    let has_error = result.get("error").is_some_and(Json::is_string);
    match has_error && matches!(exit_code, None | Some(-1)) {
        true => Outcome { status: Status::Blocked, ..Outcome::default() },
        false => {
            let process = result.get("session_id").and_then(Json::as_str).map(Into::into);
            Outcome { exit_code, process, ..success() }
        }
    }
}
