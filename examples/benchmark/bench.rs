//! A throwaway home with a git project in it, and timing processes there.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::Arguments;

pub(crate) struct Bench<'a> {
    pub arguments: &'a Arguments,
    pub home: tempfile::TempDir,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(arguments: &'a Arguments) -> Result<Self> {
        let bench = Self { arguments, home: tempfile::tempdir()? };
        bench.write("project/README.md", "# Project\n")?;
        bench.write(".gitconfig", "[user]\nname = a\nemail = a@example.com\n[gc]\nauto = 0\n")?;
        bench.git("init -q")?;
        Ok(bench)
    }

    pub(crate) fn git(&self, arguments: &str) -> Result<()> {
        let status = self.command(&["git".into()])?.args(arguments.split(' ')).status()?;
        ensure!(status.success(), "git {arguments} failed");
        Ok(())
    }

    pub(crate) fn send(&self, hook: &str, event: &Value) -> Result<String> {
        Ok(self.time(&self.hook(hook), event.to_string().as_bytes())?.1)
    }

    pub(crate) fn report(&self, case: &str, hook: &[String], event: &Value) -> Result<()> {
        self.compare(case, hook, &["cat".into()], || Ok(event.clone()))
    }

    /// Times `hook` in turn with `floor`. Each run gets the `next` event, whose making is not timed.
    pub(crate) fn compare(
        &self,
        case: &str,
        hook: &[String],
        floor: &[String],
        mut next: impl FnMut() -> Result<Value>,
    ) -> Result<()> {
        let (mut times, mut floors, started) = (Vec::new(), Vec::new(), Instant::now());
        while times.len() < self.arguments.runs
            && (times.len() < 9 || started.elapsed().as_secs() < 3)
        {
            let input = next()?.to_string().into_bytes();
            floors.push(self.time(floor, &input)?.0);
            times.push(self.time(hook, &input)?.0);
        }
        let [time, floor] = [times, floors].map(median_milliseconds);
        let memory = self.memory(hook, next()?.to_string().as_bytes());
        println!("| {case} | {time:.2} ms | {floor:.2} ms | {:.2}× | {memory} |", time / floor);
        Ok(())
    }

    /// How long the process takes from its start to its exit, and what it prints.
    pub(crate) fn time(&self, words: &[String], input: &[u8]) -> Result<(Duration, String)> {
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

    /// The peak, as the table shows it.
    pub(crate) fn memory(&self, words: &[String], input: &[u8]) -> String {
        let peak = self.peak_memory(words, input);
        peak.map_or_else(|| "–".into(), |kib| format!("{:.1} MiB", kib / 1024.0))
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

    pub(crate) fn hook(&self, name: &str) -> Vec<String> {
        let path = self.arguments.folder.join(name);
        vec![std::path::absolute(&path).unwrap_or(path).display().to_string()]
    }

    pub(crate) fn write(&self, path: &str, text: &str) -> Result<PathBuf> {
        let path = self.home.path().join(path);
        fs::create_dir_all(path.parent().unwrap_or(Path::new("/")))?;
        fs::write(&path, text)?;
        Ok(path)
    }

    pub(crate) fn event(&self, name: &str, tool: &str, input: Value, extra: Value) -> Value {
        let cwd = self.home.path().join("project");
        json!({"hook_event_name": name, "tool_name": tool, "tool_input": input, "session_id": "s", "cwd": cwd, "extra": extra})
    }

    pub(crate) fn terminal(&self, command: &str) -> Value {
        self.event(
            "pre_tool_call",
            "terminal",
            json!({"command": command}),
            json!({"turn_id": "turn"}),
        )
    }
}

pub(crate) fn turn(sender: &str, history_bytes: usize) -> Value {
    let history =
        vec![json!({"role": "user", "content": "word ".repeat(194)}); history_bytes / 1000];
    json!({"hook_event_name": "pre_llm_call", "extra": {"platform": "discord", "sender_id": sender, "conversation_history": history}})
}

pub(crate) fn median_milliseconds(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times.get(times.len() / 2).map_or(f64::NAN, |time| time.as_secs_f64() * 1000.0)
}
