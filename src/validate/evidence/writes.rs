//! Which reports a call would write, and with what.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::engine::effects::{Action, Effect, Location, Site, Verb, paths};
use crate::engine::path::{PathPattern, REMOTE_HOME, file_name};
use crate::engine::text::spelling;
use crate::engine::value::Value;
use crate::evidence::MAX_BYTES;
use crate::hook::Setup;
use crate::session::Tracker;
use crate::sys;

/// The text that each report would have, by its path. It is `None` if that cannot be known.
pub(crate) type Writes = BTreeMap<String, Option<String>>;

pub(crate) fn to_reports(tracker: &Tracker, setup: &Setup, reports: &[PathBuf]) -> Result<Writes> {
    let places = Places::new(tracker, reports);
    let Some(call) = &tracker.event.call else { return Ok(Writes::new()) };
    let lowered = tracker.lower(&setup.actions(call)?);
    let targets = lowered.effects.iter().filter_map(|effect| places.written_by(effect));
    let mut writes: Writes = targets.map(|location| (location.to_string(), None)).collect();
    if writes.is_empty() {
        return Ok(writes);
    }
    let edits = setup.host.edits(call).unwrap_or_default();
    let mut edited = Writes::new();
    for edit in edits {
        let lowered =
            tracker.lower(&[Action::File { verb: Verb::Edit, path: Value::literal(edit.path) }]);
        for location in lowered.effects.iter().filter_map(|effect| places.written_by(effect)) {
            let old = match location.local_path() {
                _ if !edit.needs_old_text() => Some(String::new()),
                Some(path) => sys::fs::read_text(&spelling::path(path), MAX_BYTES)?,
                None => None,
            };
            // A patch that names a file twice may stop in between.
            let new = old.and_then(|old| edit.apply(old));
            edited.entry(location.to_string()).and_modify(|text| *text = None).or_insert(new);
        }
    }
    writes.extend(edited);
    Ok(writes)
}

/// A link, a download and an unpacked archive bring text with them. A new folder does not.
fn creates_content(effect: &Effect) -> bool {
    let Some(at) = effect.location().filter(|_| effect.verb == Verb::Create) else { return false };
    match effect.program().as_deref() {
        Some("mkdir" | "install" | "touch" | "mktemp") => false,
        Some("ln" | "cp" | "mv" | "rsync" | "wget" | "curl" | "git") => true,
        // Code makes files and folders alike, and only the name tells them apart.
        _ => at.tree || Path::new(&at.path.to_string()).extension().is_some(),
    }
}

/// The report paths, both as they are spelt and with links followed.
struct Places<'a> {
    paths: Vec<String>,
    user: &'a str,
}

impl<'a> Places<'a> {
    fn new(tracker: &'a Tracker, reports: &[PathBuf]) -> Self {
        let forms = |path: &PathBuf| {
            let path = spelling::spell_path(path);
            [paths::normalize(&path), paths::real(&tracker.machine, &path)]
        };
        Self { paths: reports.iter().flat_map(forms).collect(), user: &tracker.start.user_home }
    }

    fn written_by<'e>(&self, effect: &'e Effect) -> Option<&'e Location> {
        // A program that we know nothing of may write to any path that it is given.
        let may_write =
            effect.verb.writes() || effect.verb == Verb::Mention || creates_content(effect);
        let location = effect.location().filter(|_| may_write)?;
        let is_tree = location.tree && effect.verb.writes();
        let is_report = |path: &PathPattern| match location.site {
            Site::Local => self.includes(path, is_tree),
            // A container's terminal usually has the folder mounted under the same name.
            Site::Backend(_) => {
                self.includes(path.moved(REMOTE_HOME, self.user).as_ref().unwrap_or(path), is_tree)
            }
            Site::Remote(_) | Site::Throwaway(_) => false,
        };
        [&location.path, &location.spelt].into_iter().any(is_report).then_some(location)
    }

    fn includes(&self, pattern: &PathPattern, is_tree: bool) -> bool {
        self.paths.iter().any(|place| match pattern.after_unknown_start() {
            Some(rest) => rest.has_name(file_name(place)),
            None => pattern.may_lie_in(place) || (is_tree && pattern.reach(place).above),
        })
    }
}
