//! What the owner should know about a profile, though installing there succeeds.

use anyhow::Result;

use super::settings::Settings;
use super::wiring::{Wiring, runs_plugin};
use crate::config::ConfigFile;
use crate::home::Home;
use crate::{guard, perception, validate};

pub const SECOND_BLOCK: &str = "the `humon-context` plugin is enabled, and would inject a second block beside perception-context's";
pub const DISABLE_HUMON: &str = "hermes plugins disable humon-context";
pub const STORED_CONTEXT: &str = "with shell hooks, Hermes stores the block that perception-context adds in \
     state.db, and sends it to the model again on later turns; the bridge stores nothing";

type CheckConfig = fn(&str, &std::path::Path, &Home) -> Result<()>;

pub const CONFIGS: [(&str, CheckConfig); 3] = [
    (guard::HOOK.name, guard::check_config),
    (validate::HOOK.name, validate::check_config),
    (perception::HOOK.name, perception::check_config),
];

pub fn warnings(home: &Home, wiring: Wiring) -> Vec<String> {
    let mut warnings = Vec::new();
    if Settings::load(home).is_ok_and(|settings| runs_humon_plugin(&settings)) {
        warnings.push(format!("{SECOND_BLOCK}; run `{DISABLE_HUMON}`"));
    }
    if wiring == Wiring::ShellHooks {
        warnings.push(STORED_CONTEXT.into());
    }
    let broken =
        CONFIGS.into_iter().filter_map(|(hook, check)| check_config(home, hook, check).err());
    warnings.extend(broken.map(|error| format!("{error:#}")));
    warnings
}

pub fn runs_humon_plugin(settings: &Settings) -> bool {
    runs_plugin(settings, "humon-context")
}

/// A hook without a config passes.
pub fn check_config(home: &Home, hook: &str, check: CheckConfig) -> Result<()> {
    let file = ConfigFile::optional(home.config(hook));
    file.read()?.map_or(Ok(()), |text| check(&text, &file.path, home))
}
