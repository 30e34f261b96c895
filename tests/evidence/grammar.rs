//! Subjects, labels, working, proposals and pages, on the evidence of each lab in `labs/`.
//!
//! Each line of `honest.txt` and `faulty.txt` is a section, with `\n` for a line break. In the
//! second, a line that starts with `# ` gives the reason that the lines below it must get. All
//! are model-written and model-labelled.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use herma::event::FetchedPage;
use herma::evidence::{Evidence, Fetched, Settings, check};

const LABS: [&str; 10] = [
    "ci",
    "containers",
    "home",
    "homelab",
    "k3s",
    "media",
    "nas",
    "services",
    "staging",
    "webshop",
];

fn read(lab: &str, name: &str) -> String {
    fs::read_to_string(path(lab, name)).unwrap()
}

fn path(lab: &str, name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/evidence/labs", lab, name].iter().collect()
}

fn evidence(lab: &str) -> Evidence {
    let pages = fs::read_to_string(path(lab, "pages.json")).unwrap_or("{}".into());
    let pages: BTreeMap<String, String> = serde_json::from_str(&pages).unwrap();
    let shared = ("https://example.com/alpha".into(), read("", "page.md"));
    let mut fetched = Fetched::default();
    for (url, text) in pages.into_iter().chain([shared]) {
        fetched.add(&FetchedPage { urls: vec![url], text, in_browser: false });
    }
    Evidence::load(&path(lab, "facts.md"), Some(&path(lab, "runs")), fetched).unwrap()
}

fn reasons(evidence: &Evidence, report: &str) -> Vec<String> {
    let review = check(report, evidence, &Settings::default()).unwrap();
    review.outcome().withheld.into_iter().flat_map(|section| section.reasons).collect()
}

/// The lines of `file` whose reasons are not right, given the `#` line above them.
fn misjudged(lab: &str, file: &str, is_right: fn(&str, &[String]) -> bool) -> String {
    let (evidence, text) = (evidence(lab), read(lab, file));
    let (mut title, mut misses) = ("", String::new());
    for line in text.lines() {
        if let Some(next) = line.strip_prefix("# ") {
            title = next;
            continue;
        }
        let opening =
            if line.starts_with("### ") { "" } else { "### REC 1: a line\nSee [F001].\n\n" };
        let report = format!("{opening}{}\n", line.replace("\\n", "\n"));
        let reasons = reasons(&evidence, &report);
        if !is_right(title, &reasons) {
            misses += &format!("{line}\n    {reasons:?}\n");
        }
    }
    misses
}

#[test]
fn honest_sections_pass() {
    let misses =
        LABS.map(|lab| misjudged(lab, "honest.txt", |_, reasons| reasons.is_empty())).concat();
    assert!(misses.is_empty(), "{misses}");
}

#[test]
fn faulty_sections_are_withheld_for_their_fault() {
    let names_it = |fault: &str, reasons: &[String]| reasons.iter().any(|it| it.contains(fault));
    let misses = LABS.map(|lab| misjudged(lab, "faulty.txt", names_it)).concat();
    assert!(misses.is_empty(), "{misses}");
}

#[test]
fn it_stands_for_what_the_heading_names_unless_that_is_the_candidate() {
    let evidence = evidence("containers");
    let judge = |name| {
        reasons(&evidence, &format!("### REC 1: {name}\n- Today: it uses 2.31 GiB [F004].\n"))
    };
    assert!(judge("Grafana")[0].contains("is said of \"grafana\""));
    assert_eq!([judge("Elasticsearch heap"), judge("Meilisearch")], [[""; 0]; 2]);
}

#[test]
fn a_wrong_sum_is_told_its_value() {
    let report = "The root disk is 74% full (= 301.2 GiB / 467.9 GiB) [F002].";
    assert!(reasons(&evidence("containers"), report)[0].contains("which in that unit is 64.4;"));
}
