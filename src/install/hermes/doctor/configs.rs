//! The owner's configs: valid, private, and doing what they claim.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Check, Status};
use crate::engine::text;
use crate::home::Home;
use crate::install::hermes::{bridge, consent, settings};
use crate::perception::{self, Health};
use crate::registry::ConfigKind;
use crate::sys::fs::entries;
use crate::{guard, validate};

pub(crate) fn checks(home: &Home) -> Vec<Check> {
    let edit = |name| home.command(&format!("config edit {name}"));
    let broken = ConfigKind::broken(home)
        .map(|(kind, error)| Check::fault("configs", error, edit(kind.name)));
    let mut checks = Check::ok("configs", "every config that exists is valid").unless(broken);
    if checks.iter().all(|check| check.status == Status::Ok) {
        let fix = edit(guard::HOOK.name);
        checks.push(Check::of("examples", examples(home), &fix));
        if guard::is_in_shadow_mode(home) {
            let detail = "the guard is in shadow mode, so what needs approval runs unasked";
            checks.push(Check::note("mode", detail).fix(format!("remove `mode` with `{fix}`")));
        }
        let fix = format!("add it to `protected` with `{fix}`");
        checks.extend(evidence(home).transpose().map(|result| Check::of("evidence", result, fix)));
        checks.extend(workflows(home));
    }
    checks.extend(modes(home));
    checks.push(match perception::health(home) {
        Health::NotConfigured => Check::ok("perception", "not configured, so nothing is added"),
        Health::Disabled => Check::ok("perception", "disabled"),
        Health::Working(detail) => Check::ok("perception", detail),
        Health::Fault { problem, fix } => Check::fault("perception", problem, fix),
    });
    checks
}

fn examples(home: &Home) -> Result<String> {
    let report = guard::examples::run(home)?;
    ensure!(report.failures.is_empty(), report.failures.join(" "));
    Ok(format!("{} in the policy, none judged wrongly", report.passed))
}

/// Evidence that the agent can write proves nothing. `None` if no report is checked.
fn evidence(home: &Home) -> Result<Option<&'static str>> {
    let Some(settings) = validate::evidence_settings(home)? else { return Ok(None) };
    let [facts, runs, fetched] = settings.sources(home);
    for path in [facts, runs.join("run.json"), fetched.join("session.json")] {
        ensure!(!guard::may_write(home, &path)?, "the agent may write {}", path.display());
    }
    Ok(Some("the agent cannot write its sources"))
}

/// What would wait in the current folder. Nothing, where `validate` has no config.
fn workflows(home: &Home) -> Option<Check> {
    let folder = env::current_dir().ok().filter(|_| home.config(validate::HOOK.name).exists())?;
    let applying = validate::outlook::in_folder(home, &folder).ok()?;
    let listed: Vec<_> = applying.iter().map(ToString::to_string).collect();
    let listed = if listed.is_empty() { "none applies".into() } else { listed.join("; ") };
    Some(Check::ok("workflows", format!("in {}, {listed}", folder.display())))
}

/// Whoever can write these files decides what the guard does.
fn modes(home: &Home) -> Vec<Check> {
    let folders = [home.data.clone(), home.bin(), bridge::folder(home)];
    let inside = folders.iter().flat_map(|folder| entries(folder));
    let others =
        [home.data.clone(), bridge::folder(home), settings::path(home), consent::path(home)];
    let writable = inside.chain(others).filter(|path| has_mode(path, 0o002)).map(|path| {
        Check::fault("modes", format!("anyone can write {}", path.display()), chmod("go-w", path))
    });
    let state = home.state();
    let readable = has_mode(&state, 0o077).then(|| {
        let detail = format!("{} holds grants and the log, and is not private", state.display());
        Check::fault("modes", detail, chmod("700", state.clone()))
    });
    let stuck = (state.exists() && tempfile::tempfile_in(&state).is_err()).then(|| {
        let detail = format!("nothing can be saved in {}", state.display());
        Check::fault("modes", detail, "make it a folder that you own, on a disk with room")
    });
    Check::ok("modes", "nobody else can change Herma's files")
        .unless(writable.chain(readable).chain(stuck))
}

fn has_mode(path: &Path, bits: u32) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & bits != 0)
}

fn chmod(mode: &str, path: PathBuf) -> String {
    format!("chmod {mode} {}", text::quoted(&path.to_string_lossy()))
}
