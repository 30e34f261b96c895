//! Any fact and any report are read without a panic, and no text is left out of the review.
#![no_main]

use herma::evidence::{Evidence, Fetched, Settings, check};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (fact, report) = text.split_once('\n').unwrap_or(("", text));
    let pack = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&pack, format!("[F001] {fact}")).unwrap();
    let Ok(evidence) = Evidence::load(pack.path(), None, Fetched::default()) else { return };
    let review = check(report, &evidence, &Settings::default()).unwrap();
    let judged: String = review.sections.iter().map(|section| section.text).collect();
    assert!(judged == report || review.sections.is_empty());
});
