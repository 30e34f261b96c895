//! Every kind of fault, for real, in a hook and in a wrapped script.
//!
//! This executable is also the faulty hook: with `FAULT` set it runs under the same supervisor as
//! the shipped ones, which therefore need no switch that injects faults.
#![cfg(test)]

#[allow(dead_code, reason = "only a part is used here")]
mod support;

use std::hint::black_box;
use std::io::Write;
use std::process::{Command, ExitCode, Output, Stdio};
use std::time::Duration;
use std::{env, process, thread};

use herma::event::{Decision, Event};
use herma::hook::{Answer, Hook, OnFault, Setup};
use libtest_mimic::{Arguments, Trial};
use rustix::process::{Signal, getpid, kill_process};
use serde_json::{Value, json};
use support::{Sandbox, executable, reason};

const CALL: &str = r#"{"tool_name":"terminal","tool_input":{"command":"ls"}}"#;
const OTHER_EVENT: &str = r#"{"hook_event_name":"pre_verify"}"#;

/// Each fault, and the words that must name it.
const HOOK_FAULTS: &[(&str, &str)] = &[
    ("panic", "panicked"),
    ("abort", "aborted"),
    ("overflow", "stack overflow"),
    ("segfault", "segfault"),
    #[cfg(target_os = "linux")]
    ("memory", "out of memory"),
    ("kill", "killed"),
    ("hang", "timed out"),
    ("exit", "without an answer"),
];

const SCRIPT_FAULTS: &[(&str, &str)] = &[
    ("exit 0", "without an answer"),
    ("echo oops >&2; exit 3", "status 3 (oops)"),
    ("echo {}; exit 1", "status 1"),
    ("kill -SEGV $$", "segfault"),
    ("echo {}; kill -9 $$", "killed"),
    ("echo {}; sleep 60", "timed out"),
    ("echo garbage", "not one JSON object"),
    ("echo {} {}", "not one JSON object"),
    ("echo []", "not one JSON object"),
    (r#"echo '{"decision":"deny"}'"#, "not one that Hermes knows"),
    ("yes", "1048576 bytes"),
];

fn main() -> ExitCode {
    if env::var_os("FAULT").is_some() {
        let hook = Hook {
            name: "faulty",
            about: "",
            on_fault: OnFault::Block,
            deadline: Duration::from_secs(60),
            answer: misbehave,
            blocked_by_fault: |_| {},
        };
        return hook.main();
    }
    let hooks = HOOK_FAULTS
        .iter()
        .map(|&(fault, cause)| trial(format!("hook: {fault}"), move || hook_fault(fault, cause)));
    let scripts = SCRIPT_FAULTS.iter().map(|&(script, cause)| {
        trial(format!("script: {script}"), move || script_fault(script, cause))
    });
    let others: [(&str, fn()); 7] = [
        ("stray output never reaches the host", stray_output),
        ("a crash after the answer changes nothing", late_crash),
        ("stdin that is never closed", open_stdin),
        ("a wrong command line", wrong_arguments),
        ("a wrapped script's answer is passed on", wrapped_answers),
        ("a hung script's children are killed", children_are_killed),
        ("a closed stdout gives a failing exit code", closed_stdout),
    ];
    let trials = hooks.chain(scripts).chain(others.map(|(name, test)| trial(name.into(), test)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

#[allow(unsafe_code, reason = "a real segfault takes a real bad pointer")]
fn misbehave<'a>(_: &'a Event, _: &'a Setup) -> anyhow::Result<Answer<'a>> {
    fn recurse(depth: u64) -> u64 {
        if black_box(depth) == u64::MAX { 0 } else { black_box([recurse(depth + 1); 64])[1] }
    }
    match env::var("FAULT")?.as_str() {
        "panic" => panic!("on purpose"),
        "abort" => process::abort(),
        "overflow" => drop(black_box(recurse(0).to_string())),
        // SAFETY: none. The write is meant to end the process.
        "segfault" => unsafe { black_box(std::ptr::dangling_mut::<u64>()).write_volatile(1) },
        "memory" => {
            drop(black_box((0..64).map(|_| Vec::<u8>::with_capacity(1 << 28)).collect::<Vec<_>>()))
        }
        "kill" => kill_process(getpid(), Signal::KILL)?,
        "hang" => thread::sleep(Duration::MAX),
        "exit" => process::exit(0),
        "noise" => {
            println!("garbage");
            std::io::stderr().write_all(b"\xff\xfe")?;
        }
        _ => return Ok(Answer::from(Decision::Pass).then(|| process::abort())),
    }
    Ok(Decision::Block("no".into()).into())
}

fn run(command: Command, event: &str) -> Output {
    assert_cmd::Command::from_std(command).write_stdin(event).output().unwrap()
}

fn decision(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("not one object: {output:?}"))
}

#[track_caller]
fn assert_blocks(output: &Output, cause: &str) {
    assert!(reason(&decision(output)).contains(cause), "{output:?}");
    assert_eq!(output.status.code(), Some(2));
}

#[track_caller]
fn assert_passes(output: &Output) {
    assert_eq!((decision(output), output.status.code()), (json!({}), Some(0)));
}

/// Only a fault that is a hang gets a short deadline, so a busy machine changes no outcome.
fn deadline(cause: &str) -> [&'static str; 2] {
    ["--deadline", if cause == "timed out" { "2" } else { "60" }]
}

fn faulty(sandbox: &Sandbox, fault: &str, cause: &str) -> Command {
    let mut command = sandbox.program(env::current_exe().unwrap());
    command.env("FAULT", fault).args(deadline(cause));
    command
}

fn wrapped(sandbox: &Sandbox, options: &[&str], script: &str) -> Command {
    let mut command = sandbox.program(executable("herma"));
    command.arg("wrap").args(options).args(["--", "sh", "-c", script]);
    command
}

fn hook_fault(fault: &str, cause: &str) {
    let sandbox = Sandbox::new();
    assert_blocks(&run(faulty(&sandbox, fault, cause), CALL), cause);
    assert_passes(&run(faulty(&sandbox, fault, cause), OTHER_EVENT));
}

fn script_fault(script: &str, cause: &str) {
    let (sandbox, [option, seconds]) = (Sandbox::new(), deadline(cause));
    assert_blocks(&run(wrapped(&sandbox, &[option, seconds], script), CALL), cause);
    assert_passes(&run(wrapped(&sandbox, &[option, seconds], script), OTHER_EVENT));
    assert_passes(&run(wrapped(&sandbox, &[option, seconds, "--fail-open"], script), CALL));
}

fn stray_output() {
    let output = run(faulty(&Sandbox::new(), "noise", ""), CALL);
    assert_eq!(decision(&output), json!({"decision": "block", "reason": "no"}));
    assert!(String::from_utf8(output.stderr).unwrap().contains("garbage"));
}

fn late_crash() {
    assert_passes(&run(faulty(&Sandbox::new(), "late", ""), CALL));
}

fn open_stdin() {
    let sandbox = Sandbox::new();
    let waiting = |event: &str| {
        let mut guard = sandbox.program(executable("guard"));
        guard
            .args(["--deadline", "2", "--event", event])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut guard = guard.spawn().unwrap();
        let _open = guard.stdin.take();
        guard.wait_with_output().unwrap()
    };
    assert_blocks(&waiting("pre_tool_call"), "stdin was never closed");
    assert_passes(&waiting("post_tool_call"));
}

fn wrong_arguments() {
    let sandbox = Sandbox::new();
    let with = |program: &str, words: &[&str], event| {
        let mut command = sandbox.program(executable(program));
        command.args(words);
        run(command, event)
    };
    assert_blocks(&with("guard", &["--confg", "a"], CALL), "--confg");
    assert_passes(&with("guard", &["--confg", "a"], OTHER_EVENT));
    assert_blocks(&with("herma", &["wrap"], CALL), "command line");
    assert_blocks(&with("herma", &["wrap", "--", "./missing"], CALL), "cannot run ./missing");
}

fn wrapped_answers() {
    let sandbox = Sandbox::new();
    assert_passes(&run(wrapped(&sandbox, &[], "grep -q terminal && echo {}; sleep 60 &"), CALL));
    let refusal = run(
        wrapped(
            &sandbox,
            &[],
            r#"echo '{"decision":"block","reason":"no"}'; printf '\377' >&2; exit 2"#,
        ),
        CALL,
    );
    assert_eq!(reason(&decision(&refusal)), "no");
    assert!(String::from_utf8(refusal.stderr).is_ok());
}

fn children_are_killed() {
    let sandbox = Sandbox::new();
    let script = "(sleep 3; touch survived) & touch started; sleep 60";
    assert_blocks(&run(wrapped(&sandbox, &["--deadline", "2"], script), CALL), "timed out");
    thread::sleep(Duration::from_secs(3));
    assert!(sandbox.project.join("started").exists() && !sandbox.project.join("survived").exists());
}

fn closed_stdout() {
    let sandbox = Sandbox::new();
    let mut guard = sandbox
        .program(executable("guard"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(guard.stdout.take());
    guard.stdin.take().unwrap().write_all(CALL.as_bytes()).unwrap();
    assert_eq!(guard.wait().unwrap().code(), Some(2));
}
