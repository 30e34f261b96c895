//! Plays the host's part. No command is ever run: its outcome is only reported.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::support::{Sandbox, after, reason};

pub(crate) const READ_FIRST: &str = r#"
[[prerequisite]]
tool = "patch"
needs = { tool = "read_file", same = "path" }
"#;

pub(crate) const SHIP: &str = r#"
[[workflow]]
name = "ship"
required = [{ tool = "terminal", command = "cargo test" }]
finish = [{ tool = "terminal", command = "git push" }]
"#;

pub(crate) const NO_BUDGET: &str = "budgets = { rejections = false }\n";

/// One session in a project that is a repository and holds `a.txt` and `b.txt`.
#[derive(Clone)]
pub(crate) struct Agent {
    sandbox: Rc<Sandbox>,
    pub session: String,
    pub turn: String,
    pub response: String,
}

impl Deref for Agent {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Agent {
    pub(crate) fn new(config: &[&str]) -> Self {
        let sandbox = Rc::new(Sandbox::new());
        sandbox.configure("validate", &config.concat());
        for file in [".git/HEAD", "a.txt", "b.txt", "sub/c.txt"] {
            sandbox.write(format!("project/{file}"), "text\n");
        }
        Self { sandbox, session: "s1".into(), turn: "t1".into(), response: String::new() }
    }

    pub(crate) fn in_session(&self, session: &str) -> Self {
        Self { session: session.into(), ..self.clone() }
    }

    pub(crate) fn event(&self, name: &str, extra: Value) -> Value {
        let mut event = json!({
            "hook_event_name": name, "session_id": self.session, "cwd": self.project,
            "extra": {"task_id": "task", "turn_id": self.turn, "api_request_id": self.response},
        });
        event["extra"].as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
        event
    }

    pub(crate) fn call(&self, tool: &str, input: Value) -> Value {
        let mut event = self.event("pre_tool_call", json!({}));
        (event["tool_name"], event["tool_input"]) = (tool.into(), input);
        event
    }

    pub(crate) fn shell(&self, command: &str) -> Value {
        self.call("terminal", json!({"command": command}))
    }

    pub(crate) fn patch(&self, path: &str) -> Value {
        self.call("patch", json!({"path": path, "old_string": "text", "new_string": "new"}))
    }

    pub(crate) fn says(&self, text: &str) -> Value {
        self.ask(&self.event("llm_response", json!({"text": text, "tools": ["terminal"]})))
    }

    pub(crate) fn ask(&self, event: &Value) -> Value {
        self.send("validate", event)
    }

    #[track_caller]
    pub(crate) fn passes(&self, event: &Value) {
        assert_eq!(self.ask(event), json!({}), "{event}");
    }

    #[track_caller]
    pub(crate) fn blocked(&self, event: &Value) -> String {
        let decision = self.ask(event);
        assert_ne!(decision, json!({}), "{event}");
        reason(&decision).into()
    }

    pub(crate) fn did(&self, call: &Value) {
        self.passes(&after(call, "ok", json!({"exit_code": 0})));
    }

    pub(crate) fn ran(&self, command: &str, exit_code: i32) {
        self.passes(&after(&self.shell(command), "ok", json!({"exit_code": exit_code})));
    }

    pub(crate) fn read(&self, path: &str) {
        self.did(&self.call("read_file", json!({"path": path})));
    }

    pub(crate) fn state_files(&self) -> Vec<PathBuf> {
        fn below(folder: PathBuf) -> Vec<PathBuf> {
            let paths =
                fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
            paths.flat_map(|path| if path.is_dir() { below(path) } else { vec![path] }).collect()
        }
        below(self.hermes.join("herma/state/validate"))
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}
