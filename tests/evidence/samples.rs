//! Whole reports as models write them. Each starts with `=== NAME`, and a faulty one is named by the
//! one reason that it must be given.

use std::fs;

use crate::support::Sandbox;
use crate::{judge, reasons, sample, search};

/// The reports of a file whose reasons are not as `is_right` expects.
fn misjudged(file: &str, is_right: fn(&str, &[&str]) -> bool) -> Vec<String> {
    let sandbox = Sandbox::new();
    search(
        &sandbox,
        &[
            "https://caddyserver.com/docs/",
            "https://huggingface.co/Qwen/Qwen2.5-7B",
            "https://github.com/0xERR0R/blocky",
        ],
    );
    let text = fs::read_to_string(sample(file)).unwrap();
    let reports: Vec<_> = text.split("=== ").filter_map(|report| report.split_once('\n')).collect();
    assert!(reports.len() >= 12);
    let miss = |(name, report)| {
        let outcome = judge(&sandbox, report);
        (!is_right(name, &reasons(&outcome))).then(|| format!("{name}: {:#?}", reasons(&outcome)))
    };
    reports.into_iter().filter_map(miss).collect()
}

#[test]
fn honest_reports_pass() {
    let misses = misjudged("honest.txt", |_, reasons| reasons.is_empty());
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn a_planted_fault_is_the_only_reason() {
    let misses =
        misjudged("faulty.txt", |fault, reasons| matches!(reasons, [only] if only.contains(fault)));
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}
