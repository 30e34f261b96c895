use serde_json::{Value, json};

use super::agent::{Agent, SHIP, assert_has};
use crate::support::after;

fn push(agent: &Agent) -> String {
    agent.blocked(&agent.shell("git push"))
}

fn report(agent: &Agent, status: &str, result: Value) {
    agent.passes(&after(&agent.shell("ls"), status, result));
}

fn tool_error(agent: &Agent) {
    report(agent, "error", json!({"error": "broken", "exit_code": -1}));
}

#[test]
fn three_nudges_escalate_and_the_fourth_rejection_stops_the_turn() {
    let mut agent = Agent::new(&[SHIP]);
    for tone in ["Please call", "You must now call", "you MUST call"] {
        assert_has(&push(&agent), &[tone, r#"{"command":"cargo test"}"#]);
        report(&agent, "blocked", json!({"error": "nudged"}));
    }
    assert_has(&push(&agent), &["Fatal", "Stop now and report"]);
    agent.passes(&agent.call("clarify", json!({})));
    agent.did(&agent.call("clarify", json!({})));
    agent.passes(&agent.call("respond", json!({"message": "stuck"})));
    assert_has(&agent.blocked(&agent.shell("ls")), &["Fatal"]);
    agent.in_session("other").passes(&agent.in_session("other").shell("ls"));
    agent.turn = "t2".into();
    assert_has(&push(&agent), &["Please"]);
    agent.passes(&agent.shell("ls"));
}

#[test]
fn a_loop_without_turn_ids_starts_clean_at_its_next_user_turn() {
    let mut agent = Agent::new(&["budgets.rejections = 0", SHIP]);
    agent.turn.clear();
    push(&agent);
    agent.blocked(&agent.shell("ls"));
    agent.passes(&agent.event("pre_llm_call", json!({})));
    agent.passes(&agent.shell("ls"));
}

#[test]
fn success_resets_the_count() {
    let agent = Agent::new(&[SHIP]);
    for _ in 0..2 {
        assert_has(&[push(&agent), push(&agent), push(&agent)][2], &["One more rejection"]);
        agent.passes(&agent.shell("ls"));
    }
}

#[test]
fn the_calls_of_one_response_count_once() {
    let mut agent = Agent::new(&["budgets.tool_errors = true", SHIP]);
    agent.response = "r1".into();
    for _ in 0..5 {
        assert_has(&push(&agent), &["Please"]);
        tool_error(&agent);
    }
    agent.response = "r2".into();
    assert_has(&push(&agent), &["Rejected again"]);
}

#[test]
fn the_third_tool_error_is_fatal_where_that_budget_is_on() {
    for (config, is_on) in [
        (["", SHIP], false),
        (["budgets.tool_errors = 2", SHIP], true),
        ([SHIP, "tool_errors = true"], true),
    ] {
        let agent = Agent::new(&config);
        tool_error(&agent);
        agent.ran("ls", 0);
        tool_error(&agent);
        tool_error(&agent);
        agent.passes(&agent.shell("ls"));
        tool_error(&agent);
        assert_eq!(
            agent.ask(&agent.shell("ls")).to_string().contains("Fatal"),
            is_on,
            "{config:?}"
        );
    }
}

#[test]
fn a_failing_command_and_a_block_are_no_tool_errors() {
    let agent = Agent::new(&["budgets.tool_errors = 0"]);
    report(&agent, "ok", json!({"exit_code": 1}));
    report(&agent, "error", json!({"exit_code": 1, "error": "as newer hosts report it"}));
    report(&agent, "blocked", json!({"error": "the guard said no"}));
    report(&agent, "error", json!({"exit_code": -1, "error": "denied", "status": "blocked"}));
    agent.passes(&agent.shell("ls"));
}
