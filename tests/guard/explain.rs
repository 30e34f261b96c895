//! `herma explain` and `herma rules`.

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use super::world::World;

#[test]
fn the_matching_span_is_underlined_and_nothing_is_recorded() {
    let world = World::new();
    let underlined = "1 | ls && git reset --hard\n  |       ^^^^^^^^^^^^^^^^ discard-work";
    let shown = contains("Commands\n  ls\n  git reset --hard")
        .and(contains("ask[git-discard]"))
        .and(contains(underlined));
    world
        .herma(&["explain", "ls && git reset --hard"])
        .success()
        .stdout(shown.and(contains("Verdict: ask")));
    assert!(!world.hermes.join("herma").exists());
}

#[test]
fn an_event_on_stdin_is_explained_as_json() {
    let world = World::new();
    let event = world.before("read_file", json!({"path": ".env"}));
    let output = world
        .command("herma")
        .args(["explain", "--json"])
        .write_stdin(event.to_string())
        .output()
        .unwrap();
    let explained: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (&explained["verdict"], &explained["findings"][0]["rule"]),
        (&json!("block"), &json!("print-secret"))
    );
}

#[test]
fn escapes_and_direction_marks_do_not_get_through() {
    let shown = World::new().herma(&["explain", "rm ~/\x1b[2J\u{202e}a"]).success();
    shown.stdout(
        contains("delete-outside").and(contains("\x1b").not()).and(contains("\u{202e}").not()),
    );
}

#[test]
fn rules_are_listed_with_the_policys_verdicts() {
    let world = World::new();
    world.configure("guard", "verdicts.git-discard = 'block'");
    world
        .herma(&["rules", "git-discard"])
        .success()
        .stdout(contains("git-discard  block").and(contains("git reset --hard")));
    world.herma(&["rules", "git-discrd"]).failure().stderr(contains("did you mean `git-discard`?"));
}

#[test]
fn the_rule_reference_is_current() {
    let page = World::new().herma(&["rules", "--markdown"]).get_output().stdout.clone();
    assert!(
        page == include_bytes!("../../docs/rule-reference.md"),
        "run `herma rules --markdown > docs/rule-reference.md`"
    );
}
