//! What the owner should know about a profile, though installing there succeeds.

use super::settings::Settings;
use super::wiring::{Wiring, runs_plugin};
use crate::config::Kind;
use crate::home::Home;

pub const SECOND_BLOCK: &str = "the `humon-context` plugin is enabled, and would inject a second block beside perception-context's";
pub const DISABLE_HUMON: &str = "hermes plugins disable humon-context";
pub const STORED_CONTEXT: &str = "with shell hooks, Hermes stores the block that perception-context adds in \
     state.db, and sends it to the model again on later turns; the bridge stores nothing";

pub fn warnings(home: &Home, wiring: Wiring) -> Vec<String> {
    let mut warnings = Vec::new();
    if Settings::load(home).is_ok_and(|settings| runs_humon_plugin(&settings)) {
        warnings.push(format!("{SECOND_BLOCK}; run `{DISABLE_HUMON}`"));
    }
    if wiring == Wiring::ShellHooks {
        warnings.push(STORED_CONTEXT.into());
    }
    warnings.extend(Kind::broken(home).map(|(_, error)| format!("{error:#}")));
    warnings
}

pub fn runs_humon_plugin(settings: &Settings) -> bool {
    runs_plugin(settings, "humon-context")
}
