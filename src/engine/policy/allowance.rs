//! The entry of `editable` or `workspaces` that would have spared the owner a question.

use super::facts::Facts;
use super::{Finding, findings};
use crate::engine::budget;
use crate::engine::effects::{Location, Site};
use crate::engine::path::{PathPattern, ancestors, below, join};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Allowance {
    Edit,
    Workspace,
}

impl Allowance {
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Edit => "editable",
            Self::Workspace => "workspaces",
        }
    }

    /// Whether the whole call would pass, if `entry` were listed. It is only a tip, so it gets little time.
    pub(crate) fn would_spare(self, entry: &str, facts: &Facts) -> bool {
        budget::aside(0, || {
            let left = findings::strictest(&facts.supposing(self, entry));
            left.is_ok_and(|left| left.is_empty()) && budget::affords(0)
        })
    }
}

/// The arguments of the narrowest `herma allow` with which the whole call would pass.
pub(crate) fn sparing(facts: &Facts, stops: &[Finding]) -> Option<String> {
    let targets: Vec<_> = stops.iter().map(|it| it.effect.location()).collect::<Option<_>>()?;
    let entry = entry_for(&targets, facts)?;
    let choices = [(Allowance::Edit, "edit"), (Allowance::Workspace, "workspace")];
    let narrowest = choices.iter().find(|(allowance, _)| allowance.would_spare(&entry, facts));
    narrowest.map(|(_, word)| format!("allow {word} {entry}"))
}

/// The folder that holds all the targets, or the one file if that folder is a home or a system's.
fn entry_for(targets: &[&Location], facts: &Facts) -> Option<String> {
    let first = *targets.first()?;
    let at = |path: &str| Location { path: PathPattern::of(path), tree: true, ..first.clone() };
    let holds_all =
        |path: &&str| targets.iter().all(|it| it.site == first.site && it.path.lies_in(path));
    let is_narrow = |path: &&str| {
        !facts.workspaces().wipes_machine(&at(path)) && !facts.is_vital(&facts.candidate(path))
    };
    let mut folders = ancestors(first.path.root()).skip(first.path.exact().is_some().into());
    let folder = folders.find(holds_all).filter(is_narrow);
    let path = folder.or(first.path.exact().filter(holds_all).filter(is_narrow))?;
    let in_home = below(path, &facts.context.start.user_home).filter(|_| first.site == Site::Local);
    let entry = in_home.map_or_else(|| at(path).to_string(), |rest| join("~", rest));
    // The agent chose this text, and the owner will paste it into a shell.
    let is_plain = entry.chars().all(|c| c.is_alphanumeric() || "~/._-@:+".contains(c));
    let is_plain = is_plain && facts.redactor().text(&entry) == entry;
    (is_plain && !path.is_empty() && !entry.starts_with('-')).then_some(entry)
}
