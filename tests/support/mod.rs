//! A throwaway home in which the tests run the real executables.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A home folder that holds `.hermes` and an empty `project`.
pub(crate) struct Sandbox {
    _folder: TempDir,
    pub home: PathBuf,
    pub hermes: PathBuf,
    pub project: PathBuf,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let (hermes, project) = (home.join(".hermes"), home.join("project"));
        fs::create_dir_all(&hermes).unwrap();
        fs::create_dir_all(&project).unwrap();
        Self { _folder: folder, home, hermes, project }
    }

    /// Writes a file, given relative to the home folder.
    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn configure(&self, hook: &str, toml: &str) -> PathBuf {
        self.write(format!(".hermes/herma/{hook}.toml"), toml)
    }

    /// Any program, started in the project with nothing of the real environment but `PATH`.
    pub(crate) fn program(&self, path: impl AsRef<Path>) -> std::process::Command {
        let mut command = std::process::Command::new(path.as_ref());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.home);
        command.current_dir(&self.project);
        command
    }

    /// One of Herma's executables.
    pub(crate) fn command(&self, name: &str) -> Command {
        Command::from_std(self.program(executable(name)))
    }

    /// `herma` with these arguments, as the owner runs it.
    pub(crate) fn herma(&self, arguments: &[&str]) -> assert_cmd::assert::Assert {
        self.command("herma").args(arguments).assert()
    }

    /// The one JSON object that `hook` prints for `event`.
    pub(crate) fn send(&self, hook: &str, event: &Value) -> Value {
        let output = self.command(hook).write_stdin(event.to_string()).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no decision: {output:?}"))
    }

    /// A `pre_tool_call` event in the session `s1`.
    pub(crate) fn before(&self, tool: &str, input: Value) -> Value {
        json!({
            "hook_event_name": "pre_tool_call", "tool_name": tool, "tool_input": input,
            "session_id": "s1", "cwd": self.project,
            "extra": {"task_id": "task", "turn_id": "turn", "tool_call_id": "call"},
        })
    }

    pub(crate) fn terminal(&self, command: &str) -> Value {
        self.before("terminal", json!({"command": command}))
    }

    /// Runs git in the project.
    pub(crate) fn git(&self, arguments: &[&str]) {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        let output = self.program("git").args(identity).args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

pub(crate) fn executable(name: &str) -> PathBuf {
    Path::new(env!("CARGO_BIN_EXE_herma")).with_file_name(name)
}

/// The `post_tool_call` event that follows `before`.
pub(crate) fn after(before: &Value, status: &str, result: Value) -> Value {
    let mut event = before.clone();
    event["hook_event_name"] = json!("post_tool_call");
    event["extra"]["status"] = json!(status);
    event["extra"]["result"] = json!(result.to_string());
    event
}

/// The reason of a block. Any other decision fails the test.
#[track_caller]
pub(crate) fn reason(decision: &Value) -> &str {
    assert_eq!(decision["decision"], "block", "{decision}");
    decision["reason"].as_str().unwrap()
}
