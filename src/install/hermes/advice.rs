//! What the owner should know about a profile, though installing there succeeds.

use super::settings::Settings;
use super::wiring::{Wiring, runs_plugin};
use crate::home::Home;
use crate::registry::ConfigKind;

pub(crate) const RESTART: &str = "Restart Hermes and its gateway if they are running";
pub(crate) const SECOND_BLOCK: &str = "the `humon-context` plugin is enabled, and would inject a second block beside perception-context's";
pub(crate) const DISABLE_HUMON: &str = "hermes plugins disable humon-context";
pub(crate) const STORED_CONTEXT: &str = "with shell hooks, Hermes stores what perception-context and recall add in \
     state.db, and sends it to the model again on later turns; the bridge stores nothing";

pub(crate) fn warnings(home: &Home, wiring: Wiring) -> Vec<String> {
    let mut warnings = Vec::new();
    if Settings::load(home).is_ok_and(|settings| runs_humon_plugin(&settings)) {
        warnings.push(format!("{SECOND_BLOCK}; run `{DISABLE_HUMON}`"));
    }
    if wiring == Wiring::ShellHooks {
        warnings.push(STORED_CONTEXT.into());
    }
    warnings.extend(ConfigKind::broken(home).map(|(_, error)| format!("{error:#}")));
    if !home.profile.exists() {
        let folder = home.profile.display();
        warnings.push(format!("{folder} is new: Hermes has not been set up there yet"));
    }
    warnings
}

pub(crate) fn runs_humon_plugin(settings: &Settings) -> bool {
    runs_plugin(settings, "humon-context")
}
