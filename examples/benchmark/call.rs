//! What a tool call pays after it has run, and in all.

use std::fs;

use anyhow::{Result, ensure};
use herma::engine::text::digest;
use serde_json::{Value, json};

use crate::bench::{Bench, median_milliseconds};

const LINE: &str = "2026-01-05T10:00:00Z INFO GET /api/items?page=2 200 14ms id=5f3a9c1e\n";

impl Bench<'_> {
    pub(crate) fn masking(&self) -> Result<()> {
        let key = self.write_keys()?;
        let hook = self.hook("guard");
        for (size, bytes) in [("1 KB", 1_000), ("100 KB", 100_000), ("1 MB", 1_000_000)] {
            let output = LINE.repeat(bytes / LINE.len());
            self.report(&format!("guard: a result of {size}"), &hook, &self.result(&output, 0))?;
        }
        let leak = self.result(&format!("{LINE}API_KEY={key}\n"), 0);
        ensure!(self.send("guard", &leak)?.contains("[masked:"), "the key was not masked");
        self.report("guard: a result that holds a key", &hook, &leak)
    }

    /// Every process that the bridge starts for one call, against a single `cat`.
    pub(crate) fn whole_call(&self) -> Result<()> {
        self.write_keys()?;
        self.sum_hooks("standard")?;
        let config = self.write(".hermes/herma/validate.toml", "extends = \"coding\"\n")?;
        self.sum_hooks("coding preset")?;
        Ok(fs::remove_file(config)?)
    }

    fn sum_hooks(&self, setup: &str) -> Result<()> {
        let input = || json!({"command": "git status"});
        let [mut floors, mut befores, mut afters] = [const { Vec::new() }; 3];
        for call in 0..self.arguments.runs {
            let extra = json!({"turn_id": "turn", "tool_call_id": call.to_string()});
            let before = self.event("pre_tool_call", "terminal", input(), extra);
            let result = self.result(LINE, call);
            let after = self.finished("post_tool_call", LINE, call);
            let time = |words: Vec<String>, event: &Value| {
                self.time(&words, event.to_string().as_bytes()).map(|(time, _)| time)
            };
            let both = |event| -> Result<_> {
                Ok(time(self.hook("validate"), event)? + time(self.hook("guard"), event)?)
            };
            floors.push(time(vec!["cat".into()], &before)?);
            befores.push(both(&before)?);
            afters.push(time(self.hook("guard"), &result)? + both(&after)?);
        }
        let totals = befores.iter().zip(&afters).map(|(before, after)| *before + *after).collect();
        let floor = median_milliseconds(floors);
        for (part, times) in [("2 hooks before", befores), ("3 after", afters), ("all 5", totals)] {
            let time = median_milliseconds(times);
            let ratio = time / floor;
            println!(
                "| one call, {setup}: {part} | {time:.2} ms | {floor:.2} ms | {ratio:.2}× | |"
            );
        }
        Ok(())
    }

    /// Ten keys for Hermes and ten for the project. Returns one of the project's.
    fn write_keys(&self) -> Result<String> {
        let key = |number: usize| digest(number.to_string());
        let keys = |from: usize| -> String {
            (from..from + 10).map(|n| format!("SERVICE{n}_API_KEY={}\n", key(n))).collect()
        };
        self.write(".hermes/.env", &keys(0))?;
        self.write("project/.env", &keys(10))?;
        Ok(key(10))
    }

    fn result(&self, output: &str, call: usize) -> Value {
        self.finished("transform_tool_result", output, call)
    }

    fn finished(&self, name: &str, output: &str, call: usize) -> Value {
        let result = json!({"output": output, "exit_code": 0}).to_string();
        let id = call.to_string();
        let extra =
            json!({"status": "ok", "result": result, "turn_id": "turn", "tool_call_id": id});
        self.event(name, "terminal", json!({"command": "git status"}), extra)
    }
}
