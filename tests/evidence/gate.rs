//! The check as a hook.

use std::fs;

use serde_json::json;

use crate::support::{Sandbox, after};
use crate::{judge, reasons, sample, search};

const GOOD: &str = "### REC 1: Caddy\nVerdict: trial\nEdge uses 119.1 MB [F001].\n";

fn research(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure("validate", &format!("extends = 'research'\n{more}"));
    sandbox.write(".hermes/herma/evidence/facts.md", fs::read(sample("facts.md")).unwrap());
    sandbox
}

#[test]
fn a_workflow_holds_the_final_answer_to_the_check() {
    let sandbox = research("[[workflow]]\nname = 'answer'\nevidence = true");
    let answer = |text: &str| {
        sandbox.send("validate", &json!({"hook_event_name": "llm_response", "session_id": "s1", "extra": {"text": text}}))
    };
    assert!(answer("Edge uses 5 GB [F001].")["message"].as_str().unwrap().contains("\"5 GB\""));
    assert_eq!(answer("Edge uses 119 MB [F001]."), json!({}));
}

#[test]
fn only_what_a_web_tool_fetched_or_returned_is_a_source() {
    let sandbox = Sandbox::new();
    let call = |tool, input, status, result| {
        sandbox.send("validate", &after(&sandbox.before(tool, input), status, result))
    };
    let url = |name| format!("https://example.com/{name}");
    let page = |name| json!({"url": url(name), "content": format!("see {}", url("no-linked")), "error": null});
    search(&sandbox, &[&url("found")]);
    call("web_extract", json!({"urls": [url("moved")]}), "ok", json!({"results": [page("page")]}));
    let partly =
        json!({"results": [{"url": url("no-404"), "content": "", "error": "404"}, page("other")]});
    call("web_extract", json!({"urls": [url("no-404"), url("other")]}), "ok", partly);
    call(
        "web_extract",
        json!({"urls": [url("no-blocked")]}),
        "blocked",
        json!({"error": "blocked"}),
    );
    call(
        "web_search",
        json!({"query": url("no-typed")}),
        "ok",
        json!({"success": true, "data": {"web": []}}),
    );
    call(
        "x_search",
        json!({"query": "q"}),
        "ok",
        json!({"success": true, "citations": [url("post")]}),
    );
    call(
        "browser_navigate",
        json!({"url": url("asked")}),
        "ok",
        json!({"success": true, "url": url("landed")}),
    );
    call(
        "browser_navigate",
        json!({"url": url("no-captcha")}),
        "ok",
        json!({"success": true, "bot_detection_warning": "w"}),
    );
    call(
        "terminal",
        json!({"command": "echo"}),
        "ok",
        json!({"output": url("no-echoed"), "exit_code": 0}),
    );
    let mut elsewhere = sandbox.before("web_extract", json!({}));
    elsewhere["session_id"] = json!("s2");
    sandbox.send("validate", &after(&elsewhere, "ok", json!({"results": [page("no-elsewhere")]})));

    let names = "found moved page other post asked landed no-404 no-blocked no-typed no-captcha no-echoed no-linked no-elsewhere";
    for name in names.split(' ') {
        let outcome = judge(&sandbox, format!("{GOOD}See {}.", url(name)));
        assert_eq!(reasons(&outcome).len(), usize::from(name.starts_with("no-")), "{name}");
    }
}
