//! What cannot be saved asks, and under `allow` what is saved passes.

use std::fs;

use super::project::{Project, tick};

const KEY: &str = "API_KEY=k9Zp4Qw7Lm2Xv8Rt5Yb3Nc6H\nPORT=80\n";

#[test]
fn a_file_that_is_too_large_to_save_asks() {
    let project = Project::new();
    project.configure("guard", "undo.max_file = 10");
    for command in [
        "rm data/app.db",
        "echo > src/new.rs",
        "sed -i s/a/b/ README.md",
        "cp run.sh models/one.zip",
    ] {
        project.asks(command, "too large for undo");
    }
    for command in [
        "rm src/legacy.py",
        "echo a >> data/app.db",
        "mv src/new.rs new.rs",
        "seq 99 > own",
        "rm own",
    ] {
        project.agent(command);
    }
    project.configure("guard", "undo = { max_file = 10, enabled = false }");
    project.agent("rm data/app.db");
}

#[test]
fn the_only_copy_of_a_credential_asks() {
    let project = Project::new();
    project.put(".env", KEY);
    project.put(".env.example", "API_KEY=\n");
    project.put(".env.test", "API_KEY=changeme\nPORT=80\n");
    tick();
    for command in [
        "cp .env.example .env",
        "rm .env",
        "echo A=1 > .env",
        "mv .env.example .env",
        "rm -f .env*",
    ] {
        project.asks(command, "destroy-secret");
    }
    let passing = [
        "sed -i.old s/80/81/ .env",
        "echo A=1 >> .env",
        "cp .env .env.bak",
        "cp .env .env.bak",
        "rm .env.bak",
        "rm .env.test",
    ];
    passing.into_iter().for_each(|command| project.agent(command));
    // The edit has given the file a new birth.
    project.asks("rm .env", "destroy-secret");
    tick();
    project.put("api/.env", KEY);
    project.asks("cp .env.example api/.env", "destroy-secret");
}

#[test]
fn unattended_a_loss_that_is_saved_passes() {
    let project = Project::new();
    let diary = project.write("Documents/2026/diary.md", "dear diary");
    tick();
    let before = project.work();
    let commands = [
        "rm -rf notes",
        "git reset --hard",
        "git clean -fd",
        "echo > ~/Documents/2026/diary.md",
        "rm -r ~/Documents/2026",
    ];
    commands.iter().for_each(|command| assert!(project.stop_of(command).is_some(), "{command}"));
    project.configure("guard", "undo.allow = true");
    commands.iter().for_each(|command| project.agent(command));
    project.undo_session();
    project.assert_holds(&before);
    assert_eq!(fs::read_to_string(diary).unwrap(), "dear diary");
}

#[test]
fn unattended_everything_else_still_asks() {
    let project = Project::new();
    project.configure("guard", "undo = { allow = true, max_file = '1k', exclude = ['~/skipped'] }");
    project.put("config/.env", KEY);
    for name in [".bashrc", "db/app.sqlite", ".ssh/id_ed25519", "skipped/a"] {
        project.write(name, KEY);
    }
    project.write("films/a", "a".repeat(2000));
    tick();
    let commands = "rm -r config; git clean -fdx; echo > ~/.bashrc; rm -r ~/db; rm -r ~/.ssh; rm -r ~/films; \
        rm -r ~/skipped; rm /etc/hosts; ssh host rm -r /srv/data; rm -r ~/$X; git push -f; git gc --prune=now; \
        sqlite3 data/app.db 'drop table a'; rm -r data; rm -rf .";
    for command in commands.split("; ") {
        assert!(project.stop_of(command).is_some(), "{command}");
    }
}
