//! Kills, parallel calls, a full disk and a damaged store lose nothing.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use predicates::str::contains;
use serde_json::{Value, json};

use super::project::{Project, owners, snapshot, tick};
use crate::support::{after, executable, reason};

const FILES: usize = 60;

fn with_many_notes() -> Project {
    let project = Project::new();
    (0..FILES).for_each(|n| project.put(format!("notes/{n}"), owners(&n.to_string()).repeat(20)));
    project.install_tool("rm -rf notes; echo > README.md");
    tick();
    project
}

fn start(mut command: Command, input: &str) -> Child {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child
}

/// Kills each run a little later than the one before, until one ends by itself.
fn kill_ever_later(mut start: impl FnMut() -> Child, mut check: impl FnMut()) {
    let mut delay = Duration::from_micros(500);
    loop {
        let (mut child, started) = (start(), Instant::now());
        thread::sleep(delay);
        let has_ended = child.try_wait().unwrap().is_some();
        let _ = child.kill();
        child.wait().unwrap();
        check();
        if has_ended {
            return;
        }
        delay = started.elapsed().min(delay).mul_f32(1.2);
    }
}

#[test]
fn a_killed_hook_leaves_a_store_that_works() {
    let project = with_many_notes();
    let (before, event) =
        (project.work(), project.event("terminal", json!({"command": "rm notes/1; tool"})));
    kill_ever_later(|| start(project.program(executable("guard")), &event.to_string()), || ());
    project.agent("rm notes/1; tool");
    project.undo_session();
    project.assert_holds(&before);
}

#[test]
fn a_killed_undo_leaves_each_file_whole_and_can_be_run_again() {
    let project = with_many_notes();
    let before = project.work();
    project.agent("tool");
    let destroyed = project.work();
    let undo = || {
        let mut undo = project.program(executable("herma"));
        undo.args(["undo", "--session", "s1", "--yes"]);
        start(undo, "")
    };
    kill_ever_later(undo, || {
        for (path, (_, bytes)) in
            project.work().iter().filter(|(path, _)| before.contains_key(*path))
        {
            assert!(
                [&before, &destroyed]
                    .iter()
                    .any(|it| it.get(path).is_some_and(|it| it.1 == *bytes))
            );
        }
    });
    assert_eq!(project.work(), before);
}

#[test]
fn parallel_calls_each_wait_for_the_net() {
    let project = with_many_notes();
    let before = project.work();
    let call =
        |n: usize| project.event("terminal", json!({"command": format!("tool {n}; rm notes/{n}")}));
    let (events, sandbox): (Vec<Value>, &crate::support::Sandbox) =
        ((0..8).map(call).collect(), &project);
    thread::scope(|scope| {
        for event in &events {
            scope.spawn(move || {
                assert_eq!(sandbox.send("guard", event), json!({}));
                let _ = fs::remove_dir_all(sandbox.project.join("notes"));
                sandbox.send("guard", &after(event, "ok", json!({"exit_code": 0})));
            });
        }
    });
    project.undo_session();
    project.assert_holds(&before);
}

/// `program` with no room for a file of more than `blocks`.
fn cramped(project: &Project, program: &str, blocks: u32) -> assert_cmd::Command {
    let mut shell = project.program("bash");
    shell.args(["-c", &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" \"$@\"")]);
    shell.arg(executable(program));
    assert_cmd::Command::from_std(shell)
}

#[test]
fn on_a_full_disk_only_what_would_be_lost_asks() {
    for blocks in [0, 4] {
        let project = with_many_notes();
        let decide = |command: &str| -> Value {
            let event = project.event("terminal", json!({"command": command})).to_string();
            let output = cramped(&project, "guard", blocks).write_stdin(event).output().unwrap();
            serde_json::from_slice(&output.stdout).unwrap()
        };
        assert!(reason(&decide("rm notes/1")).contains("not-saved"));
        assert!(reason(&decide("echo > notes/2")).contains("not-saved"));
        for harmless in ["tool", "rm src/legacy.py", "echo > new", "echo >> notes/1", "cat notes/1"]
        {
            assert_eq!(decide(harmless), json!({}), "{harmless}");
        }
    }
}

#[test]
fn an_undo_on_a_full_disk_changes_nothing_and_works_later() {
    let project = with_many_notes();
    let before = project.work();
    project.agent("echo the agent > notes/1");
    let destroyed = project.work();
    for blocks in [0, 4] {
        cramped(&project, "herma", blocks)
            .args(["undo", "--session", "s1", "--yes"])
            .assert()
            .failure();
        assert_eq!(project.work(), destroyed);
    }
    project.undo_session();
    assert_eq!(project.work(), before);
}

#[test]
fn a_damaged_copy_is_refused_and_the_rest_comes_back() {
    let project = Project::new();
    let before = project.work();
    project.agent("echo a > src/new.rs; echo b > README.md");
    let copies = snapshot(&project.store().join("objects"));
    let copy = copies.iter().find(|(_, (_, bytes))| *bytes == owners("src/new.rs").into_bytes());
    fs::write(copy.unwrap().0, owners("src/new.rs").to_uppercase()).unwrap();
    fs::write(project.store().join("saves/torn.json"), "{").unwrap();
    let undo = project.herma(&["undo", "--session", "s1", "--yes"]);
    undo.failure().stderr(contains("new.rs was not restored: its copy is damaged"));
    assert_eq!(project.lost(&before), ["src/new.rs"]);
    assert_eq!(project.text("src/new.rs"), "a\n");
}
