use std::fs;

use serde_json::{Value, json};

use super::agent::{Agent, NO_BUDGET, assert_has};

fn with_schema(agent: &Agent, input: Value) -> Value {
    let mut event = agent.call("fetch", input);
    event["extra"]["tool_schema"] = json!({
        "type": "object", "required": ["urls", "mode"], "additionalProperties": false,
        "properties": {
            "urls": {"type": "array", "items": {"type": "string", "pattern": "^http"}},
            "limit": {"type": "integer", "minimum": 1},
            "mode": {"enum": ["fast", "full"], "default": "fast"},
        },
    });
    event
}

#[test]
fn without_a_config_only_the_shape_is_checked_and_nothing_is_kept() {
    let agent = Agent::new(&[]);
    fs::remove_file(agent.hermes.join("herma/validate.toml")).unwrap();
    for input in [json!(null), json!([1]), json!("ls"), json!(5), json!(true)] {
        assert_has(&agent.blocked(&agent.call("terminal", input)), &["not a JSON object"]);
    }
    agent.blocked(&with_schema(&agent, json!({})));
    agent.passes(&agent.patch("a.txt"));
    assert!(agent.state_files().is_empty());
}

#[test]
fn what_hermes_would_coerce_passes() {
    let agent = Agent::new(&[]);
    agent.passes(&with_schema(&agent, json!({"urls": "http://a", "limit": "5"})));
    agent.passes(&with_schema(&agent, json!({"urls": "[\"http://a\"]", "limit": null})));
}

#[test]
fn a_misfit_is_named_without_repeating_its_value() {
    let agent = Agent::new(&[NO_BUDGET]);
    for (input, complaint) in [
        (json!({}), "\"urls\" is a required"),
        (json!({"urls": [], "limit": "hunter2"}), "`limit` is not of type \"integer\""),
        (json!({"urls": [], "limit": "0"}), "`limit` is less than"),
        (json!({"urls": ["hunter2"]}), "`urls/0` does not match"),
        (json!({"urls": [], "mode": "hunter2"}), "\"fast\""),
        (json!({"urls": [], "limt": 1}), "'limt'"),
    ] {
        let reason = agent.blocked(&with_schema(&agent, input));
        assert_has(&reason, &[complaint, "`limit`: integer"]);
        assert!(!reason.contains("hunter2"), "{reason}");
    }
}

#[test]
fn a_schema_may_come_from_the_config_or_from_the_list_of_tools() {
    let agent = Agent::new(&["[schemas.terminal.properties]\ntimeout = { maximum = 60 }"]);
    agent.passes(&agent.call("terminal", json!({"command": "ls", "timeout": 60})));
    agent.blocked(&agent.call("terminal", json!({"command": "ls", "timeout": 61})));
    let mut event = agent.call("todo", json!({}));
    let function = json!({"name": "todo", "parameters": {"required": ["items"]}});
    event["extra"]["tools"] = json!(["other", {"type": "function", "function": function}]);
    assert_has(&agent.blocked(&event), &["items"]);
}

#[test]
fn a_tool_with_an_invalid_schema_stays_usable_and_the_owner_is_told() {
    let agent = Agent::new(&[]);
    let mut event = agent.call("odd", json!({}));
    event["extra"]["tool_schema"] = json!({"type": "dict"});
    let run = agent.command("validate").write_stdin(event.to_string()).assert();
    run.stdout("{}\n").stderr(predicates::str::contains("its schema is invalid"));
}

#[test]
fn a_tool_off_the_list_gets_the_nearest_name() {
    let agent = Agent::new(&[r#"tools = ["read_file", "mcp__docs__*"]"#]);
    agent.passes(&agent.call("mcp__docs__search", json!({})));
    assert_has(&agent.blocked(&agent.call("readfile", json!({}))), &["Did you mean `read_file`?"]);
    assert_has(&agent.blocked(&agent.shell("ls")), &["one of `read_file`, `mcp__docs__*`"]);
}
