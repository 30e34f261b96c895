use std::thread;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use predicates::str::contains;
use serde_json::json;

use super::ASKED;
use crate::support::{Sandbox, executable, reason};

#[test]
fn a_pause_holds_until_resume_and_both_are_logged() {
    let sandbox = Sandbox::new();
    sandbox.herma(&["pause", "30m"]).success();
    assert!(sandbox.passes(ASKED));
    sandbox.herma(&["resume"]).success().stdout(contains("no longer paused"));
    assert!(!sandbox.passes(ASKED));
    sandbox.herma(&["resume"]).success().stdout(contains("was not paused"));
    let verdicts: Vec<_> = sandbox.log(&[]).iter().map(|line| line["verdict"].clone()).collect();
    assert_eq!(verdicts, ["pause", "paused", "resume", "ask"]);
}

#[test]
fn a_pause_ends_by_itself() {
    let sandbox = Sandbox::new();
    sandbox.herma(&["pause", "10ms"]).success();
    thread::sleep(Duration::from_millis(20));
    assert!(!sandbox.passes(ASKED));
}

#[test]
fn there_is_no_endless_pause() {
    let sandbox = Sandbox::new();
    sandbox.herma(&["pause", "25h"]).code(2).stderr(contains("at most 24h"));
    sandbox.herma(&["pause", "30"]).code(2).stderr(contains("a unit"));
    for record in ["", r#"{"version":1,"until":"2999-01-01T00:00:00Z"}"#] {
        sandbox.write(".hermes/herma/state/pause.json", record);
        assert!(!sandbox.passes(ASKED));
    }
}

#[test]
fn a_pause_is_for_one_profile() {
    let sandbox = Sandbox::new();
    sandbox.configure("guard", "");
    sandbox.write(".hermes/profiles/work/herma/guard.toml", "");
    sandbox.herma(&["-p", "work", "pause"]).success().stdout(contains("Not paused: default"));
    assert!(!sandbox.passes(ASKED));
    for command in ["pause", "resume", "test", "log"] {
        sandbox.herma(&["-p", "wrok", command]).code(2).stderr(contains("no profile `wrok`"));
    }
    sandbox.herma(&["-p", "work", "pause", "--all"]).success();
    assert!(sandbox.passes(ASKED));
}

#[test]
fn the_reason_for_a_typo_names_two_ways_out_and_both_work() {
    let sandbox = Sandbox::new();
    sandbox.configure("guard", "mdoe = \"shadow\"\n");
    let decision = sandbox.send("guard", &sandbox.terminal("ls"));
    for hint in ["line 1", "`mode`", "herma config edit guard", "herma pause 30m"] {
        assert!(reason(&decision).contains(hint), "{hint}: {decision}");
    }
    sandbox.herma(&["pause", "30m"]).success();
    assert!(sandbox.passes("ls"));
    sandbox.herma(&["resume"]).success();
    assert!(!sandbox.passes("ls"));
    sandbox.edit("guard", "echo 'mode = \"shadow\"' >").success();
    assert!(sandbox.passes("ls"));
}

#[test]
fn a_pause_needs_no_room_on_the_disk() {
    let sandbox = Sandbox::new();
    let mut herma = sandbox.program("bash");
    herma.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" pause 30m"#]);
    assert!(herma.arg(executable("herma")).output().unwrap().status.success());
    assert_eq!(sandbox.hermes.join("herma/state/pause.json").metadata().unwrap().len(), 0);
    assert!(sandbox.passes(ASKED));
    sandbox.herma(&["resume"]).success();
    assert!(!sandbox.passes(ASKED));
}

#[test]
fn a_pause_that_began_in_the_future_has_lapsed() {
    let (sandbox, now) = (Sandbox::new(), Timestamp::now());
    let [at, until] = [1, 2].map(|hours| now + SignedDuration::from_hours(hours));
    let record = json!({"version": 1, "until": until, "began": {"at": at}});
    sandbox.write(".hermes/herma/state/pause.json", record.to_string());
    assert!(!sandbox.passes(ASKED));
}
