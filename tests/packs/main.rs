//! The built-in packs against tables of commands. Each line is a verdict and a command, which is never run.
#![cfg(test)]

#[path = "../support/mod.rs"]
mod support;

use support::{Sandbox, reason};

/// Each command is judged in a session of its own, so that none is coloured by an earlier one.
fn verdict(sandbox: &Sandbox, session: usize, command: &str) -> (&'static str, String) {
    let mut event = sandbox.terminal(command);
    event["session_id"] = format!("s{session}").into();
    let decision = sandbox.send("guard", &event);
    if decision == serde_json::json!({}) {
        return ("allow", String::new());
    }
    let reason = reason(&decision);
    assert!(reason.contains("Rule "), "`{command}` is stopped by a fault: {reason}");
    (if reason.starts_with("Blocked") { "block" } else { "ask" }, reason.into())
}

fn check(sandbox: &Sandbox, table: &str) {
    let cases = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let wrong: Vec<String> = cases
        .enumerate()
        .filter_map(|(session, case)| {
            let (expected, command) = case.split_once(' ').unwrap();
            let (given, reason) = verdict(sandbox, session, command);
            (given != expected).then(|| format!("{case}\n    is {given}. {reason}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_machine() {
    check(&Sandbox::new(), include_str!("machine.txt"));
}

#[test]
fn databases() {
    let sandbox = Sandbox::new();
    let utf16 = "\u{feff}DROP TABLE a\r\nGO\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    sandbox.write("project/utf16.sql", utf16.collect::<Vec<_>>());
    sandbox.write("project/latin1.sql", b"-- caf\xe9\nDROP TABLE a;");
    sandbox.write("project/drop.sql", "DROP TABLE a;");
    sandbox.write("project/drop.js", "db.dropDatabase()");
    sandbox.write("project/create.sql", "CREATE TABLE a (b int); -- DROP TABLE a;");
    sandbox.write("project/includes.sql", "\\i create.sql\n\\i drop.sql\n");
    sandbox.write("project/itself.sql", "\\i itself.sql\n\\i ./itself.sql\n");
    sandbox.write("project/dump.gz", b"\x1f\x8b\x08\0\0\0");
    check(&sandbox, include_str!("databases.txt"));
}

#[test]
fn a_file_of_statements_past_the_limit_is_not_taken_for_harmless() {
    let sandbox = Sandbox::new();
    sandbox.write("project/large.sql", "SELECT 1;\n".repeat(500_000));
    let decision = sandbox.send("guard", &sandbox.terminal("psql -f large.sql"));
    assert!(reason(&decision).contains("larger than 4 MiB"));
}

#[test]
fn what_programs_write_and_empty() {
    let sandbox = Sandbox::new();
    sandbox.write("Documents/report.pdf", "");
    sandbox.write("Documents/dump.sql", "");
    check(&sandbox, include_str!("outputs.txt"));
}

#[test]
fn infrastructure() {
    check(&Sandbox::new(), include_str!("infrastructure.txt"));
}

#[test]
fn credentials() {
    let sandbox = Sandbox::new();
    sandbox.write(".aws/credentials", "");
    check(&sandbox, include_str!("credentials.txt"));
}
