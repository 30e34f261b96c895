//! A home whose config names the test's own service, and nothing else.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::service::Service;
use crate::support::Sandbox;

pub(crate) const HOOK: &str = "perception-context";
pub(crate) const SENDER: &str = "4242424242";
pub(crate) const ALLOW: &str = "allow = [{ platform = 'discord', sender = '4242424242' }]";

pub(crate) struct Owner {
    pub sandbox: Sandbox,
    pub service: Service,
}

impl Owner {
    /// Allows [`SENDER`] on Discord to have context from the service.
    pub(crate) fn new() -> Self {
        let owner = Self { sandbox: Sandbox::new(), service: Service::start() };
        owner.add_settings("");
        owner
    }

    pub(crate) fn add_settings(&self, toml: &str) -> PathBuf {
        self.configure(&format!("enabled = true\nsource = 'humon'\n{ALLOW}\n{toml}"))
    }

    /// The longest deadline, so that a busy machine fails no test.
    pub(crate) fn configure(&self, toml: &str) -> PathBuf {
        let endpoint = self.service.endpoint();
        save(&self.sandbox, &format!("endpoint = '{endpoint}'\ntimeout_ms = 1000\n{toml}"))
    }

    /// The context for a turn of the allowed sender.
    pub(crate) fn context(&self) -> Option<String> {
        context(&self.sandbox, &turn("discord", SENDER))
    }

    pub(crate) fn context_from(&self, body: &Value) -> Option<String> {
        self.service.serve(body);
        self.context()
    }

    pub(crate) fn preview(&self, arguments: &[&str]) -> String {
        perception(&self.sandbox, &[&["preview"], arguments].concat())
    }
}

pub(crate) fn save(sandbox: &Sandbox, toml: &str) -> PathBuf {
    let path = sandbox.configure(HOOK, toml);
    chmod(&path, 0o600);
    path
}

pub(crate) fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

pub(crate) fn turn(platform: &str, sender: impl Into<Value>) -> Value {
    json!({
        "hook_event_name": "pre_llm_call", "tool_name": null, "tool_input": null,
        "session_id": "s1", "cwd": "/",
        "extra": {
            "task_id": "task", "turn_id": "turn", "user_message": "hello", "model": "m",
            "conversation_history": [{"role": "user", "content": "hello"}],
            "platform": platform, "sender_id": sender.into(),
        },
    })
}

/// The hook must exit 0, and print `{}` or a context alone.
#[track_caller]
pub(crate) fn context(sandbox: &Sandbox, event: &Value) -> Option<String> {
    let done = sandbox.command(HOOK).write_stdin(event.to_string()).assert().success();
    let decision: Value = serde_json::from_slice(&done.get_output().stdout).unwrap();
    let context = decision["context"].as_str().map(String::from);
    assert_eq!(decision, context.as_ref().map_or(json!({}), |text| json!({"context": text})));
    context
}

/// What a successful `herma perception …` prints.
#[track_caller]
pub(crate) fn perception(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let done = sandbox.herma(&[&["perception"], arguments].concat()).success();
    String::from_utf8(done.get_output().stdout.clone()).unwrap()
}

#[track_caller]
pub(crate) fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
