//! Which repository a directory belongs to, and whether a workflow applies there.

use std::path::{Path, PathBuf};

use crate::sys;
use crate::validate::config::{Scope, Step, Workflow};

const MAX_MARKER_BYTES: u64 = 4 << 20;

/// Where the steps taken in `directory` are tracked, or `None` if it is out of `scope`.
///
/// That is the git work tree, else the folder of the scope's file, else the empty path.
pub(crate) fn place(scope: Option<&Scope>, directory: &Path) -> Option<PathBuf> {
    let repository = directory.ancestors().find(|folder| folder.join(".git").exists());
    let Some(scope) = scope else { return Some(repository.unwrap_or(Path::new("")).into()) };
    let mut folders = directory
        .ancestors()
        .take_while(|folder| repository.is_none_or(|root| folder.starts_with(root)));
    let marked = folders.find(|folder| is_marked(folder, scope))?;
    Some(repository.unwrap_or(marked).into())
}

/// Like [`place`], but a search or a fetch has no directory unless a scope ties it to one.
pub(crate) fn step_place(step: &Step, scope: Option<&Scope>, directory: &Path) -> Option<PathBuf> {
    if scope.is_none() && !step.has_command() {
        Some(PathBuf::new())
    } else {
        place(scope, directory)
    }
}

impl Workflow {
    pub(crate) fn applies_in(&self, directory: &Path) -> bool {
        place(self.when.as_ref(), directory).is_some()
    }
}

fn is_marked(folder: &Path, scope: &Scope) -> bool {
    scope.file.all().iter().map(|name| folder.join(name)).any(|file| match &scope.contains {
        None => file.exists(),
        // A file that cannot be read may well hold the text.
        Some(text) => sys::fs::read_text(&file, MAX_MARKER_BYTES)
            .map_or(true, |content| content.is_some_and(|content| content.contains(text))),
    })
}
