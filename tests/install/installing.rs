//! What installing and uninstalling do to a home.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use predicates::str::contains;
use serde_json::{Value, json};

use super::{BRIDGE, CONFIG, CONSENT, SHELL_HOOKS, listed};
use crate::support::{Sandbox, executable};

const SETTINGS: &str = "# mine\nmodel:\n  default: big\n";

/// Every file and folder below `folder`, with each file's bytes.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(tree(&path));
        }
        found.insert(path.clone(), fs::read(path).ok());
    }
    found
}

/// `herma` in a folder of its own, with a script in place of each hook.
fn release(sandbox: &Sandbox, hooks: &[&str], script: &str) -> Command {
    for hook in hooks {
        let path = sandbox.write(format!("release/{hook}"), script);
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let herma = sandbox.home.join("release/herma");
    // A copy made here could still be open in another test's fork, and so refuse to run.
    sandbox.program("cp").arg(executable("herma")).arg(&herma).status().unwrap();
    Command::from_std(sandbox.program(herma))
}

#[test]
fn it_shows_the_installed_guard_at_work_and_what_to_try_next_and_records_nothing() {
    let sandbox = Sandbox::new();
    let said = sandbox.say(BRIDGE);
    assert!(said.contains("\"rm -rf /\"}}' | guard\n{\"decision\":\"block\""), "{said}");
    assert!(said.contains("\"caddy vs traefik\"}}' | guard\n{}\n\nTry next:\n"), "{said}");
    assert!(said.contains("Restart Hermes"), "{said}");
    assert!(!sandbox.hermes.join("herma/state").exists());
}

#[test]
fn the_whole_bridge_is_installed() {
    let sandbox = Sandbox::new();
    sandbox.say(BRIDGE);
    let names = |folder: PathBuf| {
        let files = tree(&folder)
            .into_keys()
            .filter(|path| path.parent() == Some(&folder) && path.is_file());
        files.map(|path| path.file_name().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("hooks/bridge");
    assert_eq!(names(sandbox.hermes.join("plugins/herma")), names(source));
}

#[test]
fn a_second_run_and_a_dry_run_change_nothing() {
    for wiring in [BRIDGE, SHELL_HOOKS] {
        let sandbox = Sandbox::new();
        sandbox.write(CONFIG, SETTINGS);
        let before = tree(&sandbox.home);
        let said = sandbox.say(&[wiring, &["--dry-run"]].concat());
        assert!(said.contains("config.yaml\n    + "), "{said}");
        assert!(tree(&sandbox.home) == before);

        sandbox.say(wiring);
        let installed = tree(&sandbox.home);
        sandbox.say(wiring);
        assert!(sandbox.say(&["uninstall", "--dry-run"]).contains("config.yaml\n    - "));
        assert!(tree(&sandbox.home) == installed);
    }
}

#[test]
fn shell_hooks_fail_closed_and_get_consent_for_just_their_commands() {
    let sandbox = Sandbox::new();
    let theirs = json!({"event": "pre_tool_call", "command": "theirs", "approved_at": "once"});
    sandbox.write(CONSENT, json!({"approvals": [theirs], "note": 1}).to_string());
    sandbox.write(CONFIG, "hooks:\n  post_llm_call:\n    - command: unapproved\n");
    assert!(sandbox.say(SHELL_HOOKS).contains("state.db"));

    let consent = || serde_json::from_str::<Value>(&sandbox.read(CONSENT)).unwrap();
    let mut expected = vec![theirs.clone()];
    for (event, hooks) in sandbox.settings()["hooks"].as_hash().unwrap().iter().skip(1) {
        for hook in hooks.as_vec().unwrap() {
            assert_eq!(hook["fail_closed"].as_bool(), Some(true));
            expected.push(json!({"event": event.as_str(), "command": hook["command"].as_str()}));
        }
    }
    let approvals = consent()["approvals"].as_array().unwrap().clone();
    assert_eq!(approvals.len(), expected.len());
    assert!(expected.iter().all(|approval| approvals.contains(approval)));

    sandbox.say(BRIDGE);
    assert_eq!(consent(), json!({"approvals": [theirs], "note": 1}));
}

#[test]
fn switching_to_shell_hooks_removes_the_bridge() {
    let sandbox = Sandbox::new();
    sandbox.say(BRIDGE);
    sandbox.write(".hermes/plugins/herma/__pycache__/calls.pyc", "");
    sandbox.say(SHELL_HOOKS);
    assert!(!sandbox.hermes.join("plugins/herma").exists());
    assert!(sandbox.settings()["plugins"].is_badvalue());
}

#[test]
fn a_new_hermes_home_with_spaces_and_quotes_works() {
    let sandbox = Sandbox::new();
    let hermes = sandbox.home.join("Jo's \"agent\" #1: 家");
    let install = sandbox.command("herma").args(SHELL_HOOKS).env("HERMES_HOME", &hermes).assert();
    install.success().stdout(contains("has not been set up"));
    fs::copy(hermes.join("config.yaml"), sandbox.home.join(CONFIG)).unwrap();
    let words = shlex::split(listed(&sandbox.settings()["hooks"]["pre_tool_call"])[1]).unwrap();
    assert_eq!(Path::new(&words[0]), hermes.join("herma/bin/guard"));

    // The copy is what cloning a profile leaves: entries that point into another home.
    sandbox.say(SHELL_HOOKS);
    assert!(!sandbox.read(CONFIG).contains("Jo's"));
}

#[test]
fn profiles_are_guarded_one_by_one_or_all_at_once() {
    let sandbox = Sandbox::new();
    sandbox.write(".hermes/profiles/work/config.yaml", SETTINGS);
    let said = sandbox.say(&["install", "--profile", "work"]);
    assert!(
        said.contains("work is guarded") && said.contains("default is left unguarded"),
        "{said}"
    );
    assert!(!sandbox.hermes.join("herma").exists());
    assert!(!sandbox.say(&["install", "--all-profiles"]).contains("unguarded"));
    assert!(sandbox.say(&["uninstall"]).contains("work is still guarded"));
    sandbox.say(&["uninstall", "--all-profiles"]);
    assert_eq!(sandbox.read(".hermes/profiles/work/config.yaml"), SETTINGS);
    assert!(!sandbox.home.join(CONFIG).exists());
}

#[test]
fn an_agent_may_install_but_not_replace_an_install() {
    let sandbox = Sandbox::new();
    let install = || sandbox.command("herma").env("HERMES_SESSION_ID", "s").args(BRIDGE).assert();
    install().success();
    install().code(2).stderr(predicates::str::contains("under Hermes"));
}

#[test]
fn an_upgrade_and_an_uninstall_keep_config_and_state() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, SETTINGS);
    sandbox.say(BRIDGE);
    let own = [".hermes/herma/guard.toml", ".hermes/herma/state/kept"];
    let old = [".hermes/herma/bin/guard", ".hermes/plugins/herma/retired.py"];
    for path in own.iter().chain(&old) {
        sandbox.write(path, "# old\n");
    }
    sandbox.say(BRIDGE);
    assert!(fs::read(sandbox.home.join(old[0])).unwrap() == fs::read(executable("guard")).unwrap());
    assert!(!sandbox.home.join(old[1]).exists());

    sandbox.say(&["uninstall"]);
    assert_eq!(own.map(|path| sandbox.read(path)), ["# old\n"; 2]);
    assert!(!sandbox.hermes.join("herma/bin").exists());
    let backups = tree(&sandbox.hermes.join("herma/backups"));
    assert_eq!(backups.values().next().unwrap().as_deref(), Some(SETTINGS.as_bytes()));
}

#[test]
fn a_preset_never_replaces_a_config() {
    let sandbox = Sandbox::new();
    sandbox.say(&["install", "--preset", "coding"]);
    assert!(!sandbox.hermes.join("herma/guard.toml").exists());
    let said = sandbox.say(&["install", "--preset", "research"]);
    assert_eq!(sandbox.read(".hermes/herma/validate.toml"), "extends = \"coding\"\n");
    assert!(said.contains("validate.toml was kept"), "{said}");
    sandbox.herma(&["install", "--preset", "reserch"]).code(2).stderr(contains("research"));
}

#[test]
fn a_failing_step_leaves_everything_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, SETTINGS);
    let before = tree(&sandbox.hermes);

    let incomplete = release(&sandbox, &["guard"], "").arg("install").assert();
    incomplete.code(2).stderr(contains("validate is missing"));
    let hooks = ["guard", "validate", "perception-context", "recall"];
    let broken = release(&sandbox, &hooks, "#!/bin/sh\necho oops\n").args(SHELL_HOOKS).assert();
    broken.code(2).stderr(contains("nothing was changed")).stderr(contains("oops"));
    assert!(tree(&sandbox.hermes) == before);

    sandbox.write(".hermes/profiles/work/plugins", "a file where a folder must go");
    let before = tree(&sandbox.hermes);
    sandbox.herma(&["install", "--all-profiles"]).code(2).stderr(contains("work/plugins"));
    assert!(tree(&sandbox.hermes) == before);
}

#[test]
fn root_does_not_install_into_the_home_of_another_user() {
    let sandbox = Sandbox::new();
    // Only root can give a folder away; anyone else installs into a folder of their own.
    let is_foreign = std::os::unix::fs::chown(&sandbox.hermes, Some(54321), None).is_ok();
    sandbox.herma(BRIDGE).code(if is_foreign { 2 } else { 0 });
    assert_eq!(sandbox.home.join(CONFIG).exists(), !is_foreign);
}

#[test]
fn herma_is_linked_into_the_path_or_the_owner_is_told_how() {
    let sandbox = Sandbox::new();
    let run =
        |command, path: &Path| sandbox.command("herma").arg(command).env("PATH", path).assert();
    run("install", Path::new("/nowhere")).success().stdout(contains("export PATH="));
    for folder in [".local/bin", "bin", ".cargo/bin"] {
        let bin = sandbox.home.join(folder);
        run("install", &bin).success();
        assert_eq!(
            fs::read_link(bin.join("herma")).unwrap(),
            sandbox.hermes.join("herma/bin/herma")
        );
        run("uninstall", &bin).success();
        assert!(!bin.join("herma").is_symlink());
    }
}

#[test]
fn a_second_source_of_context_and_a_broken_config_are_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "plugins:\n  enabled: [humon-context]\n  disabled: [herma]\n");
    sandbox.configure("guard", "mdoe = 1\n");
    let said = sandbox.say(BRIDGE);
    assert!(said.contains("hermes plugins disable humon-context"), "{said}");
    assert!(said.contains("guard.toml, line 1"), "{said}");
    assert!(sandbox.settings()["plugins"]["disabled"].is_badvalue());
}

#[test]
fn uninstalling_disables_the_plugin_again_if_it_was() {
    let original = "plugins:\n  disabled: [herma]  # not yet\n";
    for added in ["", "model: other\n"] {
        let sandbox = Sandbox::new();
        sandbox.write(CONFIG, original);
        sandbox.herma(BRIDGE).success();
        sandbox.write(CONFIG, sandbox.read(CONFIG) + added);
        sandbox.herma(&["uninstall"]).success();
        assert_eq!(listed(&sandbox.settings()["plugins"]["disabled"]), ["herma"]);
        assert_eq!(sandbox.read(CONFIG) == original, added.is_empty());
    }
}
