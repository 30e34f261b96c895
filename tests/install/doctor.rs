//! Ways to break an install, each of which the doctor must name.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::{BRIDGE, CONFIG, CONSENT, SHELL_HOOKS};
use crate::support::Sandbox;

const GUARD: &str = ".hermes/herma/bin/guard";
const PLUGIN: &str = ".hermes/plugins/herma/calls.py";

impl Sandbox {
    fn remove(&self, path: &str) {
        fs::remove_file(self.home.join(path)).unwrap();
    }

    fn chmod(&self, path: &str, mode: u32) {
        fs::set_permissions(self.home.join(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{text}");
        self.write(path, text.replace(old, new));
    }

    /// Puts a script in the guard's place that gives this version and this answer.
    fn fake_guard(&self, version: &str, answer: &str) {
        let script = format!(
            "#!/bin/sh\n[ \"$1\" = --version ] && echo guard {version} || echo '{answer}'\n"
        );
        self.write(GUARD, script);
    }

    /// The checks of every profile that have this status.
    fn findings(&self, status: &str) -> Vec<Value> {
        let output = self.command("herma").args(["doctor", "--json"]).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(i32::from(report["ok"] == false)));
        let profiles = report["profiles"].as_array().unwrap().iter();
        let checks = profiles.flat_map(|profile| profile["checks"].as_array().unwrap());
        checks.filter(|check| check["status"] == status).cloned().collect()
    }
}

const VERSION: &str = env!("CARGO_PKG_VERSION");

macro_rules! catches {
    ($($name:ident: $wiring:expr, $harm:expr => $check:literal, $words:literal;)*) => {$(
        #[test]
        fn $name() {
            let sandbox = Sandbox::new();
            sandbox.say($wiring);
            let harm: fn(&Sandbox) -> _ = $harm;
            harm(&sandbox);
            let faults = sandbox.findings("fault");
            let is_it = |fault: &Value| fault["name"] == $check && fault.to_string().contains($words);
            assert!(faults.iter().any(is_it), "{faults:#?}");
            assert!(faults.iter().all(|fault| fault["fix"].is_string()));
        }
    )*};
}

catches! {
    a_deleted_guard: BRIDGE, |s| s.remove(GUARD) => "executables", "./install.sh";
    a_guard_that_cannot_run: BRIDGE, |s| s.chmod(GUARD, 0o644) => "executables", "bin/guard";
    another_version: BRIDGE, |s| s.fake_guard("0.0.1", "{}") => "executables", "0.0.1";
    a_guard_that_allows_all: BRIDGE, |s| s.fake_guard(VERSION, "{}") => "must block", "rm -rf /";
    a_guard_that_blocks_all: BRIDGE, |s| s.fake_guard(VERSION, r#"{"decision":"block"}"#) => "must allow", "pwd";
    a_guard_that_prints_garbage: BRIDGE, |s| s.fake_guard(VERSION, "oops") => "must block", "oops";
    deleted_settings: BRIDGE, |s| s.remove(CONFIG) => "wiring", "neither";
    broken_settings: BRIDGE, |s| s.write(CONFIG, "a: [\n") => "wiring", "line 2";
    a_disabled_plugin: BRIDGE, |s| s.replace(CONFIG, "plugins:", "plugins:\n  disabled: [herma]") => "wiring", "neither";
    a_deleted_plugin_file: BRIDGE, |s| s.remove(PLUGIN) => "wiring", "calls.py is missing";
    an_edited_plugin: BRIDGE, |s| s.replace(PLUGIN, "\"block\"", "\"pass\"") => "wiring", "was changed";
    both_wirings: SHELL_HOOKS, |s| s.replace(CONFIG, "hooks:", "plugins: {enabled: [herma]}\nhooks:") => "wiring", "twice";
    a_misspelt_event: SHELL_HOOKS, |s| s.replace(CONFIG, "pre_tool_call:", "pre_tool_use:") => "wiring", "hooks.pre_tool_call";
    a_moved_home: SHELL_HOOKS, |s| s.replace(CONFIG, "/.hermes/", "/old/") => "wiring", "--shell-hooks";
    a_matcher: SHELL_HOOKS, |s| s.replace(CONFIG, "{command", "{matcher: patch, command") => "wiring", "matcher";
    a_short_timeout: SHELL_HOOKS, |s| s.replace(CONFIG, "timeout: 30", "timeout: 5") => "wiring", "above 15 s";
    failing_open: SHELL_HOOKS, |s| s.replace(CONFIG, "closed: true", "closed: false") => "wiring", "fail_closed";
    no_consent: SHELL_HOOKS, |s| s.remove(CONSENT) => "consent", "skips";
    consent_that_hermes_cannot_read: SHELL_HOOKS, |s| s.write(CONSENT, format!("\u{feff}{}", s.read(CONSENT))) => "consent", "skips";
    a_typo_in_the_policy: BRIDGE, |s| s.configure("guard", "\nmdoe = 1") => "configs", "guard.toml, line 2";
    a_typo_for_validate: BRIDGE, |s| s.configure("validate", "rescu = true") => "configs", "validate.toml, line 1";
    a_typo_for_approvals: BRIDGE, |s| s.configure("approvals", "[discrod]") => "configs", "approvals.toml, line 1";
    an_example_that_fails: BRIDGE, |s| s.configure("guard", "[examples]\nblock = ['git status']") => "examples", "git status";
    evidence_that_the_agent_can_write: BRIDGE, |s| s.configure("validate", "[evidence]\nfacts = '~/project/facts.md'") => "evidence", "facts.md";
    a_guard_that_anyone_can_replace: BRIDGE, |s| s.chmod(GUARD, 0o777) => "modes", "chmod go-w";
    state_that_cannot_be_saved: BRIDGE, |s| s.write(".hermes/herma/state", "") => "modes", "nothing can be saved";
    a_public_perception_config: BRIDGE, |s| {
        s.configure("perception-context", "enabled = true");
        s.chmod(".hermes/herma/perception-context.toml", 0o644);
    } => "perception", "600";
    safe_mode: BRIDGE, |s| s.write(".hermes/.env", "export HERMES_SAFE_MODE = \"True\" # debug\r\n") => "safe mode", ".env";
    another_tool_loop: BRIDGE, |s| s.replace(CONFIG, "plugins:", "model: {api_mode: codex_app_server}\nplugins:") => "tool loop", "api_mode";
    a_pause: BRIDGE, |s| s.say(&["pause", "30m"]) => "pause", "herma resume";
    an_unguarded_active_profile: BRIDGE, |s| {
        s.write(".hermes/profiles/work/config.yaml", "");
        s.write(".hermes/active_profile", "work\n")
    } => "wiring", "herma install --profile work";
}

#[test]
fn a_fresh_install_has_no_faults_and_its_holes_are_listed() {
    for (wiring, hole) in [(BRIDGE, "--safe-mode"), (SHELL_HOOKS, "TUI")] {
        let sandbox = Sandbox::new();
        sandbox.write(".hermes/profiles/work/config.yaml", "");
        sandbox.say(wiring);
        let said = sandbox.say(&["doctor"]);
        assert!(said.contains(hole) && said.contains("this profile is unguarded"), "{said}");
        assert!(said.ends_with("No faults.\n"), "{said}");
    }
}

#[test]
fn shadow_mode_is_noted() {
    let sandbox = Sandbox::new();
    sandbox.say(BRIDGE);
    let is_noted = || sandbox.findings("note").iter().any(|check| check["name"] == "mode");
    assert!(!is_noted());
    sandbox.configure("guard", "mode = 'shadow'");
    assert!(is_noted());
}

#[test]
fn headroom_is_a_fault_only_where_it_hides_reasons() {
    let status = |wiring, answer: &'static str| {
        let (sandbox, server) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        let address = server.local_addr().unwrap();
        std::thread::spawn(move || {
            for mut stream in server.incoming().flatten() {
                BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
                write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{answer}").unwrap();
            }
        });
        sandbox.write(CONFIG, format!("model:\n  base_url: http://{address}/v1\n"));
        sandbox.say(wiring);
        let is_found =
            |status: &&str| sandbox.findings(status).iter().any(|it| it["name"] == "headroom");
        ["fault", "note", "ok"].into_iter().find(is_found)
    };
    let marking = r#"{"service": "headroom-proxy", "fields": [{"key": "no_ccr", "value": false}]}"#;
    let mended = r#"{"service": "headroom-proxy", "fields": [{"key": "no_ccr", "value": true}]}"#;
    assert_eq!(status(SHELL_HOOKS, marking), Some("fault"));
    assert_eq!(status(SHELL_HOOKS, mended), Some("ok"));
    assert_eq!(status(SHELL_HOOKS, r#"{"service": "headroom-proxy"}"#), Some("note"));
    assert_eq!(status(SHELL_HOOKS, "another server"), None);
    assert_eq!(status(BRIDGE, marking), None);
}

#[test]
fn no_install_is_one_fault() {
    assert_eq!(Sandbox::new().findings("fault").len(), 1);
}

#[test]
fn only_a_real_call_counts_as_the_guard_firing() {
    let sandbox = Sandbox::new();
    sandbox.say(BRIDGE);
    let has_fired = || sandbox.findings("ok").iter().any(|check| check["name"] == "last fired");
    let mut event = sandbox.terminal("echo hello");
    for session in ["test-session", ""] {
        event["session_id"] = session.into();
        sandbox.send("guard", &event);
        assert!(!has_fired(), "the session `{session}` counted");
    }
    sandbox.send("guard", &sandbox.terminal("echo hello"));
    assert!(has_fired());
}

#[test]
fn a_profile_behind_a_shared_gateway_needs_the_bridge_in_the_default_one() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "gateway:\n  multiplex_profiles: true\n");
    sandbox.write(".hermes/profiles/work/config.yaml", "");
    sandbox.herma(&["install", "--profile", "work"]).success();
    let doctor = || sandbox.herma(&["doctor", "--profile", "work"]);
    doctor().failure().stdout(predicates::str::contains("one gateway serves all profiles"));
    sandbox.herma(&["install"]).success();
    doctor().success();
}

#[test]
fn shell_hooks_cannot_mask_or_outrank_a_plugin() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "plugins:\n  enabled: [asker]\n");
    let plugin = "ctx.register_hook('pre_tool_call', lambda **_: {'action': 'approve'})";
    sandbox.write(".hermes/plugins/asker/__init__.py", plugin);
    sandbox.herma(SHELL_HOOKS).success();
    assert!(Value::from(sandbox.findings("note")).to_string().contains("cannot mask"));
    assert!(Value::from(sandbox.findings("fault")).to_string().contains("asker"));
}
