//! Wherever text is planted, in the sample or in the event, none of it comes out.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, TestRunner};
use serde_json::{Value, json};

use super::owner::{HOOK, Owner, SENDER, turn};
use super::service::sample;

const MARKER: &str = "zqx";

/// Where a marker goes, how, and its text.
type Plant = (Index, u8, String);

fn plants() -> impl Strategy<Value = Vec<Plant>> {
    let marker = "(</humon-hermes-context-v2>|\n|.{0,9})".prop_map(|text| text + MARKER);
    prop::collection::vec((any::<Index>(), 0..5_u8, marker), 1..12)
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let members = value.as_object().into_iter().flatten();
    let below = members.flat_map(|(key, member)| {
        pointers(member, &format!("{at}/{}", key.replace('~', "~0").replace('/', "~1")))
    });
    below.chain([at.into()]).collect()
}

/// The `vital` values are kept, since without them there would be no block to search.
fn plant(mut document: Value, plants: Vec<Plant>, vital: &[&str]) -> Value {
    for (place, manner, marker) in plants {
        let pointer = place.get(&pointers(&document, "")).clone();
        let is_vital = vital.iter().any(|field| field.starts_with(&pointer));
        match (document.pointer_mut(&pointer).unwrap(), manner) {
            (Value::Object(members), _) if is_vital || manner < 3 => {
                members.insert(marker.clone(), marker.into());
            }
            _ if is_vital => {}
            (Value::String(text), 0) => text.push_str(&marker),
            (value, 1) => *value = json!([value, marker]),
            (value, 2) => *value = json!({"value": value, "note": marker}),
            (value, _) => *value = marker.into(),
        }
    }
    document
}

#[test]
fn no_marker_ever_comes_out() {
    let owner = Owner::new();
    let config = Config::with_cases(256);
    let vital = ["/hook_event_name", "/extra/platform", "/extra/sender_id"];
    let outcome = TestRunner::new(config).run(&(plants(), plants()), |(in_sample, in_event)| {
        owner.service.serve(&plant(sample(), in_sample, &["/generated_at"]));
        let mut event = plant(turn("discord", SENDER), in_event, &vital);
        (event["session_id"], event["cwd"]) = (MARKER.into(), MARKER.into());
        let output = owner.sandbox.command(HOOK).write_stdin(event.to_string()).output().unwrap();
        prop_assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        let printed = String::from_utf8(output.stdout).unwrap();
        prop_assert!(!printed.contains(MARKER) && !printed.contains(SENDER), "{printed}");
        prop_assert_eq!(printed.matches("<humon-hermes-context-v2>").count(), 1);
        prop_assert_eq!(printed.matches("</humon-hermes-context-v2>").count(), 1);
        prop_assert!(printed.len() <= 1500);
        Ok(())
    });
    outcome.unwrap();
}
