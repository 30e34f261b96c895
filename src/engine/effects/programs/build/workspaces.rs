//! The packages of a JavaScript workspace that a filter picks.

use serde_json::Value as Json;

use super::packages::Package;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::effects::paths::{self, normalize};
use crate::engine::path::{ancestors, join};
use crate::engine::text::wildcard;
use crate::engine::value::marks::{Marked, MarkedText};

impl Lowering<'_> {
    pub(super) fn members(&mut self, cwd: &str, filters: &[&str]) -> Step<Vec<Package>> {
        let mut members = Vec::new();
        for root in ancestors(cwd).filter(|_| cwd.is_exact()) {
            let globs = self.member_globs(root)?;
            let patterns =
                globs.iter().map(|it| normalize(&join(root, &it.replace("**", "*").globbed())));
            let folders: Vec<_> =
                patterns.flat_map(|it| paths::matching(self.context.machine, &it)).collect();
            for folder in folders {
                let package = self.build_file(&folder, &["package.json"])?.and_then(Package::of);
                members.extend(package.filter(|it| filters.iter().any(|filter| picks(filter, it))));
            }
            if !globs.is_empty() {
                break;
            }
        }
        Ok(members)
    }

    /// Where the members lie, if `root` is the top of a workspace.
    fn member_globs(&mut self, root: &str) -> Step<Vec<MarkedText>> {
        if let Some(file) = self.build_file(root, &["pnpm-workspace.yaml"])? {
            let items = file.text.lines().filter_map(|line| line.trim().strip_prefix("- "));
            return Ok(items.map(|item| item.trim_matches([' ', '\'', '"']).into()).collect());
        }
        let package = self.build_file(root, &["package.json"])?.and_then(Package::of);
        let listed = package.as_ref().and_then(|package| package.json.get("workspaces"));
        let listed = listed.map(|it| it.get("packages").unwrap_or(it)).and_then(Json::as_array);
        Ok(listed.into_iter().flatten().filter_map(Json::as_str).map(Into::into).collect())
    }
}

/// By its name, with or without the scope, or by its folder. A filter that excludes may pick any.
fn picks(filter: &str, package: &Package) -> bool {
    let filter = filter.unglobbed();
    let filter = filter.trim_matches(['.', '^', '{', '}', '/']);
    let name = package.json.get("name").and_then(Json::as_str).unwrap_or_default();
    filter.starts_with(['!', '['])
        || wildcard(filter, name)
        || wildcard(filter, name.file_name())
        || wildcard(&format!("*/{filter}"), package.file.folder())
}
