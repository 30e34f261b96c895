//! Times whole hook processes, interleaved with `cat` as the floor. `docs/benchmarks.md` has the method.
//!
//!     cargo run --example benchmark -- "$(./install.sh --build-only)" [--peer 'COMMAND']...
//!
//! The commands in the events are only judged, never run.

mod bench;
mod budget;
mod call;
mod growth;
mod hooks;
mod recall;
mod replay;
mod undo;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use bench::Bench;
use clap::Parser;

type Part = fn(&Bench) -> Result<()>;

const PARTS: [(&str, Part); 12] = [
    ("guard", |it| it.guard()),
    ("masking", |it| it.masking()),
    ("call", |it| it.whole_call()),
    ("validate", |it| it.validate()),
    ("perception", |it| it.perception()),
    ("recall", |it| it.recall()),
    ("growth", |it| it.growth()),
    ("budget", |it| it.budget()),
    ("replay", |it| it.replay()),
    ("saving", |it| it.saving()),
    ("net", |it| it.net()),
    ("month", |it| it.month()),
];

#[derive(Parser)]
struct Arguments {
    /// The folder that holds the executables
    folder: PathBuf,
    /// Another hook command, to time on the guard's three cases
    #[arg(long)]
    peer: Vec<String>,
    /// Run only these parts
    #[arg(long, value_parser = PARTS.map(|(name, _)| name))]
    only: Vec<String>,
    #[arg(long, default_value_t = 500)]
    runs: usize,
}

fn main() -> Result<()> {
    let mut arguments = Arguments::parse();
    // Fresh copies, because how a file was written decides how fast it starts.
    let installed = tempfile::tempdir()?;
    for name in ["herma", "guard", "validate", "perception-context", "recall"] {
        let built = arguments.folder.join(name);
        if built.exists() {
            fs::copy(built, installed.path().join(name))?;
        }
    }
    arguments.folder = installed.path().into();
    println!("| Case | Median | `cat` | Ratio | Peak memory |\n|---|---|---|---|---|");
    let is_wanted = |name| arguments.only.is_empty() || arguments.only.iter().any(|it| it == name);
    let mut parts = PARTS.into_iter().filter(|(name, _)| is_wanted(*name));
    parts.try_for_each(|(_, part)| part(&Bench::new(&arguments)?))
}
