use std::fs;

use serde_json::json;

use super::agent::{Agent, NO_BUDGET, SHIP, assert_has};
use crate::support::after;

const RELEASE: &str = "---
name: release
metadata:
  herma:
    workflow:
      name: ship
      required:
        - command: make changelog
      finish: [{ command: git push }]
---
# Release
";

fn view(agent: &Agent, page: &str) {
    let call = agent.call("skill_view", json!({"name": "release"}));
    agent.passes(&after(&call, "ok", json!({"success": true, "name": "release", "content": page})));
}

#[test]
fn a_workflow_is_active_once_its_skill_is_viewed_however_it_was_saved() {
    let agent = Agent::new(&[]);
    let windows = format!("\u{feff}{}", RELEASE.replace('\n', "\r\n"));
    let short = "---\nworkflow:\n  required: [{command: make changelog}]\n  finish: [{command: git push}]\n---";
    for page in [RELEASE, &windows, short] {
        let agent = agent.in_session(page);
        agent.passes(&agent.shell("git push"));
        view(&agent, page);
        assert_has(&agent.blocked(&agent.shell("git push")), &["make changelog"]);
        agent.ran("make changelog", 0);
        agent.passes(&agent.shell("git push"));
    }
}

#[test]
fn a_skill_can_only_add() {
    let agent = Agent::new(&[NO_BUDGET, SHIP]);
    view(&agent, RELEASE);
    view(&agent, &RELEASE.replace("\n        - command: make changelog", " []"));
    assert_has(&agent.blocked(&agent.shell("git push")), &["cargo test"]);
    agent.ran("cargo test", 0);
    assert_has(&agent.blocked(&agent.shell("git push")), &["make changelog"]);
}

#[test]
fn a_subagent_is_bound_by_its_parents_skills() {
    let (parent, extra) = (Agent::new(&[]), json!({"child_session_id": "child"}));
    view(&parent, RELEASE);
    parent.passes(&parent.event("subagent_start", extra));
    parent.blocked(&parent.in_session("child").shell("git push"));
}

#[test]
fn a_broken_declaration_is_reported_once_and_other_front_matter_never() {
    let agent = Agent::new(&[]);
    view(&agent, "---\nworkflow: write, then review\ndescription: a: b\n---");
    view(&agent, &format!("# Example\n{RELEASE}"));
    agent.passes(&agent.shell("git push"));
    view(&agent, &RELEASE.replace("finish", "finnish"));
    assert_has(&agent.blocked(&agent.shell("git push")), &["`release`", "finnish"]);
    agent.passes(&agent.shell("ls"));
    agent.herma(&["session"]).stdout(predicates::str::contains("finnish"));
}

#[test]
fn damage_does_not_lift_a_skills_workflow() {
    let agent = Agent::new(&[]);
    view(&agent, RELEASE);
    agent.state_files().iter().for_each(|file| fs::write(file, "").unwrap());
    assert_has(&agent.blocked(&agent.shell("git push")), &["herma session reset s1"]);
    agent.passes(&agent.call("clarify", json!({})));
}

#[test]
fn a_skill_that_the_host_loads_brings_its_workflow() {
    let agent = Agent::new(&[]);
    for (key, note) in [
        (
            "system_prompt",
            r#"[IMPORTANT: The user launched this CLI session with the "release" skill preloaded.]"#,
        ),
        (
            "user_message",
            r#"[IMPORTANT: The user has invoked the "release" skill, indicating so.]"#,
        ),
        ("user_message", r#"[Loaded as part of the "all" skill bundle.]"#),
    ] {
        let agent = agent.in_session(note);
        agent.passes(&agent.event("pre_llm_call", json!({key: format!("What of\n\n{RELEASE}")})));
        agent.passes(&agent.shell("git push"));
        agent.passes(
            &agent.event("pre_llm_call", json!({key: format!("Hello.\n\n{note}\n\n{RELEASE}")})),
        );
        assert_has(&agent.blocked(&agent.shell("git push")), &["make changelog"]);
    }
}
