//! What happened when Hermes last ran, and what the wiring cannot cover.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::{Check, reinstall};
use crate::home::Home;
use crate::install::hermes::settings::Settings;
use crate::install::hermes::{Wiring, advice, wiring};
use crate::{audit, config, guard, sys};

const ALWAYS_OPEN: &str = "`hermes --safe-mode` runs without Herma";
const CANNOT_MASK: &str = "shell hooks cannot mask results, so a key in one reaches the model";
const SHELL_HOOK_HOLES: &str = "shell hooks do not run in the TUI or the desktop app, nor after a plugin \
    rescan; a call goes through if an argument holds a lone surrogate or an executable is missing; the \
    terminal's directory is inferred; attachments are not judged, and calls written as text are not rescued";

/// What the bridge writes when it first asks Hermes where the agent is.
#[derive(Deserialize)]
struct BridgeReport {
    /// The error behind each fact that it could not get from Hermes.
    missing: BTreeMap<String, String>,
}

pub(crate) fn checks(home: &Home, wiring: Option<Wiring>) -> Vec<Check> {
    let mut checks = vec![match last_real_call(home) {
        Some(time) => {
            Check::ok("last fired", format!("the guard last judged a real call at {time:.0}"))
        }
        None => Check::note("last fired", "the guard has not judged a real call yet")
            .fix("if Hermes has used a tool since the install, restart it"),
    }];
    match wiring {
        Some(Wiring::Bridge) => {
            checks.extend(internals(home));
            checks.push(match guard::masks_results(home) {
                true => Check::ok("masking", "credentials are masked in tool results"),
                false => {
                    Check::note("masking", "off, so a key in a tool's result reaches the model")
                        .fix(format!(
                            "remove `mask = false` with `{}`",
                            home.command("config edit guard")
                        ))
                }
            });
            checks.push(Check::note("holes", ALWAYS_OPEN));
        }
        Some(Wiring::ShellHooks) => {
            let fix = format!("`{}` switches to the bridge", reinstall(home, None));
            checks.push(Check::note("masking", CANNOT_MASK).fix(&fix));
            checks.extend(rivals(home).map(|detail| Check::fault("plugins", detail, &fix)));
            checks.push(Check::note("holes", SHELL_HOOK_HOLES).fix(fix));
            checks.extend(
                [ALWAYS_OPEN, advice::STORED_CONTEXT].map(|hole| Check::note("holes", hole)),
            );
        }
        None => {}
    }
    checks
}

/// Plugins answer before shell hooks, and the first answer wins.
fn rivals(home: &Home) -> Option<String> {
    let settings = Settings::load(home).ok()?;
    let may_approve = |name: &&str| {
        let code = sys::fs::entries(&home.profile.join("plugins").join(name)).into_iter();
        let code = code.filter(|path| path.extension().is_some_and(|ending| ending == "py"));
        let code: String =
            code.filter_map(|it| sys::fs::read_text(&it, config::MAX_BYTES).ok()?).collect();
        wiring::runs_plugin(&settings, name)
            && code.contains("pre_tool_call")
            && code.contains("approve")
    };
    let name = settings
        .list("plugins", "enabled")
        .iter()
        .filter_map(|it| it.as_str())
        .find(may_approve)?;
    Some(format!("the plugin {name} may answer `approve`, which hides a shell hook's block"))
}

/// An event piped in by hand has no session, and those of `hermes hooks test` have a made-up one.
fn last_real_call(home: &Home) -> Option<Timestamp> {
    audit::last_time(home, |line| {
        line.hook == guard::HOOK.name
            && line.host.is_empty()
            && !matches!(&*line.session, "" | "test-session")
    })
}

/// `None` until the bridge has run in this profile.
pub(crate) fn internals(home: &Home) -> Option<Check> {
    let bytes = sys::fs::read(&home.state().join("bridge.json"), config::MAX_BYTES).ok()??;
    let BridgeReport { missing } = serde_json::from_slice(&bytes).ok()?;
    if missing.is_empty() {
        return Some(Check::ok("internals", "the bridge can see where the terminal is"));
    }
    let causes: Vec<_> = missing.iter().map(|(fact, error)| format!("{fact} ({error})")).collect();
    let detail =
        format!("Hermes's internals have moved, so the bridge goes without {}", causes.join(", "));
    Some(Check::fault("internals", detail, "upgrade Herma, and restart Hermes"))
}
