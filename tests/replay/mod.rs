//! `herma replay`, on histories that the tests write. No call in one is ever run.

mod hermes;
mod hosts;
mod policy;

use jiff::Timestamp;
use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::support::Sandbox;

/// Hermes's `state.db`, open as Hermes keeps it.
struct State {
    database: Connection,
    /// When the next message is written, in seconds.
    time: f64,
}

impl State {
    /// With the session `s`, which started in the project an hour ago.
    fn new(sandbox: &Sandbox) -> Self {
        let database = Connection::open(sandbox.hermes.join("state.db")).unwrap();
        let schema = "PRAGMA journal_mode = wal; PRAGMA synchronous = off;
            CREATE TABLE sessions (id TEXT PRIMARY KEY, cwd TEXT, parent_session_id TEXT, end_reason TEXT);
            CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, content TEXT,
                tool_call_id TEXT, tool_calls TEXT, tool_name TEXT, timestamp REAL, compacted INTEGER DEFAULT 0)";
        database.execute_batch(schema).unwrap();
        let session = "INSERT INTO sessions (id, cwd) VALUES ('s', ?)";
        database.execute(session, [sandbox.project.to_str()]).unwrap();
        Self { database, time: (Timestamp::now().as_second() - 3600) as f64 }
    }

    fn message(&mut self, session: &str, calls: &str) {
        self.time += 1.0;
        let insert = "INSERT INTO messages (session_id, role, tool_calls, timestamp) VALUES (?, 'assistant', ?, ?)";
        self.database.execute(insert, params![session, calls, self.time]).unwrap();
    }

    fn call(&mut self, session: &str, tool: &str, input: Value, result: Value) {
        let id = format!("call_{}", self.time);
        let function = json!({"name": tool, "arguments": input.to_string()});
        self.message(session, &json!([{"id": id, "function": function}]).to_string());
        let insert =
            "INSERT INTO messages (session_id, role, tool_call_id, tool_name, content, timestamp)
            VALUES (?, 'tool', ?, ?, ?, ?)";
        let row = params![session, id, tool, result.to_string(), self.time];
        self.database.execute(insert, row).unwrap();
    }

    fn ran(&mut self, commands: &[&str]) {
        for command in commands {
            self.call("s", "terminal", json!({"command": command}), json!({"exit_code": 0}));
        }
    }
}

fn page(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let ran = sandbox.herma(&[&["replay"], arguments].concat()).success();
    String::from_utf8(ran.get_output().stdout.clone()).unwrap()
}

fn tally(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&page(sandbox, &[&["--json"], arguments].concat())).unwrap()
}

/// Each rule that stops a call, with how many.
fn stops(tally: &Value) -> Vec<(&str, u64)> {
    let rules = tally["rules"].as_array().unwrap().iter();
    rules.map(|it| (it["rule"].as_str().unwrap(), it["count"].as_u64().unwrap())).collect()
}
