//! Without consent there is no context, and no connection either.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use predicates::str::contains;
use serde_json::{Value, json};

use super::owner::{ALLOW, HOOK, Owner, SENDER, assert_says, chmod, context, turn};
use crate::support::Sandbox;

#[test]
fn an_unauthorised_turn_causes_no_connection() {
    let mut owner = Owner::new();
    for (platform, sender) in [
        ("discord", json!("424242424")),
        ("discord", json!("42424242420")),
        ("discord", json!("")),
        ("discord", json!(null)),
        ("discord", json!([SENDER])),
        ("telegram", json!(SENDER)),
        ("", json!(SENDER)),
        ("cli", json!("")),
        ("cron", json!("")),
        ("subagent", json!("")),
    ] {
        assert_eq!(context(&owner.sandbox, &turn(platform, sender)), None, "{platform}");
    }
    assert_eq!(owner.service.stop(), [""; 0]);
}

#[test]
fn nobody_is_authorised_by_default() {
    assert_eq!(context(&Sandbox::new(), &turn("cli", "")), None);
    let mut owner = Owner::new();
    for config in ["", "enabled = true", ALLOW, &format!("enabled = false\n{ALLOW}")] {
        owner.configure(config);
        assert_eq!(owner.context(), None, "{config}");
    }
    assert_eq!(owner.service.stop(), [""; 0]);
}

#[test]
fn the_command_line_needs_an_entry_of_its_own() {
    let owner = Owner::new();
    owner.configure("enabled = true\nallow = [{ platform = 'cli' }]");
    assert!(context(&owner.sandbox, &turn("cli", "")).is_some());
    assert_eq!(context(&owner.sandbox, &turn("cli", "someone")), None);
    assert_eq!(context(&owner.sandbox, &turn("tui", "")), None);
}

#[test]
fn a_number_or_another_letter_case_names_the_same_person() {
    let owner = Owner::new();
    for (written, sender) in [
        ("4242424242", json!(SENDER)),
        ("'4242424242'", json!(4_242_424_242_u64)),
        ("-1001", json!("-1001")),
        ("18446744073709551615", json!("18446744073709551615")),
    ] {
        owner.configure(&format!(
            "enabled = true\n[[allow]]\nplatform = 'Discord'\nsender = {written}"
        ));
        assert!(context(&owner.sandbox, &turn("DISCORD", sender)).is_some(), "{written}");
    }
}

#[test]
fn a_config_that_is_not_private_or_is_broken_injects_nothing() {
    let mut owner = Owner::new();
    let complains = |cause| {
        let event = turn("discord", SENDER).to_string();
        let done = owner.sandbox.command(HOOK).write_stdin(event).assert();
        done.success().stdout("{}\n").stderr(contains(cause));
    };
    for mode in [0o644, 0o640, 0o620, 0o604, 0o700] {
        chmod(&owner.add_settings(""), mode);
        complains("chmod 600");
    }
    let path = owner.add_settings("max_age = 5");
    complains("line 6: unknown field `max_age`; did you mean `max_age_seconds`?");
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    complains("not a regular file");
    assert_eq!(owner.service.stop(), [""; 0]);
}

#[test]
fn other_events_and_garbage_pass_quietly() {
    let mut owner = Owner::new();
    let named = |name: &str| {
        let mut event = turn("discord", SENDER);
        (event["hook_event_name"], event["tool_name"]) = (name.into(), "terminal".into());
        event.to_string()
    };
    for input in ["", "[]", "{", "{}", &named("pre_tool_call"), &named("post_llm_call")] {
        owner.sandbox.command(HOOK).write_stdin(input).assert().success().stdout("{}\n");
    }
    assert_eq!(owner.service.stop(), [""; 0]);
}

#[test]
fn a_pause_switches_it_off() {
    let mut owner = Owner::new();
    let until = Timestamp::now() + SignedDuration::from_mins(30);
    let pause = json!({"version": 1, "until": until});
    owner.sandbox.write(".hermes/herma/state/pause.json", pause.to_string());
    assert_eq!(owner.context(), None);
    assert_says(&owner.preview(&[]), "paused");
    assert_eq!(owner.service.stop(), [""; 0]);
}

#[test]
fn a_5_mb_history_is_no_trouble() {
    let owner = Owner::new();
    let mut event = turn("discord", SENDER);
    let message = json!({"role": "user", "content": "é\"\n".repeat(1000)});
    event["extra"]["conversation_history"] = Value::Array(vec![message; 1000]);
    assert!(event.to_string().len() > 5 << 20);
    assert_eq!(context(&owner.sandbox, &event).unwrap(), owner.context().unwrap());
}

#[test]
fn the_hook_writes_nothing() {
    let owner = Owner::new();
    let before = tree(&owner.sandbox.home);
    assert!(owner.context().is_some());
    assert_eq!(owner.context_from(&json!([])), None);
    assert_eq!(context(&owner.sandbox, &turn("cli", "")), None);
    assert_eq!(tree(&owner.sandbox.home), before);
}

fn tree(path: &Path) -> Vec<(PathBuf, std::time::SystemTime)> {
    let below = fs::read_dir(path).into_iter().flatten().flat_map(|e| tree(&e.unwrap().path()));
    below.chain([(path.into(), path.metadata().unwrap().modified().unwrap())]).collect()
}
