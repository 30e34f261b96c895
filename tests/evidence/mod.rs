//! The evidence check, through `herma evidence` and `validate`.

mod command;
mod form;
mod gate;
mod grammar;
mod property;
mod samples;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::Sandbox;

/// What every search result says.
const SNIPPET: &str = "Idles at 15 MB to 20 MB. 128K context. From 4,500 stars to 58,213 stars.";

fn sample(name: &str) -> String {
    let path: PathBuf =
        [env!("CARGO_MANIFEST_DIR"), "tests/evidence/samples", name].iter().collect();
    path.to_str().unwrap().into()
}

/// What `herma evidence --json` says of `report`, given the sample facts and runs.
fn judge(sandbox: &Sandbox, report: impl AsRef<[u8]>) -> Value {
    sandbox.write("project/report.md", report);
    let (facts, runs) = (sample("facts.md"), sample("runs"));
    let arguments =
        ["evidence", "report.md", "--facts", &facts, "--runs", &runs, "--session", "s1", "--json"];
    let output = sandbox.command("herma").args(arguments).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn reasons(outcome: &Value) -> Vec<&str> {
    let withheld = outcome["withheld"].as_array().unwrap().iter();
    withheld
        .flat_map(|section| section["reasons"].as_array().unwrap())
        .map(|reason| reason.as_str().unwrap())
        .collect()
}

/// Tells `validate` that a search in the session `s1` returned these URLs.
fn search(sandbox: &Sandbox, urls: &[&str]) {
    let results: Vec<_> =
        urls.iter().map(|url| json!({"description": SNIPPET, "url": url})).collect();
    let call = sandbox.before("web_search", json!({"query": "q"}));
    sandbox.send(
        "validate",
        &crate::support::after(&call, "ok", json!({"success": true, "data": {"web": results}})),
    );
}
