//! Credentials in a tool's result, on its way to the model.

use base64::prelude::*;
use serde_json::{Value, json};

use super::world::{World, with};

pub(super) const KEY: &str = "q7Lw2Zp9Xv4Rt8Yb1Nc6Hd3K";

fn result_of(call: Value, result: &str) -> Value {
    with(with(call, "hook_event_name", "transform_tool_result"), "extra/result", result)
}

impl World {
    fn masked(&self, command: &str, result: &str) -> String {
        let answer = self.send("guard", &result_of(self.terminal(command), result));
        answer["result"].as_str().unwrap_or(result).into()
    }
}

#[test]
fn a_key_is_masked_wherever_it_is_kept() {
    for (path, text, command, name) in [
        (".hermes/.env", "JIRA_TOKEN=§", "env | grep JIRA", "JIRA_TOKEN"),
        ("project/.env", "\u{feff}API_KEY=§\r\n", "grep -rn API_KEY .", "API_KEY"),
        ("project/services/api/.env.local", "export API_KEY='§'", "make logs", "API_KEY"),
        ("project/config/secrets.yml", "db:\n  password: §\n", "docker inspect db", "password"),
        (
            "stacks/db/.env",
            "DB_PASSWORD=§",
            "cd ~/stacks/db && docker compose config",
            "DB_PASSWORD",
        ),
        ("stacks/db/.env", "DB_PASSWORD=§", "grep -r DB ~/stacks/db", "DB_PASSWORD"),
        (".aws/credentials", "[a]\naws_secret_access_key = §", "./app", "aws_secret_access_key"),
    ] {
        let world = World::new();
        world.write(path, text.replace('§', KEY));
        let result = json!({"output": format!("a\n\"{KEY}\" é"), "exit_code": 1}).to_string();
        let expected = result.replace(KEY, &format!("[masked:{name}]"));
        assert_eq!(world.masked(command, &result), expected, "{path}");
    }
}

#[test]
fn a_secret_variable_is_masked_in_any_encoding_and_settings_stay() {
    let world = World::new();
    world.write("project/.env", "DB_PASSWORD=postgres\nPORT=54321\nA_KEY=your-api-key-here\n");
    let encoded = BASE64_STANDARD.encode(KEY);
    let event = result_of(
        world.terminal("./app"),
        &format!("postgres 54321 your-api-key-here {KEY} {encoded}"),
    );
    let mut guard = world.command("guard");
    let output = guard.env("JIRA_TOKEN", KEY).write_stdin(event.to_string()).output().unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["result"],
        "postgres 54321 your-api-key-here [masked:JIRA_TOKEN] [masked:JIRA_TOKEN]"
    );
}

#[test]
fn a_shape_stays_only_if_it_is_committed() {
    let (fixture, live) = (format!("ghp_{KEY}a1"), format!("ghp_{KEY}b2"));
    let world = World::with_committed(&[("tests/data.txt".into(), fixture.clone())].into());
    assert_eq!(
        world.masked("./app", &format!("{fixture} {live}")),
        format!("{fixture} [masked:ghp]")
    );
}

#[test]
fn a_fault_withholds_the_result_unless_masking_is_off() {
    let world = World::new();
    world.write("project/.env", format!("API_KEY={KEY}"));
    world.configure("guard", "mask = ");
    let notice = world.masked("./app", KEY);
    assert!(notice.contains("withheld") && notice.contains("guard.toml") && !notice.contains(KEY));
    world.configure("guard", "mask = false");
    assert_eq!(world.send("guard", &result_of(world.terminal("./app"), KEY)), json!({}));
}

#[test]
fn a_token_is_not_saved_in_the_place_of_a_key() {
    let world = World::new();
    let write =
        |path| world.before("write_file", json!({"path": path, "content": "k: [masked:API_KEY]"}));
    let patch = json!({"path": "README.md", "old_string": "#", "new_string": "[masked:API_KEY]"});
    for call in [write("README.md"), world.before("patch", patch)] {
        assert_eq!(world.rule_for(&call), "mask-in-file");
    }
    world.write("project/docs/masks.md", "It becomes [masked:API_KEY].");
    assert_eq!(world.rule_for(&write("docs/masks.md")), "allow");
}
