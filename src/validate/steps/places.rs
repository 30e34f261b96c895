//! Which repository a directory belongs to, and whether a workflow applies there.

use std::path::{Path, PathBuf};

use crate::sys;
use crate::validate::config::{Marker, Scope, Step, Workflow};

const MAX_MARKER_BYTES: u64 = 4 << 20;
/// How many folders of one level are searched for a project.
const MAX_FOLDERS: usize = 256;
/// A project in one of these is someone else's, or only shown.
const NOT_OWN: &str = "node_modules vendor third_party target build dist venv env doc docs example \
                       examples test tests fixtures testdata templates";

/// Where the steps taken in `directory` are tracked, or `None` if it is out of `scope`.
///
/// That is the git work tree, else the folder of the scope's file, else the empty path.
pub(crate) fn place(scope: Option<&Scope>, directory: &Path) -> Option<PathBuf> {
    let repository = repository(directory);
    let Some(scope) = scope else { return Some(repository.unwrap_or(Path::new("")).into()) };
    let project = project(scope, directory).or_else(|| nested(scope, directory))?;
    Some(repository.map_or(project, Into::into))
}

/// Like [`place`], but a search or a fetch has no directory unless a scope ties it to one.
pub(crate) fn step_place(step: &Step, scope: Option<&Scope>, directory: &Path) -> Option<PathBuf> {
    if scope.is_none() && !step.has_command() {
        Some(PathBuf::new())
    } else {
        place(scope, directory)
    }
}

/// The nearest folder of `scope` that holds `directory`.
pub(super) fn project(scope: &Scope, directory: &Path) -> Option<PathBuf> {
    let repository = repository(directory);
    let mut folders =
        directory.ancestors().take_while(|it| repository.is_none_or(|top| it.starts_with(top)));
    folders.find(|folder| scope.markers.iter().any(|it| is_marked(folder, it))).map(Into::into)
}

/// A folder of `scope` elsewhere in the repository: a push from anywhere in it sends that too.
pub(super) fn nested(scope: &Scope, directory: &Path) -> Option<PathBuf> {
    let mut level = vec![repository(directory)?.to_owned()];
    for depth in 1..=scope.markers.iter().map(|marker| marker.depth).max()? {
        let children = level.iter().flat_map(|folder| sys::fs::entries(folder));
        level = children.filter(|path| may_be_project(path)).take(MAX_FOLDERS).collect();
        let markers = || scope.markers.iter().filter(|marker| marker.depth >= depth);
        if let Some(found) = level.iter().find(|folder| markers().any(|it| is_marked(folder, it))) {
            return Some(found.clone());
        }
    }
    None
}

impl Workflow {
    pub(crate) fn applies_in(&self, directory: &Path) -> bool {
        place(self.when.as_ref(), directory).is_some()
    }
}

fn repository(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|folder| folder.join(".git").exists())
}

fn may_be_project(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.')
        && !NOT_OWN.split(' ').any(|other| other == name)
        && path.symlink_metadata().is_ok_and(|it| it.is_dir())
        && !path.join(".git").exists()
}

fn is_marked(folder: &Path, marker: &Marker) -> bool {
    let fits = |text: String| {
        marker.contains.as_ref().is_none_or(|wanted| text.contains(wanted))
            && marker.lacks.as_ref().is_none_or(|unwanted| !text.contains(unwanted))
    };
    let holds_text = |file: PathBuf| match (&marker.contains, &marker.lacks) {
        (None, None) => file.exists(),
        // A file that cannot be read may well hold the text.
        _ => {
            sys::fs::read_text(&file, MAX_MARKER_BYTES).map_or(true, |text| text.is_some_and(fits))
        }
    };
    let beside = marker.beside.all();
    marker.file.all().iter().map(|name| folder.join(name)).any(holds_text)
        && (beside.is_empty() || beside.iter().any(|name| folder.join(name).exists()))
}
