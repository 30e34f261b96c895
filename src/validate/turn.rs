//! One event with its config and its session, and the ways of answering it.

use anyhow::Result;

use super::NAME;
use super::budget::Turn;
use super::config::{Config, Workflow};
use super::nudge::Nudge;
use super::state::{Session, SessionState, Stop};
use super::steps::Checker;
use crate::audit::{self, Entry, Kind};
use crate::event::{Decision, Event, EventKind};
use crate::home::Home;
use crate::hook::{Answer, Setup};
use crate::session::{TaskLinks, Tracker};

pub(crate) struct TurnContext<'a> {
    pub event: &'a Event,
    pub setup: &'a Setup,
    pub home: &'a Home,
    pub config: Config,
    /// Nothing is rejected during a pause, but steps still count.
    pub paused: bool,
    pub session: Session<'a>,
    /// The session's new name, if this is the first event since compression renamed it.
    renamed: Option<Session<'a>>,
}

impl<'a> TurnContext<'a> {
    pub(crate) fn new(event: &'a Event, setup: &'a Setup, config: Config, paused: bool) -> Self {
        let home = &setup.home;
        let named = Session::new(home, &TaskLinks::new(home).session(&event.ids));
        let former = event.ids.former_session.as_ref().map(|id| named.named(id));
        let (session, renamed) = match former.filter(|former| !named.exists() && former.exists()) {
            Some(former) => (former, Some(named)),
            None => (named, None),
        };
        Self { event, setup, home, config, paused, session: session.original(), renamed }
    }

    pub(crate) fn tracker(&self) -> Result<Tracker<'_>> {
        self.setup.tracker(NAME, self.event)
    }

    pub(crate) fn workflows(&self) -> Result<Vec<Workflow>> {
        self.session.workflows(&self.config)
    }

    /// Whether the files that commands work on are this machine's.
    pub(crate) fn is_local(&self) -> bool {
        self.event.terminal.backend.is_none()
    }

    pub(crate) fn checker(&self) -> Checker<'_> {
        Checker::new(&self.session, self.is_local())
    }

    /// A fault, with its cause, if the state cannot be written. No nudge could then be followed.
    pub(crate) fn ensure_writable(&self) -> Result<()> {
        if self.setup.dry_run { Ok(()) } else { self.session.ensure_writable() }
    }

    /// The counts of this turn. Damaged state has none, and rejects no less for it.
    pub(crate) fn turn(&self) -> Turn {
        let mut turn = self.session.state().unwrap_or_default().turn;
        turn.enter(&self.event.ids.turn);
        turn
    }

    pub(crate) fn stopped(&self) -> Result<Option<String>> {
        self.session.stopped(&self.event.ids.turn)
    }

    /// Changes the state, having moved it on to this event's turn.
    pub(crate) fn update(&self, change: impl Fn(&mut SessionState)) -> Result<()> {
        if let Some(renamed) = &self.renamed {
            renamed.update(|state| state.continues = Some(self.session.id.clone()))?;
        }
        if !self.session.exists() {
            self.session.prune_others();
        }
        if self.session.state().is_ok_and(|state| state.turn.id != self.turn().id) {
            self.session.lift_stop();
        }
        self.session.update(|state| {
            state.turn.enter(&self.event.ids.turn);
            change(state);
        })
    }

    /// Stops the rest of the turn.
    pub(crate) fn stop(&self, cause: String) -> Result<()> {
        self.session.stop(&Stop { turn: self.turn().id, cause })
    }

    pub(crate) fn pass(self, record: impl FnOnce(&Self) -> Result<()> + 'a) -> Answer<'a> {
        Answer::from(Decision::Pass).then(move || report(record(&self)))
    }

    /// Rejects the call or the answer, more firmly each time, until the budget is used up.
    pub(crate) fn reject(self, nudge: Nudge) -> Answer<'a> {
        let (response, tolerated) = (&self.event.ids.response, self.config.tolerated_rejections());
        // The model sees nothing of what its code is told until that code has ended.
        if self.event.is_inner_call() {
            return refuse(self.event, self.home, &nudge.rule, nudge.worded(1, None));
        }
        let count = self.turn().rejections.extend(response);
        let cause = tolerated
            .filter(|tolerated| count > *tolerated)
            .map(|_| format!("{count} calls or answers in a row were rejected"));
        let message = match &cause {
            Some(cause) => nudge.fatal(cause),
            None => nudge.worded(count, tolerated),
        };
        refuse(self.event, self.home, &nudge.rule, message).then(move || {
            report(nudge.told.iter().try_for_each(|fact| self.session.see(fact)));
            report(self.update(|state| {
                state.turn.rejections.extend(response);
            }));
            report(cause.map_or(Ok(()), |cause| self.stop(cause)));
        })
    }
}

/// Blocks the call or holds the answer, and logs that.
pub(crate) fn refuse<'a>(
    event: &'a Event,
    home: &'a Home,
    rule: &str,
    message: String,
) -> Answer<'a> {
    let entry = Entry::call(NAME, Kind::Block, event).rule(rule).reason(&message);
    let is_call = event.kind == EventKind::BeforeTool;
    let decision = if is_call { Decision::Block(message) } else { Decision::Continue(message) };
    Answer::from(decision).then(move || audit::record(home, entry))
}

/// The answer is already out, so only stderr is left to hear of a failure.
pub(crate) fn report(recorded: Result<()>) {
    if let Err(error) = recorded {
        eprintln!("{NAME}: {error:#}");
    }
}
