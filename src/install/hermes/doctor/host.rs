//! Hermes itself, and its settings that go round every hook.

use std::path::PathBuf;
use std::{env, fs};

use super::Check;
use crate::engine::secrets::dotenv;
use crate::home::Home;
use crate::install::hermes::Wiring;
use crate::install::hermes::settings::Settings;
use crate::install::link::find_program;
use crate::sys::fs::entries;
use crate::{config, sys};

pub(crate) const SAFE_MODE: &str = "HERMES_SAFE_MODE";
const SHARED: &str = "multiplex_profiles";
const SHARED_VARIABLE: &str = "GATEWAY_MULTIPLEX_PROFILES";
const TESTED_VERSION: &str = "0.19.0";

pub(crate) fn checks(home: &Home) -> Vec<Check> {
    let mut checks = vec![version(), safe_mode(home)];
    let settings = Settings::load(home).ok();
    for key in ["api_mode", "openai_runtime"] {
        let mode = settings.as_ref().and_then(|settings| settings.get("model", key));
        if mode.is_some_and(|mode| mode == "codex_app_server") {
            let detail = format!("model.{key} is codex_app_server, whose tool calls reach no hook");
            checks.push(Check::fault(
                "tool loop",
                detail,
                format!("remove model.{key} from config.yaml"),
            ));
        }
    }
    checks.extend(shared_gateway(home));
    checks
}

/// A gateway that serves every profile loads the plugins and hooks of the default one alone.
fn shared_gateway(home: &Home) -> Option<Check> {
    let root = Some(home.root()).filter(|root| root != home)?;
    let in_settings = || {
        let settings = Settings::load(&root).ok()?;
        let value = settings.top(SHARED).or_else(|| settings.get("gateway", SHARED))?;
        Some(value.as_str().map_or_else(|| value.to_string(), Into::into))
    };
    let overridden = variable(&root, SHARED_VARIABLE).map(|(value, _)| value);
    overridden.filter(|value| !value.is_empty()).or_else(in_settings).filter(|it| is_on(it))?;
    Some(match Wiring::of(&root) {
        Some(Wiring::Bridge) => {
            Check::ok("gateway", "the default profile's bridge serves this one too")
        }
        _ => Check::fault(
            "gateway",
            "one gateway serves all profiles, and without the bridge in the default profile it ignores this policy",
            root.command("install"),
        ),
    })
}

/// `$HERMES_BIN`, or else `hermes` on the search path.
pub(crate) fn executable() -> Option<PathBuf> {
    find_program(env::var_os("HERMES_BIN").unwrap_or("hermes".into()))
}

/// Whether `hermes profile use` has made this the profile that a plain `hermes` starts.
pub(crate) fn is_active(home: &Home) -> bool {
    let active = sys::fs::read_text(&home.root().profile.join("active_profile"), config::MAX_BYTES);
    active.ok().flatten().is_some_and(|name| name.trim() == home.profile_name())
}

/// What would make Hermes start in safe mode, if anything does.
pub(crate) fn safe_mode_source(home: &Home) -> Option<String> {
    variable(home, SAFE_MODE).and_then(|(value, source)| is_on(&value).then_some(source))
}

/// A variable as Hermes would see it, and where it is set. The profile's `.env` overrides the environment.
fn variable(home: &Home, name: &str) -> Option<(String, String)> {
    let path = home.profile.join(".env");
    let saved = sys::fs::read(&path, config::MAX_BYTES).ok().flatten().unwrap_or_default();
    match dotenv::value(&saved, name) {
        Some(value) => Some((value, path.display().to_string())),
        None => Some((env::var(name).ok()?, "the environment".into())),
    }
}

fn is_on(value: &str) -> bool {
    matches!(value.trim().to_lowercase().as_str(), "1" | "true" | "yes" | "on")
}

fn safe_mode(home: &Home) -> Check {
    match safe_mode_source(home) {
        Some(source) => {
            let detail = "Hermes starts in safe mode, which loads no hook and no plugin";
            Check::fault("safe mode", detail, format!("remove {SAFE_MODE} from {source}"))
        }
        None => Check::ok("safe mode", "off"),
    }
}

/// Reads the package's metadata, because `hermes --version` asks the network for updates.
fn version() -> Check {
    let Some(hermes) = executable() else {
        return Check::note("hermes", "not found").fix("install Hermes, or name it in HERMES_BIN");
    };
    let environment =
        fs::canonicalize(&hermes).ok().and_then(|path| Some(path.parent()?.parent()?.join("lib")));
    let pythons = environment.iter().flat_map(|lib| entries(lib));
    let version =
        pythons.flat_map(|python| entries(&python.join("site-packages"))).find_map(|path| {
            let name = path.file_name()?.to_str()?;
            Some(name.strip_prefix("hermes_agent-")?.strip_suffix(".dist-info")?.to_owned())
        });
    let path = hermes.display();
    match version.as_deref().unwrap_or("unknown") {
        TESTED_VERSION => Check::ok("hermes", format!("{path}, version {TESTED_VERSION}")),
        other => {
            let detail = format!("{path}, version {other}; Herma is tested with {TESTED_VERSION}");
            Check::note("hermes", detail).fix("`herma doctor --live` tries this one")
        }
    }
}
