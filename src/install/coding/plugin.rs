//! OpenCode's plugin, carried inside `herma` so that installing needs no source tree.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Site, hooks, settings};
use crate::home::Home;
use crate::install::changes::Changes;

const SOURCE: &str = include_str!("../../../hooks/opencode/herma.js");
const OPENING: &str = "// Herma's plugin";

pub(super) fn source(site: &Site, home: &Home) -> Result<String> {
    let wiring = json!({
        "bin": hooks::text(&home.bin())?,
        "variables": BTreeMap::from_iter(site.variables(home)?),
        "events": BTreeMap::from_iter(site.events().map(|wired| (wired.event, wired.hooks))),
    });
    Ok(SOURCE.replacen("WIRING = {}", &format!("WIRING = {wiring:#}"), 1))
}

pub(super) fn rewire(
    site: &Site,
    changes: &mut Changes,
    home: &Home,
    is_wanted: bool,
) -> Result<()> {
    let file = site.file();
    let is_ours =
        settings::read(&file)?.is_none_or(|text| text.is_empty() || text.contains(OPENING));
    if is_wanted {
        ensure!(is_ours, "{} is not Herma's plugin; rename it, and install again", file.display());
        return changes.write(file, source(site, home)?, 0o644);
    }
    if is_ours && file.exists() {
        file.ancestors().skip(1).take(2).for_each(|folder| changes.prune(folder.into()));
        changes.remove(file)?;
    }
    Ok(())
}
