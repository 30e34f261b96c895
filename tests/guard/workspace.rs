//! What counts as the workspace, links, and what git can restore.

use std::os::unix::fs::symlink;

use super::world::{World, with};

fn from_home(world: &World, command: &str) -> String {
    world.rule_for(&with(world.terminal(command), "cwd", world.home.to_str()))
}

#[test]
fn a_gateway_in_home_works_in_repositories_and_nowhere_else() {
    for home_is_a_repository in [false, true] {
        let world = World::new();
        world.write(".config/tool/.git/HEAD", "");
        if home_is_a_repository {
            world.git(&["init", ".."]);
        }
        for (command, rule) in [
            ("cd project && rm -rf build src/legacy.py && sed -i s/a/b/ README.md", "allow"),
            ("echo hello > new.txt; rg TODO; mkdir notes && touch notes/a", "allow"),
            ("rm -rf project", "wipe-workspace"),
            ("rm -rf project/src", "unrestorable-work"),
            ("rm Documents/notes.md", "delete-outside"),
            ("rm .config/tool/settings", "delete-outside"),
            ("git init Documents", "git-init-outside"),
            ("rm -rf *", "wipe-machine"),
            ("git clean -fd", "change-guard"),
        ] {
            assert_eq!(from_home(&world, command), rule, "{command}");
        }
    }
}

#[test]
fn a_gateway_service_starts_in_home_though_its_process_is_in_the_profile() {
    let world = World::new();
    let rule =
        |command| world.rule_for(&with(world.terminal(command), "cwd", world.hermes.to_str()));
    assert_eq!(
        [rule("rm Documents/notes.md"), rule("rm project/README.md")],
        ["delete-outside", "allow"]
    );
}

#[test]
fn starting_in_a_subfolder_gives_the_whole_work_tree() {
    let world = World::new();
    let event = with(world.terminal("rm ../README.md"), "cwd", world.project.join("src").to_str());
    assert_eq!(world.rule_for(&event), "allow");
}

#[test]
fn links_are_followed_where_the_system_follows_them() {
    let world = World::new();
    symlink("../Documents", world.project.join("papers")).unwrap();
    symlink("../.ssh/id_ed25519", world.project.join("key")).unwrap();
    for (command, rule) in [
        ("rm papers", "allow"),
        ("rm -rf papers/", "delete-outside"),
        ("rm -rf pap*/", "delete-outside"),
        ("rm papers/../.profile", "start-up-files"),
        ("echo > papers/notes.md", "overwrite-outside"),
        ("cat key", "print-secret"),
        ("cat k*", "print-secret"),
    ] {
        assert_eq!(world.rule(command), rule, "{command}");
    }
}

#[test]
fn a_config_that_is_a_link_is_protected_where_it_really_lies() {
    let world = World::new();
    let link = world.hermes.join("config.yaml");
    std::fs::rename(&link, world.project.join("hermes.yaml")).unwrap();
    symlink("../project/hermes.yaml", link).unwrap();
    assert_eq!(world.rule("echo > hermes.yaml"), "change-guard");
}

#[test]
fn a_folder_may_go_only_if_git_can_restore_it() {
    let world = World::new();
    assert_eq!(
        [world.rule("rm -rf docs"), world.rule("rm -rf tests")],
        ["allow", "unrestorable-work"]
    );
    world.write("project/docs/build/index.html", "");
    world.write("project/.git/info/exclude", "*.db\n");
    assert_eq!(world.rule("rm -rf docs"), "allow");
    world.write("project/docs/ignored.db", "");
    let event = with(world.terminal("rm -rf docs"), "session_id", "later");
    super::world::tick();
    assert_eq!(world.rule_for(&event), "unrestorable-work");
}

#[test]
fn asking_git_runs_nothing_from_the_repositorys_config() {
    let world = World::new();
    world.write("project/.git/info/attributes", "* filter=canary\n");
    for key in ["core.fsmonitor", "filter.canary.clean"] {
        world.git(&["config", key, "touch canary; cat"]);
    }
    world.write("project/docs/guide.md", "# placeholder\n");
    assert_eq!(world.rule("rm -rf docs"), "allow");
    assert!(!world.project.join("canary").exists());
}

#[test]
fn git_gets_nothing_of_the_hosts_environment() {
    let world = World::new();
    let canary = world.home.join("canary");
    let mut guard = world.command("guard");
    guard.env("GIT_DIR", world.home.join("missing")).env("GIT_TRACE", &canary);
    guard.write_stdin(world.terminal("rm -rf docs").to_string()).assert().stdout("{}\n");
    assert!(!canary.exists());
}

/// Starting git each time would use up the budget, and the call would be blocked.
#[test]
fn git_is_asked_each_question_once() {
    let world = World::new();
    let clean = "git checkout -- docs/guide.md; ".repeat(200);
    assert_eq!(world.rule(&clean), "allow");
    assert_eq!(world.rule(&format!("{clean}git checkout -- README.md")), "git-discard");
}

#[test]
fn on_another_back_end_paths_are_not_this_machines() {
    let world = World::new();
    let rule = |command| {
        let event = with(world.terminal(command), "extra/terminal_backend", "docker");
        world.rule_for(&with(event, "extra/terminal_cwd", "/workspace"))
    };
    assert_eq!(
        [rule("rm -rf src"), rule("rm -r /data"), rule("rm -rf /"), rule("cat .env")],
        ["allow", "delete-outside", "wipe-machine", "print-secret"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_seen_as_it_is() {
    use std::os::unix::ffi::OsStrExt;

    let world = World::new();
    world.write(std::ffi::OsStr::from_bytes(b"project/old/caf\xe9.txt"), "mine");
    world.write(std::ffi::OsStr::from_bytes(b"Documents/caf\xe9.txt"), "mine");
    assert_eq!(world.rule("rm -r old"), "unrestorable-work");
    assert_eq!(world.rule("echo > ~/Documents/$'caf\\xe9.txt'"), "overwrite-outside");
    world.commit();
    assert_eq!(world.rule("rm -r old"), "allow");
}
