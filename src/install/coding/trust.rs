//! Codex's review of hooks. That is the owner's to give, so this only reads its record.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::hooks::is_ours;
use super::{Site, settings};
use crate::{config, sys};

pub(super) const HOW: &str =
    "start `codex`, and trust Herma's hooks in the review that it opens (or with `/hooks`)";

/// Fails unless each of Herma's entries in `hooks` is trusted as it now stands.
pub(super) fn check(site: &Site, hooks: &Value) -> Result<&'static str> {
    let path = site.folder.join("config.toml");
    let text = sys::fs::read_text(&path, config::MAX_BYTES)?.unwrap_or_default();
    let config: Value =
        toml::from_str(&text).with_context(|| format!("{} is not TOML", path.display()))?;
    let files = [site.file(), site.folder.canonicalize()?.join("hooks.json")];
    let (mut all, mut skipped) = (0, 0);
    for event in site.events().map(|wired| wired.event) {
        let name = snake_case(event);
        for (group, listed) in settings::listed(hooks, event).iter().enumerate() {
            let entries = listed.get("hooks").and_then(Value::as_array).into_iter().flatten();
            for (index, entry) in entries.enumerate().filter(|(_, entry)| is_ours(entry)) {
                let state = files.iter().find_map(|file| {
                    let key = format!("{}:{name}:{group}:{index}", file.display());
                    config.pointer("/hooks/state")?.get(key)
                });
                let runs = state.is_some_and(|state| {
                    state.get("trusted_hash") == Some(&hash(&name, entry).into())
                        && state.get("enabled") != Some(&false.into())
                });
                all += 1;
                skipped += usize::from(!runs);
            }
        }
    }
    ensure!(
        skipped == 0,
        "{skipped} of Herma's {all} hooks are untrusted or disabled, and Codex skips those silently"
    );
    Ok("you have trusted the hooks in Codex")
}

fn hash(event: &str, entry: &Value) -> String {
    let mut entry = entry.as_object().cloned().unwrap_or_default();
    entry.insert("async".into(), false.into());
    let mut identity = json!({"event_name": event, "hooks": [entry]});
    identity.sort_all_objects();
    let digest = Sha256::digest(identity.to_string());
    digest.iter().fold("sha256:".into(), |text, byte| format!("{text}{byte:02x}"))
}

fn snake_case(name: &str) -> String {
    let spelt = name.chars().flat_map(|c| [c.is_uppercase().then_some('_'), Some(c)]).flatten();
    String::from_iter(spelt).trim_start_matches('_').to_lowercase()
}
