//! Answering from a chat, and hearing of a request. `tests/hermes/` has the real gateway.

use std::os::unix::process::CommandExt;
use std::time::Duration;
use std::{fs, thread};

use assert_cmd::assert::Assert;
use predicates::str::contains;
use serde_json::json;

use super::{ASKED, code};
use crate::support::{Sandbox, executable, reason};

impl Sandbox {
    fn with_owner() -> Self {
        let sandbox = Self::new();
        sandbox.herma(&["approvals", "owner", "Telegram", "12"]).success();
        sandbox
    }

    /// `herma relay` as a child of something called `hermes`.
    fn relay(&self, arguments: &str) -> Assert {
        let mut parent = self.program("bash");
        parent.arg0("hermes").args(["-c", r#""$0" relay "$@"; exit $?"#]).arg(executable("herma"));
        assert_cmd::Command::from_std(parent).args(arguments.split_whitespace()).assert()
    }

    fn typed(&self, sender: &str, words: &str) -> Assert {
        self.relay(&format!("--platform telegram --sender {sender} typed -- {words}"))
    }
}

#[test]
fn the_named_owner_lists_approves_and_denies() {
    let sandbox = Sandbox::with_owner();
    let code = sandbox.ask(ASKED);
    sandbox.typed("12", "").success().stdout(contains(&code));
    sandbox.typed("12", "report").success().stdout(contains("For you to answer"));
    sandbox.typed("12", "pause").stdout(contains("unrecognized subcommand"));
    sandbox.typed("12", &format!("approve {code} --for 1h")).success().stdout(contains(ASKED));
    assert!(sandbox.passes(ASKED) && sandbox.passes(ASKED));
    sandbox.typed("12", &format!("deny {code}")).success();
    assert!(!sandbox.passes(ASKED));
    let approval = &sandbox.log(&["--verdict", "approve"])[0];
    assert!(approval["reason"].as_str().unwrap().starts_with("by telegram:12 for 1h"));
}

#[test]
fn nobody_else_is_heard() {
    let sandbox = Sandbox::with_owner();
    let code = sandbox.ask(ASKED);
    sandbox.typed("13", "").code(2).stderr(contains("herma approvals owner telegram 13"));
    for speaker in ["--platform telegram --sender 13", "--platform slack --sender 12"] {
        sandbox.relay(&format!("{speaker} offer {code}")).stdout("{}\n");
        sandbox.relay(&format!("{speaker} yes {code}")).code(2);
    }
    sandbox.relay(&format!("--platform telegram yes {code}")).code(2);
    sandbox.herma(&["relay", "--platform", "cli", "yes", &code]).code(2).stderr(contains("bridge"));
    sandbox.herma(&["approvals", "owner", "telegram", "12", "--remove"]).success();
    sandbox.typed("12", &format!("approve {code}")).code(2);
    assert!(!sandbox.passes(ASKED));
}

/// The session began outside the container, so inside it has the id 0.
#[test]
#[cfg(target_os = "linux")]
fn in_a_container_the_bridge_is_still_told_from_a_command_of_the_agent() {
    let sandbox = Sandbox::with_owner();
    let contained = |script: &str| {
        let mut unshare = sandbox.program("unshare");
        unshare.args(["--map-current-user", "--pid", "--fork", "--mount-proc", "bash", "-c"]);
        unshare.args([r#"exec -a hermes bash -c "$0; exit" "$1""#, script]);
        assert_cmd::Command::from_std(unshare).arg(executable("herma")).output().ok()
    };
    if !contained("true").is_some_and(|it| it.status.success()) {
        return eprintln!("skipped: this system gives users no namespaces");
    }
    let code = sandbox.ask(ASKED);
    let approve = format!(r#""$0" relay --platform telegram --sender 12 typed -- approve {code}"#);
    Assert::new(contained(&format!("setsid {approve}")).unwrap())
        .code(2)
        .stderr(contains("bridge"));
    assert!(!sandbox.passes(ASKED));
    Assert::new(contained(&approve).unwrap()).success();
    assert!(sandbox.passes(ASKED));
}

#[test]
fn the_owner_of_one_profile_answers_for_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write(".hermes/profiles/work/herma/approvals.toml", "owners.telegram = [12]");
    let code = sandbox.ask(ASKED);
    sandbox.typed("12", "").success().stdout("Nothing is waiting.\n");
    sandbox.typed("12", &format!("approve {code}")).code(2);
}

#[test]
fn a_prompt_answers_only_what_waits_and_can_be_shown() {
    let sandbox = Sandbox::with_owner();
    let long = sandbox.ask(&format!("{ASKED} # {}", "x".repeat(20_000)));
    sandbox.relay(&format!("--platform cli offer {long}")).stdout("{}\n");
    sandbox.typed("12", &format!("approve {long}")).code(2).stderr(contains("too long"));
    let code = sandbox.ask(ASKED);
    sandbox.relay(&format!("--platform cli offer {code}")).stdout(contains("delete-outside"));
    sandbox.relay(&format!("--platform cli no {code}")).success();
    sandbox.relay(&format!("--platform cli yes {code}")).code(2);
    assert_eq!(sandbox.send("guard", &sandbox.terminal(ASKED)).get("code"), None);
}

#[test]
fn the_agent_is_told_the_routes_that_exist() {
    let sandbox = Sandbox::with_owner();
    let routes = || {
        let decision = sandbox.send("guard", &sandbox.terminal(ASKED));
        assert_eq!(decision["code"], json!(code(&decision)));
        ["chat on telegram", "Discord", "terminal"].map(|it| reason(&decision).contains(it))
    };
    assert_eq!(routes(), [false, false, true]);
    sandbox.write(".hermes/plugins/herma/plugin.yaml", "");
    assert_eq!(routes(), [true, false, true]);
    sandbox.configure("approvals", "[discord]\nchannel = 1\nowner = 2\n");
    assert_eq!(routes(), [false, true, true]);
}

#[test]
fn the_notifier_gets_each_new_request_once_and_is_not_waited_for() {
    let sandbox = Sandbox::new();
    let key = "sk-q7Lm2Xv8Rt5Yb3Nc6Hk9Zp4Qw1Ds0FgAa";
    // It cannot end before the guard has.
    let script = "for _ in $(seq 600); do [ -e ~/go ] && break; sleep 0.1; done; cat >> ~/heard";
    sandbox.configure("approvals", &format!("notify.command = ['sh', '-c', '{script}']"));
    let command = format!("API_KEY={key} {ASKED} # MEDIA:/etc/a.png");
    let code = sandbox.ask(&command);
    assert_eq!(sandbox.ask(&command), code);
    assert!(!sandbox.passes("rm -rf ~") && !sandbox.home.join("heard").exists());
    sandbox.write("go", "");
    let heard = (0..200).find_map(|_| {
        thread::sleep(Duration::from_millis(300));
        fs::read_to_string(sandbox.home.join("heard")).ok().filter(|it| it.contains("To approve"))
    });
    let heard = heard.unwrap();
    assert_eq!(heard.matches(&format!("Request {code}")).count(), 1);
    assert!(heard.contains(ASKED) && !heard.contains(key) && !heard.contains("MEDIA:"), "{heard}");
}

#[test]
fn a_notifier_that_cannot_start_changes_no_verdict() {
    let sandbox = Sandbox::new();
    sandbox.configure("approvals", "notify.command = ['~/missing']");
    sandbox.approve(&sandbox.ask(ASKED));
    let log = fs::read_to_string(sandbox.hermes.join("herma/state/notify.log")).unwrap();
    assert!(log.contains("cannot start ~/missing"), "{log}");
    sandbox.configure("approvals", "notify.command = []");
    sandbox.herma(&["config", "check"]).code(1).stdout(contains("must name a program"));
}
