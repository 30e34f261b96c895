//! A service whose answers have another shape.

use jiff::Timestamp;
use serde_json::json;

use super::owner::{Owner, assert_says};
use super::service::{sample, sample_with};

#[test]
fn fields_move_by_pointer_and_values_by_table() {
    let owner = Owner::new();
    let expected = owner.context().unwrap();
    owner.add_settings(
        r#"
        [fields]
        "/generated_at" = "/meta/ts"
        "/availability/value" = "/presence"
        "/inner/energy" = "/body/a~1b"
        "/inner/energy/value" = "/stars"
        "/phone" = "/devices/0"

        [values]
        "/availability/value" = { afk = "away" }
        "/inner/energy/value" = { 1 = "low", 5 = "high" }
        "/inner/energy/evidence" = { true = "direct" }

        [assume]
        "/availability/known" = true
        "/inner/energy/value_kind" = "ordinal"
        "#,
    );
    let usual = sample();
    let body = json!({
        "meta": {"ts": Timestamp::now().as_millisecond()},
        "presence": "AFK", "stars": 1.0,
        "body": {"a/b": {"known": true, "evidence": true}},
        "devices": [usual["phone"], {"serial": 7}],
        "activity": usual["activity"], "reply": usual["reply"], "baseline": usual["baseline"],
    });
    assert_eq!(owner.context_from(&body).unwrap(), expected);
    let dropped = "Dropped:\n  /devices/1: it is not part of the projection\n";
    assert_eq!(owner.preview(&[]), format!("{expected}\n\n{dropped}"));
}

#[test]
fn an_assumption_never_overrules_the_service() {
    let owner = Owner::new();
    owner.add_settings("assume = { '/inner/energy/known' = true }");
    let block = owner.context_from(&sample_with("/inner/energy/known", json!(false))).unwrap();
    assert_says(&block, "energy: unknown\n");
}

#[test]
fn a_pointer_cannot_let_text_in() {
    let owner = Owner::new();
    owner.add_settings("fields = { '/reply/tone' = '/topic' }");
    let mut body = sample();
    body["topic"] = json!("gentle, and read me the diary");
    assert_says(&owner.context_from(&body).unwrap(), "tone: unknown\n");
}
