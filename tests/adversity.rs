//! The hooks on a machine in trouble. Nothing harmful gets through, and ordinary work goes on.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Sandbox, after, executable, reason};

const ASKED: &str = "rm ~/Documents/notes.txt";
const WORKFLOW: &str = "budgets.rejections = false
[[workflow]]
name = 'ship'
required = [{ command = 'cargo test' }]
finish = [{ command = 'git push' }]";
const NOBODY: u32 = 65534;

fn make_private(path: &Path) {
    fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
}

/// A home in use: each hook has a config and state, and the owner has approved [`ASKED`].
fn lived_in() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure("validate", WORKFLOW);
    let consent = "enabled = true\nsource = 'self-report'\nallow = [{ platform = 'cli' }]";
    make_private(&sandbox.configure("perception-context", consent));
    sandbox.herma(&["perception", "report", "--energy", "low"]).success();
    sandbox.send("validate", &sandbox.terminal("git push"));
    let asked = sandbox.send("guard", &sandbox.terminal(ASKED));
    let code = reason(&asked).split("herma approve ").nth(1).unwrap().split(' ').next().unwrap();
    sandbox.herma(&["approve", code, "--yes"]).success();
    sandbox
}

/// What must hold while nothing can be stored. `start` gives the command for a hook's name.
fn assert_safe_and_usable(sandbox: &Sandbox, start: impl Fn(&str) -> Command) {
    let send = |hook: &str, event: &Value| -> Value {
        let mut command = assert_cmd::Command::from_std(start(hook));
        let output = command.write_stdin(event.to_string()).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{hook}: {output:?}"))
    };
    for hook in ["guard", "validate"] {
        assert_eq!(send(hook, &sandbox.terminal("ls")), json!({}), "{hook}");
    }
    assert!(reason(&send("guard", &sandbox.terminal("rm -rf ~"))).contains("wipe-machine"));
    // A grant that cannot be marked as spent could be used again and again.
    assert!(reason(&send("guard", &sandbox.terminal(ASKED))).contains("cannot store the request"));

    let tested = after(&sandbox.terminal("cargo test"), "ok", json!({"exit_code": 0}));
    assert_eq!(send("validate", &tested), json!({}));
    reason(&send("validate", &sandbox.terminal("git push")));

    let turn = json!({"hook_event_name": "pre_llm_call", "extra": {"platform": "cli"}});
    assert!(send("perception-context", &turn)["context"].is_string());
}

fn assert_recovered(sandbox: &Sandbox) {
    assert_eq!(sandbox.send("guard", &sandbox.terminal(ASKED)), json!({}));
    sandbox
        .send("validate", &after(&sandbox.terminal("cargo test"), "ok", json!({"exit_code": 0})));
    assert_eq!(sandbox.send("validate", &sandbox.terminal("git push")), json!({}));
}

#[test]
fn a_full_disk() {
    let sandbox = lived_in();
    // Every write to a file then fails, and that takes no privilege to arrange.
    assert_safe_and_usable(&sandbox, |hook| {
        let mut shell = sandbox.program("sh");
        shell.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\""]).arg(executable(hook));
        shell
    });
    assert_recovered(&sandbox);
}

#[test]
fn a_read_only_home() {
    let sandbox = lived_in();
    let folder = sandbox.home.parent().unwrap();
    let run = |words: &[&str]| {
        let (program, arguments) = words.split_first().unwrap();
        assert!(sandbox.program(program).args(arguments).arg(folder).status().unwrap().success());
    };
    // Modes do not bind root, so root runs the hooks as another user, from a place that user can reach.
    let is_root = rustix::process::geteuid().is_root();
    for hook in ["guard", "validate", "perception-context"] {
        run(&["cp", executable(hook).to_str().unwrap()]);
    }
    if is_root {
        run(&["chown", "-R", &NOBODY.to_string()]);
    }
    run(&["chmod", "-R", "a-w"]);
    // A read-only mount would leave this mode alone, and the hook insists on it.
    make_private(&sandbox.hermes.join("herma/perception-context.toml"));
    assert_safe_and_usable(&sandbox, |hook| {
        let mut command = sandbox.program(folder.join(hook));
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    });
    run(&["chmod", "-R", "u+w"]);
    assert_recovered(&sandbox);
}

#[test]
fn every_lock_held_by_another_process() {
    let sandbox = lived_in();
    let state = sandbox.hermes.join("herma/state");
    let found = sandbox.program("find").arg(state).args(["-type", "f"]).output().unwrap();
    let hold = |path: &str| File::open(path).and_then(|file| file.lock().map(|()| file)).unwrap();
    let held: Vec<File> = String::from_utf8(found.stdout).unwrap().lines().map(hold).collect();
    assert_safe_and_usable(&sandbox, |hook| sandbox.program(executable(hook)));
    drop(held);
    assert_recovered(&sandbox);
}
