//! Whether the owner's notes can reach a turn.

use super::Check;
use crate::home::Home;
use crate::recall::Library;

const NAME: &str = "recall";

pub(super) fn checks(home: &Home) -> Vec<Check> {
    let edit = home.command("config edit recall");
    let library = match Library::of_owner(home) {
        Ok(Some(library)) => library,
        Ok(None) => return vec![Check::ok(NAME, "off, so no notes are added")],
        Err(error) => return vec![Check::fault(NAME, error, edit)],
    };
    let obstacle = library.obstacle().map(|(problem, fix)| Check::fault(NAME, problem, fix));
    let folders = library.missing_folders().into_iter().map(|it| Check::fault(NAME, it, &edit));
    let fix = format!("start it, or mend its address or `timeout_ms` with `{edit}`");
    let searches = library.try_other_searches().into_iter().map(|it| Check::fault(NAME, it, &fix));
    index(&library, home).unless(obstacle.into_iter().chain(folders).chain(searches))
}

/// The hook mends its index by itself, so nothing here is a fault.
fn index(library: &Library, home: &Home) -> Check {
    let command = home.command("recall --index");
    match library.census() {
        Ok(Some(census)) if census.skipped.is_empty() => Check::ok(NAME, census),
        Ok(Some(census)) => Check::note(NAME, census).fix(format!("`{command}` lists them")),
        Ok(None) => Check::note(NAME, "no note is indexed yet").fix(command),
        Err(error) => Check::note(NAME, error.context("the index cannot be read")).fix(command),
    }
}
