//! `kubectl delete`: whether all that it names comes back by itself.

use super::Call;
use super::subcommands::is_one_of;
use crate::engine::effects::lowering::{Lowering, Step};
use crate::engine::packs::Hazard;

/// A controller makes these again.
const REMADE: &str =
    "po pod pods job jobs rs replicaset replicasets ev event events lease leases csr";

impl Lowering<'_> {
    pub(super) fn kubectl_delete(&mut self, call: Call) -> Step {
        let parsed = call.parse();
        let operands = parsed.texts();
        let ["delete", objects @ ..] = operands.as_slice() else { return Ok(()) };
        // It takes `KIND,KIND NAME…` or `KIND/NAME…`.
        let mut kinds = (objects.iter().enumerate())
            .filter(|(at, object)| *at == 0 || object.contains('/'))
            .flat_map(|(_, object)| object.split(','))
            .map(|object| object.split(['/', '.']).next().unwrap_or(object));
        let comes_back = !objects.is_empty()
            && kinds.all(|kind| is_one_of(REMADE, kind))
            && !parsed.has("-f --filename -k --kustomize --raw");
        match comes_back || call.is_harmless(&parsed) {
            true => Ok(()),
            false => self.report_command(Hazard::DESTROY_CLUSTER, &call.line(), call.state),
        }
    }
}
