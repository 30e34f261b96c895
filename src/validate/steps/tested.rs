//! Holds a step that has passed against the work tree: is that still what the step ran on, and is
//! it what a push would send?

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::activity::Activity;
use super::commands::Run;
use super::facts;
use crate::engine::machine::git::Git;
use crate::engine::path::below;
use crate::engine::text::{self, spelling};
use crate::sys::RealMachine;
use crate::validate::config::Step;
use crate::validate::content::{Content, Gap, Sending, Staging, Tree};
use crate::validate::nudge::Nudge;
use crate::validate::state::{Attempt, Mark, Session};

const MAX_NAMED_FILES: usize = 5;

/// A place where steps are tracked, as a command that waits there will find it.
pub(crate) struct Place<'a> {
    session: &'a Session<'a>,
    git: Git<'a>,
    tree: OnceCell<Option<Tree<'a>>>,
    /// What the call does before that command.
    earlier: Staging,
    /// The files that it edits before, and whether it removes each.
    edits: Vec<(String, bool)>,
}

/// Stores what the work tree at `place` holds, and gives its id. `None` if git cannot tell.
pub(crate) fn remember(session: &Session, place: &Path) -> Result<Option<String>> {
    let (machine, top) = (RealMachine::default(), spelling::spell_path(place));
    let place = Place::new(session, Git { machine: &machine, top: &top });
    place.tree().map(|tree| session.keep(&Content::of(tree))).transpose()
}

impl<'a> Place<'a> {
    pub(crate) fn new(session: &'a Session<'a>, git: Git<'a>) -> Self {
        Self { session, git, tree: OnceCell::new(), earlier: Staging::default(), edits: Vec::new() }
    }

    pub(super) fn before(mut self, activity: &Activity, steps: &[Step], finish: &Run) -> Self {
        let tests = steps.iter().filter(|step| step.stale_after_edit);
        let tests: BTreeSet<_> = tests
            .flat_map(|it| it.occurrences(activity))
            .filter_map(|it| Some(it.run?.at))
            .collect();
        for run in activity.runs.iter().take_while(|run| !std::ptr::eq(*run, finish)) {
            let folder = spelling::spell_path(&run.directory);
            if below(&folder, self.git.top).is_some() {
                self.earlier.follow(&run.words, &folder, self.git.top);
                if tests.contains(&run.at) {
                    self.earlier.test();
                }
            }
        }
        let edits = activity.edits.iter().filter(|edit| edit.at < finish.at);
        self.edits = edits.map(|edit| (spelling::spell_path(&edit.path), edit.removes)).collect();
        self
    }

    fn tree(&self) -> Option<&Tree<'a>> {
        let is_work_tree = || spelling::path(self.git.top).join(".git").exists();
        let tree = || (!self.git.top.is_empty() && is_work_tree()).then(|| Tree::of(self.git))?;
        self.tree.get_or_init(tree).as_ref()
    }

    /// Marks `attempt` by whether its content is still there, and names the files that are not.
    /// Without a content, the edits that calls have shown are all there is to go by.
    pub(crate) fn review(&self, attempt: &mut Attempt) -> Result<Option<String>> {
        let Some(id) = attempt.content.as_ref().filter(|_| attempt.mark.succeeded()) else {
            return Ok(None);
        };
        let content = self.session.content(id)?;
        let counts = |path: &str| self.is_agents(path) || self.earlier.commits(path, false, false);
        let changes = self.tree().zip(content).and_then(|(now, then)| then.changes(now, counts));
        attempt.mark =
            if changes.as_ref().is_some_and(Vec::is_empty) { Mark::Done } else { Mark::Edited };
        Ok(match changes {
            Some(changes) if changes.is_empty() => None,
            Some(changes) => Some(format!(" Changed since: {}.", self.names(&changes))),
            None => Some(" Git could not show that the files are the same.".into()),
        })
    }

    /// Why `finish` would not send what was tested. `opening` says what has to wait.
    pub(super) fn unsent(&self, finish: &Run, rule: &str, opening: &str) -> Result<Option<Nudge>> {
        let Some((sending, tree)) =
            Sending::of(&finish.words).and_then(|it| Some((it, self.tree()?)))
        else {
            return Ok(None);
        };
        let began = self.session.root()?.state()?.began.unwrap_or(i64::MAX);
        let gap = sending.other_commit(tree, &self.earlier).or_else(|| {
            let is_edited = |path: &str| self.edits.iter().any(|(edited, _)| edited == path);
            let is_agents = |path: &str| self.is_agents(path) || is_edited(path);
            self.as_edited(tree).uncommitted(&self.earlier, is_agents, began)
        });
        let nudge =
            |why: String, next: &str| Nudge::new(rule, format!("{opening} {why}"), next.into());
        let uncommitted = |files: &[String]| {
            format!(
                "the tested changes are not committed, so they would not be sent: {}.",
                self.names(files)
            )
        };
        Ok(match gap {
            None => None,
            Some(Gap::Uncommitted(files)) => Some(nudge(
                uncommitted(&files),
                "commit them, or else set them aside and run the tests again",
            )),
            Some(Gap::Unclaimed(mut files)) => {
                files.retain(|file| !self.session.has_seen(&facts::told(file)).unwrap_or(false));
                let next = "commit those that belong to this work. Leave any that are the owner's \
                            and unrelated, and make this call again";
                let told = files.iter().map(|file| facts::told(file)).collect();
                (!files.is_empty()).then(|| nudge(uncommitted(&files), next).once(told))
            }
            Some(Gap::Other(source)) => Some(nudge(
                format!(
                    "`{}` is not what is checked out, and so not what was tested.",
                    text::one_line(&source, 100)
                ),
                "check it out, run the tests there, and send that branch alone",
            )),
            Some(Gap::Unpushed) => Some(nudge(
                "the remote branch does not hold the commit that was tested.".into(),
                "bring the two in step with `git push` or `git pull`",
            )),
        })
    }

    /// `tree` after the edits that the call makes first.
    fn as_edited(&self, tree: &Tree<'a>) -> Tree<'a> {
        let mut tree = tree.clone();
        let paths: BTreeSet<_> = self.edits.iter().map(|(path, _)| path.as_str()).collect();
        let inside: Vec<_> =
            paths.iter().copied().filter(|it| below(it, self.git.top).is_some()).collect();
        let tracked = (!inside.is_empty()).then(|| self.git.blobs("HEAD", &inside)).flatten();
        tree.changed.extend(
            tracked.into_iter().flatten().map(|(it, _)| it).filter(|it| paths.contains(&**it)),
        );
        for (removed, _) in self.edits.iter().filter(|(_, removes)| *removes) {
            tree.untracked.retain(|path| below(path, removed).is_none());
        }
        tree
    }

    fn is_agents(&self, path: &str) -> bool {
        let fact = facts::edited(&spelling::path(path));
        self.session.root().and_then(|root| root.has_seen(&fact)).unwrap_or(true)
    }

    fn names(&self, files: &[String]) -> String {
        let name = |path: &String| {
            text::one_line(&spelling::shown(below(path, self.git.top).unwrap_or(path)), 100)
        };
        let names: Vec<_> = files.iter().take(MAX_NAMED_FILES).map(name).collect();
        match files.len() - names.len() {
            0 => names.join(", "),
            more => format!("{} and {more} more", names.join(", ")),
        }
    }
}
