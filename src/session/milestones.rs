//! The tests, commits and pushes of a session, with their results, for the owner's report.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Tracker;
use crate::engine::effects::{Effect, Lowered};
use crate::engine::machine::git::Git;
use crate::engine::machine::work_tree;
use crate::engine::redact::Redactor;
use crate::engine::shell::ast::{Connector, Script};
use crate::home::Home;
use crate::store::{self, DAY, Record, RecordStore};

const MAX_KEPT: usize = 200;
const MAX_TEXT_BYTES: usize = 200;
/// The programs that run tests whatever their arguments. Others say so with a word such as `test`.
const TEST_RUNNERS: &str = "ava bats ctest jest mocha nox phpunit pytest rspec tox unittest vitest";
/// The programs whose arguments name a task.
const TASK_RUNNERS: &str = "bazel bun cargo composer dart deno dotnet flutter go gradle gradlew just make \
    mix mvn npm pnpm python python3 rake sbt swift task yarn zig";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Milestone {
    pub time: Timestamp,
    pub kind: MilestoneKind,
    /// The command; for a commit that was made, its id and subject.
    pub text: String,
    /// `None` if the call's exit code does not tell, as behind `| tail`.
    pub succeeded: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MilestoneKind {
    Test,
    Commit,
    Push,
}

#[derive(Default, Serialize, Deserialize)]
struct Milestones(Vec<Milestone>);

impl Record for Milestones {
    const VERSION: u32 = 1;
}

fn records(home: &Home) -> RecordStore<Milestones> {
    RecordStore::new(home.state().join("guard/milestones"))
}

/// Oldest first.
pub(crate) fn milestones_of(home: &Home, session: &str) -> Vec<Milestone> {
    records(home).intact(session).unwrap_or_default().0
}

fn kind_of(run: &Effect) -> Option<MilestoneKind> {
    let lists = |list: &str, word: &str| list.split_whitespace().any(|listed| listed == word);
    let (program, words) =
        (run.program()?, run.command.iter().skip(1).filter_map(|word| word.exact()));
    let mut operands = words.clone().filter(|word| !word.starts_with('-')).take(3);
    let names_tests = |word: &str| {
        word.split(':').next().is_some_and(|it| it.ends_with("test")) || lists(TEST_RUNNERS, word)
    };
    match program.as_str() {
        _ if words.clone().any(|word| lists("--help --version --dry-run install add", word)) => {
            None
        }
        "git" => operands.find_map(|word| match word {
            "commit" => Some(Some(MilestoneKind::Commit)),
            "push" => Some(Some(MilestoneKind::Push)),
            "stash" | "log" | "grep" | "help" => Some(None),
            _ => None,
        })?,
        name => (lists(TEST_RUNNERS, name)
            || lists(TASK_RUNNERS, name) && operands.any(names_tests))
        .then_some(MilestoneKind::Test),
    }
}

/// What the exit code of the whole `script` says of the command at this offset.
fn result_at(offset: usize, script: &Script, exit_code: i64) -> Option<bool> {
    let chain = script.chains.last().filter(|chain| !chain.background)?;
    let pipelines: Vec<_> =
        [&chain.first].into_iter().chain(chain.rest.iter().map(|(_, it)| it)).collect();
    let ends_with_it = |at: usize| {
        let pipeline = pipelines.get(at).filter(|pipeline| !pipeline.negated);
        pipeline.and_then(|it| it.commands.last()).is_some_and(|it| it.span.start == offset)
    };
    let at = (0..pipelines.len()).find(|at| ends_with_it(*at))?;
    let all_and = chain.rest.iter().all(|(connector, _)| *connector == Connector::And);
    (all_and && (exit_code == 0 || at + 1 == pipelines.len())).then_some(exit_code == 0)
}

impl Tracker<'_> {
    /// Notes those of the call of an after-tool event.
    pub(crate) fn note_milestones(&self, lowered: &Lowered, redactor: &Redactor) -> Result<()> {
        let runs = lowered.starts().filter(|(run, _)| run.script.is_none());
        let mut runs: Vec<_> =
            runs.filter_map(|(run, is_direct)| Some((run, is_direct, kind_of(run)?))).collect();
        runs.dedup_by_key(|(run, ..)| run.span);
        if runs.is_empty() || self.event.outcome.never_ran {
            return Ok(());
        }
        let (script, time) = (lowered.script(), Timestamp::now());
        let exit_code =
            self.event.outcome.exit_code.filter(|_| self.event.outcome.process.is_none());
        let milestone = |(run, is_direct, kind): (&Effect, bool, _)| {
            let succeeded = exit_code
                .filter(|_| is_direct)
                .and_then(|it| result_at(run.span.start, &script, it));
            let made = (kind == MilestoneKind::Commit && succeeded == Some(true))
                .then(|| self.last_commit(run));
            let text = made.flatten().unwrap_or_else(|| redactor.words(&run.command).join(" "));
            Milestone { time, kind, text: redactor.start(&text, MAX_TEXT_BYTES), succeeded }
        };
        let (new, records): (Vec<_>, _) =
            (runs.into_iter().map(milestone).collect(), records(self.home));
        if store::pruning_is_due() {
            records.prune(30 * DAY);
        }
        records.update(&self.key, |Milestones(all)| {
            all.extend(new);
            all.drain(..all.len().saturating_sub(MAX_KEPT));
        })
    }

    fn last_commit(&self, run: &Effect) -> Option<String> {
        let moves = run.command.iter().any(|word| word.exact() == Some("-C"));
        let top = work_tree::enclosing(&self.machine, run.folder.exact().filter(|_| !moves)?)?;
        let git = Git { machine: &self.machine, top };
        Some(
            git.ask(&["rev-list", "-1", "--no-commit-header", "--format=%h %s", "HEAD", "--"])?
                .trim()
                .into(),
        )
    }
}
