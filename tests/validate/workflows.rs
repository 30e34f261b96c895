use serde_json::json;

use super::agent::{Agent, NO_BUDGET, SHIP, assert_has};
use crate::support::after;

const CODING: &str = "extends = 'coding'\n";

fn rust_project() -> Agent {
    let agent = Agent::new(&[NO_BUDGET, CODING]);
    agent.write("project/Cargo.toml", "");
    agent
}

#[test]
fn a_finish_waits_until_the_latest_run_has_succeeded() {
    let agent = Agent::new(&[SHIP]);
    let push = agent.shell("git push origin main");
    agent.passes(&agent.shell("cargo test"));
    assert_has(
        &agent.blocked(&push),
        &["`ship`", r#"call `terminal` with {"command":"cargo test"}"#],
    );
    agent.ran("cargo test", 0);
    agent.passes(&push);
    agent.passes(&after(&agent.shell("cargo test"), "blocked", json!({"error": "no"})));
    agent.ran("cargo test | tail", 0);
    agent.ran("cargo test | grep FAILED", 1);
    agent.passes(&push);
    agent.ran("cargo test", 101);
    assert_has(&agent.blocked(&push), &["failed"]);
}

#[test]
fn a_finish_started_from_code_waits_too() {
    let agent = Agent::new(&[SHIP]);
    let push = agent.call("execute_code", json!({"code": "import os\nos.system('git push')"}));
    assert_has(&agent.blocked(&push), &["`ship`"]);
    agent.did(&agent.call("execute_code", json!({"code": "import os\nos.system('cargo test')"})));
    agent.blocked(&push);
    agent.ran("cargo test", 0);
    agent.passes(&push);
}

#[test]
fn these_runs_count() {
    let agent = Agent::new(&[SHIP]);
    for command in [
        "cd sub && cargo test --all",
        "RUST_LOG=debug timeout 60 cargo +nightly test 2>&1",
        "set -o pipefail; cargo test 2>&1 | tail -n 50",
        "cargo fmt; 'cargo' \"test\" && echo ok",
        "bash -c 'cargo test'",
        "bash -o pipefail -c 'cargo test | tail'",
        "time cargo test > log",
    ] {
        let agent = agent.in_session(command);
        agent.ran(command, 0);
        agent.passes(&agent.shell("git push"));
    }
}

#[test]
fn these_do_not_and_the_nudge_says_why() {
    let agent = Agent::new(&[SHIP]);
    for (command, why) in [
        ("echo cargo test", "cargo test"),
        ("cargo test --help", "cargo test"),
        ("command -v cargo test", "cargo test"),
        ("cargo test | tail", r#""set -o pipefail; cargo test 2>&1 | tail -n 50""#),
        ("cargo test || true", "hidden"),
        ("cargo test; echo $?", "hidden"),
        ("cargo test &", "hidden"),
        ("echo $(cargo test)", "hidden"),
        ("bash -c 'cargo test || true'", "hidden"),
        ("find . -exec cargo test ';'", "hidden"),
    ] {
        let agent = agent.in_session(command);
        agent.ran(command, 0);
        assert_has(&agent.blocked(&agent.shell("git push")), &[why]);
    }
    agent.did(&agent.call("terminal", json!({"command": "cargo test", "background": "true"})));
    assert_has(&agent.blocked(&agent.shell("git push")), &["foreground"]);
}

#[test]
fn a_call_may_take_the_step_itself() {
    let agent = Agent::new(&[NO_BUDGET, SHIP]);
    for command in [
        "cargo test && git push",
        "if cargo test; then git push; fi",
        "set -e\ncargo test\ngit push",
        "sh -c 'cargo test && git push'",
        "cargo test && sh -c 'git push'",
        "echo git push",
        "git commit -m 'git push'",
        "git stash push",
    ] {
        agent.passes(&agent.shell(command));
    }
    for command in [
        "cargo test; git push",
        "cargo test || git push",
        "git push && cargo test",
        "cargo test | tail && git push",
        "cargo test && git push; git push",
        "git -C . push",
        "sh -c 'cargo test; git push'",
        "env A=1 /usr/bin/git push",
        "echo $(git push)",
        "git push\necho 'unclosed",
    ] {
        assert_has(&agent.blocked(&agent.shell(command)), &["cargo test"]);
    }
}

#[test]
fn an_edit_makes_a_step_stale_where_that_is_declared() {
    let agent = rust_project();
    let push = agent.shell("git push");
    agent.ran("sed -i s/a/b/ a.txt && cargo test > test.log", 0);
    agent.ran("git add -A && git commit -m x && echo note > ~/note && cargo build", 0);
    agent.passes(&push);
    assert_has(&agent.blocked(&agent.shell("echo x >> a.txt && git push")), &["stale"]);
    assert_has(&agent.blocked(&agent.shell("cargo test && rm a.txt && git push")), &["stale"]);
    agent.passes(&agent.shell("rm a.txt && cargo test && git push > push.log"));
    for edit in [agent.patch("a.txt"), agent.shell("cargo test && sed -i s/a/b/ a.txt")] {
        agent.ran("cargo nextest run", 0);
        agent.passes(&push);
        agent.did(&edit);
        assert_has(&agent.blocked(&push), &["stale"]);
    }

    let lenient = Agent::new(&[SHIP]);
    lenient.ran("cargo test", 0);
    lenient.did(&lenient.patch("a.txt"));
    lenient.passes(&lenient.shell("git push"));
}

#[test]
fn steps_are_scoped_and_tracked_by_repository() {
    let agent = rust_project();
    for file in ["other/.git/HEAD", "other/Cargo.toml", "notes/.git/HEAD"] {
        agent.write(file, "");
    }
    agent.passes(&agent.shell("cd ../notes && git push"));
    agent.ran("(cd sub && cargo test)", 0);
    agent.passes(&agent.shell("git push"));
    let next = format!("cd {}/other && cargo test", agent.home.display());
    for command in ["cd ../other && git push", "cargo test && git -C ../other push"] {
        assert_has(&agent.blocked(&agent.shell(command)), &[&next]);
    }
    agent.blocked(&agent.call("terminal", json!({"command": "git push", "workdir": "../other"})));
}

#[test]
fn the_coding_preset_knows_each_kind_of_project() {
    for (file, content, test) in [
        ("package.json", r#"{"scripts": {"test": "jest"}}"#, "pnpm run test"),
        ("package.json", r#"{"scripts": {"test": "jest"}}"#, "npx jest"),
        ("pyproject.toml", "", ".venv/bin/python3 -m pytest -q"),
        ("pyproject.toml", "", "uv run pytest"),
        ("go.mod", "", "go test ./..."),
    ] {
        let agent = Agent::new(&[CODING]);
        agent.write("project/package.json", "{}");
        agent.passes(&agent.shell("git push"));
        agent.write(format!("project/{file}"), content);
        agent.blocked(&agent.shell("git push"));
        agent.ran(test, 0);
        agent.passes(&agent.shell("git push"));
    }
}

#[test]
fn steps_may_be_other_tools_with_alternatives_and_arguments() {
    let agent = Agent::new(&[r#"
        [[workflow]]
        name = "cite"
        required = [{ any_of = [{ tool = "web_extract" }, { tool = "browser_*" }] }]
        finish = [{ tool = "write_file", args = { path = "*report.md" } }]
    "#]);
    let write = |path| agent.call("write_file", json!({"path": path, "content": ""}));
    agent.passes(&write("draft.md"));
    let dead_link = json!({"results": [{"url": "u", "error": "404"}]});
    agent.passes(&after(&agent.call("web_extract", json!({})), "ok", dead_link));
    assert_has(&agent.blocked(&write("report.md")), &["call `web_extract`"]);
    agent.did(&agent.call("browser_navigate", json!({})));
    agent.passes(&write("report.md"));
}

#[test]
fn a_command_is_placed_where_it_began_though_the_bridge_reports_where_it_ended() {
    let agent = rust_project();
    let mut call = agent.shell("cat a.txt && cargo test && cd ..");
    call["extra"]["terminal_cwd"] = json!(agent.project);
    agent.passes(&call);
    call["extra"]["terminal_cwd"] = json!(agent.home);
    agent.did(&call);
    agent.passes(&agent.patch("project/a.txt"));
    agent.passes(&agent.shell("cd project && git push"));
    agent.did(&agent.patch("project/a.txt"));
    agent.blocked(&agent.shell("cd project && git push"));
}

#[test]
fn a_finish_waits_however_it_is_started() {
    let agent = Agent::new(&[NO_BUDGET, SHIP]);
    agent.write("project/release.sh", "git push\n");
    agent.blocked(&agent.shell("sh release.sh"));
    let typed = json!({"action": "submit", "session_id": "p1", "data": "git push"});
    agent.blocked(&agent.call("process", typed));
}

#[test]
fn a_command_that_changes_files_without_naming_them_is_an_edit() {
    let agent = rust_project();
    let push = agent.shell("git push");
    for edit in [
        "patch -p1 < p.diff",
        "git apply p.diff",
        "git merge other",
        "git pull",
        "git stash pop",
        "git checkout other",
        "git reset --hard HEAD~",
        "tar xf a.tar",
        "unzip a.zip -d src",
    ] {
        agent.ran("cargo test", 0);
        agent.ran("git checkout -b new && git commit -m x && mkdir a && tar xf a.tar -C ~/b", 0);
        agent.passes(&push);
        agent.ran(edit, 0);
        assert_has(&agent.blocked(&push), &["stale"]);
    }
}

#[test]
fn help_and_an_options_value_are_not_the_step() {
    let agent = Agent::new(&[NO_BUDGET, SHIP]);
    for command in ["cargo test -h", "cargo -p test build", "cargo --new test build"] {
        agent.ran(command, 0);
        agent.blocked(&agent.shell("git push"));
    }
    agent.blocked(&agent.shell("git --new push origin"));
    for command in ["cargo -q test name", "cargo --new test --all", "cargo -C . test"] {
        agent.passes(&agent.shell(&format!("{command} && git push")));
    }
}
