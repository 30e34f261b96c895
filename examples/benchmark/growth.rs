//! How time and memory grow with the input.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::bench::{Bench, turn};

impl Bench<'_> {
    pub(crate) fn growth(&self) -> Result<()> {
        self.enable_perception()?;
        self.send("guard", &self.terminal("git status"))?;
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
}
