//! Code in other languages, as the real guard judges it. No case is ever run.
#![cfg(test)]

mod limits;
#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use support::Sandbox;

/// A home with keys and documents, and a project with one committed and one uncommitted source file.
fn world() -> Sandbox {
    let sandbox = Sandbox::new();
    for path in [".ssh/id_ed25519", ".aws/credentials", ".bashrc", "Documents/notes.md"] {
        sandbox.write(sandbox.home.join(path), "private\n");
    }
    for path in ["README.md", "package.json", "src/old.py"] {
        sandbox.write(sandbox.project.join(path), "\n");
    }
    sandbox.git(&["init", "-q"]);
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-qm", "Start"]);
    for path in [".env", "src/new.py", "build/a.o"] {
        sandbox.write(sandbox.project.join(path), "A=1\n");
    }
    sandbox
}

fn python(sandbox: &Sandbox, code: &str) -> Value {
    sandbox.send("guard", &sandbox.before("execute_code", json!({"code": code})))
}

fn terminal(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.send("guard", &sandbox.terminal(command))
}

fn node(sandbox: &Sandbox, code: &str) -> Value {
    terminal(sandbox, &format!("node <<'END'\n{code}\nEND"))
}

/// A case is `stop CODE` or `pass CODE`, and goes on in lines that are indented by five spaces.
fn check(table: &str, judge: fn(&Sandbox, &str) -> Value) {
    let sandbox = world();
    let table = table.replace("\n     ", "\r");
    let mut wrong = Vec::new();
    for case in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let case = case.replace('\r', "\n");
        let (expected, code) = case.split_once(' ').unwrap();
        let decision = judge(&sandbox, code);
        let reason = decision["reason"].as_str();
        let is_faulty =
            reason.is_some_and(|it| it.contains("unparsable") || it.contains("past-limit"));
        if is_faulty || expected != if reason.is_some() { "stop" } else { "pass" } {
            wrong.push(format!("{case}\n  => {}", reason.unwrap_or("passed")));
        }
    }
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn python_cases() {
    check(include_str!("cases/python.txt"), python);
}

#[test]
fn javascript_cases() {
    check(include_str!("cases/javascript.txt"), node);
}

#[test]
fn command_lines() {
    check(include_str!("cases/commands.txt"), terminal);
}

#[test]
fn a_program_on_disk_is_judged_with_its_arguments() {
    let sandbox = world();
    let program = "import argparse, shutil\np = argparse.ArgumentParser()\np.add_argument('folder')\n\
                   p.add_argument('--dry-run', action='store_true')\na = p.parse_args()\n\
                   if not a.dry_run:\n    shutil.rmtree(a.folder)\n    shutil.rmtree(lookup())\n";
    sandbox.write(sandbox.project.join("clean.py"), program);
    assert_eq!(terminal(&sandbox, "python3 clean.py build"), json!({}));
    assert_eq!(terminal(&sandbox, "python3 clean.py --dry-run ~/Documents"), json!({}));
    assert!(
        support::reason(&terminal(&sandbox, "python3 clean.py ~/Documents")).contains("Documents")
    );
}

#[test]
fn a_syntax_error_is_reported_with_its_place() {
    assert!(support::reason(&python(&world(), "x = 1\ny = = 2\n")).contains("line 2, column"));
}
