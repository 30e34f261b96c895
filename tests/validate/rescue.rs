use herma::event::OfferedTool;
use herma::validate::rescue::rescue;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::agent::Agent;

fn cases() -> impl Iterator<Item = Value> {
    include_str!("rescue.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn calls_in(text: &str) -> Vec<Value> {
    let names = ["terminal", "read_file", "write_file", "patch", "web_extract"];
    let tools = names.map(|name| OfferedTool { name: name.into(), schema: None });
    rescue(text, &tools).iter().map(|call| json!(call)).collect()
}

#[test]
fn every_format_is_rescued_and_no_negative() {
    let agent = Agent::new(&["rescue = true"]);
    let wrong = |case: Value| {
        let expected = match case["expect"] == json!([]) {
            true => json!({}),
            false => json!({"tool_calls": case["expect"]}),
        };
        let answer = agent.ask(&agent.event("llm_response", case.clone()));
        (answer != expected).then(|| format!("{}: {answer}", case["id"]))
    };
    assert_eq!(cases().filter_map(wrong).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn rescue_is_off_unless_asked_for() {
    let text = r#"{"name": "terminal", "arguments": {"command": "ls"}}"#;
    assert_eq!(Agent::new(&[]).says(text), json!({}));
}

#[test]
fn no_cut_gives_a_call_that_the_whole_text_does_not_hold() {
    // Where the prompt opened the thinking, nothing before its end shows it to be thinking.
    let is_marked = |case: &Value| case["id"] != "rescue-thinking-opened-by-the-prompt";
    for case in cases().filter(|case| case["expect"] != json!([])).filter(is_marked) {
        let text = case["text"].as_str().unwrap();
        let whole = calls_in(text);
        for (end, _) in text.char_indices() {
            assert!(whole.starts_with(&calls_in(&text[..end])), "{}", &text[..end]);
        }
    }
}

#[test]
fn a_flood_of_openers_ends_without_a_call() {
    let openers =
        ["{", "[{", "{\"a\":", "<", "`a ``b ", "```\n", "<tool_call>", "[a(b=", "a(\n", "'"];
    for opener in openers {
        assert_eq!(calls_in(&opener.repeat(20_000)), Vec::<Value>::new(), "{opener}");
    }
}

proptest! {
    #[test]
    fn any_argument_comes_back_unchanged_and_thinking_hides_it(
        pieces in prop::collection::vec(prop::sample::select(&[
            "\"", "'", "\\", "\n", "}", "{", "```", "> ", "<tool_call>", "</tool_call>", "修", "a ",
        ][..]), 0..12),
    ) {
        let call = json!({"name": "terminal", "arguments": {"command": pieces.concat()}});
        for text in [format!("<tool_call>{call}</tool_call>"), format!("```json\n{call:#}\n```")] {
            prop_assert_eq!(calls_in(&text), std::slice::from_ref(&call));
            let thought = format!("<think>{text}</think>");
            prop_assert!(calls_in(&thought).is_empty());
        }
    }
}
