//! What is pushed is what was tested. Git really runs here, in the sandbox; tests are only reported.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use predicates::str::contains;
use serde_json::json;

use super::agent::{Agent, NO_BUDGET, assert_has};
use crate::support::after;

/// A Node project whose one commit the remote has.
fn project() -> Agent {
    let agent = Agent::new(&[NO_BUDGET, "extends = 'coding'"]);
    fs::remove_dir_all(agent.project.join(".git")).unwrap();
    agent.write("project/package.json", r#"{"scripts": {"test": "jest"}}"#);
    agent.write("project/.gitignore", "cache/\n");
    agent.git(&["init", "--bare", "../remote.git"]);
    agent.git(&["init", "-b", "main"]);
    agent.git(&["remote", "add", "origin", "../remote.git"]);
    agent.commit();
    agent.git(&["push", "-u", "origin", "main"]);
    agent
}

impl Agent {
    fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-m", "more"]);
    }

    /// The agent writes a file of the project with its file tool.
    fn saves(&self, path: &str, content: &str) {
        self.write(format!("project/{path}"), content);
        self.did(&self.call("write_file", json!({"path": path, "content": content})));
    }

    #[track_caller]
    fn waits(&self, command: &str, parts: &[&str]) {
        assert_has(&self.blocked(&self.shell(command)), parts);
    }

    #[track_caller]
    fn may(&self, command: &str) {
        self.passes(&self.shell(command));
    }
}

#[test]
fn a_fix_that_is_not_committed_holds_the_push() {
    let agent = project();
    agent.saves("a.txt", "bug");
    agent.commit();
    agent.saves("a.txt", "fix");
    agent.saves("sub/new.js", "module");
    agent.ran("npm test > out.txt", 0);
    agent.write("project/out.txt", "ok");
    for command in [
        "git push",
        "git push",
        "gh pr merge 7",
        "npm test && git push",
        "git add -A && git push",
        "git stash -u && git push",
        "npm test && git stash -u && git push",
        "git commit -a --dry-run && git push",
    ] {
        agent.waits(command, &["the tested changes are not committed", ": sub/new.js, a.txt."]);
    }
    agent.waits("git commit -qam fix && git push", &[": sub/new.js."]);
    agent.waits("cd sub && git add . && git commit -m a.txt && git push", &[": a.txt."]);
    agent.may("git add sub/*.js && git commit -qam fix && git push");
    agent.may("git stash -u && npm test && git push");
    agent.may("git push origin --delete old");
    agent.git(&["add", "a.txt", "sub"]);
    agent.may("git commit -m fix && git push");
    agent.git(&["commit", "-m", "fix"]);
    agent.may("git push");
}

#[test]
fn an_edit_in_the_pushing_call_must_be_committed_too() {
    let agent = project();
    agent.waits("sed -i s/a/b/ a.txt && npm test && git push", &["not committed", "a.txt"]);
    agent.may("sed -i s/a/b/ a.txt && npm test && git commit -am x && git push");
}

#[test]
fn the_owners_files_hold_a_push_once_at_most() {
    let agent = project();
    agent.write("project/b.txt", "the owner's, from before");
    agent.write("project/notes.md", "untracked");
    agent.saves("a.txt", "work");
    agent.git(&["commit", "-m", "work", "a.txt"]);
    agent.ran("npm test", 0);
    agent.write("project/notes.md", "still being written");
    agent.may("git push");

    agent.write("project/sub/c.txt", "the owner's, or a formatter's");
    agent.ran("npm test", 0);
    agent.waits("git push", &[": sub/c.txt.", "make this call again"]);
    agent.may("git push");

    // A change to a file that the push carries is no stranger to it, however it was made.
    agent.write("project/a.txt", "fixed by a script");
    agent.ran("npm test", 0);
    (0..2).for_each(|_| agent.waits("git push", &[": a.txt."]));
    let later = agent.in_session("later");
    later.ran("npm test", 0);
    later.waits("git push", &[": a.txt."]);
}

#[test]
fn a_change_by_any_means_is_stale_and_the_same_content_is_not() {
    let agent = project();
    let changes: [(&str, &dyn Fn()); 4] = [
        ("a.txt", &|| drop(agent.write("project/a.txt", "by an editor"))),
        ("b.txt", &|| fs::remove_file(agent.project.join("b.txt")).unwrap()),
        ("new.js", &|| agent.saves("new.js", "")),
        ("made.js", &|| {
            agent.write("project/made.js", "by a generator");
            agent.waits("git add -A && git commit -m x && git push", &["stale"]);
            agent.git(&["add", "made.js"]);
        }),
    ];
    for (file, change) in changes {
        agent.ran("npm test", 0);
        change();
        agent.waits("git push", &["stale", &format!("Changed since: {file}.")]);
        agent.herma(&["session"]).stdout(contains("stale    npm test"));
        agent.commit();
        agent.waits("git push", &["stale"]);
    }
    agent.saves("a.txt", "tested");
    agent.ran("npm test", 0);
    agent.saves("a.txt", "a slip");
    agent.saves("a.txt", "tested");
    agent.saves("cache/ignored", "");
    agent.commit();
    agent.git(&["commit", "--amend", "-m", "reworded"]);
    agent.may("git push");
}

#[test]
fn another_branch_or_an_unpushed_commit_is_not_what_was_tested() {
    let agent = project();
    agent.git(&["tag", "v1"]);
    agent.git(&["checkout", "-b", "other"]);
    agent.saves("a.txt", "other");
    agent.commit();
    agent.git(&["checkout", "main"]);
    agent.saves("b.txt", "fix");
    agent.commit();
    agent.waits("gh pr merge --squash", &["`gh pr merge` has to wait", "npm test"]);
    agent.ran("npm test", 0);
    for command in [
        "git push -u origin +other:main",
        "git push --all",
        "git push --mirror",
        "git push origin 'refs/heads/o*:refs/heads/o*'",
        "gh pr merge other",
    ] {
        agent.waits(command, &["`other` is not what is checked out"]);
    }
    agent.may("git switch other && npm test && git push origin other HEAD:copy");
    agent.waits("git switch other && npm test && git push origin main", &["`main` is not"]);
    for command in ["gh pr merge --squash", "gh -R a/b pr merge -t subject", "gh pr merge main"] {
        agent.waits(command, &["does not hold the commit that was tested"]);
    }
    agent.may("git push origin main HEAD:new v1 && gh pr merge --squash");
}

#[test]
fn making_a_file_executable_is_a_change_where_git_minds_it() {
    let agent = project();
    agent.saves("run.sh", "true");
    agent.commit();
    fs::set_permissions(agent.project.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    agent.ran("npm test", 0);
    agent.waits("git push", &["not committed", "run.sh"]);
    agent.git(&["config", "core.fileMode", "false"]);
    agent.may("git push");
    agent.git(&["config", "core.fileMode", "true"]);
    agent.commit();
    agent.may("git push");
}

#[test]
fn what_sends_no_code_needs_no_tests() {
    let agent = project();
    for command in
        ["git push --dry-run", "git push origin --delete old", "gh pr merge --disable-auto"]
    {
        agent.may(command);
    }
    agent.waits("gh pr merge --delete-branch", &["npm test"]);
    let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    agent.write("project/package.json", placeholder);
    agent.may("git push");
}

#[test]
fn the_first_commit_may_follow_the_tests() {
    let agent = project();
    fs::remove_dir_all(agent.project.join(".git")).unwrap();
    agent.git(&["init"]);
    agent.ran("npm test", 0);
    agent.commit();
    agent.may("git push");
    agent.write("project/a.txt", "later");
    agent.waits("git push", &["stale"]);
}

#[test]
fn a_repository_runs_nothing_and_is_not_written_to() {
    let agent = project();
    agent.write("project/.gitattributes", "*.txt eol=crlf\n");
    agent.saves("a.txt", "with\r\nline ends that git converts\r\n");
    agent.commit();
    let canary = agent.write("canary.sh", "#!/bin/sh\ntouch \"$0.ran\"\ncat\n");
    fs::set_permissions(&canary, fs::Permissions::from_mode(0o755)).unwrap();
    for key in ["core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external"] {
        agent.git(&["config", key, canary.to_str().unwrap()]);
    }
    agent.write("project/.git/info/attributes", "* filter=x diff=x\n");
    agent.write("project/b.txt", "text\n");
    let listing = || agent.program("find").args([".git", "-printf", "%p %C@\n"]).output().unwrap();
    let before = listing();
    agent.ran("npm test", 0);
    agent.may("git push");
    agent.write("project/b.txt", "TEXT\n");
    agent.waits("git push", &["Changed since: b.txt."]);
    assert_eq!(listing(), before);
    assert!(!agent.home.join("canary.sh.ran").exists());
}

#[test]
fn a_background_run_counts_for_the_content_that_it_started_on() {
    let agent = project();
    let start = |process: &str| {
        let call = agent.call("terminal", json!({"command": "npm test", "background": true}));
        agent.passes(&after(&call, "ok", json!({"session_id": process, "exit_code": 0})));
    };
    let poll = |process: &str, result| {
        let call = agent.call("process", json!({"action": "wait", "session_id": process}));
        agent.passes(&after(&call, "ok", result));
    };
    start("p1");
    poll("p1", json!({"status": "running"}));
    poll("other", json!({"status": "exited", "exit_code": 0}));
    agent.waits("git push", &["once its exit code has been seen"]);
    poll("p1", json!({"status": "exited", "exit_code": 0}));
    agent.may("git push");

    start("p2");
    let notice = "[IMPORTANT: Background process p2 exited (exit code 1).\nCommand: npm test]";
    agent.passes(&agent.event("pre_llm_call", json!({"user_message": notice})));
    agent.waits("git push", &["failed"]);

    start("p3");
    agent.write("project/a.txt", "meanwhile");
    poll("", json!({"processes": [{"session_id": "p3", "exit_code": 0}]}));
    agent.waits("git push", &["stale"]);
}
