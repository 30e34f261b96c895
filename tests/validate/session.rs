use predicates::str::contains;
use serde_json::{Value, json};

use super::agent::{Agent, READ_FIRST, SHIP};

fn shown(agent: &Agent, arguments: &[&str]) -> Value {
    serde_json::from_slice(&agent.herma(arguments).success().get_output().stdout).unwrap()
}

#[test]
fn it_shows_what_is_done_and_pending() {
    let agent = Agent::new(&[SHIP]);
    agent.herma(&["session"]).code(2).stderr(contains("no session is recorded"));
    agent.ran("ls", 0);
    agent.herma(&["session"]).success().stdout(contains("pending  cargo test  (ship in /"));
    agent.ran("cargo test", 0);
    agent.in_session("s2\x1b[2J").ran("ls", 0);
    let step = json!({"workflow": "ship", "step": "cargo test", "repository": agent.project, "status": "done"});
    assert_eq!(shown(&agent, &["session", "s1", "--json"])["steps"], json!([step]));
    assert_eq!(shown(&agent, &["session", "list", "--json"]).as_array().unwrap().len(), 2);
    agent.herma(&["session", "list"]).stdout(contains("s2\\u{1b}[2J"));
    agent.herma(&["session", "show", "s3"]).code(2).stderr(contains("no session `s3`"));
}

#[test]
fn the_owner_can_waive_a_step_until_a_reset() {
    let agent = Agent::new(&[READ_FIRST, SHIP]);
    agent.blocked(&agent.shell("git push"));
    agent.herma(&["session", "waive", "cargo tset"]).code(2).stderr(contains("`cargo test`?"));
    agent.herma(&["session", "waive", "cargo test"]).success();
    agent.herma(&["session", "waive", "read_file", "--session", "s1"]).success();
    agent.passes(&agent.shell("git push"));
    agent.passes(&agent.patch("a.txt"));
    agent.herma(&["session", "reset"]).success();
    agent.blocked(&agent.shell("git push"));
}

#[test]
fn the_agent_can_do_neither() {
    let agent = Agent::new(&[SHIP]);
    agent.blocked(&agent.shell("git push"));
    for action in [&["waive", "cargo test"][..], &["reset"]] {
        let mut herma = agent.command("herma");
        let run = herma.env("HERMES_SESSION_ID", "s1").arg("session").args(action).assert();
        run.code(2).stderr(contains("only the owner"));
    }
    agent.blocked(&agent.shell("git push"));
}

#[test]
fn a_reset_finds_the_latest_session_even_if_it_is_damaged() {
    let agent = Agent::new(&[SHIP]);
    agent.ran("cargo test", 0);
    agent.state_files().iter().for_each(|file| std::fs::write(file, "").unwrap());
    agent.herma(&["session"]).code(2).stderr(contains("herma session reset"));
    agent.herma(&["session", "reset"]).success();
    agent.ran("cargo test", 0);
    agent.passes(&agent.shell("git push"));
}
