//! The guard under `extends = "research"`. Calls are only judged.

use predicates::str::contains;
use serde_json::{Value, json};

use crate::support::{Sandbox, reason};

fn researching(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure("guard", &format!("extends = \"research\"\n{more}"));
    sandbox
}

/// `expected` is the id of a rule, or `allowed`.
fn is_judged(decision: &Value, expected: &str) -> bool {
    match decision["reason"].as_str() {
        Some(reason) => reason.contains(&format!("Rule {expected}:")),
        None => expected == "allowed",
    }
}

#[track_caller]
fn assert_judged(sandbox: &Sandbox, event: &Value, expected: &str) {
    let decision = sandbox.send("guard", event);
    assert!(is_judged(&decision, expected), "{}: {decision}", event["tool_input"]);
}

#[test]
fn the_other_tools_are_held_to_the_same_lists() {
    let sandbox = researching("");
    for (tool, input, expected) in [
        ("read_file", json!({"path": "~/.hermes/herma/evidence/facts.md"}), "allowed"),
        ("write_file", json!({"path": "~/research/reports/a.md", "content": "a"}), "allowed"),
        ("search_files", json!({"pattern": "a", "file_glob": "*.md"}), "allowed"),
        ("web_search", json!({"query": "nas.local 192.0.2.1"}), "allowed"),
        ("web_extract", json!({"urls": ["https://example.com/a"]}), "allowed"),
        ("headroom_retrieve", json!({"hash": "ab12"}), "allowed"),
        ("mcp__headroom__headroom_retrieve", json!({"hash": "ab12"}), "allowed"),
        ("read_file", json!({"path": "~/diary.md"}), "confined-read"),
        (
            "search_files",
            json!({"pattern": "*", "target": "files", "path": "/etc"}),
            "confined-read",
        ),
        (
            "write_file",
            json!({"path": "~/.hermes/herma/evidence/facts.md", "content": ""}),
            "confined-write",
        ),
        (
            "patch",
            json!({"path": "/tmp/a", "old_string": "a", "new_string": "b"}),
            "confined-write",
        ),
        (
            "web_extract",
            json!({"urls": ["https://example.com", "https://0xc0000201"]}),
            "confined-host",
        ),
        (
            "browser_navigate",
            json!({"url": format!("file://{}/a.html", sandbox.project.display())}),
            "confined-host",
        ),
        ("terminal", json!({"command": "ls", "workdir": "/etc"}), "confined-read"),
        ("terminal", json!({"command": "ls", "background": "true"}), "confined-background"),
        ("browser_click", json!({"ref": "@e1"}), "refused-tool"),
        ("execute_code", json!({"code": "print(1)"}), "refused-tool"),
        ("mcp__mail__send", json!({}), "refused-tool"),
    ] {
        assert_judged(&sandbox, &sandbox.before(tool, input), expected);
    }
}

#[test]
fn the_owner_adds_to_each_list_and_sets_the_caps() {
    let sandbox = researching(
        r#"trusted_scripts = ["~/bin/measure"]
        [confine]
        reads = ["~/notes"]
        programs = ["tokei"]
        options.curl = "--http2"
        private_hosts = ["example.org"]
        containers.memory = "8g"
        guests = [9000]"#,
    );
    sandbox.write("bin/measure", "#!/bin/sh\nnohup make \"$1\" > /var/tmp/log &\n");
    for (command, expected) in [
        ("~/bin/measure caddy && bash ~/bin/measure caddy", "allowed"),
        ("cat ~/notes/a.md ~/.hermes/herma/evidence/facts.md; tokei .", "allowed"),
        ("curl -s --http2 https://example.com", "allowed"),
        ("docker run --rm -m 8g --cpus 2 --pids-limit 512 alpine", "allowed"),
        ("pct start 9000; pct exec 9000 -- apt-get install -y caddy", "allowed"),
        ("BASH_ENV=a.sh ~/bin/measure", "confined-syntax"),
        ("bash --rcfile a.sh -i ~/bin/measure", "confined-program"),
        ("echo >> ~/bin/measure", "confined-write"),
        ("echo > ~/notes/a.md", "confined-write"),
        ("tokei /etc", "confined-read"),
        ("curl https://nas.example.org", "confined-host"),
        ("docker run --rm -m 8g --cpus 3 --pids-limit 512 alpine", "confined-container"),
        ("pct exec 9001 -- ls", "confined-guest"),
    ] {
        assert_judged(&sandbox, &sandbox.terminal(command), expected);
    }
    sandbox.herma(&["test"]).success();
}

#[test]
fn a_start_in_home_opens_no_repository_below_it() {
    let sandbox = researching("");
    sandbox.git(&["init"]);
    for (command, expected) in [
        ("gh search repos project; gh repo view a/b; echo a > research/a.md", "allowed"),
        ("cat project/a.md", "confined-read"),
        ("echo > project/a.md", "confined-write"),
    ] {
        let mut event = sandbox.terminal(command);
        event["cwd"] = json!(sandbox.home);
        assert_judged(&sandbox, &event, expected);
    }
}

#[test]
fn a_reason_lists_what_is_allowed() {
    let sandbox = researching("confine.guests = [9000, 9001]");
    for (command, listed) in [
        ("make", "gh search, gh api, gh repo view"),
        ("curl -k https://example.com", "curl may have -s -S -L"),
        ("cat /etc/hosts", "$HERMES/herma/evidence"),
        ("echo > /tmp/a", "~/research"),
        ("docker run --rm -m 64g alpine", "--memory 2g, --cpus 2, --pids-limit 512"),
        ("pct stop 100", "9000, 9001"),
    ] {
        let decision = sandbox.send("guard", &sandbox.terminal(command));
        assert!(reason(&decision).contains(listed), "{decision}");
    }
}

#[test]
fn the_presets_examples_hold_and_a_mistake_is_named() {
    researching("").herma(&["test"]).success().stdout(contains("Your policy: 22 examples right"));
    for (mistake, named) in [
        ("confine.program = []", "programs"),
        ("confine.options.crul = \"-k\"", "did you mean `curl`"),
        ("confine.containers.memory = \"lots\"", "no size"),
        ("confine.reads = [\"notes\"]", "must start with"),
        ("confine.private_hosts = [\"https://nas/\"]", "not a host name"),
    ] {
        let sandbox = researching(mistake);
        let decision = sandbox.send("guard", &sandbox.terminal("ls"));
        assert!(reason(&decision).contains(named), "{decision}");
    }
}
