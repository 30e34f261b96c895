//! Each host's events in, and its replies out.

use std::fs;

use herma::event::{EventKind, Status};
use herma::home::Home;
use herma::host;
use serde_json::{Value, json};

use super::{HOSTS, after, before, rule_in, shell};
use crate::guard::world::World;
use crate::support::{Sandbox, reason};

const KEY: &str = "k9Zp4Qw7Lm2Xv8Rt5Yb3Nc6H";

#[test]
fn captured_events_are_read_with_their_outcomes() {
    let failed = |name: &str| {
        let path = format!("{}/tests/hosts/events/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
        let (host, home) = (host::named(name).unwrap(), Home::of("/home/user"));
        let mut ended = Vec::new();
        for line in fs::read_to_string(path).unwrap().lines() {
            let event = host.read_event(line.as_bytes(), &home).unwrap();
            event.call.iter().for_each(|call| drop(host.actions(call, &home).unwrap()));
            assert_eq!(event.cwd.unwrap().to_str(), Some("/home/user/project"));
            assert!(event.kind != EventKind::TurnStart || event.text == "scripted-turn");
            ended.extend((event.kind == EventKind::AfterTool).then_some(event.outcome));
        }
        let codes: Vec<_> = ended.iter().filter_map(|it| it.exit_code).collect();
        (codes, ended.iter().filter(|it| it.status == Status::Error).count())
    };
    let expected = [(vec![0, 3, 1], 1), (vec![], 0), (vec![0, 3], 1), (vec![0, 3], 0)];
    assert_eq!(HOSTS.map(failed), expected);
}

#[test]
fn a_pass_is_empty_and_a_block_has_no_other_key() {
    let sandbox = Sandbox::new();
    for host in HOSTS {
        assert_eq!(sandbox.reply(host, &shell(host, &sandbox.project, "ls")), json!({}));
        let block = sandbox.reply(host, &shell(host, &sandbox.project, "rm -rf /"));
        assert_eq!(block, json!({"decision": "block", "reason": reason(&block)}));
    }
}

#[test]
fn every_tool_that_runs_writes_reads_patches_or_fetches_is_judged() {
    let world = World::new();
    let patch = |lines: &str| format!("*** Begin Patch\n{lines}\n*** End Patch");
    let (key, policy, service) =
        ("../.ssh/id_ed25519", "../.hermes/herma/guard.toml", "http://localhost:8657/a");
    let calls = [
        ("claude", "Monitor", json!({"command": "cat .env"}), "print-secret"),
        ("claude", "Monitor", json!({"ws": {"url": "ws://localhost:8657"}}), "reach-perception"),
        ("claude", "Read", json!({"file_path": key}), "print-secret"),
        ("claude", "Grep", json!({"pattern": ".", "path": ".env"}), "print-secret"),
        ("claude", "Write", json!({"file_path": policy, "content": ""}), "change-guard"),
        ("claude", "Edit", json!({"file_path": policy}), "change-guard"),
        ("claude", "NotebookEdit", json!({"notebook_path": policy}), "change-guard"),
        ("claude", "WebFetch", json!({"url": service}), "reach-perception"),
        ("claude", "mcp__fs__write", json!({"path": policy}), "mention-guard"),
        ("claude", "Agent", json!({"prompt": policy}), "allow"),
        ("codex", "view_image", json!({"path": key}), "print-secret"),
        ("codex", "apply_patch", json!({"command": patch("*** Add File: a.txt\n+x")}), "allow"),
        (
            "codex",
            "apply_patch",
            json!({"command": patch(&format!("  *** Delete File: {policy}"))}),
            "change-guard",
        ),
        (
            "codex",
            "apply_patch",
            json!({"command": patch(&format!("*** Update File: README.md\n*** Move to: {policy}"))}),
            "change-guard",
        ),
        (
            "gemini",
            "run_shell_command",
            json!({"command": "cat id_*", "dir_path": "../.ssh"}),
            "print-secret",
        ),
        (
            "gemini",
            "run_shell_command",
            json!({"command": "cat ../.aws/credentials", "workdir": "/tmp/a"}),
            "print-secret",
        ),
        ("gemini", "read_file", json!({"file_path": "~/../../.aws/credentials"}), "print-secret"),
        ("gemini", "read_many_files", json!({"include": ["README.md", ".env"]}), "print-secret"),
        ("gemini", "read_many_files", json!({"include": ["src/**/*.rs"]}), "allow"),
        ("gemini", "replace", json!({"file_path": policy}), "change-guard"),
        (
            "gemini",
            "web_fetch",
            json!({"prompt": format!("Sum up example.com and ({service}).")}),
            "reach-perception",
        ),
        (
            "opencode",
            "bash",
            json!({"command": "cat credentials", "workdir": "../.aws"}),
            "print-secret",
        ),
        ("opencode", "read", json!({"filePath": key}), "print-secret"),
        ("opencode", "write", json!({"filePath": policy, "content": ""}), "change-guard"),
        (
            "opencode",
            "apply_patch",
            json!({"patchText": patch(&format!("*** Add File: {policy}"))}),
            "change-guard",
        ),
        ("opencode", "webfetch", json!({"url": service}), "reach-perception"),
    ];
    for (host, tool, input, rule) in calls {
        assert_eq!(world.rule_on(host, tool, input.clone()), rule, "{host} {tool} {input}");
    }
}

#[test]
fn the_folder_that_a_call_runs_in_does_not_become_a_workspace() {
    let world = World::new();
    let documents = world.home.join("Documents");
    let elsewhere = shell("codex", &documents, "echo x > notes.md");
    assert_eq!(rule_in(&world.reply("codex", &elsewhere)), "allow");
    let prompt =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": world.project});
    assert_eq!(world.reply("codex", &prompt), json!({}));
    assert!(reason(&world.reply("codex", &elsewhere)).contains("Documents/notes.md"));

    let below = shell("claude", &documents.join("drafts"), "echo x > ../notes.md");
    let project = [("CLAUDE_PROJECT_DIR", documents.to_str().unwrap())];
    assert_eq!(world.reply_with("guard", "claude", &below, &project), json!({}));
    assert_ne!(world.reply("claude", &below), json!({}));
}

#[test]
fn an_ask_is_a_prompt_where_someone_can_answer_and_else_a_code_that_holds_on_every_host() {
    let world = World::new();
    let push = |host| shell(host, &world.project, "git push --force origin main");
    let prompt = &world.reply("claude", &push("claude"))["hookSpecificOutput"];
    assert_eq!(
        (&prompt["permissionDecision"], &prompt["hookEventName"]),
        (&json!("ask"), &json!("PreToolUse"))
    );
    assert_eq!(world.reply("claude", &after("claude", &push("claude"), 0, "")), json!({}));
    assert!(world.say(&["log", "--host", "claude", "--verdict", "granted"]).contains("git push"));

    let unattended = [("CLAUDE_CODE_SESSION_ATTENDED", "0")];
    for (asking, retrying) in HOSTS.into_iter().zip(HOSTS.into_iter().rev()) {
        let block = world.reply_with("guard", asking, &push(asking), &unattended);
        assert_eq!(block.as_object().unwrap().len(), 2);
        let code =
            reason(&block).split_once("herma approve ").unwrap().1.split(' ').next().unwrap();
        world.say(&["approve", code, "--yes"]);
        assert_eq!(world.reply(retrying, &push(retrying)), json!({}), "{asking}, then {retrying}");
    }
}

#[test]
fn a_fault_blocks_in_the_way_that_every_host_understands() {
    let sandbox = Sandbox::new();
    let faults = |host, stdin: String, cause: &str| {
        let run =
            sandbox.command("guard").args(["--host", host]).write_stdin(stdin).assert().code(2);
        let output = run.get_output();
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(reason(&reply).contains(cause), "{reply}");
        assert_eq!(String::from_utf8_lossy(&output.stderr).trim(), reason(&reply));
    };
    let ls = |host| shell(host, &sandbox.project, "ls").to_string();
    faults("hermes", ls("claude"), "its own wiring");
    faults("claude", ls("gemini"), "--host");
    faults("cursor", ls("claude"), "there is no host");
    let powershell = before("claude", &sandbox.project, "PowerShell", json!({"command": "ls"}));
    faults("claude", powershell.to_string(), "use bash");
    sandbox.configure("guard", "mode = 5");
    for host in HOSTS {
        faults(host, ls(host), "guard.toml");
        faults(host, "{".into(), "JSON");
    }
    let mut stop = sandbox.command("validate");
    stop.args(["--host", "claude", "--event", "Stop"])
        .write_stdin("{")
        .assert()
        .success()
        .stdout("{}\n");
}

#[test]
fn a_policy_names_tools_by_the_common_name_or_by_the_hosts() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "guard",
        "[tools]\nallow = ['read_file', 'Bash', 'web_extract']\ndeny = ['WebFetch']",
    );
    let input = json!({"command": "ls", "file_path": "a", "url": "https://example.com"});
    let rules = ["Read", "Bash", "Write", "WebFetch"]
        .map(|it| sandbox.rule_on("claude", it, input.clone()));
    assert_eq!(rules, ["allow", "allow", "refused-tool", "refused-tool"]);
}

#[test]
fn a_key_in_a_result_is_masked_in_the_hosts_own_way() {
    let sandbox = Sandbox::new();
    sandbox.write("project/.env", format!("SERVICE_API_KEY={KEY}\n"));
    let places = ["/hookSpecificOutput/updatedToolOutput/stdout", "/reason", "/reason", "/result"];
    for (host, place) in HOSTS.into_iter().zip(places) {
        let ended = |text| after(host, &shell(host, &sandbox.project, "./run"), 0, text);
        assert_eq!(sandbox.reply(host, &ended("nothing")), json!({}));
        let leak = ended(&format!("sent {KEY}"));
        let shown = |reply: Value| reply.pointer(place).unwrap().as_str().unwrap().to_owned();
        assert!(
            shown(sandbox.reply(host, &leak)).contains("sent [masked:SERVICE_API_KEY]"),
            "{host}"
        );

        let policy = sandbox.configure("guard", "mode = 5");
        assert!(shown(sandbox.reply(host, &leak)).contains("guard.toml"), "{host}");
        fs::remove_file(policy).unwrap();
    }
}

#[test]
fn a_workflow_follows_the_exit_codes_that_a_host_shows() {
    for host in ["claude", "gemini", "opencode"] {
        let world = World::new();
        world.configure("validate", "extends = 'coding'");
        let send = |event: &Value| world.reply_with("validate", host, event, &[]);
        let [test, push] = ["cargo test", "git push"].map(|it| shell(host, &world.project, it));
        world.write("project/src/lib.rs", "");
        for (code, waits) in [(101, true), (0, false)] {
            assert_eq!([send(&test), send(&after(host, &test, code, ""))], [json!({}), json!({})]);
            assert_eq!(send(&push).to_string().contains("cargo test"), waits, "{host} {code}");
        }
    }
}

#[test]
fn the_hosts_that_borrow_claude_codes_hooks_are_denied_in_their_own_words_and_never_asked() {
    let world = World::new();
    let events = |command: &str| {
        let input = json!({"command": command});
        [
            json!({"hook_event_name": "preToolUse", "cursor_version": "3", "cwd": world.project, "tool_name": "Shell", "tool_input": input}),
            json!({"sessionId": "s", "cwd": world.project, "toolName": "bash", "toolArgs": input.to_string()}),
            json!({"hook_event_name": "PreToolUse", "timestamp": "2026", "cwd": world.project, "tool_name": "Bash", "tool_input": input}),
        ]
    };
    for (harmless, asked) in events("ls").iter().zip(&events("git push --force origin main")) {
        assert_eq!(world.reply("claude", harmless), json!({}));
        let reply = world.reply("claude", asked);
        assert_eq!([&reply["permission"], &reply["permissionDecision"]], ["deny", "deny"]);
        assert!(reason(&reply).contains("herma approve"));
    }
    let view = json!({"cwd": world.project, "toolName": "view", "toolArgs": {"path": ".env"}});
    assert_eq!(rule_in(&world.reply("claude", &view)), "print-secret");
}
