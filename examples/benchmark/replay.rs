//! `herma replay`, on made-up histories of ordinary work in a git project.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::bench::Bench;

const CALLS_PER_SESSION: usize = 100;
/// `N` stands for a number that differs from call to call.
const COMMANDS: [&str; 16] = [
    "git status",
    "git diff HEAD~1 -- src/fileN.rs",
    "cargo test caseN 2>&1 | tail -20",
    "grep -rn 'wordN' src | head",
    "ls -la src && wc -l src/*.rs",
    "sed -n '1,Np' src/file1.rs",
    "find . -name '*N.rs' -not -path './target/*'",
    "python3 -c \"import json; print(json.load(open('dataN.json'))['a'])\"",
    "git add -A && git commit -m 'Mend case N'",
    "npm run build -- --id N",
    "mkdir -p build/N && cp README.md build/N/",
    "docker compose logs --tail N web",
    "curl -s http://localhost:8080/items/N | jq .name",
    "for f in src/fileN.rs README.md; do head -5 \"$f\"; done",
    "rm -rf build/N",
    "cat > notesN.md <<'EOF'\n# Notes\n\nDone.\nEOF",
];
/// One call in 250.
const STOPPED: &str = "rm ~/Documents/oldN.txt";

/// The call with this number, to the tools with these `names` and the `path` argument.
fn call(number: usize, [shell, read, write, path]: [&'static str; 4]) -> (&'static str, Value) {
    let file = format!("src/file{}.rs", number % 200);
    let command = match number % 5 {
        _ if number.is_multiple_of(250) => STOPPED,
        0 => return (write, json!({path: file, "content": "fn main() {}\n".repeat(80)})),
        1 => return (read, json!({path: file})),
        _ => COMMANDS.get(number % COMMANDS.len()).unwrap_or(&STOPPED),
    };
    (shell, json!({"command": command.replace('N', &number.to_string())}))
}

fn output() -> String {
    "a line of output\n".repeat(60)
}

impl Bench<'_> {
    pub(crate) fn replay(&self) -> Result<()> {
        for number in 0..200 {
            self.write(&format!("project/src/file{number}.rs"), "fn main() {}\n")?;
        }
        self.git("add .")?;
        self.git("commit -qm start")?;
        for calls in [10_000, 100_000] {
            self.hermes_history(calls)?;
            self.claude_history(calls)?;
            for host in ["hermes", "claude"] {
                let words = ["replay", "--json", "--host", host].map(String::from);
                let replay = [self.hook("herma"), words.into()].concat();
                let (time, printed) = self.time(&replay, b"")?;
                let tally: Value = serde_json::from_str(&printed)?;
                ensure!(tally.get("calls") == Some(&calls.into()), "calls were lost: {printed}");
                let (time, memory) = (time.as_secs_f64(), self.memory(&replay, b""));
                let case = format!("{calls} calls of {host}, {:.0} a second", calls as f64 / time);
                println!("| herma replay: {case} | {:.0} ms | – | – | {memory} |", time * 1000.0);
            }
        }
        Ok(())
    }

    fn hermes_history(&self, calls: usize) -> Result<()> {
        let mut database = Connection::open(self.write(".hermes/state.db", "")?)?;
        let all = database.transaction()?;
        all.execute_batch(
            "CREATE TABLE sessions (id TEXT PRIMARY KEY, cwd);
            CREATE TABLE messages (session_id, timestamp, role, tool_calls, tool_call_id, tool_name, content)",
        )?;
        let (project, now) =
            (self.home.path().join("project"), Timestamp::now().as_second() as f64);
        let result = json!({"output": output(), "exit_code": 0}).to_string();
        for number in 0..calls {
            let (session, id) = ((number / CALLS_PER_SESSION).to_string(), number.to_string());
            let (name, input) = call(number, ["terminal", "read_file", "write_file", "path"]);
            let listed =
                json!([{"id": id, "function": {"name": name, "arguments": input.to_string()}}]);
            all.prepare_cached("INSERT OR IGNORE INTO sessions VALUES (?, ?)")?
                .execute(params![session, project.to_str()])?;
            all.prepare_cached(
                "INSERT INTO messages VALUES (?1, ?2, 'assistant', ?3, NULL, NULL, NULL),
                    (?1, ?2, 'tool', NULL, ?4, ?5, ?6)",
            )?
            .execute(params![session, now, listed.to_string(), id, name, result])?;
        }
        Ok(all.commit()?)
    }

    fn claude_history(&self, calls: usize) -> Result<()> {
        let (project, now) = (self.home.path().join("project"), Timestamp::now());
        for session in 0..calls / CALLS_PER_SESSION {
            let line = |kind, id, block| {
                let line = json!({"type": kind, "cwd": project, "sessionId": session.to_string(),
                    "timestamp": now, "message": {"id": id, "content": [block]}});
                format!("{line}\n")
            };
            let lines = (session * CALLS_PER_SESSION..).take(CALLS_PER_SESSION).map(|number| {
                let (name, input) = call(number, ["Bash", "Read", "Write", "file_path"]);
                let id = number.to_string();
                let asked = json!({"type": "tool_use", "id": id, "name": name, "input": input});
                let answer = json!({"type": "tool_result", "tool_use_id": id, "content": output()});
                line("assistant", id.clone(), asked) + &line("user", id, answer)
            });
            self.write(&format!(".claude/projects/p/{session}.jsonl"), &lines.collect::<String>())?;
        }
        Ok(())
    }
}
