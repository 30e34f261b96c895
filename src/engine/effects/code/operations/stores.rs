//! Databases, cloud resources and credential stores.

use super::Call;
use crate::engine::effects::code::object::Object;
use crate::engine::effects::code::walk::Walk;
use crate::engine::effects::effect::Target;
use crate::engine::effects::flow::Origin;
use crate::engine::effects::lowering::Step;
use crate::engine::effects::spec::FormEffect;
use crate::engine::packs::Hazard;
use crate::engine::value::marks::UNKNOWN;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Store {
    /// Opens a database file, which may be a throwaway one.
    Open,
    Sql,
    Redis,
    Destroy,
    /// Destroys, unless it is given a filter.
    DestroyAll,
    /// A JavaScript ORM's `sync`, which drops every table first if it is forced.
    Sync,
    DestroyCloud,
    /// Changes the host's own settings.
    Settings,
    Credential,
}

/// Stands for the library of a database that lives in memory or in the temp folder.
const SCRATCH: &str = "(scratch)";

impl Walk<'_, '_> {
    pub(super) fn on_store(&mut self, operation: Store, call: &Call) -> Step<Object> {
        let mut library = call.library.clone();
        let first = self.text_at(call, 0);
        match operation {
            _ if library.as_ref() == SCRATCH => {}
            Store::Open => {
                let path = first.trim_start_matches("sqlite://");
                self.lowering.mention(&[path.into()], &self.state.cwd)?;
                let is_temp = path.trim_start_matches('/').starts_with("tmp/");
                if call.all().next().is_none()
                    || path.is_empty()
                    || path.contains(":memory:")
                    || is_temp
                {
                    library = SCRATCH.into();
                }
            }
            Store::Sql => {
                let statement =
                    call.argument(0, "sql query statement").map(|it| self.heap.text(it));
                // A fetched value in a statement is data.
                let is_fetched = |origin: &Origin| matches!(origin, Origin::Fetched(_));
                let statement = self.without(&statement.unwrap_or_default(), is_fetched, UNKNOWN);
                self.lowering.database(&FormEffect::Sql, &[statement], &self.state)?;
            }
            Store::Redis => self.lowering.database(&FormEffect::Redis, &[first], &self.state)?,
            Store::DestroyAll
                if call.all().any(|it| self.heap.map_of(it).is_none_or(|map| !map.is_empty())) => {}
            Store::Sync if !self.is_forced_sync(call) => {}
            Store::Destroy | Store::DestroyAll | Store::Sync => {
                self.lowering.report(Hazard::DESTROY_DATABASE, call.label())
            }
            Store::Settings => self.lowering.report(Hazard::DISARM_GUARD, call.label()),
            Store::DestroyCloud if self.is_on(call, "DryRun dry_run") => {}
            Store::DestroyCloud => self.lowering.report(Hazard::DESTROY_CLOUD, call.label()),
            Store::Credential => {
                let token = Target::token(&format!("{} {first}", call.name));
                return Ok(self.lowering.mark(Origin::Content(token))?.into());
            }
        }
        Ok(Object::Library(library, call.label().into()))
    }

    /// Libraries for files have a `sync` too, which takes a path before its options.
    fn is_forced_sync(&self, call: &Call) -> bool {
        self.language.is_javascript() && call.all().count() == 1 && self.is_on(call, "force")
    }
}
