//! Whether undo can save the owner's work.

use super::Check;
use crate::guard::{Guard, HOOK};
use crate::home::Home;
use crate::undo::UndoStore;

pub(super) fn check(home: &Home) -> Check {
    let settings = Guard::load_or_standard(&HOOK.setup(home)).policy.undo;
    if !settings.enabled {
        return Check::note("undo", "it is switched off, so uncommitted work is not saved");
    }
    let describe = |bytes: u64| {
        format!("its store holds {} of {} MiB", bytes >> 20, settings.max_total.0 >> 20)
    };
    let fix = "make room on that disk, and let your user write there";
    Check::of("undo", UndoStore::new(home).check().map(describe), fix)
}
