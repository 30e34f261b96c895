//! `herma report`, and the log that it reads.

use std::fs;

use serde_json::json;

use super::project::{Project, tick};

fn night() -> Project {
    let project = Project::new();
    project.configure("guard", "undo.max_file = '1k'");
    project.put("data/large.bin", "a".repeat(2000));
    project.shell("git init -q --bare ~/remote && git remote add origin ~/remote");
    project.install_tool("rm data/large.bin notes/plan.md");
    tick();
    project.agent("echo agent > README.md; echo new > extra.txt; tool");
    for (command, exit_code) in
        [("cargo test", 1), ("cargo test", 0), ("pytest -q", 1), ("npm test | tail", 0)]
    {
        project
            .call(&project.event("terminal", json!({"command": command})), || exit_code)
            .unwrap();
    }
    project.agent("git commit -qm 'Tidy up' README.md");
    project.agent("git push -q origin main");
    project.asks("git push -f", "git-force-push");
    project.asks("cat ~/.ssh/id_rsa", "print-secret");
    project.next_session("reader");
    project.agent("ls");
    project
}

#[test]
fn one_screen_tells_the_night() {
    let project = night();
    let report = project.says(&["report"]);
    let rows = [
        "Session s1 in ~/project",
        "changed    README.md\n",
        "deleted    notes/plan.md\n",
        "created    extra.txt\n",
        "not saved  data/large.bin (too large; LOST)\n",
        "undo       herma undo --session s1\n",
        "tests      npm test (result not seen), pytest -q FAILED, cargo test passed\n",
        " Tidy up\n",
        "pushes     git push -q origin main\n",
        "git push -f (ask git-force-push), cat ~/.ssh/id_rsa (block print-secret)\n",
        "Sessions that changed nothing: 1, with 1 call.",
        "waiting    herma approve ",
    ];
    assert!(
        rows.iter().all(|row| report.contains(row)) && report.lines().count() <= 24,
        "{report}"
    );

    let session = &project.json(&["report", "--session", "s1"])["sessions"][0];
    assert_eq!(session["deleted"], json!([project.path("notes/plan.md")]));
    assert_eq!((&session["calls"], session["tests"].as_array().unwrap().len()), (&json!(9), 4));
    assert!(
        project.says(&["report", "--markdown"]).contains("- **undo**: `herma undo --session s1`\n")
    );
    assert!(project.says(&["report", "--since", "2999-01-01"]).contains("No agent"));
    project.herma(&["report", "--session", "nobody"]).code(2);
}

#[test]
fn an_agents_text_stays_text() {
    let project = Project::bare();
    project.agent("touch '`\n# \x1b[2J'");
    let report = project.says(&["report", "--markdown"]);
    assert!(report.contains("`` `\\n# \\u{1b}[2J ``"), "{report}");
}

#[test]
fn the_log_shows_a_passing_call_once() {
    let project = Project::bare();
    project.configure("validate", "");
    for command in ["ls", "ls", "rm -rf ~"] {
        for hook in ["validate", "guard"] {
            project.send(hook, &project.terminal(command));
        }
    }
    assert_eq!(project.says(&["log"]).lines().filter(|line| line.contains("terminal")).count(), 3);
}

#[test]
fn a_log_that_no_longer_reaches_back_says_so_and_keeps_the_owners_acts() {
    let project = Project::bare();
    project.says(&["pause", "1m"]);
    project.says(&["resume"]);
    let log = project.hermes.join("herma/state/audit.jsonl");
    for _ in 0..5 {
        let padding = (" ".repeat((1 << 20) - 1) + "\n").repeat(4);
        fs::write(&log, fs::read_to_string(&log).unwrap_or_default() + &padding).unwrap();
        project.agent("ls");
    }
    assert!(project.says(&["report", "--since", "48h"]).contains("reaches back only"));
    let shown = project.herma(&["log", "--since", "48h"]).success();
    shown
        .stdout(predicates::str::contains("pause"))
        .stderr(predicates::str::contains("reaches back only"));
}
