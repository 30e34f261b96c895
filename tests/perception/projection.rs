//! What a sample becomes.

use herma::perception::vocabulary::{self as words, Words};
use jiff::Timestamp;
use serde_json::json;

use super::owner::{Owner, assert_says};
use super::service::{sample, sample_with};

const MANUAL: &str =
    concat!(include_str!("../../docs/perception-context.md"), include_str!("../../docs/humon.md"));

/// The text of the manual's first code block in this language.
fn documented(language: &str) -> &'static str {
    MANUAL.split_once(&format!("```{language}\n")).unwrap().1.split_once("\n```").unwrap().0
}

#[test]
fn the_documented_sample_gives_the_documented_block() {
    let mut body: serde_json::Value = serde_json::from_str(documented("json")).unwrap();
    body["generated_at"] = json!(Timestamp::now());
    assert_eq!(Owner::new().context_from(&body).unwrap(), documented("text"));
}

#[test]
fn the_manual_lists_each_enum() {
    use words::*;
    for list in [AVAILABILITY, ACTIVITY, MOOD, LEVEL, TONE, VERBOSITY, ACTION, PHONE_SOURCE, MOTION]
    {
        assert_says(MANUAL, &format!("`{}`", list.join("`, `")));
    }
}

#[test]
fn a_bare_timestamp_makes_everything_unknown() {
    let block = Owner::new().context_from(&json!({"generated_at": Timestamp::now()})).unwrap();
    assert_says(
        &block,
        "\nfreshness: fresh\nmood: unknown\nenergy: unknown\nfocus: unknown\nstress: unknown\n\
         direct_inner_evidence: false\ntone: unknown\nverbosity: unknown\naction: none\n\
         phone: source=unknown reachable=unknown interactive=unknown locked=unknown \
         battery=unknown motion=unknown\n\
         baseline: ready=unknown direct_reports=unknown feedback_opportunities=unknown\n",
    );
}

#[test]
fn each_value_is_coarse_or_unknown() {
    let owner = Owner::new();
    let mood = |value, kind| json!({"known": true, "value": value, "value_kind": kind, "evidence": "direct"});
    for (pointer, value, expected) in [
        ("/inner/energy/value", json!(0), "energy: low (ordinal)\n"),
        ("/inner/energy/value", json!(0.5), "energy: high (ordinal)\n"),
        ("/inner/energy/value", json!("HIGH"), "energy: high (ordinal)\n"),
        ("/inner/energy/value", json!("medium"), "energy: unknown\n"),
        ("/inner/energy/value", json!(1.5), "energy: unknown\n"),
        ("/inner/energy/value_kind", json!(null), "energy: unknown\n"),
        ("/inner/mood", mood(json!("calm"), "categorical"), "mood: calm (categorical)\n"),
        ("/inner/mood", mood(json!(0.9), "categorical"), "mood: unknown\n"),
        ("/availability/value", json!("Do_Not_Disturb"), "availability: do-not-disturb\n"),
        ("/availability/known", json!(false), "freshness: fresh\nactivity: working\n"),
        ("/activity/value", json!("skydiving"), "availability: away\nmood:"),
        ("/reply/action", json!("send-message"), "action: none\n"),
        ("/phone/locked", json!("yes"), "locked=unknown "),
        ("/phone/battery_percent", json!(20), "battery=low "),
        ("/phone/battery_percent", json!(20.5), "battery=medium "),
        ("/phone/battery_percent", json!(61), "battery=high "),
        ("/phone/battery_percent", json!(-1), "battery=unknown "),
        ("/baseline/direct_reports", json!(4_242_424_242_u64), "direct_reports=999 "),
        ("/baseline/direct_reports", json!(2.5), "direct_reports=unknown "),
        ("/baseline/direct_reports", json!(-2), "direct_reports=unknown "),
    ] {
        assert_says(&owner.context_from(&sample_with(pointer, value)).unwrap(), expected);
    }
}

#[test]
fn without_direct_evidence_there_is_no_inner_value_and_no_action() {
    let owner = Owner::new();
    for (pointer, value) in [
        ("/inner/energy/evidence", json!("inferred")),
        ("/inner/energy/evidence", json!("device")),
        ("/inner/energy/evidence", json!(null)),
        ("/inner/energy/known", json!(false)),
        ("/inner/energy/known", json!("true")),
        ("/inner", json!("tired")),
    ] {
        let block = owner.context_from(&sample_with(pointer, value)).unwrap();
        for line in ["energy: unknown\n", "direct_inner_evidence: false\n", "action: none\n"] {
            assert_says(&block, line);
        }
    }
}

#[test]
fn evidence_for_one_value_does_not_vouch_for_another() {
    let mut body = sample();
    body["inner"]["stress"] = json!({"known": true, "value": 0.9, "value_kind": "ordinal"});
    assert_says(&Owner::new().context_from(&body).unwrap(), "stress: unknown\n");
}

#[test]
fn the_longest_words_stay_well_below_1500_characters() {
    let longest = |list: Words| *list.iter().max_by_key(|word| word.len()).unwrap();
    let known = |list| json!({"known": true, "value": longest(list), "value_kind": "categorical", "evidence": "direct"});
    let level = known(words::LEVEL);
    let body = json!({
        "generated_at": Timestamp::now(),
        "availability": known(words::AVAILABILITY), "activity": known(words::ACTIVITY),
        "inner": {"mood": known(words::MOOD), "energy": level, "focus": level, "stress": level},
        "reply": {"verbosity": longest(words::VERBOSITY), "action": longest(words::ACTION)},
        "phone": {"source": longest(words::PHONE_SOURCE), "motion": longest(words::MOTION)},
    });
    let length = Owner::new().context_from(&body).unwrap().len();
    assert!((900..1200).contains(&length), "{length}");
}
