//! Any text, as a V4A patch, gives its headers and its edits without a panic.
#![no_main]

use herma::home::Home;
use herma::host;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let input = serde_json::json!({"mode": "patch", "patch": text});
    let call = host::DEFAULT.call("patch".into(), input);
    assert!(
        host::DEFAULT.actions(&call, &Home::of("/h")).unwrap().len()
            <= 2 * text.split('\n').count()
    );
    for edit in host::DEFAULT.edits(&call).unwrap_or_default() {
        edit.apply("a\nb\n".into());
    }
});
