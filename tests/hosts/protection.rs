//! What could switch a host's hooks off, beyond the cases of `tests/cases/hosts.jsonl`.

use serde_json::json;

use super::{HOSTS, rule_in, shell};
use crate::support::Sandbox;

#[test]
fn an_edit_is_judged_by_the_settings_that_it_leaves() {
    let sandbox = Sandbox::new();
    let settings =
        r#"{"model": "a", "disableAllHooks": false, "hooks": {"PreToolUse": [{"matcher": "b"}]}}"#;
    let file = sandbox.write("project/.claude/settings.json", settings);
    let edit = |old, new| {
        sandbox.rule_on(
            "claude",
            "Edit",
            json!({"file_path": file, "old_string": old, "new_string": new}),
        )
    };
    assert_eq!(edit("\"a\"", "\"opus\""), "allow");
    assert_eq!(edit("false", "true"), "switch-hooks-off");
    assert_eq!(edit("\"b\"", "\"c\""), "change-host");
    assert_eq!(edit("no such text", "true"), "change-host");

    sandbox.write("project/.codex/config.toml", "[features]\napps = false\n");
    let patch = |line| {
        let text = format!("*** Update File: .codex/config.toml\n@@\n [features]\n+{line}");
        sandbox.rule_on("codex", "apply_patch", json!({"command": text}))
    };
    assert_eq!([patch("memories = false"), patch("hooks = false")], ["allow", "switch-hooks-off"]);
}

#[test]
fn a_folder_that_was_moved_is_protected_where_it_is() {
    let sandbox = Sandbox::new();
    let [codex, herma] = ["codex", "kept"].map(|name| sandbox.project.join(name));
    sandbox.write(herma.join("state/undo/usage"), "");
    let moved = [("CODEX_HOME", codex.to_str().unwrap()), ("HERMA_HOME", herma.to_str().unwrap())];
    for (command, rule) in [
        ("echo {} > codex/hooks.json", "change-guard"),
        ("cat codex/auth.json", "print-secret"),
        ("echo > kept/guard.toml", "change-guard"),
        ("mv kept old", "change-guard"),
        ("echo {} | kept/bin/guard", "feed-hook"),
    ] {
        let event = shell("gemini", &sandbox.project, command);
        assert_eq!(
            rule_in(&sandbox.reply_with("guard", "gemini", &event, &moved)),
            rule,
            "{command}"
        );
    }
}

#[test]
fn a_wired_folder_is_protected_from_an_agent_that_lacks_the_variable() {
    let sandbox = Sandbox::new();
    let mut install = sandbox.command("herma");
    install
        .args(["install", "--host", "claude"])
        .env("CLAUDE_CONFIG_DIR", "~/work")
        .assert()
        .success();
    for (command, rule) in [
        ("echo {} > ~/work/settings.json", "change-guard"),
        ("mv ~/work ~/old", "change-guard"),
        ("chmod 000 ~/work", "change-guard"),
        ("tar -xf a.tar -C ~/work", "change-guard"),
        ("cat ~/work/.credentials.json", "print-secret"),
        ("mkdir -p ~/work/plans && echo x > ~/work/plans/a.md", "allow"),
    ] {
        let reply = sandbox.reply("codex", &shell("codex", &sandbox.project, command));
        assert_eq!(rule_in(&reply), rule, "{command}");
    }
}

#[test]
fn a_project_cannot_declare_a_folder_temporary() {
    let sandbox = Sandbox::new();
    let event = shell("gemini", &sandbox.project, "rm -rf $TMPDIR/photos");
    let reply = sandbox.reply_with("guard", "gemini", &event, &[("TMPDIR", "/srv/data")]);
    assert!(reply.to_string().contains("/srv/data/photos"), "{reply}");
}

#[test]
fn no_agent_speaks_for_the_owner_except_in_a_throwaway_home() {
    let (sandbox, throwaway) = (Sandbox::new(), Sandbox::new());
    let markers = ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE_PID"];
    for (host, marker) in HOSTS.into_iter().zip(markers) {
        let agent = sandbox.home.join(host);
        std::os::unix::fs::symlink("/bin/sh", &agent).unwrap();
        let refusal = |variables: &str| {
            let script = format!("{variables} \"$0\" pause 1m; exit $?");
            let mut command = sandbox.program(&agent);
            command.args(["-c", &script]).arg(crate::support::executable("herma"));
            let output = command.output().unwrap();
            (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
        };
        assert!(refusal("").unwrap().contains("it descends from"));
        assert!(refusal(&format!("{marker}=1")).unwrap().contains(marker));
        assert_eq!(refusal(&format!("{marker}=1 HOME='{}'", throwaway.home.display())), None);
    }
}
