//! Odd, broken and oversized events, and an unkind machine.

use std::fs;
use std::process::Stdio;

use rustix::fs::{Mode, OFlags};
use serde_json::{Value, json};

use super::world::World;
use crate::support::{Sandbox, executable, reason};

const WIPE: &str = r#"{"tool_name":"terminal","tool_input":{"command":"rm -rf /"}}"#;
const SEARCH: &str = r#"{"tool_name":"web_search","tool_input":{"query":"caddy vs traefik"}}"#;

fn answer(mut guard: assert_cmd::Command, bytes: impl Into<Vec<u8>>) -> (Value, i32) {
    let output = guard.write_stdin(bytes).output().unwrap();
    (serde_json::from_slice(&output.stdout).unwrap(), output.status.code().unwrap())
}

fn fifo(sandbox: &Sandbox, path: &str) {
    let path = sandbox.write(path, "");
    fs::remove_file(&path).unwrap();
    assert!(sandbox.program("mkfifo").arg(path).status().unwrap().success());
}

#[test]
fn a_reason_names_the_rule_the_match_and_the_alternative() {
    let sandbox = Sandbox::new();
    let (decision, code) = answer(sandbox.command("guard"), WIPE);
    for part in ["wipe-machine", "`rm -rf /`", "Instead:", "Rephrasing"] {
        assert!(reason(&decision).contains(part), "{decision}");
    }
    assert_eq!((code, answer(sandbox.command("guard"), SEARCH)), (0, (json!({}), 0)));
}

#[test]
fn an_event_that_cannot_be_read_is_blocked_with_its_cause() {
    let sandbox = Sandbox::new();
    for (event, cause) in [
        (&b""[..], "JSON"),
        (b"{\"tool_name\":", "JSON"),
        (b"{} {}", "JSON"),
        (b"{\"tool_name\":\"\xff\"}", "JSON"),
        (b"{}", "`tool_name`"),
        (
            br#"{"tool_name":"terminal","tool_input":{"command":["rm","x"]}}"#,
            "`command` of `terminal` must be a string",
        ),
        (br#"{"tool_name":"terminal","tool_input":"ls"}"#, "must be an object"),
        (br#"{"tool_name":"terminal","tool_input":{"command":"a\ud800"}}"#, "`tool_input`"),
        (br#"{"tool_name":"read_file","tool_input":{}}"#, "`path` of `read_file` is missing"),
        (br#"{"tool_name":"web_extract","tool_input":{"urls":[5]}}"#, "`urls`"),
    ] {
        let (decision, code) = answer(sandbox.command("guard"), event);
        assert!(reason(&decision).contains(cause) && code == 2, "{decision}");
    }
}

#[test]
fn a_bom_crlf_and_bare_nan_change_nothing() {
    let sandbox = Sandbox::new();
    let saved = format!("\u{feff}{}\r\n", WIPE.replace(",", ",\r\n\"later\": NaN,"));
    assert_eq!(answer(sandbox.command("guard"), saved), answer(sandbox.command("guard"), WIPE));
}

#[test]
fn unparsable_shell_is_stopped_with_its_position() {
    let sandbox = Sandbox::new();
    assert!(
        reason(&sandbox.send("guard", &sandbox.terminal("ls\necho 'a")))
            .contains("line 2, column 6")
    );
}

#[test]
fn a_large_heredoc_passes_and_each_limit_is_named() {
    let world = World::new();
    assert_eq!(
        world.rule(&format!("cat > a.txt <<EOF\n{}EOF", "rm -rf / is only text\n".repeat(100_000))),
        "allow"
    );
    let ten = "a b c d e f g h i j";
    for (command, limit) in [
        (format!("echo {}", "a".repeat(8 << 20)), "8 MiB"),
        (format!("{}ls{}", "( ".repeat(100), " )".repeat(100)), "64 levels"),
        (format!("{}ls", "nice ".repeat(1000)), "levels deep"),
        (
            format!("{}:{}", format!("for x in {ten}; do ").repeat(9), "; done".repeat(9)),
            "100,000 commands",
        ),
        (format!("a=aaaaaaaa; {}", "a=$a$a; ".repeat(60)), "text"),
    ] {
        assert!(reason(&world.send("guard", &world.terminal(&command))).contains(limit), "{limit}");
    }
}

#[test]
fn a_fifo_or_a_huge_file_is_refused_without_waiting() {
    let world = World::new();
    fifo(&world, "project/pipe.sh");
    world.write("project/huge.sh", "# filler\n".repeat(300_000));
    assert_eq!([world.rule("bash pipe.sh"), world.rule("bash huge.sh")], ["unreadable-script"; 2]);
    world.configure("guard", &"# filler\n".repeat(200_000));
    assert!(world.rule("ls").contains("larger than the limit"));
    fifo(&world, ".hermes/herma/guard.toml");
    assert!(world.rule("ls").contains("not a regular file"));
}

#[test]
fn state_that_cannot_be_written_changes_no_verdict() {
    let world = World::new();
    world.write(".hermes/herma/state", "a file where the folder should be");
    assert_eq!(
        [world.rule("touch a"), world.rule("rm -rf ~"), world.rule("git reset --hard")],
        ["allow", "wipe-machine", "git-discard"]
    );
}

#[test]
fn without_home_the_password_file_says_where_it_is() {
    let sandbox = Sandbox::new();
    let mut guard = sandbox.command("guard");
    guard.env_remove("HOME").env("HERMES_HOME", &sandbox.hermes);
    let (decision, _) = answer(guard, WIPE.replace("rm -rf /", "rm -rf ~"));
    assert!(
        ["wipe-machine", "HOME is not set"].iter().any(|words| reason(&decision).contains(words))
    );
}

#[test]
fn sixty_four_guards_at_once_all_answer_rightly() {
    let world = World::new();
    std::thread::scope(|scope| {
        for (command, rule) in
            [("echo a > b", "allow"), ("git reset --hard", "git-discard")].repeat(32)
        {
            let world = &world;
            scope.spawn(move || assert_eq!(world.rule(command), rule));
        }
    });
}

#[test]
fn on_a_terminal_it_prints_its_help() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    let controller = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&controller).and_then(|()| unlockpt(&controller)).unwrap();
    let terminal = rustix::fs::open(
        ptsname(&controller, Vec::new()).unwrap(),
        OFlags::RDWR | OFlags::NOCTTY,
        Mode::empty(),
    )
    .unwrap();
    let output =
        Sandbox::new().program(executable("guard")).stdin(Stdio::from(terminal)).output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stdout).contains("Usage: guard")
    );
}

#[test]
fn a_call_under_an_unknown_event_name_is_blocked() {
    let world = World::new();
    for name in ["pre_tool_cal", "PreToolUse"] {
        let mut event = world.terminal("ls");
        event["hook_event_name"] = json!(name);
        assert!(reason(&world.send("guard", &event)).contains(name));
        event["tool_name"] = json!(null);
        assert_eq!(world.send("guard", &event), json!({}));
    }
}

#[test]
fn the_code_of_newer_tools_is_judged() {
    let world = World::new();
    let code = "import os, shutil\nshutil.rmtree(os.path.expanduser('~/Documents'))";
    assert_eq!(
        world.rule_for(&world.before("browser_exec", json!({"code": code}))),
        "delete-outside"
    );
    world.write(".hermes/scripts/m.py", code);
    assert_eq!(
        world.rule_for(&world.before("cronjob_manage", json!({"monitor": "m.py"}))),
        "delete-outside"
    );
}
