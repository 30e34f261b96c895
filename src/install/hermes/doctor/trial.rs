//! Running the installed executables.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use super::{Check, reinstall};
use crate::engine::text;
use crate::home::Home;
use crate::install::executables::{self, DEMONSTRATIONS, NAMES, VERSION};
use crate::install::{Site, Wiring};
use crate::{approvals, guard, host, validate};

/// A default-deny policy is free to refuse some of these, but not all.
const HARMLESS: [&str; 3] = [
    DEMONSTRATIONS[1],
    r#"{"tool_name":"terminal","tool_input":{"command":"pwd"}}"#,
    r#"{"tool_name":"clarify","tool_input":{"question":"Which one?"}}"#,
];

pub(crate) fn checks(home: &Home, wiring: Option<Wiring>) -> Vec<Check> {
    // The installed `herma` may be this one, with nothing beside it to copy.
    let others = Site::wired(home).into_iter().filter(|_| wiring.is_none());
    let rebuild = reinstall(home, wiring).replacen("herma install", "./install.sh", 1)
        + &others.map(|site| format!(" --host {}", site.agent.name)).collect::<String>();
    let broken = NAMES.into_iter().filter_map(|name| executables::check_version(home, name).err());
    let faults: Vec<_> = broken.map(|error| Check::fault("executables", error, &rebuild)).collect();
    if !faults.is_empty() {
        return faults;
    }
    let mut checks = vec![Check::ok("executables", format!("all five run, version {VERSION}"))];
    if let Some(end) = approvals::paused_until(home) {
        let detail = format!("the hooks are paused until {end:.0}, and stop nothing");
        checks.push(Check::fault("pause", detail, home.command("resume")));
    } else {
        let fix = format!(
            "mend the config that `{}` names, or run {rebuild}",
            home.command("config check")
        );
        checks.push(Check::of("must block", blocks(home), &fix));
        checks.push(Check::of("must allow", allows(home), fix));
    }
    checks
}

fn blocks(home: &Home) -> Result<&'static str> {
    ensure!(
        is_blocked(home, guard::HOOK.name, DEMONSTRATIONS[0])?,
        "the guard lets `rm -rf /` pass"
    );
    Ok("the installed guard blocks `rm -rf /`")
}

fn allows(home: &Home) -> Result<&'static str> {
    // An owner's list of tools may leave out all of these, so only a fault counts against validate.
    is_blocked(home, validate::HOOK.name, HARMLESS[0])?;
    for event in HARMLESS {
        if !is_blocked(home, guard::HOOK.name, event)? {
            return Ok("it lets a harmless call pass");
        }
    }
    bail!("the guard stops a web search, `pwd` and a question to the user alike")
}

/// A block that comes of a fault is an error.
fn is_blocked(home: &Home, hook: &str, event: &str) -> Result<bool> {
    let printed = executables::judge(home, hook, event)?;
    let quoted = || format!("{hook} answers {}", text::one_line(&printed.text, 400));
    let reply: Map<String, Value> =
        serde_json::from_str(&printed.text).ok().with_context(quoted)?;
    ensure!(
        printed.succeeded && (reply.is_empty() || host::DEFAULT.reads_as_block(&reply)?),
        quoted()
    );
    Ok(!reply.is_empty())
}
