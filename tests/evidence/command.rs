//! `herma evidence`.

use std::fs;

use predicates::str::contains;
use serde_json::{Value, json};

use super::{judge, reasons, sample};
use crate::support::Sandbox;

const FACTS: &str = "# Pack\n[F001] container 'edge', memory in use 119.1 MB, restart count 0\n";
const FACT: &str = "[F001] container 'edge', memory in use 119.1 MB, restart count 0";
const OTHER_FORMS: &str = "If you worked it out, put the working and its sources after it, as in \
    `64% (= 301.2 GiB / 467.9 GiB) [F002]`. If it is a target or a plan, put [proposed] right after it";
const GOOD: &str = "### REC 1: Caddy\n- Licence: Apache-2.0\n- Today: 119.1 MB [F001]\n\n";
const BAD: &str = "### REC 2: Traefik\nEdge uses 119.1 GB [F001].\n";

fn with_report(report: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("project/facts.md", FACTS);
    sandbox.write("project/report.md", report);
    sandbox
}

fn check(sandbox: &Sandbox, flags: &[&str]) -> assert_cmd::assert::Assert {
    sandbox.herma(&[&["evidence", "report.md", "--facts", "facts.md"], flags].concat())
}

#[test]
fn each_section_is_judged_alone() {
    let outcome =
        judge(&Sandbox::new(), format!("## Summary\nEdge uses 9 MB [F001].\n\n{GOOD}{BAD}"));
    let says = r#"is not in what it cites: F001 says "container 'edge', memory in use 119.1 MB, restart count 0""#;
    let says = format!("{says}. Copy the number and its unit from the source. {OTHER_FORMS}");
    let expected = json!({
        "passed": [{"title": "REC 1: Caddy", "text": GOOD.trim(), "evidence": [FACT]}],
        "withheld": [
            {"title": "Summary", "reasons": [format!(r#"line 2: "9 MB" {says}"#)]},
            {"title": "REC 2: Traefik", "reasons": [format!(r#"line 9: "119.1 GB" {says}"#)]},
        ],
    });
    assert_eq!(outcome, expected);
}

#[test]
fn a_section_cannot_borrow_the_citations_of_another() {
    let outcome = judge(
        &Sandbox::new(),
        format!("{GOOD}### REC 2: Other\nIt is nice.\n## Notes\nEdge uses 119.1 MB.\n"),
    );
    let expected = [
        r#"line 5: "REC 2: Other" cites no fact or run; put the id of one that it rests on, as in [F001]"#.into(),
        format!(
            "line 8: \"119.1 MB\" has no fact, run or fetched URL behind it; F001 has such a number, \
             but is not cited here. Put the id of its source after it, as in [F001] or [run:ID]. {OTHER_FORMS}"
        ),
    ];
    assert_eq!(reasons(&outcome), expected);
}

#[test]
fn the_exit_code_says_whether_anything_is_publishable() {
    check(&with_report(&format!("{GOOD}{BAD}")), &[])
        .code(0)
        .stdout(contains("1 passed, 1 withheld"));
    check(&with_report(&format!("# Weekly review\nOne change.\n\n{BAD}")), &[])
        .code(1)
        .stdout(contains("0 passed, 1 withheld"));
    check(&with_report("Replace nginx.\n"), &[]).code(1).stdout(contains("cites no fact or run"));
    check(&with_report(""), &[]).code(1);
}

#[test]
fn a_finding_is_underlined_and_stays_text() {
    let sandbox = with_report("### REC 1: \x1b[2J\nEdge uses 119.1 GB [F001] \u{202e}\n");
    let shown = "2 | Edge uses 119.1 GB [F001] \\u{202e}\n  |           ^^^^^^^^\n";
    check(&sandbox, &[])
        .stdout(contains("report.md:2:11"))
        .stdout(contains(shown))
        .stdout(contains("\\u{1b}[2J"));
}

#[test]
fn out_separates_what_passed_from_what_did_not() {
    let sandbox = with_report(&format!("# Review\n\n{GOOD}{BAD}"));
    let read = |name| fs::read_to_string(sandbox.project.join("out").join(name)).unwrap();
    check(&sandbox, &["--out", "out"]).code(0);
    assert_eq!(read("report.md"), format!("# Review\n\n{GOOD}Evidence:\n\n    {FACT}\n\n"));
    assert!(read("quarantine.md").contains("- line 8: \"119.1 GB\""));
    assert!(read("quarantine.md").contains("> Edge uses 119.1 GB [F001]."));

    sandbox.write("project/report.md", format!("# Review\n\n{BAD}"));
    check(&sandbox, &["--out", "out"]).code(1);
    assert_eq!(read("report.md"), "");
    check(&sandbox, &["--out", "."]).code(2).stderr(contains("would overwrite report.md"));
}

#[test]
fn bad_input_is_an_error_that_names_its_file() {
    let sandbox = with_report(GOOD);
    sandbox
        .herma(&["evidence", "gone.md", "--facts", "facts.md"])
        .code(2)
        .stderr(contains("gone.md"));
    sandbox
        .herma(&["evidence", "report.md", "--facts", "gone.md"])
        .code(2)
        .stderr(contains("gone.md"));
    check(&sandbox, &["--runs", "runs"]).code(2).stderr(contains("run records in runs"));
    for (record, complaint) in
        [("{", "it is not JSON"), (r#"{"run_id": "a"}"#, "a run record needs a `status`")]
    {
        sandbox.write("project/runs/a.json", record);
        check(&sandbox, &["--runs", "runs"])
            .code(2)
            .stderr(contains(format!("a.json: {complaint}")));
    }
    sandbox.write("project/report.md", "a".repeat(5 << 20));
    check(&sandbox, &[]).code(2).stderr(contains("larger than the limit"));
}

#[test]
fn every_way_of_saving_gives_the_same_reasons() {
    let sandbox = Sandbox::new();
    let clean = format!("{GOOD}{BAD}");
    let expected = judge(&sandbox, &clean)["withheld"].take();
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace("- ", "* "),
        clean.replace("- ", "• "),
        clean.replace("- ", "1. "),
        clean.replace("Today:", "**Today**:").replace("Licence:", "__Licence:__"),
        clean.replace("[F001]", "[F1, f01]"),
        clean.replace("[F001]", "\\[F001\\]"),
        clean.replace("### ", "###"),
        clean.replace("REC 2: Traefik", "**REC 2: Traefik** ###"),
        clean.replace('\n', "  \n"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let outcome = judge(&sandbox, &bytes);
        assert_eq!(outcome["withheld"], expected, "{}", String::from_utf8_lossy(&bytes));
        assert_eq!(outcome["passed"][0]["title"], "REC 1: Caddy");
    }
}

#[test]
fn a_heading_in_code_or_a_rule_under_a_line_starts_no_section() {
    let report = format!("{GOOD}```sh\n### REC 9: no\n```\nRisk: low\n---\nStill 119.1 MB.\n");
    assert_eq!(judge(&Sandbox::new(), &report)["passed"][0]["text"], report.trim());
}

#[test]
fn the_profile_s_own_evidence_is_the_default() {
    let sandbox = with_report(GOOD);
    sandbox.write(".hermes/herma/evidence/facts.md", fs::read(sample("facts.md")).unwrap());
    sandbox.herma(&["evidence", "report.md"]).code(0);
}

#[test]
fn the_owner_sees_what_a_recommendation_rests_on() {
    let sandbox = Sandbox::new();
    let report = "### REC 1: Traefik\nEdge uses 119.1 MB [F001], and Traefik took 512 MB \
                  [run:traefik-02]. Alert past 200 MB [proposed].\n";
    sandbox.write("project/outcome.json", judge(&sandbox, report).to_string());
    let filed = sandbox.herma(&["approvals", "submit", "outcome.json", "--json"]).success();
    let filed: Value = serde_json::from_slice(&filed.get_output().stdout).unwrap();
    sandbox
        .herma(&["approve", filed["requests"][0]["code"].as_str().unwrap(), "--yes"])
        .stdout(contains(format!("Evidence   {FACT}\n")))
        .stdout(contains("| [run:traefik-02] FAILED. candidate: traefik, exit_code: 137"))
        .stdout(contains("| Proposed, not measured: 200 MB\n"));
}
