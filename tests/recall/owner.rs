//! `herma recall`, `herma config` and the doctor.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use predicates::str::contains;
use serde_json::Value;

use super::Vault;
use crate::support::Sandbox;

#[test]
fn each_hit_is_shown_with_why_it_was_found() {
    let [shown, _] = Vault::new("").herma(&["photos", "copied"]);
    let start = "1.00  lab/Backups.md § Backups\n      holds photos, copied\n      Photos are";
    assert!(shown.starts_with(start), "{shown}");
    assert!(shown.contains("lab/Big Box.md\n      linked from lab/Backups.md\n"), "{shown}");
}

#[test]
fn json_has_one_line_for_each_of_the_best_eight_notes() {
    let vault = Vault::new("");
    for number in 0..12 {
        let text = format!("## One\nOtters swim.\n## Two\nOtters {}", "dive ".repeat(number));
        vault.note(&format!("{number}.md"), text);
    }
    let (hits, mut paths) = (vault.hits("otters dive"), vault.paths("otters dive"));
    assert!(hits.iter().map(|hit| hit["score"].as_f64().unwrap()).rev().is_sorted());
    assert!(hits.iter().all(|hit| hit["heading"] == "Two" && hit["text"].is_string()));
    paths.sort();
    paths.dedup();
    assert_eq!(paths.len(), 8);
}

#[test]
fn it_answers_unless_it_is_asked_to_keep_the_gate() {
    let (vault, message) = (Vault::new(""), "good night, and sleep tight");
    assert_eq!(vault.paths(message)[0], "lab/Backups.md");
    assert_eq!(vault.herma(&["--json", "--gate", message]), ["", ""]);
    assert!(vault.herma(&["--gate", message])[1].contains("would stay silent"));
}

#[test]
fn a_mistake_is_named() {
    Sandbox::new().herma(&["recall", "a"]).failure().stderr(contains("herma config edit recall"));
    let vault = Vault::new("");
    for (config, expected) in [
        ("allow = []", "`notes` names no folder"),
        ("notes = ['brain']", "must start with"),
        ("notes = ['~/brain']\nallow = [{ platform = 'telegram' }]", "needs a sender"),
        ("notes = ['~/brain']\nexclude = ['[ab].md']", "wildcards"),
        ("notes = ['~/brain']\nsearch.command = ['sh', '-c', 'find {query}']", "become code"),
        ("notes = ['~/brain']\nembeddings = { endpoint = 'box', model = 'a' }", "http://"),
    ] {
        vault.0.configure("recall", config);
        vault.0.herma(&["config", "check", "recall"]).failure().stdout(contains(expected));
        vault.0.herma(&["recall", "a"]).failure().stderr(contains(expected));
    }
    vault.0.configure("recall", "notes = ['~/brian']");
    vault.0.herma(&["recall", "a"]).failure().stderr(contains("brian"));
}

#[test]
fn the_doctor_says_why_no_notes_come() {
    let vault = Vault::new("");
    vault.0.herma(&["install"]).success();
    let check = |status: &str, expected: &str| {
        let printed = vault.0.herma(&["doctor", "--json"]);
        let report: Value = serde_json::from_slice(&printed.get_output().stdout).unwrap();
        let mut checks = report["profiles"][0]["checks"].as_array().unwrap().iter();
        let check = checks.find(|check| check["name"] == "recall").unwrap();
        assert!(check["status"] == status && check.to_string().contains(expected), "{check}");
    };
    check("note", "herma recall --index");
    assert!(!vault.state().exists());
    vault.herma(&["--index"]);
    check("ok", "8 notes indexed");
    vault.configure("search.command = 'no-such-program'");
    check("fault", "no-such-program");
    let config = vault.configure("");
    fs::remove_dir_all(vault.path("")).unwrap();
    check("fault", "cannot read the notes");
    fs::set_permissions(&config, Permissions::from_mode(0o644)).unwrap();
    check("fault", "chmod 600");
    fs::remove_file(config).unwrap();
    check("ok", "off");
}
