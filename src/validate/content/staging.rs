//! What the git commands earlier in a call will have committed or set aside by a later one.

use crate::engine::effects::arguments::{Arguments, Syntax};
use crate::engine::effects::paths;
use crate::engine::path::{below, file_name};
use crate::engine::text::wildcard;

/// Git's own options that take a value, and those of `add`, `commit`, `stash` and `push`.
const VALUED: &str = "-C -c --git-dir --work-tree --namespace -m --message -F --file --author \
                      --date --fixup --squash -t --template --trailer --cleanup --chmod -o \
                      --push-option --repo --receive-pack --exec";

/// Some files, named as git takes them.
#[derive(Clone, Default)]
struct Files {
    all_tracked: bool,
    /// Absolute, perhaps with wildcards.
    named: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Staging {
    added: Files,
    /// `None` without a commit.
    committed: Option<Files>,
    /// Whether a stash takes the tracked changes, and the untracked ones.
    stashed: (bool, bool),
    /// What of that was also gone when the tests ran. The rest was tested, and is not sent.
    untested: (bool, bool),
    /// What the call checks out.
    pub branch: Option<String>,
    pub pushes: bool,
}

/// The arguments of a git command, the first operand being its subcommand.
pub(super) fn git_arguments(words: &[String]) -> Option<Arguments<'_>> {
    let (program, rest) = words.split_first()?;
    (file_name(program) == "git").then(|| Arguments::parse(rest, Syntax::valued(VALUED)))
}

impl Staging {
    /// Follows one more command, which is run in `folder` of the work tree at `top`.
    pub(crate) fn follow(&mut self, words: &[String], folder: &str, top: &str) {
        let Some(arguments) = git_arguments(words) else { return };
        let texts = arguments.texts();
        let Some((command, operands)) = texts.split_first() else { return };
        let path = |operand: &&str| match operand.strip_prefix(":/") {
            Some(rest) => paths::absolute(top, rest),
            None => paths::absolute(folder, operand),
        };
        let named = operands.iter().map(path).map(|path| paths::normalize(&path));
        match (*command, operands) {
            ("add" | "stage", []) if arguments.has("-A|--all") => self.added.named.push(top.into()),
            ("add" | "stage", _) if arguments.has("-u|--update") => self.added.all_tracked = true,
            ("add" | "stage" | "rm" | "mv", _) => self.added.named.extend(named),
            ("commit", _) if !arguments.has("--dry-run") => {
                self.added.all_tracked |= arguments.has("-a|--all");
                self.added.named.extend(named);
                self.committed = Some(self.added.clone());
            }
            ("stash", [] | ["push"] | ["save", ..]) => {
                self.stashed = (true, arguments.has("-u|--include-untracked|-a|--all"));
            }
            ("stash", ["pop" | "apply", ..]) => self.stashed = (false, false),
            ("checkout" | "switch", [branch]) => self.branch = Some((*branch).into()),
            ("push", _) => self.pushes = true,
            _ => {}
        }
    }

    /// Follows a run of the tests.
    pub(crate) fn test(&mut self) {
        self.untested = self.stashed;
    }

    pub(crate) fn commits(&self, path: &str, is_tracked: bool, is_staged: bool) -> bool {
        let names = |named: &String| below(path, named).is_some() || wildcard(named, path);
        self.committed.as_ref().is_some_and(|files| {
            is_staged || (is_tracked && files.all_tracked) || files.named.iter().any(names)
        })
    }

    pub(crate) fn sets_aside(&self, is_tracked: bool) -> bool {
        if is_tracked { self.untested.0 } else { self.untested.1 }
    }
}
