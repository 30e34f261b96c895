use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::{fs, thread};

use herma::audit::{self, Entry, Kind};
use herma::home::Home;
use predicates::str::contains;
use serde_json::json;

use super::ASKED;
use crate::support::{Sandbox, executable};

impl Sandbox {
    pub(crate) fn profile(&self) -> Home {
        Home::of(&self.home)
    }

    fn log_file(&self) -> PathBuf {
        audit::path(&self.profile())
    }

    fn record(&self, reason: impl Into<String>) {
        audit::record(&self.profile(), Entry::new("test", Kind::Allow).reason(reason));
    }
}

#[test]
fn the_log_is_filtered_and_summarised() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.log(&[]).len(), 0);
    for command in ["ls", ASKED, ASKED, "rm -rf ~"] {
        sandbox.passes(command);
    }
    sandbox.command("guard").write_stdin("{").assert().code(2);
    sandbox.command("guard").arg("--dry-run").write_stdin("{").assert().code(2);

    let asked = &sandbox.log(&["--verdict", "ask"])[0];
    assert_eq!((&asked["version"], &asked["input"]["command"]), (&json!(1), &json!(ASKED)));
    let rule = asked["rule"].as_str().unwrap();
    let filters: [(&[&str], usize); 8] = [
        (&["--stopped"], 4),
        (&["--verdict", "block,fault"], 2),
        (&["--rule", rule], 2),
        (&["--tool", "term*", "--session", "s1"], 4),
        (&["--hook", "validate"], 0),
        (&["--since", "1h"], 5),
        (&["--since", "2999-01-01"], 0),
        (&["-n", "2"], 2),
    ];
    for (filter, count) in filters {
        assert_eq!(sandbox.log(filter).len(), count, "{filter:?}");
    }
    let summary = sandbox.json(&["log", "--summary"]);
    assert_eq!(summary["verdicts"], json!({"allow": 1, "ask": 2, "block": 1, "fault": 1}));
    assert_eq!(summary["rules"][0], json!({"rule": rule, "stopped": 2, "shadow": 0, "granted": 0}));
    assert_eq!(sandbox.log_file().metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn sixty_four_hooks_write_sixty_four_whole_lines() {
    let sandbox = &Sandbox::new();
    thread::scope(|scope| {
        for n in 0..64 {
            scope.spawn(move || assert!(sandbox.passes(&format!("echo {n} {}", "x".repeat(900)))));
        }
    });
    assert_eq!(sandbox.log(&[]).len(), 64);
}

#[test]
fn a_line_is_bounded_whatever_the_call() {
    let sandbox = Sandbox::new();
    let long = "é".repeat(5000);
    sandbox.send("guard", &sandbox.before("todo", json!({"items": vec![&long; 100], &long: 1})));
    sandbox.passes(&format!("echo {}", "x".repeat(200_000)));
    assert_eq!(sandbox.log(&[]).len(), 2);
    assert!(sandbox.log_file().metadata().unwrap().len() < 10_000);
}

#[test]
fn rotation_bounds_the_size_and_loses_no_recent_line() {
    let sandbox = &Sandbox::new();
    let fill = |writer, lines| (0..lines).for_each(|n| sandbox.record(format!("{writer} {n}")));
    let padding = " ".repeat((1 << 20) - 250) + "\n";
    for round in 0..5 {
        let log = fs::read_to_string(sandbox.log_file()).unwrap_or_default();
        sandbox.write(sandbox.log_file(), log + &padding.repeat(4));
        thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| fill(round, 10)))));
    }
    assert_eq!(fs::read_dir(sandbox.profile().state()).unwrap().count(), 4);
    let lines = sandbox.log(&[]);
    let of_round =
        |round| lines.iter().filter(|it| it["reason"].as_str().unwrap().starts_with(round)).count();
    assert_eq!(["0", "2", "3", "4"].map(of_round), [0, 80, 80, 80]);
    assert!(audit::last_time(&sandbox.profile(), |line| line.hook == "test").is_some());
    assert!(audit::last_time(&sandbox.profile(), |line| line.hook == "guard").is_none());
}

#[test]
fn a_torn_line_costs_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.log_file(), "{\"version\":1,\"ti");
    sandbox.record("whole");
    sandbox.herma(&["log"]).success().stdout(contains("whole")).stderr(contains("damaged"));
}

#[test]
fn a_log_that_cannot_be_written_changes_no_verdict() {
    for maker in ["mkdir", "mkfifo"] {
        let sandbox = Sandbox::new();
        fs::create_dir_all(sandbox.profile().state()).unwrap();
        assert!(sandbox.program(maker).arg(sandbox.log_file()).status().unwrap().success());
        assert!(sandbox.passes("ls"));
        sandbox.approve(&sandbox.ask(ASKED));
        sandbox.herma(&["log"]).code(2).stderr(contains("not a regular file"));
    }
}

#[test]
fn follow_goes_on_across_a_rotation() {
    let sandbox = Sandbox::new();
    sandbox.record("first");
    let mut herma = sandbox.program(executable("herma"));
    let mut follower = herma.args(["log", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut seen = vec![lines.next().unwrap()];
    sandbox.record("second");
    fs::rename(sandbox.log_file(), sandbox.log_file().with_extension("jsonl.1")).unwrap();
    sandbox.record("third");
    seen.extend(lines.take(2));
    follower.kill().unwrap();
    follower.wait().unwrap();
    let last_words: Vec<_> = seen.iter().map(|line| line.rsplit(' ').next().unwrap()).collect();
    assert_eq!(last_words, ["first", "second", "third"]);
}
