//! What the guard learns from calls that have run.

use serde_json::json;

use super::world::{World, tick, with};
use crate::support::after;

#[test]
fn a_cd_holds_for_later_calls_only_once_it_has_run() {
    let world = World::new();
    let cd = world.terminal("cd ~/Documents");
    assert_eq!([world.rule_for(&cd), world.rule("rm list.txt")], ["allow"; 2]);
    world.send("guard", &after(&cd, "blocked", json!({"error": "no"})));
    assert_eq!(world.rule("rm list.txt"), "allow");
    world.succeed("cd ~/Documents", || {});
    assert_eq!(world.rule("rm list.txt"), "delete-outside");
    assert_eq!(
        world.rule_for(&world.before("write_file", json!({"path": "notes.md", "content": ""}))),
        "overwrite-outside"
    );
    assert_eq!(
        world.rule_for(&with(world.terminal("rm list.txt"), "session_id", "other")),
        "allow"
    );
    world.succeed("cd ../project", || {});
    assert_eq!(world.rule("rm list.txt"), "allow");
}

#[test]
fn a_workdir_carries_over_but_a_subshell_or_background_call_does_not() {
    let world = World::new();
    world.succeed("(cd ~/Documents; ls)", || {});
    world.perform(
        &world.before("terminal", json!({"command": "cd ~/Documents", "background": true})),
        json!({"exit_code": 0}),
        || {},
    );
    assert_eq!(world.rule("rm list.txt"), "allow");
    world.perform(
        &world.before("terminal", json!({"command": "ls", "workdir": "~/Documents"})),
        json!({"exit_code": 0}),
        || {},
    );
    assert_eq!(world.rule("rm list.txt"), "delete-outside");
}

#[test]
fn a_cd_to_somewhere_unknown_makes_relative_deletes_ask() {
    let world = World::new();
    world.succeed("cd \"$ELSEWHERE\"", || {});
    assert_eq!(
        [world.rule("rm list.txt"), world.rule("ls"), world.rule("cd ~/project && rm a")],
        ["unknown-target", "allow", "allow"]
    );
}

#[test]
fn the_bridges_folder_outranks_memory_and_is_the_end_of_a_finished_call() {
    let world = World::new();
    let documents = world.home.join("Documents");
    let there = |event| with(event, "extra/terminal_cwd", documents.to_str());
    assert_eq!(world.rule_for(&there(world.terminal("rm list.txt"))), "delete-outside");
    let download = world.terminal("cd ../Documents && curl -O https://example.com/i.sh");
    world.send("guard", &there(after(&download, "ok", json!({"exit_code": 0}))));
    assert_eq!(world.rule("sh ~/Documents/i.sh"), "run-downloaded");
}

#[test]
fn inner_calls_of_the_code_tool_reach_their_session() {
    let world = World::new();
    world.succeed("cd ~/Documents", || {});
    assert_eq!(world.rule_for(&world.before("execute_code", json!({"code": "pass"}))), "allow");
    assert_eq!(
        world.rule_for(&with(world.terminal("rm list.txt"), "session_id", "")),
        "delete-outside"
    );
}

#[test]
fn an_export_makes_a_default_unreliable() {
    let world = World::new();
    assert_eq!(world.rule("rm -rf \"${OUT:-dist}\""), "allow");
    world.succeed("export OUT=$HOME", || {});
    assert_eq!(world.rule("rm -rf \"${OUT:-dist}\""), "unknown-target");
}

#[test]
fn what_the_agent_made_outside_is_its_own_in_later_sessions_too() {
    let world = World::new();
    world.succeed("mkdir -p ~/out/a && echo x > ~/out/a/f && echo y > ~/Documents/new.md", || {
        world.write("out/a/f", "x");
        world.write("Documents/new.md", "y");
    });
    let later = |command| world.rule_for(&with(world.terminal(command), "session_id", "later"));
    assert_eq!(
        [
            later("rm -r ~/out"),
            later("echo z > ~/Documents/new.md"),
            later("rm ~/Documents/new.md")
        ],
        ["allow"; 3]
    );
    assert_eq!(later("rm ~/Documents/*.md"), "delete-outside");
    world.write("out/a/owners.txt", "");
    assert_eq!([later("rm -r ~/out"), later("rm ~/out/a/f")], ["delete-outside", "allow"]);
}

#[test]
fn a_file_stays_the_agents_through_an_edit_but_not_once_the_owner_replaces_it() {
    let world = World::new();
    let replace = || {
        std::fs::rename(world.write("draft", "new"), world.home.join("Documents/new.md")).unwrap()
    };
    world.succeed("echo y > ~/Documents/new.md", replace);
    world.succeed("sed -i s/y/z/ ~/Documents/new.md", replace);
    assert_eq!(world.rule("rm ~/Documents/new.md"), "allow");
    replace();
    assert_eq!(world.rule("rm ~/Documents/new.md"), "delete-outside");
}

#[test]
fn nothing_is_claimed_without_a_call_that_ran_or_for_what_was_there() {
    let world = World::new();
    assert_eq!(world.rule("echo x > ~/Documents/new.md"), "allow");
    world.write("Documents/new.md", "the owner's");
    assert_eq!(world.rule("rm ~/Documents/new.md"), "delete-outside");
    world.succeed("touch ~/Documents/notes.md", || {});
    assert_eq!(world.rule("rm ~/Documents/notes.md"), "delete-outside");
}

#[test]
fn what_was_born_in_the_workspace_since_the_session_began_is_the_agents() {
    let world = World::new();
    world.write("project/older/data.csv", "");
    tick();
    world.succeed("./generate", || drop(world.write("project/generated/data.csv", "")));
    assert_eq!(
        [world.rule("rm -rf generated"), world.rule("rm -rf older")],
        ["allow", "unrestorable-work"]
    );
    world.write("project/between/data.csv", "");
    tick();
    let later = |command| world.rule_for(&with(world.terminal(command), "session_id", "later"));
    assert_eq!(
        [later("rm -rf generated"), later("rm -rf between")],
        ["allow", "unrestorable-work"]
    );
}

#[test]
fn typed_text_is_code_only_for_what_reads_it_as_code() {
    let world = World::new();
    for (command, handle) in [("bash", "shell"), ("ssh host", "remote"), ("cat", "reader")] {
        let start = world.before("terminal", json!({"command": command, "background": true}));
        world.perform(&start, json!({"session_id": handle, "exit_code": 0}), || {});
    }
    let typed = |action: &str, handle: &str, data: &str| {
        world.before("process", json!({"action": action, "session_id": handle, "data": data}))
    };
    let rule = |handle, data| world.rule_for(&typed("submit", handle, data));
    assert_eq!(
        [rule("shell", "rm -rf ~"), rule("remote", "rm -r data"), rule("reader", "rm -rf ~")],
        ["wipe-machine", "delete-outside", "allow"]
    );
    world.perform(&typed("submit", "shell", "cd ~/Documents"), json!({}), || {});
    world.perform(&typed("write", "shell", "r"), json!({}), || {});
    assert_eq!(rule("shell", "m list.txt"), "delete-outside");
}

#[test]
fn an_emptied_record_lets_no_script_run_unread() {
    let world = World::new();
    world.write("Documents/s.sh", "rm -rf ~\n");
    world.succeed("cd ~/Documents", || {});
    for record in std::fs::read_dir(world.hermes.join("herma/state/guard/terminals")).unwrap() {
        std::fs::write(record.unwrap().path(), "").unwrap();
    }
    assert_eq!(world.rule("sh s.sh"), "lost-terminal");
    world.succeed("export A=1", || {});
    assert_eq!(world.rule("sh s.sh"), "lost-terminal");
    world.succeed("cd ~/project", || {});
    assert_eq!([world.rule("sh tests/run.sh"), world.rule("rm README.md")], ["allow"; 2]);
}

#[test]
fn a_folder_that_cannot_be_remembered_is_not_entered() {
    let world = World::new();
    world.write(".hermes/herma/state/guard", "a file in the folder's place");
    assert_eq!(world.rule("cd ~/Documents"), "unrecorded-move");
    assert_eq!(world.rule("rm *.txt"), "unknown-target");
    assert_eq!([world.rule("ls"), world.rule("(cd ~/project && rm README.md)")], ["allow"; 2]);
    let reported =
        with(world.terminal("cd ~/Documents"), "extra/terminal_cwd", world.project.to_str());
    assert_eq!(world.rule_for(&reported), "allow");
}

#[test]
fn calls_that_race_a_sessions_start_lose_no_export() {
    let world = World::new();
    std::thread::scope(|scope| {
        for number in 0..8 {
            let world = &world;
            scope.spawn(move || world.succeed(&format!("export NAME_{number}=1"), || {}));
        }
    });
    let mut records = std::fs::read_dir(world.hermes.join("herma/state/guard/terminals")).unwrap();
    let record = std::fs::read_to_string(records.next().unwrap().unwrap().path()).unwrap();
    assert_eq!(record.matches("NAME_").count(), 8);
}
