//! What commit 2a98b79 stored, in `v1/`, opens whole in this build. Nothing there is ever edited.
//!
//! Its owner's home is `/home/released`, which need not exist: the calls are only judged.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use predicates::str::contains;
use regex::{Captures, Regex};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Sandbox, reason};

const USER: &str = "/home/released";
/// Just after the last record was written.
const WRITTEN: &str = "2026-12-27T11:39:51Z";

struct Released(Sandbox);

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/v1").join(name)
}

impl Released {
    /// The fixture, as if it had been written ten seconds ago.
    fn new() -> Self {
        let released = Self(Sandbox::new());
        released.copy(&fixture("herma"), Path::new(".hermes/herma"));
        released
    }

    fn copy(&self, from: &Path, to: &Path) {
        if from.is_file() {
            let copy = self.0.write(to, self.moved_to_now(&fs::read_to_string(from).unwrap()));
            fs::set_permissions(copy, fs::Permissions::from_mode(0o600)).unwrap();
            return;
        }
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            self.copy(&entry.path(), &to.join(entry.file_name()));
        }
    }

    fn moved_to_now(&self, text: &str) -> String {
        let written: Timestamp = WRITTEN.parse().unwrap();
        let shift = Timestamp::now().as_second() - written.as_second() - 10;
        let times = Regex::new(r#"([0-9-]{10}T[0-9:.]+Z)|("secs_since_epoch":)([0-9]+)"#).unwrap();
        let moved = |found: &Captures| match found.get(1) {
            Some(time) => {
                let time: Timestamp = time.as_str().parse().unwrap();
                (time + SignedDuration::from_secs(shift)).to_string()
            }
            None => format!("{}{}", &found[2], found[3].parse::<i64>().unwrap() + shift),
        };
        times.replace_all(text, moved).replace("{HERMES}", self.0.hermes.to_str().unwrap())
    }

    fn command(&self, name: &str) -> assert_cmd::Command {
        let mut command = self.0.command(name);
        command.env("HOME", USER).env("HERMES_HOME", &self.0.hermes);
        command
    }

    fn send(&self, hook: &str, event: &Value) -> Value {
        let output = self.command(hook).write_stdin(event.to_string()).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    }

    fn herma(&self, arguments: &str) -> String {
        let run = self.command("herma").args(arguments.split(' ')).assert().success().stderr("");
        String::from_utf8(run.get_output().stdout.clone()).unwrap()
    }
}

fn call(session: &str, tool: &Value, input: &Value) -> Value {
    json!({
        "tool_name": tool, "tool_input": input, "session_id": session,
        "cwd": format!("{USER}/project"), "extra": {"task_id": "inner", "tool_call_id": "retry"},
    })
}

fn terminal(session: &str, command: &str) -> Value {
    call(session, &json!("terminal"), &json!({"command": command}))
}

#[test]
fn every_answer_of_the_owner_still_holds() {
    let released = Released::new();
    let code = Regex::new("approve ([a-z0-9]{8})").unwrap();
    let waiting = released.herma("approvals");
    for line in fs::read_to_string(fixture("requests.jsonl")).unwrap().lines() {
        let request: Value = serde_json::from_str(line).unwrap();
        let retry = || released.send("guard", &call("s2", &request["tool"], &request["input"]));
        match request["answer"].as_str().unwrap() {
            "deny" => assert!(reason(&retry()).contains("denied"), "{line}"),
            "none" => {
                assert!(waiting.contains(&code.captures(reason(&retry())).unwrap()[1]), "{line}");
            }
            answer => {
                assert_eq!(retry(), json!({}), "{line}");
                assert_eq!(retry() == json!({}), answer != "approve --yes", "{line}");
            }
        }
    }
}

#[test]
fn configs_requests_and_the_log_open_whole() {
    let released = Released::new();
    released.herma("config check");
    assert!(released.herma("test").contains("Your policy: 4 examples right, 0 wrong"));
    assert_eq!(released.herma("log --json").lines().count(), 47);
    let requests: Vec<Value> =
        serde_json::from_str(&released.herma("approvals --all --json")).unwrap();
    assert_eq!(requests.len(), 21);
    assert!(released.herma("perception preview").contains("energy: low"));
}

#[test]
fn the_guard_remembers_its_sessions() {
    let released = Released::new();
    let typed = json!({"action": "submit", "session_id": "proc_1", "data": "rm -rf /"});
    for (event, said) in [
        (terminal("moved", "rm hosts"), "/etc/hosts"),
        (terminal("", "rm hosts"), "/etc/hosts"),
        (terminal("moved", "rm -r \"${OUT:-/tmp/out}\""), "unknown-target"),
        (terminal("later", "sh /opt/example/install.sh"), "run-downloaded"),
        (call("typist", &json!("process"), &typed), "wipe-machine"),
    ] {
        assert!(reason(&released.send("guard", &event)).contains(said), "{event}");
    }
}

#[test]
fn what_the_agent_made_stays_its_own() {
    let released = Released::new();
    let file = released.0.write("elsewhere/made.txt", "");
    if file.metadata().unwrap().created().is_err() {
        return;
    }
    let remove = terminal("later", &format!("rm {}", file.display()));
    let judge = || {
        let mut guard = released.command("guard");
        guard.env("HOME", &released.0.home).write_stdin(remove.to_string()).assert()
    };
    judge().stdout(contains("delete-outside"));
    // The claim is filed under its folder's name, and its two minutes are moved round the birth.
    let claim = fs::read_to_string(fixture("herma/state/guard/made/PROJECT.json")).unwrap();
    let claim = released.moved_to_now(&claim.replace("1798371589", "1798371699"));
    let digest = Sha256::digest(file.parent().unwrap().to_str().unwrap());
    let name: String = digest.iter().take(16).map(|byte| format!("{byte:02x}")).collect();
    released.0.write(format!(".hermes/herma/state/guard/made/{name}.json"), claim);
    judge().stdout("{}\n");
}

#[test]
fn validate_remembers_steps_and_fetched_pages() {
    let released = Released::new();
    assert_eq!(released.send("validate", &terminal("tested", "make release")), json!({}));
    let untested = released.send("validate", &terminal("other", "make release"));
    assert!(reason(&untested).contains("make check"));
    let report = released
        .0
        .write("report.md", "## Proxy\n\nOne host [F001], see https://example.com/page.\n");
    let facts = released.0.write("facts.md", "[F001] One host.\n");
    for (session, passed) in [("tested", 1), ("other", 0)] {
        let mut check = released.command("herma");
        check.args(["evidence", "--json", "--session", session, "--facts"]).args([&facts, &report]);
        let review: Value = serde_json::from_slice(&check.output().unwrap().stdout).unwrap();
        assert_eq!(review["passed"].as_array().unwrap().len(), passed, "{review}");
    }
}

#[test]
fn a_pause_goes_on() {
    let released = Released::new();
    released.copy(&fixture("pause.json"), Path::new(".hermes/herma/state/pause.json"));
    assert_eq!(released.send("guard", &terminal("s1", "git reset --hard HEAD~")), json!({}));
}
