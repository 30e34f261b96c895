//! Any text, as a command, is parsed and judged without a panic or a hang. Nothing is run.
#![no_main]

use herma::engine::effects::Action;
use herma::engine::value::Value;

libfuzzer_sys::fuzz_target!(|command: &str| {
    herma_fuzz::judge(Action::Shell { command: Value::literal(command), folder: None });
});
