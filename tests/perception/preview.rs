//! `herma perception preview`.

use predicates::str::contains;
use serde_json::json;

use super::owner::{ALLOW, Owner, SENDER, assert_says, chmod, perception, save};
use super::service::{sample, sample_with};
use crate::support::Sandbox;

#[test]
fn it_shows_the_very_block_that_the_hook_prints() {
    let owner = Owner::new();
    let block = owner.context().unwrap() + "\n";
    assert_eq!(owner.preview(&[]), block);
    assert_eq!(owner.preview(&["--platform", "Discord", "--sender", SENDER]), block);
}

#[test]
fn it_says_why_there_is_nothing_and_asks_no_source_without_consent() {
    assert_says(&perception(&Sandbox::new(), &["preview"]), "there is no config");
    let mut owner = Owner::new();
    let stranger = owner.preview(&["--platform", "discord", "--sender", "7"]);
    assert_says(&stranger, "Nothing is injected: `discord 7` is not on the allow-list");
    assert_says(&owner.preview(&["--platform", "cron"]), "no identity");
    owner.configure(ALLOW);
    assert_says(&owner.preview(&[]), "disabled");
    let path = owner.configure("enabled = true");
    assert_says(&owner.preview(&[]), "nobody is on the allow-list");
    chmod(&path, 0o644);
    owner.sandbox.herma(&["perception", "preview"]).code(2).stderr(contains("mode 644"));
    assert_eq!(owner.service.stop(), [""; 0]);
}

#[test]
fn it_names_each_dropped_field_but_never_its_value() {
    let mut owner = Owner::new();
    let mut body = sample_with("/inner/energy/evidence", json!("inferred"));
    body["location"] = json!({"city": "secret"});
    body["phone"]["device\u{1b}[2J"] = json!("secret");
    body["phone"]["locked"] = json!("secret");
    body["availability"]["known"] = json!(false);
    body["baseline"] = json!("secret");
    let path = owner.sandbox.write("sample.json", body.to_string());
    let preview = owner.preview(&["--from", path.to_str().unwrap()]);
    assert_eq!(
        preview.split_once("</humon-hermes-context-v2>\n\nDropped:\n").unwrap().1,
        "  /availability/value: its `known` is not true
  /baseline: it is not an object
  /inner/energy/value: it has no direct evidence
  /location: it is not part of the projection
  /phone/device\\u{1b}[2J: it is not part of the projection
  /phone/locked: it is not true or false
  /reply/action: no inner value has direct evidence
"
    );
    assert_eq!(owner.service.stop(), [""; 0]);
}

#[test]
fn an_old_sample_is_still_read_so_that_a_mapping_can_be_tried() {
    let sandbox = Sandbox::new();
    let endpoint = "endpoint = 'http://localhost:1/'";
    save(&sandbox, &format!("enabled = true\nsource = 'self-report'\n{ALLOW}\n{endpoint}"));
    sandbox.write("project/old.json", sample_with("/generated_at", json!(0)).to_string());
    let preview = perception(&sandbox, &["preview", "--from", "old.json"]);
    assert_says(&preview, "Nothing is injected: the sample is stale");
    assert_says(&preview, "energy: low (ordinal)");
    assert_says(&preview, "Note: the endpoint http://localhost:1/ is not permitted");
}

#[test]
fn a_sample_that_cannot_be_read_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("project/cut.json", &sample().to_string()[..40]);
    sandbox.write("project/huge.json", " ".repeat(200_000));
    for (name, why) in [("none.json", "not exist"), ("cut.json", "line 1"), ("huge.json", "limit")]
    {
        let done = sandbox.herma(&["perception", "preview", "--from", name]);
        done.code(2).stderr(contains(name)).stderr(contains(why));
    }
}
