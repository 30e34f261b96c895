//! Any text, as a command, is parsed and judged without a panic or a hang. Nothing is run.
#![no_main]

use std::path::Path;

use herma::guard::{Guard, HOOK, SampleMachine};
use herma::home::Home;
use herma::host::tools;

libfuzzer_sys::fuzz_target!(|command: &str| {
    let home = Home { user: "/home/example".into(), hermes: "/home/example/.hermes".into() };
    let guard = Guard::load(&HOOK.setup(&home)).unwrap();
    let project = Path::new("/home/example/project");
    guard.rule_on(tools::terminal(command), project, &SampleMachine::default()).unwrap();
});
