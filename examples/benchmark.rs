//! Times whole hook processes, interleaved with `cat` as the floor. `docs/benchmarks.md` has the method.
//!
//!     cargo run --example benchmark -- "$(./install.sh --build-only)" [--peer 'COMMAND']...
//!
//! The commands in the events are only judged, never run.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use herma::engine::text::digest;
use serde_json::{Value, json};

const PIPELINE: &str = "cat README.md | grep -v '^#' | sort | uniq -c | head -20";
const SERVICE: &str = "127.0.0.1:8657";

#[derive(Parser)]
struct Arguments {
    /// The folder that holds the executables
    folder: PathBuf,
    /// Another hook command, to time on the guard's three cases
    #[arg(long)]
    peer: Vec<String>,
    #[arg(long, default_value_t = 500)]
    runs: usize,
}

/// A throwaway home with a git project in it.
struct Bench {
    arguments: Arguments,
    home: tempfile::TempDir,
}

fn main() -> Result<()> {
    let bench = Bench { arguments: Arguments::parse(), home: tempfile::tempdir()? };
    bench.write("project/README.md", "# Project\n")?;
    ensure!(bench.command(&["git".into(), "init".into(), "-q".into()])?.status()?.success());
    println!("| Case | Median | `cat` | Ratio | Peak memory |\n|---|---|---|---|---|");
    bench.guard()?;
    bench.validate()?;
    bench.perception()?;
    bench.growth()
}

impl Bench {
    fn guard(&self) -> Result<()> {
        let peers =
            self.arguments.peer.iter().map(|peer| Some((peer.as_str(), shlex::split(peer)?)));
        let hooks: Option<Vec<_>> =
            [Some(("guard", self.hook("guard")))].into_iter().chain(peers).collect();
        for (name, hook) in hooks.context("a peer's command has an unclosed quote")? {
            for (case, command) in
                [("git status", "git status"), ("pipeline", PIPELINE), ("blocked", "rm -rf /")]
            {
                self.report(&format!("{name}: {case}"), &hook, &self.terminal(command))?;
            }
        }
        let program = |n| {
            format!(
                "[[program]]\nnames = \"tool{n}\"\ndoes = [{{ words = \"wipe\", effect = \"wipe{n}\" }}]\n\n"
            )
        };
        let rule = |n| {
            format!(
                "[[rule]]\nid = \"r{n}\"\nverdict = \"ask\"\neffects = \"wipe{n}\"\nreason = \"it wipes\"\ninstead = \"do not\"\n\n"
            )
        };
        let paths: String = (0..33).map(|n| format!("  \"~/kept/{n}\",\n")).collect();
        let policy = format!(
            "protected = [\n{paths}]\n{}",
            (0..15).map(|n| program(n) + &rule(n)).collect::<String>()
        );
        let keys: String =
            (0..200).map(|n| format!("SERVICE{n}_API_KEY={}\n", digest(n.to_string()))).collect();
        let files =
            [self.write(".hermes/herma/guard.toml", &policy)?, self.write(".hermes/.env", &keys)?];
        self.report(
            "guard: 200-line policy, 200-key .env",
            &self.hook("guard"),
            &self.terminal("git status"),
        )?;
        Ok(files.iter().try_for_each(fs::remove_file)?)
    }

    fn validate(&self) -> Result<()> {
        self.write(".hermes/herma/validate.toml", "extends = \"coding\"\n")?;
        let hook = self.hook("validate");
        let finished = |number: usize| -> Result<Value> {
            let path = self.write(&format!("project/src/{number}.rs"), "")?;
            let extra =
                json!({"status": "ok", "result": "{}", "turn_id": "turn", "tool_call_id": number});
            Ok(self.event("post_tool_call", "read_file", json!({"path": path}), extra))
        };
        for number in 0..1000 {
            self.time(&hook, finished(number)?.to_string().as_bytes())?;
        }
        let patch = json!({"path": "src/500.rs", "old_string": "a", "new_string": "b"});
        self.report(
            "validate: a patch, 1,000 calls in",
            &hook,
            &self.event("pre_tool_call", "patch", patch, json!({})),
        )?;
        self.report("validate: a command, 1,000 calls in", &hook, &self.terminal("git status"))?;
        self.report("validate: after a read, 1,000 calls in", &hook, &finished(1000)?)
    }

    fn perception(&self) -> Result<()> {
        let listener =
            TcpListener::bind(SERVICE).with_context(|| format!("{SERVICE} must be free"))?;
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let body = json!({"generated_at": jiff::Timestamp::now(), "activity": {"known": true, "value": "working"}}).to_string();
                let answer =
                    format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
                let _ =
                    stream.read(&mut [0; 4096]).and_then(|_| stream.write_all(answer.as_bytes()));
            }
        });
        let config = "enabled = true\nsource = \"humon\"\nallow = [{ platform = \"discord\", sender = \"1\" }]\n";
        fs::set_permissions(
            self.write(".hermes/herma/perception-context.toml", config)?,
            fs::Permissions::from_mode(0o600),
        )?;
        let hook = self.hook("perception-context");
        ensure!(
            self.time(&hook, turn("1", 0).to_string().as_bytes())?.1.contains("context"),
            "no context came"
        );
        self.report("perception-context: unauthorised", &hook, &turn("2", 0))?;
        self.report("perception-context: authorised", &hook, &turn("1", 0))
    }

    fn growth(&self) -> Result<()> {
        self.write(
            ".hermes/herma/evidence/facts.md",
            "[F001] container 'edge', memory in use 119.1 MB\n",
        )?;
        let herma = |words: &[&str]| {
            [self.hook("herma"), words.iter().map(|word| word.to_string()).collect()].concat()
        };
        let log = fs::read_to_string(self.home.path().join(".hermes/herma/state/audit.jsonl"))?;
        let log_line = format!("{}\n", log.lines().last().context("nothing was logged")?);
        for (size, bytes) in [("10 KB", 10_000), ("100 KB", 100_000), ("1 MB", 1_000_000)] {
            let numbered = |line: fn(usize) -> String| {
                (0..bytes / line(10_000).len()).map(line).collect::<String>()
            };
            let script =
                numbered(|n| format!("grep -c word src/file{n}.rs > build/count{n}.txt\n"));
            self.report(
                &format!("guard: {size} of commands"),
                &self.hook("guard"),
                &self.terminal(&script),
            )?;
            let heredoc = format!("cat > a.txt <<EOF\n{script}EOF");
            self.report(
                &format!("guard: {size} here-document"),
                &self.hook("guard"),
                &self.terminal(&heredoc),
            )?;
            self.report(
                &format!("perception-context: {size} of history"),
                &self.hook("perception-context"),
                &turn("1", bytes),
            )?;
            self.write(
                "project/report.md",
                &numbered(|n| format!("### REC {n}: Caddy\n\nIt uses 119.1 MB [F001].\n\n")),
            )?;
            let facts = "../.hermes/herma/evidence/facts.md";
            self.report(
                &format!("herma evidence: {size} report"),
                &herma(&["evidence", "report.md", "--facts", facts]),
                &Value::Null,
            )?;
            self.write(
                ".hermes/profiles/log/herma/state/audit.jsonl",
                &log_line.repeat(bytes / log_line.len()),
            )?;
            self.report(
                &format!("herma log: {size} log"),
                &herma(&["-p", "log", "log", "--summary"]),
                &Value::Null,
            )?;
        }
        Ok(())
    }

    fn report(&self, case: &str, hook: &[String], event: &Value) -> Result<()> {
        let (input, started) = (event.to_string().into_bytes(), Instant::now());
        let (mut times, mut floor) = (Vec::new(), Vec::new());
        while times.len() < self.arguments.runs
            && (times.len() < 9 || started.elapsed().as_secs() < 3)
        {
            floor.push(self.time(&["cat".into()], &input)?.0);
            times.push(self.time(hook, &input)?.0);
        }
        let [time, floor] = [times, floor].map(median_milliseconds);
        let memory = self
            .peak_memory(hook, &input)
            .map_or_else(|| "–".into(), |kib| format!("{:.1} MiB", kib / 1024.0));
        println!("| {case} | {time:.2} ms | {floor:.2} ms | {:.2}× | {memory} |", time / floor);
        Ok(())
    }

    /// How long the process takes from its start to its exit, and what it prints.
    fn time(&self, words: &[String], input: &[u8]) -> Result<(Duration, String)> {
        let stdin = tempfile::tempfile()?;
        stdin.write_all_at(input, 0)?;
        let mut command = self.command(words)?;
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = Instant::now();
        let output = command.output()?;
        let elapsed = started.elapsed();
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        ensure!(!printed.contains("could not judge"), "{printed}");
        Ok((elapsed, printed))
    }

    /// In KiB, of the largest process, as GNU time reports it.
    fn peak_memory(&self, hook: &[String], input: &[u8]) -> Option<f64> {
        let file = self.home.path().join("memory");
        let time = ["/usr/bin/time", "-f", "%M", "-o", file.to_str()?].map(String::from);
        self.time(&[&time, hook].concat(), input).ok()?;
        fs::read_to_string(file).ok()?.lines().last()?.parse().ok()
    }

    fn command(&self, words: &[String]) -> Result<Command> {
        let (program, arguments) = words.split_first().context("an empty command")?;
        // With a full path, the search through PATH is not counted against the floor.
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&path)
            .map(|folder| folder.join(program))
            .find(|path| path.is_file());
        let mut command = Command::new(found.with_context(|| format!("{program} was not found"))?);
        command
            .args(arguments)
            .env_clear()
            .env("PATH", path)
            .env("HOME", self.home.path())
            .env("LANG", "C.UTF-8");
        command.current_dir(self.home.path().join("project"));
        Ok(command)
    }

    fn hook(&self, name: &str) -> Vec<String> {
        let path = self.arguments.folder.join(name);
        vec![std::path::absolute(&path).unwrap_or(path).display().to_string()]
    }

    fn write(&self, path: &str, text: &str) -> Result<PathBuf> {
        let path = self.home.path().join(path);
        fs::create_dir_all(path.parent().unwrap_or(Path::new("/")))?;
        fs::write(&path, text)?;
        Ok(path)
    }

    fn event(&self, name: &str, tool: &str, input: Value, extra: Value) -> Value {
        let cwd = self.home.path().join("project");
        json!({"hook_event_name": name, "tool_name": tool, "tool_input": input, "session_id": "s", "cwd": cwd, "extra": extra})
    }

    fn terminal(&self, command: &str) -> Value {
        self.event(
            "pre_tool_call",
            "terminal",
            json!({"command": command}),
            json!({"turn_id": "turn"}),
        )
    }
}

fn turn(sender: &str, history_bytes: usize) -> Value {
    let history =
        vec![json!({"role": "user", "content": "word ".repeat(194)}); history_bytes / 1000];
    json!({"hook_event_name": "pre_llm_call", "extra": {"platform": "discord", "sender_id": sender, "conversation_history": history}})
}

fn median_milliseconds(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times.get(times.len() / 2).map_or(f64::NAN, |time| time.as_secs_f64() * 1000.0)
}
