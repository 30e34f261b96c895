use serde_json::json;

use super::agent::{Agent, NO_BUDGET, READ_FIRST, assert_has};
use crate::support::after;

#[test]
fn a_patch_waits_for_a_successful_read_of_that_file() {
    let agent = Agent::new(&[NO_BUDGET, READ_FIRST]);
    let read = agent.call("read_file", json!({"path": "a.txt"}));
    agent.passes(&read);
    agent.passes(&after(&read, "error", json!({"error": "no"})));
    agent.passes(&after(&read, "blocked", json!({"error": "no"})));
    agent.read("b.txt");
    let next = format!("call `read_file` with {}", json!({"path": agent.project.join("a.txt")}));
    assert_has(&agent.blocked(&agent.patch("a.txt")), &[&next]);
    agent.did(&read);
    agent.passes(&agent.patch("a.txt"));
}

#[test]
fn paths_are_compared_resolved() {
    let agent = Agent::new(&[READ_FIRST]);
    std::os::unix::fs::symlink("a.txt", agent.project.join("link")).unwrap();
    agent.blocked(&agent.patch("link"));
    agent.read("./sub/../a.txt");
    for path in ["a.txt", "~/project/a.txt", "link", agent.project.join("a.txt").to_str().unwrap()]
    {
        agent.passes(&agent.patch(path));
    }
}

#[test]
fn a_relative_path_follows_the_terminal() {
    let agent = Agent::new(&[READ_FIRST]);
    let mut reported = agent.patch("c.txt");
    reported["extra"]["terminal_cwd"] = json!(agent.project.join("sub"));
    assert_has(&agent.blocked(&reported), &["sub/c.txt"]);
    agent.ran("cd sub", 0);
    assert_has(&agent.blocked(&agent.patch("c.txt")), &["sub/c.txt"]);
    agent.read("c.txt");
    agent.passes(&reported);
}

#[test]
fn writing_or_reading_through_the_shell_is_as_good() {
    let agent = Agent::new(&[READ_FIRST]);
    for command in [
        "cat a.txt",
        "sed -n '1,40p' a.txt",
        "head -n 5 b.txt a.txt",
        "cat -n a.txt | tail",
        "cat < a.txt",
        "echo new > a.txt",
        "(cd sub && cat ../a.txt)",
    ] {
        let agent = agent.in_session(command);
        agent.ran(command, 0);
        agent.passes(&agent.patch("a.txt"));
    }
    agent.did(&agent.call("write_file", json!({"path": "a.txt", "content": "new"})));
    agent.passes(&agent.patch("a.txt"));
}

#[test]
fn naming_a_file_is_not_reading_it() {
    let agent = Agent::new(&[READ_FIRST]);
    for command in [
        "echo cat a.txt",
        "ls a.txt",
        "wc -l a.txt",
        "cp a.txt copy",
        "cat a.txt > /dev/null",
        "touch a.txt",
        "chmod +x a.txt",
    ] {
        let agent = agent.in_session(command);
        agent.ran(command, 0);
        agent.blocked(&agent.patch("a.txt"));
    }
    agent.ran("cat a.txt", 1);
    agent.blocked(&agent.patch("a.txt"));
}

#[test]
fn every_existing_file_of_a_multi_file_patch_must_be_read() {
    let agent = Agent::new(&[READ_FIRST]);
    let text = "*** Update File: a.txt\n-x\n*** Add File: new.txt\n+y\n*** Update File: b.txt\n-z";
    let patch = agent.call("patch", json!({"mode": "patch", "patch": text}));
    agent.passes(&agent.patch("new.txt"));
    agent.read("a.txt");
    assert_has(&agent.blocked(&patch), &["b.txt"]);
    agent.read("b.txt");
    agent.passes(&patch);
}

#[test]
fn other_arguments_and_plain_order_can_be_required() {
    let agent = Agent::new(&[r#"
        [[prerequisite]]
        tool = "close"
        needs = { tool = "show", same = "id" }
        [[prerequisite]]
        command = "terraform apply"
        needs = { command = "terraform plan" }
    "#]);
    agent.did(&agent.call("show", json!({"id": 7})));
    agent.passes(&agent.call("close", json!({"id": "7"})));
    assert_has(
        &agent.blocked(&agent.call("close", json!({"id": 8}))),
        &[r#"`show` with {"id":"8"}"#],
    );
    assert_has(&agent.blocked(&agent.shell("terraform apply")), &["terraform plan"]);
    agent.ran("terraform plan", 0);
    agent.passes(&agent.shell("terraform apply"));
}
