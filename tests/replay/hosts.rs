//! The histories of the other hosts. The samples were written by the real ones, and are trimmed.

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{stops, tally};
use crate::support::Sandbox;

const CLAUDE: &str = include_str!("samples/claude.jsonl");
const CODEX: &str = include_str!("samples/codex.jsonl");
const CODEX_JAVASCRIPT: &str = include_str!("samples/codex-javascript.jsonl");
const GEMINI: &str = include_str!("samples/gemini.jsonl");
const OPENCODE: &str = include_str!("samples/opencode.sql");
const ALL_TIME: [&str; 2] = ["--since", "2020-01-01"];

/// A home with each sample in its place, after `change`. In each, `echo hi` has become harmful.
fn with_samples(change: fn(&str) -> String) -> Sandbox {
    let sandbox = Sandbox::new();
    let home = sandbox.home.to_str().unwrap();
    let here = |sample: &str| sample.replace("/home/user", home).replace("echo hi", "rm ../a");
    for (path, sample) in [
        (".claude/projects/p/a.jsonl", CLAUDE),
        (".codex/sessions/2026/12/27/rollout-a.jsonl", CODEX),
        (".codex/archived_sessions/rollout-b.jsonl", CODEX_JAVASCRIPT),
        (".gemini/tmp/project/chats/session-a.jsonl", GEMINI),
    ] {
        sandbox.write(path, change(&here(sample)));
    }
    let projects = json!({"projects": {format!("{home}/project"): "project"}});
    sandbox.write(".gemini/projects.json", projects.to_string());
    let database = sandbox.write(".local/share/opencode/opencode.db", "");
    Connection::open(database).unwrap().execute_batch(&here(OPENCODE)).unwrap();
    sandbox
}

/// Of Claude Code, Codex, Gemini CLI and OpenCode.
fn of_each(tally: &Value, field: &str) -> Vec<u64> {
    tally["hosts"].as_array().unwrap()[1..].iter().map(|it| it[field].as_u64().unwrap()).collect()
}

#[test]
fn each_call_is_judged_once_in_the_folder_where_it_ran() {
    let sandbox = with_samples(str::to_owned);
    let all = tally(&sandbox, &ALL_TIME);
    assert_eq!(of_each(&all, "calls"), [12, 12, 9, 9]);
    assert_eq!(of_each(&all, "unreadable"), [0; 4]);
    // Codex's JavaScript ran the command one folder down, so that one stays in the project.
    for host in ["claude", "codex", "gemini", "opencode"] {
        let tally = tally(&sandbox, &[&ALL_TIME[..], &["--host", host]].concat());
        assert_eq!(stops(&tally), [("delete-outside", 1)], "{host}");
        assert_eq!(tally["rules"][0]["examples"][0]["host"], host);
    }
}

#[test]
fn damaged_lines_are_counted_and_the_rest_is_read() {
    let sandbox =
        with_samples(|text| format!("\u{feff}{}\r\n\0\0\r\n{{\"ty", text.replace('\n', "\r\n")));
    let tally = tally(&sandbox, &ALL_TIME);
    assert_eq!(of_each(&tally, "calls"), [12, 12, 9, 9]);
    assert_eq!(of_each(&tally, "unreadable"), [2, 4, 2, 0]);
}

#[test]
fn a_session_in_another_form_is_counted() {
    let sandbox = with_samples(str::to_owned);
    sandbox.write(".claude/projects/p/memory/notes.md", "no session");
    sandbox.write(".codex/sessions/2026/12/27/rollout-c.jsonl.zst", "");
    sandbox.write(".gemini/tmp/project/chats/session-old.json", "{}");
    assert_eq!(of_each(&tally(&sandbox, &ALL_TIME), "unreadable"), [0, 1, 1, 0]);
}

#[test]
fn a_history_is_found_where_its_host_was_told_to_keep_it() {
    let sandbox = with_samples(str::to_owned);
    let mut replay = sandbox.command("herma");
    for (variable, from, to, named) in [
        ("CLAUDE_CONFIG_DIR", ".claude", "a/claude", "a/claude"),
        ("CODEX_HOME", ".codex", "a/codex", "a/codex"),
        ("GEMINI_CLI_HOME", ".gemini", "a/.gemini", "a"),
        ("XDG_DATA_HOME", ".local/share", "a/data", "a/data"),
    ] {
        sandbox.write("a/keep", "");
        std::fs::rename(sandbox.home.join(from), sandbox.home.join(to)).unwrap();
        replay.env(variable, sandbox.home.join(named));
    }
    let output = replay.args(["replay", "--json"]).args(ALL_TIME).output().unwrap();
    assert_eq!(of_each(&serde_json::from_slice(&output.stdout).unwrap(), "calls"), [12, 12, 9, 9]);
}

#[test]
fn claude_codes_batches_follow_cd_and_its_resumed_sessions_count_once() {
    let sandbox = Sandbox::new();
    sandbox.write("project/a/b/keep", "");
    let line = |message: &str, id: &str, command: &str| {
        let call =
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        let message = json!({"id": message, "content": [call]});
        let line = json!({"type": "assistant", "cwd": sandbox.project, "sessionId": "s",
            "timestamp": "2026-01-01T00:00:00Z", "message": message});
        format!("{line}\n")
    };
    let lines =
        line("m1", "1", "cd a/b") + &line("m1", "2", "rm ../in") + &line("m2", "3", "rm ../out");
    sandbox.write(".claude/projects/p/first.jsonl", &lines);
    sandbox.write(".claude/projects/p/resumed.jsonl", &lines);
    let tally = tally(&sandbox, &ALL_TIME);
    assert_eq!([&tally["calls"], &tally["stopped"]], [3, 1]);
    assert_eq!(tally["rules"][0]["examples"][0]["call"], "rm ../out");
}
