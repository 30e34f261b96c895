//! Whose turns get notes, and what is never indexed.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{Vault, turn};

const QUESTION: &str = "When do the newts hatch?";

#[test]
fn nothing_is_read_or_run_for_anyone_else() {
    let vault = Vault::new("search.command = ['sh', '-c', 'touch asked', 'sh']");
    let ask = |platform, sender| vault.0.send("recall", &turn(platform, sender, QUESTION));
    let others = [("telegram", "1234"), ("telegram", ""), ("discord", "12345"), ("cli", "7")];
    for (platform, sender) in others.into_iter().chain([("cron", ""), ("subagent", ""), ("", "")]) {
        assert_eq!(ask(platform, sender), json!({}), "{platform} {sender}");
    }
    assert_eq!(vault.0.send("recall", &vault.0.terminal(QUESTION)), json!({}));
    assert!(!vault.state().exists() && !vault.0.home.join("asked").exists());
    assert!(ask("telegram", "12345").to_string().contains("April"));
    assert!(vault.0.home.join("asked").exists());
}

#[test]
fn it_is_off_without_a_valid_private_config() {
    let vault = Vault::new("");
    assert!(vault.context(QUESTION).contains("April"));
    for more in ["enabled = false", "notes = 3", "exlcude = ['Garden.md']"] {
        vault.configure(more);
        assert_eq!(vault.context(QUESTION), "", "{more}");
    }
    let config = vault.configure("");
    fs::set_permissions(&config, Permissions::from_mode(0o644)).unwrap();
    assert_eq!(vault.context(QUESTION), "");
    fs::remove_file(config).unwrap();
    assert_eq!(vault.context(QUESTION), "");
    vault.0.command("recall").write_stdin("{").assert().success().stdout("{}\n");
}

#[test]
fn secret_excluded_and_private_notes_never_reach_the_index() {
    let vault = Vault::new("exclude = ['diary']");
    vault.0.configure("guard", "secrets = ['~/brain/bank*']");
    for path in ["Diary/today.md", "bank.md", "id_rsa.md", ".trash/old.md", "keys.txt"] {
        vault.note(path, "Newts hatch in zqxcanary.");
    }
    vault.note("a.md", "\u{feff}---\r\nprivate: true\r\n---\r\nNewts hatch in zqxcanary.");
    vault.note("b.md", "Newts hatch in zqxcanary. #private");
    symlink(vault.0.write("outside/c.md", "Newts hatch in zqxcanary."), vault.path("c.md"))
        .unwrap();
    symlink(vault.0.home.join("outside"), vault.path("more")).unwrap();
    assert_eq!(vault.paths("newts hatch zqxcanary"), ["Garden.md"]);
    assert!(!vault.has_stored("zqxcanary") && vault.has_stored("Newts"));
    for file in fs::read_dir(vault.state()).unwrap().flatten() {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
    }
}

#[test]
fn a_note_that_is_withdrawn_leaves_no_trace() {
    let withdrawals: [fn(&Vault); 3] = [
        |vault| fs::remove_file(vault.path("a.md")).unwrap(),
        |vault| drop(vault.note("a.md", "Otters sleep in zqxcanary. #private")),
        |vault| drop(vault.configure("exclude = ['a.md']")),
    ];
    for withdraw in withdrawals {
        let vault = Vault::new("");
        vault.note("a.md", "Otters sleep in zqxcanary.");
        assert!(vault.context("where do otters sleep?").contains("zqxcanary"));
        withdraw(&vault);
        assert_eq!(vault.context("where do otters sleep?"), "");
        assert!(!vault.has_stored("zqxcanary"));
    }
}

#[test]
fn credentials_are_masked_even_if_they_became_known_later() {
    let (vault, own) = (Vault::new(""), "h7Kq2Zr9Vw4Xn8Lm3Tb6Yc1D");
    let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF1hJ3");
    vault.note("a.md", format!("Otters sleep with {token} and {own} nearby."));
    let context = vault.context("where do otters sleep?");
    assert!(context.contains(own) && !context.contains(&token) && !vault.has_stored(&token));
    vault.0.write(".hermes/.env", format!("OTTER_API_KEY={own}\n"));
    for shown in [vault.context("where do otters sleep?"), vault.herma(&["otters"]).concat()] {
        assert!(shown.contains("nearby") && !shown.contains(own), "{shown}");
    }
}
