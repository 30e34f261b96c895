//! OpenCode's `opencode.db`, in which each part of a message is a row of JSON.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Row;
use serde::Deserialize;
use serde_json::Value as Json;

use super::database::Database;
use super::{PastCall, Sink, Source};
use crate::home::Home;

pub(super) const SOURCE: Source = Source { name: "opencode", path, read };

#[derive(Deserialize)]
struct Part {
    #[serde(rename = "type")]
    kind: String,
    tool: Option<String>,
    state: Option<State>,
}

#[derive(Deserialize)]
struct State {
    status: Option<String>,
    input: Json,
}

/// It lies apart from the settings.
fn path(_: &Path, home: &Home) -> PathBuf {
    let data = home.folder_in("XDG_DATA_HOME").ok().flatten();
    data.unwrap_or_else(|| home.user.join(".local/share")).join("opencode/opencode.db")
}

fn read(path: &Path, _: &Home, since: Timestamp, sink: &mut dyn Sink) -> Result<()> {
    let query = format!(
        "SELECT p.session_id, p.time_created, s.directory, p.data
        FROM part p LEFT JOIN session s ON s.id = p.session_id
        WHERE p.rowid BETWEEN ?1 AND ?2 AND p.time_created >= {} ORDER BY p.rowid",
        since.as_millisecond()
    );
    Database::open(path)?.for_each("part", &query, call, sink, |call, sink| {
        call.into_iter().for_each(|call| sink.call(call));
    })
}

fn call(row: &Row) -> Result<Option<PastCall>> {
    let part: Part = serde_json::from_slice(row.get_ref(3)?.as_bytes()?)?;
    let ("tool", Some(tool), Some(State { status, input })) = (&*part.kind, part.tool, part.state)
    else {
        anyhow::ensure!(part.kind != "tool", "a call without a tool or a state");
        return Ok(None);
    };
    // The model never finished writing such a call.
    if status.is_some_and(|status| status == "pending") {
        return Ok(None);
    }
    Ok(Some(PastCall {
        session: row.get(0)?,
        time: Timestamp::from_millisecond(row.get(1)?)?,
        tool,
        input,
        started_in: row.get::<_, Option<String>>(2)?.map(Into::into),
        starts_anew: true,
        ..PastCall::default()
    }))
}
