//! The owner's controls, through the real executables. No judged command is ever run.

mod allow;
mod approve;
mod chat;
mod config;
mod discord;
mod discord_server;
mod log;
mod pause;
mod secrets;
use assert_cmd::assert::Assert;
use serde_json::{Value, json};

use crate::support::{Sandbox, reason};

/// A delete outside the workspace, which the standard policy leaves to the owner.
const ASKED: &str = "rm ~/Documents/notes.txt";

#[track_caller]
fn code(decision: &Value) -> String {
    let (_, rest) = reason(decision).split_once("herma approve ").expect("a code");
    rest.split(' ').next().unwrap().into()
}

fn stdout(run: Assert) -> String {
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

impl Sandbox {
    /// The code that the guard offers for `command`.
    #[track_caller]
    fn ask(&self, command: &str) -> String {
        code(&self.send("guard", &self.terminal(command)))
    }

    fn passes(&self, command: &str) -> bool {
        self.send("guard", &self.terminal(command)) == json!({})
    }

    #[track_caller]
    fn approve(&self, code: &str) {
        self.herma(&["approve", code, "--yes"]).success();
    }

    #[track_caller]
    fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&stdout(self.herma(&[arguments, &["--json"]].concat()).success()))
            .unwrap()
    }

    #[track_caller]
    fn log(&self, filters: &[&str]) -> Vec<Value> {
        let lines = stdout(self.herma(&[&["log", "--json"], filters].concat()).success());
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
