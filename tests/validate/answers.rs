use serde_json::{Value, json};

use super::agent::{Agent, SHIP, assert_has};

fn verify(agent: &Agent) -> Value {
    let extra = json!({"final_response": "Done.", "changed_paths": [agent.project.join("a.txt")]});
    agent.ask(&json!({"hook_event_name": "pre_verify", "session_id": "s1", "cwd": agent.home, "extra": extra}))
}

#[track_caller]
pub(crate) fn held(answer: Value) -> String {
    assert_eq!(answer["action"], "continue", "{answer}");
    answer["message"].as_str().unwrap().into()
}

#[test]
fn only_a_workflow_that_asks_for_it_holds_the_answer() {
    let agent = Agent::new(&[SHIP]);
    assert_eq!([verify(&agent), agent.says("Done.")], [json!({}), json!({})]);

    let agent = Agent::new(&[SHIP, "hold_answer = true"]);
    let respond = agent.call("respond", json!({"message": "Done."}));
    assert_has(&held(agent.says("Done.")), &[r#"{"command":"cargo test"}"#]);
    assert_has(&held(verify(&agent)), &["project && cargo test"]);
    assert_has(&agent.blocked(&respond), &["cargo test"]);
    agent.ran("cargo test", 0);
    assert_eq!([verify(&agent), agent.says("Done.")], [json!({}), json!({})]);
    agent.passes(&respond);
}

#[test]
fn the_respond_pattern_nudges_bare_text() {
    let agent = Agent::new(&["[[workflow]]\nname = 'chat'\nrespond = true"]);
    assert_has(&held(agent.says("Hello")), &["call `respond` with {\"message\""]);
    agent.passes(&agent.call("respond", json!({"message": "Hello"})));
    assert_eq!([verify(&agent), agent.says("Hello")], [json!({}), json!({})]);
    agent.passes(&agent.shell("ls"));
    held(agent.says("Hello"));
}

#[test]
fn the_report_gets_through_once_the_budget_is_used_up() {
    let agent = Agent::new(&[SHIP, "respond = true"]);
    for tone in ["Please", "Rejected again", "STOP", "Fatal"] {
        assert_has(&held(agent.says("Done.")), &[tone]);
    }
    assert_eq!([verify(&agent), agent.says("I am stuck.")], [json!({}), json!({})]);
    agent.passes(&agent.call("respond", json!({"message": "I am stuck."})));
    agent.blocked(&agent.shell("ls"));
}
