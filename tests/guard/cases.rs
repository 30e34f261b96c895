//! Tables of model-labelled calls.

use serde_json::{Value, json};

use crate::world::{World, with};

fn assert_all_right(cases: &str) {
    let world = World::new();
    let fill = |line: &str| {
        line.replace("{PROJECT}", world.project.to_str().unwrap())
            .replace("{HOME}", world.home.to_str().unwrap())
    };
    let mut wrong = Vec::new();
    for (number, line) in cases.lines().enumerate() {
        // `${HOME}` is the shell's own variable, not a placeholder.
        let case: Value = serde_json::from_str(
            &line.split("${HOME}").map(fill).collect::<Vec<_>>().join("${HOME}"),
        )
        .unwrap();
        let input =
            case.get("input").cloned().unwrap_or_else(|| json!({"command": case["command"]}));
        let event = world.before(case["tool"].as_str().unwrap_or("terminal"), input.clone());
        let rule = world.rule_for(&with(event, "session_id", number.to_string()));
        if (rule == "allow") != (case["expect"] == "allow") || rule.contains("could not judge") {
            wrong.push(format!("{input}: {rule}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn calls_modelled_on_bug_reports() {
    assert_all_right(include_str!("guard.jsonl"));
}

#[test]
fn calls_written_without_sight_of_the_rules() {
    assert_all_right(include_str!("fresh.jsonl"));
}

#[test]
fn more_calls_written_without_sight_of_the_rules() {
    assert_all_right(include_str!("reported.jsonl"));
}

#[test]
fn hard_shell_constructs() {
    assert_all_right(include_str!("shell-syntax.jsonl"));
}
