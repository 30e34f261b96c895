//! `herma perception report`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use predicates::str::contains;
use serde_json::{Value, json};

use super::owner::{ALLOW, Owner, assert_says, context, perception, turn};
use crate::support::Sandbox;

fn owner_with(source: &str) -> Owner {
    let owner = Owner::new();
    owner.configure(&format!("enabled = true\nsource = '{source}'\n{ALLOW}"));
    owner
}

fn report(sandbox: &Sandbox, flags: &str) -> String {
    perception(sandbox, &["report"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
}

pub(crate) fn stored(sandbox: &Sandbox) -> PathBuf {
    let mut folder = fs::read_dir(sandbox.hermes.join("herma/state/perception")).unwrap();
    folder.next().unwrap().unwrap().path()
}

fn expire(sandbox: &Sandbox) {
    let mut file: Value = serde_json::from_slice(&fs::read(stored(sandbox)).unwrap()).unwrap();
    file["record"]["expires"] = json!("2020-01-01T00:00:00Z");
    fs::write(stored(sandbox), file.to_string()).unwrap();
}

#[test]
fn a_report_passes_through_the_projection_until_it_expires() {
    let mut owner = owner_with("self-report");
    assert_eq!(owner.context(), None);
    assert_eq!(report(&owner.sandbox, "--energy low --for 2h"), "Reported for 2h: energy low\n");
    assert_says(
        &owner.context().unwrap(),
        "freshness: self-report\nmood: unknown\nenergy: low (ordinal)\nfocus: unknown\n\
         stress: unknown\ndirect_inner_evidence: true\n",
    );
    assert_eq!(context(&owner.sandbox, &turn("discord", "7")), None);
    assert_eq!(stored(&owner.sandbox).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    expire(&owner.sandbox);
    assert_eq!(owner.context(), None);
    assert_says(&owner.preview(&[]), "expired at 2020-01-01T00:00:00Z");
    assert_eq!(owner.service.stop(), [""; 0]);
}

#[test]
fn every_flag_reaches_the_block_and_a_new_report_replaces_the_old() {
    let owner = owner_with("self-report");
    let flags = "--mood Calm --energy high --focus medium --stress low --availability busy \
                 --activity meeting --tone warm --verbosity brief --action reduce-load --for 1d";
    report(&owner.sandbox, flags);
    assert_says(
        &owner.context().unwrap(),
        "availability: busy\nactivity: meeting\nmood: calm (categorical)\nenergy: high (ordinal)\n\
         focus: medium (categorical)\nstress: low (ordinal)\ndirect_inner_evidence: true\n\
         tone: warm\nverbosity: brief\naction: reduce-load\n",
    );
    report(&owner.sandbox, "--tone direct");
    assert_says(&owner.context().unwrap(), "direct_inner_evidence: false\ntone: direct\n");
    assert_eq!(report(&owner.sandbox, "--clear --profile default"), "Withdrawn.\n");
    assert_eq!(owner.context(), None);
}

#[test]
fn auto_prefers_a_report_and_then_goes_back_to_humon() {
    let mut owner = owner_with("auto");
    report(&owner.sandbox, "--energy high");
    assert_says(&owner.context().unwrap(), "energy: high");
    expire(&owner.sandbox);
    assert_says(&owner.context().unwrap(), "energy: low");
    assert_eq!(owner.service.stop().len(), 1);
}

#[test]
fn remapping_is_for_humon_alone() {
    let owner = Owner::new();
    owner.configure(&format!("enabled = true\n{ALLOW}\nfields = {{ '/inner' = '/x' }}"));
    report(&owner.sandbox, "--energy high");
    assert_says(&owner.context().unwrap(), "energy: high");
}

#[test]
fn a_report_that_nobody_would_see_says_so() {
    assert_says(&report(&Sandbox::new(), "--energy high"), "No turn will see it yet");
    let owner = owner_with("humon");
    assert_says(&report(&owner.sandbox, "--energy high"), r#"the source is "humon""#);
    assert_says(&owner.context().unwrap(), "energy: low");
}

#[test]
fn a_bad_report_is_refused_and_the_old_one_kept() {
    let owner = owner_with("self-report");
    report(&owner.sandbox, "--energy low");
    for (flags, complaint) in [
        ("--for 2h", "required"),
        ("--energy purple", "low, medium, high"),
        ("--energy high --for soon", "a number and a unit"),
        ("--energy high --for 2", "a number and a unit"),
        ("--energy high --for 0s", "longer than nothing"),
        ("--energy high --for 8d", "at most 7 days"),
        ("--action offer-rest", "--energy"),
        ("--energy high --clear", "cannot be used"),
    ] {
        let arguments: Vec<_> =
            ["perception", "report"].into_iter().chain(flags.split(' ')).collect();
        owner.sandbox.herma(&arguments).code(2).stderr(contains(complaint));
    }
    assert_says(&owner.context().unwrap(), "energy: low");
}
