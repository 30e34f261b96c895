//! Whole reports as models write them. Each starts with `=== NAME`, and a faulty one is named by the
//! one reason that it must be given.

use std::fs;

use super::{judge, reasons, sample, search};
use crate::support::Sandbox;

fn after_research() -> Sandbox {
    let sandbox = Sandbox::new();
    search(
        &sandbox,
        &[
            "https://caddyserver.com/docs/",
            "https://huggingface.co/Qwen/Qwen2.5-7B",
            "https://github.com/0xERR0R/blocky",
        ],
    );
    sandbox
}

/// The reports of a file whose reasons are not as `is_right` expects.
fn misjudged(file: &str, is_right: fn(&str, &[&str]) -> bool) -> Vec<String> {
    let sandbox = after_research();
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

/// The lines of a file that are not judged as `should_pass` says, each in a section of its own.
fn misjudged_lines(file: &str, should_pass: bool) -> Vec<String> {
    let lines = fs::read_to_string(sample(file)).unwrap();
    let section = |line| format!("### REC 1: a line\nEdge is the proxy [F001].\n\n{line}\n\n");
    let outcome = judge(&after_research(), lines.lines().map(section).collect::<String>());
    let (passed, withheld) = (outcome["passed"].as_array().unwrap(), reasons(&outcome));
    assert_eq!(passed.len() + outcome["withheld"].as_array().unwrap().len(), lines.lines().count());
    if should_pass {
        let line =
            |reason: &str| reason[5..].split(':').next().unwrap().parse::<usize>().unwrap() / 5;
        withheld
            .iter()
            .map(|reason| format!("{}\n    {reason}", lines.lines().nth(line(reason)).unwrap()))
            .collect()
    } else {
        passed
            .iter()
            .map(|section| section["text"].as_str().unwrap().lines().last().unwrap().into())
            .collect()
    }
}

#[test]
fn honest_lines_pass() {
    let misses = misjudged_lines("honest-lines.txt", true);
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn faulty_lines_are_withheld() {
    let misses = misjudged_lines("faulty-lines.txt", false);
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn a_numbered_source_backs_the_sentence_that_cites_it() {
    let report = |url| {
        format!(
            "### REC 1: Caddy\nEdge is the proxy [F001].\n\nCaddy has 58k stars [1].\n\n[1] Manual, {url}\n"
        )
    };
    let sandbox = after_research();
    assert_eq!(reasons(&judge(&sandbox, report("https://caddyserver.com/docs/"))), [""; 0]);
    let unfetched = judge(&sandbox, report("https://example.com/stars"));
    assert!(reasons(&unfetched).iter().any(|reason| reason.contains("was not fetched")));
}
