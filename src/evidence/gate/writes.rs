//! Which reports a call would write, and with what.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::effects::pattern::{ancestors, components, reach};
use crate::effects::value::{Marked, is_unknown, unmarked};
use crate::effects::{Action, Effect, Location, Observer, REMOTE_HOME, Site, Verb, paths};
use crate::evidence::MAX_BYTES;
use crate::host::edit;
use crate::store::files;

/// The text that each report would have, by its path. It is `None` if that cannot be known.
pub type Writes = BTreeMap<String, Option<String>>;

pub fn to_reports(observer: &Observer, reports: &[PathBuf]) -> Result<Writes> {
    let places = Places::new(observer, reports);
    let lowered = observer.lower_call()?;
    let targets = lowered.effects.iter().filter_map(|effect| places.written_by(effect));
    let mut writes: Writes = targets.map(|location| (location.to_string(), None)).collect();
    if writes.is_empty() {
        return Ok(writes);
    }
    let edits = observer.event.call.as_ref().and_then(edit::of).unwrap_or_default();
    let mut edited = Writes::new();
    for edit in edits {
        let lowered =
            observer.lower(&[Action::File { verb: Verb::Edit, path: unmarked(edit.path).into() }]);
        for location in lowered.effects.iter().filter_map(|effect| places.written_by(effect)) {
            let old = match location.local_path() {
                _ if !edit.needs_old_text() => Some(String::new()),
                Some(path) => files::read_text(Path::new(path), MAX_BYTES)?,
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
    match effect.command.first().map(|program| program.file_name()) {
        Some("mkdir" | "install" | "touch" | "mktemp") => false,
        Some("ln" | "cp" | "mv" | "rsync" | "wget" | "curl" | "git") => true,
        // Code makes files and folders alike, and only the name tells them apart.
        _ => at.tree || Path::new(&at.path).extension().is_some(),
    }
}

/// The report paths, both as they are spelt and with links followed.
struct Places<'a> {
    paths: Vec<String>,
    user: &'a str,
}

impl<'a> Places<'a> {
    fn new(observer: &'a Observer, reports: &[PathBuf]) -> Self {
        let forms = |path: &PathBuf| {
            let path = path.to_string_lossy();
            [paths::normalize(&path), paths::real(observer.machine, &path)]
        };
        Self { paths: reports.iter().flat_map(forms).collect(), user: &observer.user }
    }

    fn written_by<'e>(&self, effect: &'e Effect) -> Option<&'e Location> {
        // A program that we know nothing of may write to any path that it is given.
        let may_write =
            effect.verb.writes() || effect.verb == Verb::Mention || creates_content(effect);
        let location = effect.location().filter(|_| may_write)?;
        let is_tree = location.tree && effect.verb.writes();
        let is_report = |path: &String| match location.site {
            Site::Local => self.includes(path, is_tree),
            // A container's terminal usually has the folder mounted under the same name.
            Site::Backend(_) => self.includes(&path.replacen(REMOTE_HOME, self.user, 1), is_tree),
            Site::Remote(_) | Site::Throwaway(_) => false,
        };
        [&location.path, &location.spelt].into_iter().any(is_report).then_some(location)
    }

    fn includes(&self, pattern: &str, is_tree: bool) -> bool {
        self.paths.iter().any(|place| {
            if pattern.starts_with(is_unknown) {
                return components(pattern).any(|name| name == place.file_name());
            }
            ancestors(pattern).any(|folder| reach(folder, place).itself)
                || (is_tree && reach(pattern, place).above)
        })
    }
}
