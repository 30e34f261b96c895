//! `herma allow`, and how far a lasting yes reaches.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;

use super::ASKED;
use crate::support::{Sandbox, after, reason};

#[test]
fn a_stop_suggests_the_entry_that_spares_it() {
    for (command, tip) in [
        ("sed -i s/a/b/ ~/stacks/app/a.yml", "allow edit ~/stacks/app"),
        ("sudo sed -i s/a/b/ /etc/hosts", "allow edit /etc/hosts"),
        ("ssh pi sed -i s/a/b/ hole/a hole/b/c", "allow edit pi:~/hole"),
        (ASKED, "allow workspace ~/Documents"),
    ] {
        let sandbox = Sandbox::new();
        let decision = sandbox.send("guard", &sandbox.terminal(command));
        assert!(reason(&decision).contains(&format!("`herma {tip}`")), "{decision}");
        sandbox.herma(&["approve", &sandbox.ask(command), "--yes"]).stdout(contains(tip));
        assert!(sandbox.passes(command) && !sandbox.passes(command));
        sandbox.herma(&Vec::from_iter(tip.split(' '))).success();
        assert!(sandbox.passes(command), "{command}");
    }
}

#[test]
fn nothing_is_suggested_that_is_too_wide_or_would_not_help() {
    let sandbox = Sandbox::new();
    for command in [
        "sudo tee /etc/sudoers.d/me",
        "rm ~/a ~/b",
        "rm ~/Documents/a; git push --force",
        "rm ~/'a$(b)'/c",
    ] {
        let decision = sandbox.send("guard", &sandbox.terminal(command));
        assert!(!reason(&decision).contains("herma allow"), "{decision}");
    }
}

#[test]
fn an_entry_is_written_once_above_the_tables_and_can_be_removed() {
    let sandbox = Sandbox::new();
    let tables = "# mine\r\n[verdicts]\r\npower = 'block'\r\n";
    let path = sandbox.configure("guard", tables);
    sandbox.herma(&["allow", "edit", "../stacks/"]).success();
    sandbox.herma(&["allow", "edit", "~/stacks"]).stdout(contains("already"));
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        format!("editable = [\"~/stacks\"]\r\n{tables}")
    );
    sandbox.herma(&["allow", "edit", "pi:stacks"]).code(2).stderr(contains("must start with"));
    sandbox.herma(&["allow", "edit", "~/stacks", "--remove"]).stdout(contains("no longer"));
    assert!(!sandbox.passes("sed -i s/a/b/ ~/stacks/a"));
    for command in ["allow edit /", "approvals owner a 1", "relay --platform cli yes a"] {
        let decision = sandbox.send("guard", &sandbox.terminal(&format!("herma {command}")));
        assert!(reason(&decision).starts_with("Blocked"), "{command}");
    }
}

#[test]
fn thousands_of_targets_still_get_a_code() {
    let sandbox = Sandbox::new();
    let delete = |braces| {
        let command = format!("rm -r ~/old/{}", "{a,b}".repeat(braces));
        // A debug build on a busy machine needs more than the usual deadline.
        let mut guard = sandbox.command("guard");
        guard.args(["--deadline", "120"]).write_stdin(sandbox.terminal(&command).to_string());
        reason(&serde_json::from_slice(&guard.output().unwrap().stdout).unwrap()).to_owned()
    };
    assert!(delete(6).contains("`herma allow workspace ~/old`"));
    let many = delete(12);
    assert!(many.contains("Rule delete-outside") && many.contains("herma approve"), "{many}");
}

#[test]
fn an_edit_in_an_editable_folder_can_be_undone() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("stacks/a.yml", "old\n");
    sandbox.configure("guard", "editable = ['~/stacks']");
    let write = |text| sandbox.before("write_file", json!({"path": path, "content": text}));
    reason(&sandbox.send("guard", &write("")));
    assert_eq!(sandbox.send("guard", &write("new\n")), json!({}));
    fs::write(&path, "new\n").unwrap();
    sandbox.send("guard", &after(&write("new\n"), "ok", json!({})));
    sandbox.herma(&["undo", path.to_str().unwrap(), "--yes"]).success();
    assert_eq!(fs::read_to_string(path).unwrap(), "old\n");
}

#[test]
fn a_lasting_yes_covers_what_the_owner_saw_and_no_more() {
    let find = "find ~/backups -name '*.gz'";
    for (approved, same, other) in [
        (
            &*format!("{find} -mtime +30 -delete"),
            &*format!("cd ~ && sudo {find} -mtime +30 -delete; echo done"),
            &*format!("{find} -delete"),
        ),
        (
            "ls -t ~/b/*.gz | tail -n +8 | xargs rm",
            "ls -t ~/b/*.gz  |  tail -n +8 | xargs rm",
            "ls -t ~/b/*.gz | tail -n +1 | xargs rm",
        ),
        (
            "for f in ~/b/*; do [[ $f -ot a ]] && rm $f; done",
            "for f in ~/b/*; do [[ $f -ot a ]] && rm $f; done",
            "rm ~/b/*",
        ),
        ("rm ~/b/*.gz", "find ~/b -maxdepth 1 -name '*.gz' -mtime +1 -delete", "rm ~/b/*"),
        (
            "restic -r /b forget --keep-daily 7 --keep-weekly 4 --prune",
            "restic forget --prune --keep-weekly 4 -r /b --keep-daily 7",
            "restic -r /b forget --keep-daily 4 --keep-weekly 7 --prune",
        ),
        (
            "aws s3 rm s3://b --recursive --exclude '*' --include a",
            "aws s3 rm s3://b --exclude '*' --include a --recursive",
            "aws s3 rm s3://b --recursive --include a --exclude '*'",
        ),
    ] {
        for extent in ["--always", "--for=1h"] {
            let sandbox = Sandbox::new();
            sandbox.herma(&["approve", &sandbox.ask(approved), "--yes", extent]).success();
            assert!(sandbox.passes(same) && !sandbox.passes(other), "{approved} {extent}");
        }
    }
}

#[test]
fn mistakes_in_the_new_keys_are_named() {
    let sandbox = Sandbox::new();
    for (policy, mistake) in [
        ("editable = ['pi:stacks']", "must start with"),
        ("editable = ['$HOME/a']", "not expanded"),
        ("allow = [{ rule = 'delete-outside', target = '$HOME/a/*' }]", "not expanded"),
        ("unless.delete-outsde = ['temp']", "delete-outside"),
        ("unless.delete-outside = ['fre-name']", "free-name"),
    ] {
        sandbox.configure("guard", policy);
        sandbox
            .herma(&["config", "check"])
            .code(1)
            .stdout(contains(mistake).and(contains("line 1")));
    }
}

#[test]
fn the_home_lab_guide_works_when_followed() {
    let sandbox = Sandbox::new();
    sandbox.write("services/jellyfin/compose.yml", "image: jellyfin:10.9\n");
    sandbox.write(".hermes/config.yaml", "");
    let guide = include_str!("../../docs/guides/home-lab.md");
    for line in guide.lines().filter(|line| line.starts_with("herma ")) {
        let mut shell = sandbox.program("bash");
        shell
            .args(["-c", &format!("\"$0\" {}", &line[6..])])
            .arg(crate::support::executable("herma"));
        let run = assert_cmd::Command::from_std(shell).assert();
        match line.rsplit_once("# ").filter(|_| line.contains("explain")) {
            Some((_, verdict)) => run.stdout(contains(format!("Verdict: {verdict}"))),
            None => run.success(),
        };
    }
    sandbox.herma(&["test"]).success();
}
