//! Compares the parser with `bash -O extglob -n` on files of `{"command": …}` lines.
//!
//!     cargo run --example bash_agreement -- CASES.jsonl...
//!
//! `-n` only reads: no command is run.

use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::Result;

#[derive(serde::Deserialize)]
struct Case {
    command: String,
}

fn main() -> Result<()> {
    for path in env::args().skip(1) {
        let (mut agreed, mut total) = (0, 0);
        for line in fs::read_to_string(&path)?.lines() {
            let Case { command } = serde_json::from_str(line)?;
            let mut bash = Command::new("bash");
            bash.args(["-O", "extglob", "-n", "-c", "--", &command]).stdin(Stdio::null());
            let output = bash.output()?;
            // Bash reports an error inside `[[ ]]` without failing.
            let valid = output.status.success()
                && !String::from_utf8_lossy(&output.stderr).contains("conditional");
            let parsed = herma::engine::shell::parse(&command);
            total += 1;
            if valid == parsed.is_ok() {
                agreed += 1;
            } else {
                println!(
                    "{command:?}: {}",
                    parsed.map_or_else(|error| error.message, |_| "bash rejects it".into())
                );
            }
        }
        println!("{path}: {agreed} of {total} agree");
    }
    Ok(())
}
