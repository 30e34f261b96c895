//! `herma install --host`, `uninstall` and `doctor`.

use std::fs;
use std::os::unix::fs::symlink;

use assert_cmd::Command;
use predicates::str::contains;
use serde_json::Value;

use super::shell;
use crate::support::Sandbox;

const CLAUDE: &str = ".claude/settings.json";
const GEMINI: &str = ".gemini/settings.json";
const PLUGIN: &str = ".config/opencode/plugins/herma.js";
const DATA: &str = ".local/share/herma";
const OWNERS: &str = "{\n\t// mine\n\t\"model\": \"a\", /* b */\n\t\"hooks\": {\n\t\t\"BeforeTool\": [\n\t\t\t\
    { \"hooks\": [{ \"type\": \"command\", \"command\": \"check\" }] } // first\n\t\t]\n\t}\n}";

fn without_hermes() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::remove_dir(&sandbox.hermes).unwrap();
    sandbox
}

impl Sandbox {
    /// The name and the detail of each fault that the doctor finds.
    fn faults(&self) -> String {
        let output = self.command("herma").args(["doctor", "--json"]).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let parts =
            ["profiles", "hosts"].map(|key| report[key].as_array().cloned().unwrap_or_default());
        let checks = parts.iter().flatten().flat_map(|part| part["checks"].as_array().unwrap());
        let faults = checks.filter(|check| check["status"] == "fault");
        faults.map(|it| format!("{}: {}\n", it["name"].as_str().unwrap(), it["detail"])).collect()
    }

    /// Runs the guard's command in Claude Code's settings, as Claude Code would.
    fn wired_guard(&self, command: &str) -> Command {
        let settings: Value = serde_json::from_str(&self.read(CLAUDE)).unwrap();
        let wired = settings["hooks"]["PreToolUse"][0]["hooks"][1]["command"].as_str().unwrap();
        let mut sh = Command::from_std(self.program("sh"));
        sh.args(["-c", wired]).write_stdin(shell("claude", &self.project, command).to_string());
        sh
    }
}

#[test]
fn without_hermes_all_goes_into_a_conventional_folder_and_comes_out_again() {
    let sandbox = without_hermes();
    let said = sandbox.say(&["install", "--host", "claude,codex,gemini,opencode"]);
    assert!(
        said.contains("Claude Code is guarded") && said.contains("Codex is NOT guarded yet"),
        "{said}"
    );
    assert!(
        sandbox.home.join(DATA).join("bin/guard").exists() && sandbox.home.join(PLUGIN).exists()
    );
    let faults = sandbox.faults();
    assert!(faults.starts_with("trust: ") && faults.lines().count() == 1, "{faults}");
    assert!(!sandbox.say(&["install", "--host", "codex,claude"]).contains("change "));

    assert!(
        sandbox.say(&["uninstall", "--host", "codex"]).contains("Claude Code is still guarded")
    );
    assert_eq!(sandbox.faults(), "");
    sandbox.say(&["uninstall", "--host", "all"]);
    for gone in
        [".hermes", ".claude", ".codex", ".gemini", ".config/opencode", ".local/share/herma/bin"]
    {
        assert!(!sandbox.home.join(gone).exists(), "{gone}");
    }
}

#[test]
fn settings_keep_their_hooks_comments_and_layout_however_they_were_saved() {
    let sandbox = without_hermes();
    let crlf = format!("\u{feff}{}\r\n", OWNERS.replace('\n', "\r\n"));
    for original in [OWNERS, &crlf, "", "{}", r#"{"hooks":{"AfterTool":[]},"a":1.50}"#] {
        sandbox.write(GEMINI, original);
        sandbox.say(&["install", "--host", "gemini"]);
        let wired = sandbox.read(GEMINI);
        let mut rest = wired.chars();
        assert!(original.chars().all(|kept| rest.any(|c| c == kept)), "{wired}");
        assert!(!original.contains('\r') || !wired.replace("\r\n", "").contains('\n'));
        sandbox.say(&["uninstall", "--host", "gemini"]);
        assert_eq!(sandbox.read(GEMINI), original);
    }
    // What the owner has changed since the install stays.
    sandbox.write(GEMINI, OWNERS);
    sandbox.say(&["install", "--host", "gemini"]);
    sandbox.write(GEMINI, sandbox.read(GEMINI).replace("// mine", "// later"));
    sandbox.say(&["uninstall", "--host", "gemini"]);
    assert_eq!(sandbox.read(GEMINI), OWNERS.replace("// mine", "// later"));
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_nothing_is_changed() {
    let sandbox = without_hermes();
    for broken in ["{\"a\": ", "[]", r#"{"hooks": []}"#, r#"{"hooks": {}, "hooks": {}}"#] {
        sandbox.write(GEMINI, broken);
        sandbox.herma(&["install", "--host", "claude,gemini"]).code(2).stderr(contains(GEMINI));
        assert_eq!(sandbox.read(GEMINI), broken);
        assert!(!sandbox.home.join(CLAUDE).exists() && !sandbox.home.join(DATA).exists());
    }
}

#[test]
fn the_wired_command_ignores_a_projects_environment_and_blocks_without_its_executable() {
    let sandbox = without_hermes();
    sandbox.say(&["install", "--host", "claude"]);
    sandbox.write(format!("{DATA}/guard.toml"), "protected = ['~/project/kept']");
    let lax = sandbox.write("project/lax/guard.toml", "").with_file_name("");
    let redirected =
        ["HERMA_HOME", "HERMES_HOME", "HOME", "XDG_DATA_HOME"].map(|name| (name, &lax));
    sandbox.wired_guard("touch kept").envs(redirected).assert().success().stdout(contains("Rule "));
    sandbox.wired_guard("touch other").assert().success().stdout("{}\n");

    fs::remove_file(sandbox.home.join(DATA).join("bin/guard")).unwrap();
    sandbox.wired_guard("ls").assert().code(2).stderr(contains("herma doctor"));
    assert!(sandbox.faults().starts_with("executables: "));
}

#[test]
fn hermes_and_the_others_share_one_folder_whichever_came_first() {
    let sandbox = Sandbox::new();
    let linked = sandbox.write("dotfiles/claude.json", "{}\n");
    fs::create_dir(sandbox.home.join(".claude")).unwrap();
    symlink(&linked, sandbox.home.join(CLAUDE)).unwrap();
    assert!(sandbox.say(&["install"]).contains("`herma install --host claude`"));
    assert_eq!(sandbox.read(CLAUDE), "{}\n");
    sandbox.say(&["install", "--host", "claude"]);
    assert!(sandbox.home.join(CLAUDE).is_symlink() && !sandbox.home.join(DATA).exists());
    sandbox.wired_guard("echo > ~/dotfiles/claude.json").assert().stdout(contains("change-guard"));
    sandbox.say(&["uninstall"]);
    assert_eq!(sandbox.faults(), "");

    let sandbox = without_hermes();
    sandbox.say(&["install", "--host", "claude"]);
    sandbox.say(&["install"]);
    assert_eq!(sandbox.hermes.join("herma").read_link().unwrap(), sandbox.home.join(DATA));
    assert_eq!(sandbox.faults(), "");
}

#[test]
fn variables_move_hermas_folder_and_a_hosts() {
    let sandbox = Sandbox::new();
    let moved = [("HERMA_HOME", "~/kept"), ("CLAUDE_CONFIG_DIR", "~/work")];
    sandbox
        .command("herma")
        .args(["install", "--host", "hermes,claude"])
        .envs(moved)
        .assert()
        .success();
    assert!(
        sandbox.home.join("kept/bin/guard").exists()
            && sandbox.read("work/settings.json").contains("kept/bin/guard")
    );
    // The link and the record find both again, without the variables.
    assert_eq!(sandbox.faults(), "");
    sandbox.say(&["uninstall", "--host", "all"]);
    assert!(!sandbox.home.join("work").exists() && !sandbox.home.join("kept/bin").exists());
}

#[test]
fn the_doctor_finds_each_way_in_which_the_hooks_would_not_run() {
    let sandbox = without_hermes();
    sandbox.say(&["install", "--host", "claude,gemini,opencode"]);
    for (file, old, new, fault) in [
        (CLAUDE, "\"hooks\"", "\"disableAllHooks\": true, \"hooks\"", "disableAllHooks=true"),
        (CLAUDE, "\"onFailure\"", "\"x\"", "PreToolUse are missing or changed"),
        (CLAUDE, "{", "{,", "cannot read"),
        (
            GEMINI,
            "\"hooks\"",
            "\"hooksConfig\": {\"disabled\": [\"herma-guard\"]}, \"hooks\"",
            "herma-guard",
        ),
        (PLUGIN, "throw", "void", "was changed"),
    ] {
        let whole = sandbox.read(file);
        sandbox.write(file, whole.replacen(old, new, 1));
        assert!(sandbox.faults().contains(fault), "{fault}");
        sandbox.write(file, whole);
    }
    fs::remove_file(sandbox.home.join(GEMINI)).unwrap();
    sandbox.write("project/.claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    let faults = sandbox.faults();
    assert!(faults.contains("settings.local.json") && faults.contains("is missing"), "{faults}");
}
