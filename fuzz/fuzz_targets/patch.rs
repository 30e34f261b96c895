//! Any text, as a V4A patch, gives its headers and its edits without a panic.
#![no_main]

use herma::hook::ToolCall;
use herma::host::{edit, patch};

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(patch::headers(text).count() <= text.split('\n').count());
    let input = serde_json::json!({"mode": "patch", "patch": text});
    for edit in edit::of(&ToolCall { name: "patch".into(), input }).unwrap_or_default() {
        edit.apply("a\nb\n".into());
    }
});
