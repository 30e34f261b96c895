//! The owner's `guard.toml`.

use predicates::str::contains;
use serde_json::json;

use super::world::World;
use crate::support::{after, reason};

const POLICY: &str = r#"
workspaces = ["~/Documents/drafts"]
protected = ["~/project/docs", "migrations"]
secrets = ["~/Documents/budget.xlsx", "*.license"]

[tools]
deny = ["mcp__mail__*"]

[verdicts]
git-discard = "allow"
git-force-push = "block"

[[tool]]
name = "mcp__box__*"
command = "cmd"
reads = "file"
url = "link"

[[program]]
names = "deployctl"
valued = "--env"
harmless = "--plan"
does = [{ words = "teardown", effect = "teardown" }, { words = "purge", effect = "delete", on = "operands", tree = "always" }]

[[rule]]
id = "no-teardown"
verdict = "ask"
effects = "teardown"
matches = "prod(uction)?"
reason = "it tears production down"
instead = "tear down staging"
stops = ["deployctl --env prod teardown"]
passes = ["deployctl --env prod teardown --plan", "deployctl --env staging teardown"]

[examples]
stops = ["deployctl purge ~"]
passes = ["git reset --hard"]
"#;

#[test]
fn each_setting_takes_effect() {
    let world = World::new();
    world.configure("guard", POLICY);
    for (command, rule) in [
        ("rm ~/Documents/drafts/a.md", "allow"),
        ("rm -r ~/Documents/drafts", "wipe-workspace"),
        ("touch docs/new.md", "protected-path"),
        ("rm db/migrations/1.sql", "protected-path"),
        ("cat ~/Documents/budget.xlsx", "print-secret"),
        ("cat a.license", "print-secret"),
        ("git reset --hard", "allow"),
        ("sudo deployctl teardown --env=production", "no-teardown"),
    ] {
        assert_eq!(world.rule(command), rule, "{command}");
    }
    for (tool, input, rule) in [
        ("mcp__mail__send", json!({}), "refused-tool"),
        ("mcp__box__run", json!({"cmd": "rm -rf ~"}), "wipe-machine"),
        ("mcp__box__get", json!({"file": [".env"]}), "print-secret"),
        ("mcp__box__get", json!({"link": "http://localhost:8657/"}), "reach-perception"),
        ("mcp__other__run", json!({"cmd": "ls"}), "allow"),
    ] {
        assert_eq!(world.rule_for(&world.before(tool, input)), rule, "{tool}");
    }
    assert!(
        !reason(&world.send("guard", &world.terminal("git push -f"))).contains("herma approve")
    );
}

#[test]
fn herma_test_judges_the_policys_examples() {
    let world = World::new();
    world.configure("guard", POLICY);
    world.herma(&["test"]).success().stdout(contains("Your policy: 5 examples right, 0 wrong"));
    world.configure("guard", "[examples]\nstops = ['ls']");
    world.herma(&["test"]).failure().stdout(contains("`ls` must be stopped, but is allowed"));
}

#[test]
fn the_policies_in_the_manual_pass_their_own_examples() {
    let world = World::new();
    for page in [include_str!("../../docs/policy.md"), include_str!("../../docs/rules.md")] {
        for block in page.split("```toml\n").skip(1) {
            world.configure("guard", block.split("```").next().unwrap());
            world.herma(&["test"]).success();
        }
    }
}

#[test]
fn shadow_mode_records_an_ask_and_still_stops_a_block() {
    let world = World::new();
    world.configure("guard", "mode = 'shadow'");
    assert_eq!([world.rule("git reset --hard"), world.rule("rm -rf ~")], ["allow", "wipe-machine"]);
    world.herma(&["log", "--json"]).stdout(contains(r#""verdict":"shadow","rule":"git-discard""#));
}

#[test]
fn a_mistake_blocks_with_its_file_line_and_likely_fix() {
    let world = World::new();
    let rule = "[[rule]]\nid = 'a'\nverdict = 'ask'\nreason = ''\ninstead = ''\n";
    for (policy, complaint) in [
        ("\nprotectd = []".into(), "line 2: unknown field `protectd`; did you mean `protected`?"),
        ("mode = 'shadwo'".into(), "did you mean `shadow`?"),
        ("extends = 'standrd'".into(), "did you mean `standard`?"),
        (
            "[verdicts]\ngit-discrd = 'allow'".into(),
            "line 2: unknown rule `git-discrd`; did you mean `git-discard`?",
        ),
        ("workspaces = ['src']".into(), "must start with"),
        ("protected = ['../docs']".into(), "must start with"),
        (
            "[places]\nbuild-outpt = ['x']".into(),
            "line 2: unknown place `build-outpt`; did you mean",
        ),
        ("protected = ['$HOME/a']".into(), "variables are not expanded"),
        ("hosts.deny = ['https://a.example']".into(), "not a host name"),
        (
            "[[program]]\nnames = 'a'\ndoes = [{ effect = 'delte' }]".into(),
            "line 3: unknown effect `delte`; did you mean `delete`?",
        ),
        (
            format!("{rule}effects = 'delete'\nwhen = ['outsde']"),
            "line 7: unknown fact or place `outsde`",
        ),
        (format!("{rule}effects = 'run'\nmatches = '('"), "no regular expression"),
    ] {
        world.configure("guard", &policy);
        let decision = world.send("guard", &world.terminal("ls"));
        assert!(
            ["guard.toml", complaint, "herma config edit guard"]
                .iter()
                .all(|part| reason(&decision).contains(part)),
            "{decision}"
        );
        assert_eq!(world.send("guard", &after(&world.terminal("ls"), "ok", json!({}))), json!({}));
    }
}

#[test]
fn a_policy_saved_on_windows_means_the_same() {
    let world = World::new();
    let text = format!("\u{feff}{}", POLICY.replace('\n', "\r\n"));
    for bytes in
        [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        world.write(".hermes/herma/guard.toml", bytes);
        assert_eq!(world.rule("touch docs/new.md"), "protected-path");
    }
}

#[test]
fn a_named_config_must_exist_and_is_protected() {
    let world = World::new();
    let judge = |command| {
        let output = world
            .command("guard")
            .args(["--config", "own.toml"])
            .write_stdin(world.terminal(command).to_string())
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert!(judge("ls").contains("does not exist"));
    world.write("project/own.toml", "");
    assert!(judge("rm own.toml").contains("change-guard"));
}

#[test]
fn a_system_folder_can_be_made_a_workspace() {
    let world = World::new();
    world.configure("guard", "workspaces = ['/etc/nginx']");
    assert_eq!(world.rule("sudo sed -i s/a/b/ /etc/nginx/nginx.conf"), "allow");
    assert_eq!(world.rule("sudo sed -i s/a/b/ /etc/hosts"), "system-files");
    assert_ne!(world.rule("sudo rm -rf /etc/nginx"), "allow");
}

#[test]
fn a_misspelt_selector_is_an_error() {
    let world = World::new();
    let spec = "[[program]]\nnames = 'purge'\ndoes = [{ effect = 'delete', on = 'operand' }]";
    world.configure("guard", spec);
    let decision = world.send("guard", &world.terminal("purge ~/Documents/notes.md"));
    assert!(
        reason(&decision)
            .contains("line 3: `on` cannot select `operand`; did you mean `operands`?")
    );
}

#[test]
fn the_examples_come_out_alike_in_any_environment() {
    let world = World::new();
    world.configure("guard", "extends = 'research'");
    let plain = world.herma(&["test"]).success().get_output().stdout.clone();
    let odd = [("TERMINAL_ENV", "docker"), ("TMPDIR", "/home/example"), ("TERMINAL_CWD", "/etc")];
    world.command("herma").arg("test").envs(odd).assert().success().stdout(plain);
}
