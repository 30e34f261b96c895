//! From any text, only calls to offered tools are rescued.
#![no_main]

use herma::home::Home;
use herma::host;
use herma::validate::rescue::rescue;

const OFFERED: [&str; 3] = ["terminal", "read_file", "write_file"];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let event = serde_json::json!({"hook_event_name": "llm_response", "extra": {"tools": OFFERED}});
    let event = host::DEFAULT.read_event(event.to_string().as_bytes(), &Home::of("/h")).unwrap();
    for call in rescue(text, &event.offered_tools) {
        assert!(OFFERED.contains(&call.name.as_str()));
    }
});
