use serde_json::json;

use super::agent::{Agent, NO_BUDGET, assert_has};
use super::answers::held;

const BACKED: &str = "### REC 1: Caddy\nThe proxy uses 119.1 MB [F001].\nVerdict: watch\n";

fn researcher(more: &str) -> (Agent, String) {
    let agent = Agent::new(&["extends = 'research'\n", NO_BUDGET, more]);
    agent.write(".hermes/herma/evidence/facts.md", "[F001] proxy, memory in use 119.1 MB\n");
    (agent, BACKED.replace("119.1", "240"))
}

#[test]
fn the_research_preset_holds_reports_to_the_evidence() {
    let (agent, invented) = researcher("");
    let write = |path, text| agent.call("write_file", json!({"path": path, "content": text}));
    assert_has(&agent.blocked(&write("~/research/reports/week.md", &*invented)), &["240"]);
    agent.passes(&write("~/research/reports/week.md", BACKED));
    agent.passes(&write("draft.md", &invented));
    assert_eq!(agent.says(&invented), json!({}));
}

#[test]
fn a_workflow_holds_the_final_answer_to_it_however_that_comes() {
    let (agent, invented) = researcher("[[workflow]]\nname = 'report'\nevidence = true");
    let verify = |text| agent.ask(&agent.event("pre_verify", json!({"final_response": text})));
    let respond = |text| agent.call("respond", json!({"message": text}));
    assert_has(&held(agent.says(&invented)), &["240"]);
    assert_has(&held(verify(&*invented)), &["240"]);
    assert_has(&agent.blocked(&respond(&*invented)), &["240"]);
    assert_eq!([agent.says(BACKED), verify(BACKED)], [json!({}), json!({})]);
    agent.passes(&respond(BACKED));
}
