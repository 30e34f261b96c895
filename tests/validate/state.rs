use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::agent::{Agent, NO_BUDGET, READ_FIRST, SHIP, assert_has};
use crate::support::{after, executable, reason};

/// A hook that has its event, and starts on it when its stdin is closed.
fn primed(agent: &Agent, call: &Value) -> Child {
    let mut hook = agent.program(executable("validate"));
    let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let event = after(call, "ok", json!({"exit_code": 0})).to_string();
    hook.stdin.as_mut().unwrap().write_all(event.as_bytes()).unwrap();
    hook
}

fn numbered_steps(count: usize) -> String {
    let steps: String = (0..count).map(|n| format!("{{ command = 'step {n}' }},")).collect();
    format!("[[workflow]]\nname = 'all'\nrequired = [{steps}]\nfinish = [{{ command = 'end' }}]\n")
}

#[test]
fn sixty_four_concurrent_hooks_lose_nothing() {
    let agent = Agent::new(&[READ_FIRST, &numbered_steps(64)]);
    let start = |n| {
        agent.write(format!("project/{n}.txt"), "");
        primed(&agent, &agent.shell(&format!("cat {n}.txt && step {n}")))
    };
    let mut hooks: Vec<_> = (0..64).map(start).collect();
    hooks.iter_mut().for_each(|hook| drop(hook.stdin.take()));
    assert!(hooks.iter_mut().all(|hook| hook.wait().unwrap().success()));
    agent.passes(&agent.shell("end"));
    (0..64).for_each(|n| agent.passes(&agent.patch(&format!("{n}.txt"))));
}

#[test]
fn a_hook_killed_at_any_moment_damages_nothing() {
    let agent = Agent::new(&[SHIP, &numbered_steps(40)]);
    agent.ran("cargo test", 0);
    for n in 0..40 {
        let mut hook = primed(&agent, &agent.shell(&format!("step {n}")));
        drop(hook.stdin.take());
        std::thread::sleep(Duration::from_micros(400 * n));
        hook.kill().unwrap();
        hook.wait().unwrap();
        agent.passes(&agent.shell("git push"));
    }
}

#[test]
fn no_record_grows_with_the_session() {
    let agent = Agent::new(&[READ_FIRST, SHIP]);
    let largest_after = |steps: std::ops::Range<u32>| {
        steps.for_each(|n| agent.ran(&format!("echo {n} > {n}.txt && cargo test case{n}"), 0));
        agent.state_files().iter().map(|file| file.metadata().unwrap().len()).max()
    };
    assert_eq!(largest_after(0..2), largest_after(2..30));
}

#[test]
fn state_is_private_holds_no_secret_and_takes_no_path_from_an_id() {
    let agent = Agent::new(&[READ_FIRST, SHIP]).in_session("../../../../escaped");
    agent.ran("TOKEN=hunter2 cargo test --key hunter2 | tail", 0);
    agent.did(&agent.call("write_file", json!({"path": "a.txt", "content": "hunter2"})));
    assert!(agent.state_files().len() > 1);
    for file in agent.state_files() {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
        assert!(!fs::read_to_string(file).unwrap().contains("hunter2"));
    }
    assert!(!agent.home.join("escaped").exists());
}

#[test]
fn damage_blocks_only_what_depends_on_it_until_a_reset() {
    for garbage in ["", "{\"ver", "{}", r#"{"version": 99, "record": {}}"#] {
        let agent = Agent::new(&[READ_FIRST, SHIP, "hold_answer = true"]);
        agent.ran("cat a.txt && cargo test", 0);
        agent.state_files().iter().for_each(|file| fs::write(file, garbage).unwrap());
        agent.ran("cargo test", 0);
        for call in [agent.shell("git push"), agent.patch("a.txt")] {
            assert_has(&agent.blocked(&call), &["herma session reset s1"]);
        }
        agent.passes(&agent.shell("ls"));
        assert_eq!(agent.says("Done."), json!({}));
        agent.herma(&["session", "reset", "s1"]).success();
        assert_has(&agent.blocked(&agent.shell("git push")), &["Please"]);
    }
}

#[test]
fn the_calls_of_a_script_reach_its_session_and_spend_no_budget() {
    let agent = Agent::new(&[SHIP]);
    agent.passes(&agent.call("execute_code", json!({"code": "pass"})));
    let mut inner = agent.in_session("");
    inner.turn.clear();
    (0..5).for_each(|_| assert_has(&inner.blocked(&inner.shell("git push")), &["Please"]));
    inner.ran("cargo test", 0);
    agent.passes(&agent.shell("git push"));
}

#[test]
fn a_subagents_steps_count_for_its_parent_and_its_rejections_do_not() {
    let parent = Agent::new(&[READ_FIRST, SHIP]);
    let (child, grandchild) = (parent.in_session("child"), parent.in_session("grandchild"));
    parent.passes(&parent.event("subagent_start", json!({"child_session_id": "child"})));
    child.passes(&child.event("subagent_start", json!({"child_session_id": "grandchild"})));
    parent.read("b.txt");
    (0..4).for_each(|_| drop(child.blocked(&child.patch("b.txt"))));
    grandchild.ran("cat a.txt && cargo test", 0);
    parent.passes(&parent.shell("git push"));
    parent.passes(&parent.patch("a.txt"));
    parent.blocked(&parent.in_session("stranger").shell("git push"));
}

#[test]
fn state_follows_a_session_that_compression_renames() {
    let mut agent = Agent::new(&[READ_FIRST, SHIP]);
    agent.turn = "s1:task:1a2b".into();
    agent.ran("cat a.txt && cargo test", 0);
    agent.session = "s2".into();
    agent.passes(&agent.shell("git push"));
    agent.turn = "s2:task:3c4d".into();
    agent.passes(&agent.patch("a.txt"));
    agent.session = "s3".into();
    agent.passes(&agent.shell("git push"));
}

#[test]
fn idle_sessions_are_pruned() {
    let agent = Agent::new(&[NO_BUDGET, SHIP]);
    agent.ran("cargo test", 0);
    let long_ago = SystemTime::now() - Duration::from_secs(31 * 24 * 3600);
    for file in agent.state_files() {
        File::open(file).unwrap().set_modified(long_ago).unwrap();
    }
    let (recent, new) = (agent.in_session("recent"), agent.in_session("new"));
    recent.ran("cargo test", 0);
    new.ran("ls", 0);
    agent.blocked(&agent.shell("git push"));
    recent.passes(&recent.shell("git push"));
}

#[test]
fn a_dry_run_records_nothing() {
    let agent = Agent::new(&[SHIP]);
    let tests = after(&agent.shell("cd sub && cargo test"), "ok", json!({"exit_code": 0}));
    for event in [agent.shell("git push"), agent.shell("ls"), tests] {
        agent
            .command("validate")
            .arg("--dry-run")
            .write_stdin(event.to_string())
            .assert()
            .success();
    }
    assert!(!agent.hermes.join("herma/state").exists());
}

/// The answer of a hook that can write no byte to any file, as on a full disk.
fn without_room(agent: &Agent, event: &Value) -> Value {
    let mut shell = agent.program("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\""]).arg(executable("validate"));
    let output = assert_cmd::Command::from_std(shell).write_stdin(event.to_string()).output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

#[test]
fn state_that_cannot_be_written_lets_nothing_slip_and_names_the_cause() {
    let agent = Agent::new(&["extends = 'coding'"]);
    agent.write("project/Cargo.toml", "");
    agent.ran("cargo test", 0);
    let calls = ["sed -i s/a/b/ a.txt", "cargo test", "git push"].map(|it| agent.shell(it));
    for call in calls.iter().chain([&agent.patch("b.txt")]) {
        let decision = without_room(&agent, call);
        assert_has(reason(&decision), &["cannot record", "cannot write", "too large"]);
        assert!(!reason(&decision).contains("read_file"));
    }
    for command in ["ls", "rm ~/big.iso"] {
        assert_eq!(without_room(&agent, &agent.shell(command)), json!({}));
    }
    let fresh = agent.in_session("fresh");
    assert_has(reason(&without_room(&fresh, &fresh.patch("b.txt"))), &["cannot record"]);
    agent.passes(&agent.shell("git push"));
}

#[test]
fn a_new_session_looks_at_a_few_old_ones_only() {
    let agent = Agent::new(&[SHIP]);
    let folder = agent.hermes.join("herma/state/validate/sessions");
    for n in 0..100 {
        fs::create_dir_all(folder.join(format!("{n:02}"))).unwrap();
        File::open(folder.join(format!("{n:02}")))
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
    }
    (0..2).for_each(|_| agent.passes(&agent.event("pre_llm_call", json!({}))));
    assert_eq!(fs::read_dir(folder).unwrap().count(), 100 - 32 + 1);
}
