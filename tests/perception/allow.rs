//! `herma perception allow`. The hook is run here only while a self-report is in force.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::{fs, thread};

use predicates::str::contains;

use super::owner::{HOOK, assert_says, context, perception, save, turn};
use crate::support::Sandbox;

fn config(sandbox: &Sandbox) -> PathBuf {
    sandbox.hermes.join("herma/perception-context.toml")
}

fn text(sandbox: &Sandbox) -> String {
    fs::read_to_string(config(sandbox)).unwrap()
}

#[test]
fn it_writes_a_private_config_and_each_entry_once() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        perception(&sandbox, &["allow", "Discord", "4242424242", "--source", "self-report"]);
    }
    assert_says(&perception(&sandbox, &["allow", "cli"]), "Allowed: discord 4242424242, cli\n");
    assert_eq!(
        text(&sandbox),
        "enabled = true\nsource = \"self-report\"\n\
         allow = [{ platform = \"discord\", sender = \"4242424242\" }, { platform = \"cli\" }]\n"
    );
    assert_eq!(config(&sandbox).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    perception(&sandbox, &["report", "--energy", "low"]);
    assert!(context(&sandbox, &turn("cli", "")).is_some());
    perception(&sandbox, &["allow", "cli", "--remove"]);
    assert_eq!(context(&sandbox, &turn("cli", "")), None);
    assert!(context(&sandbox, &turn("discord", "4242424242")).is_some());
}

#[test]
fn comments_and_tables_are_kept_and_a_disabled_hook_stays_disabled() {
    let sandbox = Sandbox::new();
    let mine = "# mine\nenabled = false # for now\n\n[[allow]]\nplatform = 'slack'\nsender = 7\n";
    save(&sandbox, mine);
    assert_says(&perception(&sandbox, &["allow", "telegram", "-100"]), "stays disabled");
    let added = "\n[[allow]]\nplatform = \"telegram\"\nsender = \"-100\"\n";
    assert_eq!(text(&sandbox), format!("{mine}{added}"));
    perception(&sandbox, &["allow", "--remove", "telegram", "-100"]);
    assert_eq!(text(&sandbox), mine);
}

#[test]
fn a_linked_config_stays_a_link_and_becomes_private() {
    let sandbox = Sandbox::new();
    let target = sandbox.write("dotfiles/perception.toml", "");
    fs::create_dir(sandbox.hermes.join("herma")).unwrap();
    symlink(&target, config(&sandbox)).unwrap();
    perception(&sandbox, &["allow", "cli"]);
    assert!(config(&sandbox).is_symlink());
    assert_says(&text(&sandbox), "cli");
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn concurrent_additions_are_all_kept() {
    let sandbox = &Sandbox::new();
    thread::scope(|scope| {
        for sender in 0..8 {
            scope.spawn(move || perception(sandbox, &["allow", "discord", &sender.to_string()]));
        }
    });
    assert_eq!(text(sandbox).matches("discord").count(), 8);
}

#[test]
fn a_mistake_changes_nothing() {
    let sandbox = Sandbox::new();
    let refused = |arguments: &[&str], complaint| {
        let arguments = [&["perception", "allow"], arguments].concat();
        sandbox.herma(&arguments).code(2).stderr(contains(complaint));
    };
    refused(&["discord"], "needs a sender's id");
    refused(&["cron"], "needs a sender's id");
    refused(&["discord", "*"], "no wildcards");
    refused(&["cli", "--remove"], "not on the allow-list");
    assert!(!config(&sandbox).exists());
    sandbox.configure(HOOK, "enabled = tru");
    refused(&["cli"], "line 1");
    assert_eq!(text(&sandbox), "enabled = tru");
}
