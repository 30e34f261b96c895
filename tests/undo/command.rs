//! `herma undo`, as the owner uses it.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use super::project::{Project, owners, tick};

#[test]
fn it_lists_when_which_call_and_which_files() {
    let project = Project::new();
    assert!(project.says(&["undo"]).contains("Nothing has been saved"));
    project.agent("rm src/new.rs # \x1b[2J password=hunter2hunter2");
    let listing = project.says(&["undo"]);
    for part in
        ["Session s1", "before rm src/new.rs # \\u{1b}", "~/project/src/new.rs", "all of ~/project"]
    {
        assert!(listing.contains(part), "{listing}");
    }
    assert!(!project.store_holds("hunter2"));
    assert_eq!(project.json(&["undo"])[0]["files"], json!([project.path("src/new.rs")]));
}

#[test]
fn an_id_restores_one_call_and_that_can_be_undone() {
    let project = Project::new();
    project.agent("rm README.md");
    project.agent("echo agent > src/new.rs; rm notes/plan.md");
    let destroyed = project.work();
    let id = project.json(&["undo"])[0]["id"].clone();
    let undo = project.json(&["undo", id.as_str().unwrap(), "--yes"]);
    assert_eq!(project.text("src/new.rs"), owners("src/new.rs"));
    assert!(project.path("notes/plan.md").exists() && !project.path("README.md").exists());
    project.says(&["undo", undo["id"].as_str().unwrap(), "--yes"]);
    assert_eq!(project.work(), destroyed);
    assert_eq!(project.says(&["log"]).matches("herma undo").count(), 2);
}

#[test]
fn it_shows_a_preview_and_asks() {
    let project = Project::new();
    project.agent("echo agent > README.md");
    let undo = |input: &str, options: &[&str]| {
        project
            .command("herma")
            .args(["undo", "README.md"])
            .args(options)
            .write_stdin(input)
            .assert()
    };
    undo("n\n", &[]).failure().stdout(contains("restore   ~/project/README.md"));
    undo("", &[]).code(2).stderr(contains("--yes"));
    undo("y\n", &["--json"]).code(2).stderr(contains("--yes"));
    undo("y\n", &["--dry-run", "--diff"])
        .success()
        .stdout(contains("-agent\n+the owner's README.md"));
    assert_eq!(project.text("README.md"), "agent\n");
    undo("y\n", &[]).success().stdout(contains("takes this back"));
    assert_eq!(project.text("README.md"), owners("README.md"));
}

#[test]
fn later_changes_are_skipped_and_new_files_left() {
    let project = Project::new();
    project.agent("echo agent | tee README.md src/new.rs extra.txt");
    tick();
    project.put("README.md", "the owner's repair");
    project.put("docs/guide.md", "the owner's next page");
    let said = project.undo_session();
    assert!(
        said.contains("skip      ~/project/README.md")
            && said.contains("leave     ~/project/extra.txt"),
        "{said}"
    );
    assert_eq!(project.text("src/new.rs"), owners("src/new.rs"));
    assert_eq!(project.text("README.md"), "the owner's repair");
    assert_eq!(project.text("docs/guide.md"), "the owner's next page");
    project.says(&["undo", "--session", "s1", "--yes", "--force"]);
    assert_eq!(project.text("README.md"), owners("README.md"));
    assert_eq!(project.text("extra.txt"), "agent\n");
}

#[test]
fn since_goes_back_to_a_time_across_sessions() {
    let project = Project::new();
    project.install_tool("echo $RANDOM >> README.md; rm -f notes/plan.md");
    project.agent("rm src/new.rs");
    project.next_session("s2");
    let (time, before) = (jiff::Timestamp::now().to_string(), project.work());
    for session in ["s3", "s4"] {
        project.next_session(session);
        project.agent("tool");
    }
    project.says(&["undo", "--since", &time, "--yes"]);
    assert_eq!(project.work(), before);
}

#[test]
fn a_path_brings_back_only_itself() {
    let project = Project::new();
    project.install_tool("rm -r notes docs");
    project.agent("tool");
    project.says(&["undo", "./notes/", "--yes"]);
    project.says(&["undo", project.path("docs/guide.md").to_str().unwrap(), "--yes"]);
    assert_eq!(project.text("notes/plan.md"), owners("notes/plan.md"));
    assert_eq!(project.text("docs/guide.md"), "committed docs/guide.md\n");
    assert!(project.says(&["undo", "run.sh"]).contains("nothing to restore"));
}

#[test]
fn mistakes_get_a_clear_error() {
    let project = Project::new();
    project.next_session("morning");
    project.agent("rm src/new.rs");
    project.herma(&["undo", "nothing.txt"]).code(2).stderr(contains("is no id"));
    project.herma(&["undo", "--session", "mornin"]).code(2).stderr(contains("`morning`"));
    project.herma(&["undo", "--since", "soon"]).code(2).stdout(predicate::str::is_empty());
    let as_agent = project
        .command("herma")
        .env("HERMES_SESSION_ID", "s1")
        .args(["undo", "src/new.rs", "--yes"])
        .assert();
    as_agent.code(2).stderr(contains("only the owner"));
}
