//! What happened while the owner was away, gathered from the log, undo's store and the requests.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::approvals::{RequestStore, State, Subject};
use crate::audit::{self, Kind, Line, LogReader, Merger};
use crate::engine::policy::Facts;
use crate::engine::text::{self, spelling};
use crate::home::Home;
use crate::session::{Milestone, MilestoneKind, milestones_of};
use crate::undo::{Content, Occasion, Plan, Save, Selection, UndoStore, Unsaved};

const CALL_CHARS: usize = 100;

#[derive(Serialize)]
pub(crate) struct Report {
    pub since: Option<Timestamp>,
    /// Where the log's calls begin, if that is later than what was asked for.
    pub log_begins: Option<Timestamp>,
    /// In the order of their first calls.
    pub sessions: Vec<Session>,
    pub waiting: Vec<Waiting>,
}

#[derive(Default, Serialize)]
pub(crate) struct Session {
    pub id: String,
    /// Empty for the default host.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub host: String,
    pub directory: String,
    pub first: Timestamp,
    pub last: Timestamp,
    pub calls: usize,
    pub changed: Vec<String>,
    pub deleted: Vec<String>,
    pub created: Vec<String>,
    /// Branches and stashes that it dropped.
    pub dropped: Vec<String>,
    pub not_saved: Vec<NotSaved>,
    /// The command that brings its files back, if there are any to bring.
    pub undo: Option<String>,
    pub tests: Vec<Milestone>,
    pub commits: Vec<Milestone>,
    pub pushes: Vec<Milestone>,
    pub stopped: Vec<Stop>,
}

#[derive(Serialize, PartialEq)]
pub(crate) struct NotSaved {
    /// A file, a folder, or a call before which saving failed.
    pub what: String,
    pub why: String,
    /// Whether it has changed or gone since.
    pub lost: bool,
}

#[derive(Serialize)]
pub(crate) struct Stop {
    pub verdict: Kind,
    pub rule: String,
    pub call: String,
    pub times: usize,
}

#[derive(Serialize)]
pub(crate) struct Waiting {
    pub code: String,
    pub session: String,
    pub rule: String,
    pub call: String,
}

impl Report {
    pub(crate) fn gather(
        home: &Home,
        facts: &Facts,
        since: Option<Timestamp>,
        only: Option<&str>,
    ) -> Result<Self> {
        let is_meant = |session: &str, time| {
            only.is_none_or(|it| it == session) && since.is_none_or(|it| time >= it)
        };
        let mut sessions = BTreeMap::new();
        let mut count = |line: Line| {
            if !line.verdict.is_owners_act() && is_meant(&line.session, line.time) {
                Session::at(&mut sessions, &line.session, line.time).count(line);
            }
        };
        let (mut reader, mut merger) = (LogReader::open(home)?, Merger::default());
        while let Some(line) = reader.next_line()? {
            merger.push(line).map(&mut count);
        }
        merger.rest().for_each(count);

        let store = UndoStore::new(home);
        let (saves, _) = store.all();
        for save in saves
            .iter()
            .filter(|it| it.occasion != Occasion::Undo && is_meant(&it.session, it.time))
        {
            Session::at(&mut sessions, &save.session, save.time);
        }
        let mut sessions: Vec<_> = sessions.into_values().collect();
        sessions.sort_by_key(|session| session.first);
        for session in &mut sessions {
            session.add_files(home, &store, &saves, facts);
            session.add_milestones(home, since);
        }
        let asked_for =
            since.or_else(|| sessions.first().map(|it| it.first)).unwrap_or(Timestamp::MIN);
        let log_begins = audit::begins_after(home, asked_for);
        Ok(Self { since, log_begins, sessions, waiting: waiting(home, only) })
    }
}

impl Session {
    fn at<'s>(sessions: &'s mut BTreeMap<String, Self>, id: &str, time: Timestamp) -> &'s mut Self {
        let new = || Self { id: id.into(), first: time, last: time, ..Self::default() };
        let session = sessions.entry(id.into()).or_insert_with(new);
        (session.first, session.last) = (session.first.min(time), session.last.max(time));
        session
    }

    fn count(&mut self, line: Line) {
        let what = if line.tool.is_empty() { line.reason } else { audit::gist(&line.input) };
        let call = text::one_line(&what, CALL_CHARS);
        self.calls += 1;
        if self.directory.is_empty() {
            (self.directory, self.host) = (line.directory, line.host);
        }
        if !line.unsaved.is_empty() {
            self.not_saved.push(NotSaved {
                what: format!("before `{call}`"),
                why: line.unsaved,
                lost: false,
            });
        }
        if line.verdict.stopped_a_call() || line.verdict == Kind::Shadow {
            match self.stopped.iter_mut().find(|it| (&it.rule, &it.call) == (&line.rule, &call)) {
                Some(stop) => stop.times += 1,
                None => self.stopped.push(Stop {
                    verdict: line.verdict,
                    rule: line.rule,
                    call,
                    times: 1,
                }),
            }
        }
    }

    fn add_files(&mut self, home: &Home, store: &UndoStore, saves: &[Save], facts: &Facts) {
        let shown = |path: &str| spelling::shown(path).into_owned();
        let plan = Plan::of(&Selection::session(&self.id, saves, store), store, facts, false);
        let own = || saves.iter().filter(|save| save.session == self.id);
        for step in plan.steps.iter().filter(|step| step.version.content != Content::Folder) {
            let list = if step.present.is_some() { &mut self.changed } else { &mut self.deleted };
            list.push(shown(&step.version.path));
        }
        // Someone has changed these since, but the session is known to have changed them first.
        let was_named =
            |path: &&String| own().flat_map(|save| &save.files).any(|it| it.path == **path);
        self.changed.extend(plan.changed_since.iter().filter(was_named).map(|path| shown(path)));
        self.created = plan.created.iter().map(|path| shown(path)).collect();
        self.dropped = plan.refs.iter().map(ToString::to_string).collect();
        self.undo = (!plan.is_empty())
            .then(|| home.command(&format!("undo --session {}", text::quoted(&self.id))));

        let mut unsaved: BTreeMap<_, _> = plan
            .unsaved
            .iter()
            .map(|(path, why)| (path.clone(), (why.to_string(), true)))
            .collect();
        let mut tops = std::collections::BTreeSet::new();
        for tree in own().flat_map(|save| &save.trees).filter(|tree| tops.insert(&tree.top)) {
            if !tree.is_complete {
                unsaved.insert(tree.top.clone(), ("part of it was not reached".into(), false));
            }
            for version in store.listed(tree).unwrap_or_default() {
                if let Content::Unsaved(why) = version.content
                    && !matches!(why, Unsaved::Secret | Unsaved::Excluded)
                {
                    unsaved.entry(version.path).or_insert((why.to_string(), false));
                }
            }
        }
        self.not_saved.extend(unsaved.into_iter().map(|(path, (why, lost))| NotSaved {
            what: shown(&path),
            why,
            lost,
        }));
        self.not_saved.sort_by_key(|it| !it.lost);
    }

    fn add_milestones(&mut self, home: &Home, since: Option<Timestamp>) {
        for milestone in
            milestones_of(home, &self.id).into_iter().filter(|it| Some(it.time) >= since)
        {
            match milestone.kind {
                MilestoneKind::Test => self.tests.push(milestone),
                MilestoneKind::Commit => self.commits.push(milestone),
                MilestoneKind::Push => self.pushes.push(milestone),
            }
        }
    }
}

/// However old: an answer is still wanted.
fn waiting(home: &Home, only: Option<&str>) -> Vec<Waiting> {
    let tickets = RequestStore::new(home).tickets().into_iter();
    let pending = tickets.filter(|ticket| ticket.state(Timestamp::now()) == State::Pending);
    let waiting = pending.map(|ticket| Waiting {
        session: if let Subject::Call(call) = &ticket.subject {
            call.session.clone()
        } else {
            String::new()
        },
        rule: ticket.rule().into(),
        call: ticket.headline(),
        code: ticket.code,
    });
    waiting.filter(|it| only.is_none_or(|session| it.session == session)).collect()
}
