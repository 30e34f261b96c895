//! The caps hold when writing, and the owner's work goes last.

use std::fs;

use serde_json::{Value, json};

use super::project::{Project, owners, snapshot, tick};

fn size(project: &Project) -> usize {
    snapshot(&project.store()).values().map(|(_, bytes)| bytes.len()).sum()
}

fn filler(seed: usize, kilobytes: usize) -> String {
    format!("{seed:7}\n").repeat(kilobytes * 128)
}

#[test]
fn a_noisy_session_pushes_out_its_own_versions_and_not_the_owners_work() {
    let project = Project::new();
    project.configure("guard", "undo.max_total = '400k'");
    let before = project.work();
    project.agent("rm notes/plan.md");
    project.next_session("noisy");
    for round in 0..20 {
        project.agent_writes("src/new.rs", &filler(round, 60));
        assert!(size(&project) <= 400 << 10, "{round}");
        project.next_turn();
    }
    assert!(!project.store_holds(&filler(1, 1)) && project.store_holds(&filler(18, 1)));
    project.says(&["undo", "--since", "1h", "--yes"]);
    project.assert_holds(&before);
}

#[test]
fn a_full_store_asks_before_a_loss_and_keeps_what_a_call_relied_on() {
    let project = Project::bare();
    project.configure("guard", "[undo]\nmax_total = '300k'\nallow = true");
    let pinned = project.write("Documents/old.md", filler(0, 200));
    project.next_turn();
    project.agent("rm ~/Documents/old.md");
    // A file born in the same tick as the end of a call would be the agent's.
    tick();
    project.put("large", filler(1, 200));
    project.next_session("s2");
    project.asks("rm large", "not-saved");
    project.says(&["undo", "--session", "s1", "--yes"]);
    assert_eq!(fs::read_to_string(pinned).unwrap(), filler(0, 200));
}

#[test]
fn what_is_past_its_time_goes_at_the_next_save() {
    let project = Project::new();
    project.agent("rm notes/plan.md");
    let long_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(15 * 24);
    for (path, (_, bytes)) in snapshot(&project.store().join("saves")) {
        let mut save: Value = serde_json::from_slice(&bytes).unwrap();
        save["record"]["time"] = json!(long_ago);
        fs::write(path, save.to_string()).unwrap();
    }
    // It notes the time of the oldest save, and is counted afresh when it is missing.
    fs::remove_file(project.store().join("usage")).unwrap();
    project.next_session("s2");
    project.agent("rm src/new.rs");
    assert!(!project.store_holds(&owners("notes/plan.md")));
    assert!(project.store_holds(&owners("notes/Übersicht 2.md")));
}

#[test]
fn each_content_is_stored_once() {
    let project = Project::bare();
    (0..10).for_each(|n| project.put(format!("copy {n}"), filler(0, 100)));
    for _ in 0..3 {
        project.next_turn();
        project.agent("touch copy*");
    }
    assert!((100 << 10..200 << 10).contains(&size(&project)), "{}", size(&project));
}

#[test]
fn a_wrong_setting_is_a_clear_error() {
    let project = Project::bare();
    for (setting, message) in [
        ("max_file = 'big'", "is no size"),
        ("dayz = 3", "dayz"),
        ("exclude = ['$X/a']", "variables"),
    ] {
        project.configure("guard", &format!("[undo]\n{setting}"));
        project.asks("ls", message);
    }
}
