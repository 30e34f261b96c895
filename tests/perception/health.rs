//! What the doctor is told.

use std::fs;

use herma::home::Home;
use herma::perception::{self, Health};
use serde_json::json;

use super::owner::{ALLOW, Owner, assert_says, chmod, perception};
use super::self_report::stored;
use super::service::sample_with;
use crate::support::Sandbox;

fn health(sandbox: &Sandbox) -> Health {
    perception::health(&Home::of(&sandbox.home))
}

#[track_caller]
fn assert_fault(owner: &Owner, cause: &str, remedy: &str) {
    let Health::Fault { problem, fix } = health(&owner.sandbox) else { panic!("no fault") };
    assert_says(&problem, cause);
    assert_says(&fix, remedy);
}

#[test]
fn each_fault_comes_with_its_fix() {
    let mut owner = Owner::new();
    chmod(&owner.add_settings(""), 0o664);
    assert_fault(&owner, "mode 664", "chmod 600");
    owner.add_settings("alow = []");
    assert_fault(&owner, "line 6", "perception-context.toml");
    owner.configure("enabled = true");
    assert_fault(&owner, "nobody", "herma perception allow");
    owner.add_settings("");
    owner.service.serve(&sample_with("/generated_at", json!(0)));
    assert_fault(&owner, "stale", "herma perception preview");
    owner.service.stop();
    assert_fault(&owner, "no usable answer", "start Humon");
    owner.configure(&format!("enabled = true\n{ALLOW}"));
    perception(&owner.sandbox, &["report", "--energy", "low"]);
    fs::write(stored(&owner.sandbox), "{").unwrap();
    assert_fault(&owner, "damaged", "report --clear");
}

#[test]
fn being_off_or_having_nothing_to_say_is_no_fault() {
    assert_eq!(health(&Sandbox::new()), Health::NotConfigured);
    let mut owner = Owner::new();
    let answers = format!("Humon answers at {}", owner.service.endpoint());
    assert_eq!(health(&owner.sandbox), Health::Working(answers));
    owner.configure(ALLOW);
    assert_eq!(health(&owner.sandbox), Health::Disabled);
    owner.configure(&format!("enabled = true\nsource = 'self-report'\n{ALLOW}"));
    let idle = "nothing to add now: there is no self-report";
    assert_eq!(health(&owner.sandbox), Health::Working(idle.into()));
    assert_eq!(owner.service.stop().len(), 1);
}
