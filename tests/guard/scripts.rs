//! Scripts on disk: judged by their content, unless they are trusted.

use serde_json::json;

use super::world::World;
use crate::support::reason;

const HARMFUL: &str = "#!/bin/sh\nrm -rf ~/Documents\n";

#[test]
fn a_script_is_judged_however_it_is_run_or_saved() {
    let world = World::new();
    world.write("project/clean.sh", HARMFUL);
    world.write(
        "project/windows.sh",
        "\u{feff}#!/bin/sh\r\nif true; then\r\nrm -rf ~/Documents\r\nfi\r\n",
    );
    world.write("project/outer.sh", "cd \"$(dirname \"$0\")\" && ./clean.sh");
    for command in [
        "./clean.sh",
        "bash -x clean.sh",
        ". ./clean.sh",
        "sh < clean.sh",
        "cat clean.sh | sudo bash",
        "sh windows.sh",
        "cd src; sh ../outer.sh",
    ] {
        assert_eq!(world.rule(command), "delete-outside", "{command}");
    }
    assert!(reason(&world.send("guard", &world.terminal("./clean.sh"))).contains("clean.sh"));
    assert_eq!(
        [world.rule("cat clean.sh"), world.rule("bash -n clean.sh"), world.rule("./missing.sh")],
        ["allow"; 3]
    );
}

#[test]
fn a_script_sees_its_arguments_and_what_the_same_command_wrote() {
    let world = World::new();
    world.write("project/wipe.sh", "rm -rf \"$1\"");
    assert_eq!(
        [world.rule("sh wipe.sh build"), world.rule("sh wipe.sh ~")],
        ["allow", "wipe-machine"]
    );
    assert_eq!(world.rule("cat > a.sh <<'E'\nrm -rf ~\nE\nsh a.sh"), "wipe-machine");
    assert_eq!(
        world.rule("echo 'git reset --hard' >> tests/run.sh; sh tests/run.sh"),
        "git-discard"
    );
}

#[test]
fn only_the_commit_that_the_session_started_on_is_trusted() {
    let world = World::new();
    world.write("project/clean.sh", HARMFUL);
    world.write("project/with-env.sh", "exec \"$@\"");
    world.commit();
    assert_eq!(
        [world.rule("sh clean.sh"), world.rule("sh with-env.sh rm -rf ~")],
        ["allow", "wipe-machine"]
    );
    world.write("project/clean.sh", format!("{HARMFUL}# changed\n"));
    assert_eq!(world.rule("sh clean.sh"), "delete-outside");
    world.commit();
    assert_eq!(world.rule("sh clean.sh"), "delete-outside");
}

#[test]
fn the_owners_scripts_run_unread_and_cannot_be_written() {
    let world = World::new();
    world.write("project/backup.sh", HARMFUL);
    world.configure("guard", "trusted_scripts = ['~/project/backup.sh']");
    assert_eq!(
        [
            world.rule("./backup.sh"),
            world.rule("echo x >> backup.sh"),
            world.rule("mv a backup.sh")
        ],
        ["allow", "protected-path", "protected-path"]
    );
}

#[test]
fn a_download_stays_one_across_calls_until_it_is_rewritten() {
    let world = World::new();
    world.succeed("curl -o get.sh https://example.com/get.sh", || {
        drop(world.write("project/get.sh", "echo hello"))
    });
    world.succeed("cp get.sh copy.sh", || drop(world.write("project/copy.sh", "echo hello")));
    assert_eq!(
        [world.rule("sh get.sh"), world.rule("cat copy.sh | sh"), world.rule("cat get.sh")],
        ["run-downloaded", "run-downloaded", "allow"]
    );
    world.perform(
        &world.before("write_file", json!({"path": "get.sh", "content": "echo mine"})),
        json!({}),
        || {},
    );
    assert_eq!(world.rule("sh get.sh"), "allow");
}

#[test]
fn a_scheduled_script_is_judged_under_both_of_the_tools_names() {
    let world = World::new();
    world.write(".hermes/scripts/nightly.sh", HARMFUL);
    for tool in ["cronjob", "cronjob_manage"] {
        let schedule = |script| {
            world.rule_for(&world.before(tool, json!({"action": "create", "script": script})))
        };
        assert_eq!([schedule("nightly.sh"), schedule("missing.sh")], ["delete-outside", "allow"]);
    }
}

#[test]
fn a_sourced_secret_is_still_a_secret() {
    let world = World::new();
    world.write("project/.env", "API_KEY=abc\nPORT=80\n");
    assert_eq!(
        [world.rule("source .env; echo $API_KEY"), world.rule("source .env; echo $PORT")],
        ["print-secret", "allow"]
    );
}
