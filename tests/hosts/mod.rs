//! The coding agents: their adapters, what protects their hooks, and wiring them.

mod adapters;
mod installing;
mod protection;

use std::path::Path;

use serde_json::{Value, json};

use crate::support::Sandbox;

const HOSTS: [&str; 4] = ["claude", "codex", "gemini", "opencode"];

/// The event before a call to one of the host's tools, in `folder`.
fn before(host: &str, folder: &Path, tool: &str, input: Value) -> Value {
    match host {
        "opencode" => json!({
            "hook_event_name": "tool.execute.before", "directory": folder,
            "input": {"tool": tool, "sessionID": "s1", "callID": "call"}, "output": {"args": input},
        }),
        _ => json!({
            "hook_event_name": if host == "gemini" { "BeforeTool" } else { "PreToolUse" },
            "session_id": "s1", "cwd": folder, "tool_name": tool, "tool_input": input, "tool_use_id": "call",
        }),
    }
}

pub(crate) fn shell(host: &str, folder: &Path, command: &str) -> Value {
    let tool = match host {
        "gemini" => "run_shell_command",
        "opencode" => "bash",
        _ => "Bash",
    };
    before(host, folder, tool, json!({"command": command}))
}

/// The event after the command of `before` has printed `text` and exited with `code`.
fn after(host: &str, before: &Value, code: i64, text: &str) -> Value {
    let status = if code == 0 { String::new() } else { format!("\nExit Code: {code}") };
    let more = match host {
        "claude" if code != 0 => {
            json!({"hook_event_name": "PostToolUseFailure", "error": format!("Exit code {code}\n{text}")})
        }
        "claude" => {
            json!({"hook_event_name": "PostToolUse", "tool_response": {"stdout": text, "stderr": ""}})
        }
        "codex" => json!({"hook_event_name": "PostToolUse", "tool_response": text}),
        "gemini" => json!({
            "hook_event_name": "AfterTool",
            "tool_response": {"llmContent": format!("Output: {text}{status}\nProcess Group PGID: 7")},
        }),
        _ => json!({
            "hook_event_name": "tool.execute.after",
            "input": {"tool": "bash", "sessionID": "s1", "callID": "call", "args": before["output"]["args"]},
            "output": {"output": text, "metadata": {"exit": code}},
        }),
    };
    [before, &more].into_iter().flat_map(|it| it.as_object().unwrap().clone()).collect()
}

impl Sandbox {
    /// What `hook` prints for an event of `host`, with these variables set.
    fn reply_with(&self, hook: &str, host: &str, event: &Value, set: &[(&str, &str)]) -> Value {
        let mut command = self.command(hook);
        command.args(["--host", host]).envs(set.iter().copied()).write_stdin(event.to_string());
        let output = command.output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no decision: {output:?}"))
    }

    fn reply(&self, host: &str, event: &Value) -> Value {
        self.reply_with("guard", host, event, &[])
    }

    /// The first rule that stops a call to one of the host's tools, or `allow`.
    fn rule_on(&self, host: &str, tool: &str, input: Value) -> String {
        rule_in(&self.reply(host, &before(host, &self.project, tool, input)))
    }
}

fn rule_in(reply: &Value) -> String {
    let text = reply.to_string();
    let rule = text.split_once("Rule ").and_then(|(_, rest)| rest.split_once(':'));
    rule.map_or(if text == "{}" { "allow" } else { &text }, |(id, _)| id).into()
}
