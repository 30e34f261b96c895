//! One event with its config and its session, and the ways of answering it.

use anyhow::Result;

use super::NAME;
use super::budget::Turn;
use super::config::{Config, Workflow};
use super::nudge::Nudge;
use super::state::{Ledger, Session, Stop};
use crate::effects::Observer;
use crate::home::Home;
use crate::hook::{Answer, Decision, Event, EventKind};
use crate::machine::ThisMachine;
use crate::store::Tasks;
use crate::store::audit::{self, Entry, Verdict};

pub struct Visit<'a> {
    pub event: &'a Event,
    pub home: &'a Home,
    pub config: Config,
    /// Nothing is rejected during a pause, but steps still count.
    pub paused: bool,
    pub session: Session<'a>,
    machine: ThisMachine,
    /// The session's new name, if this is the first event since compression renamed it.
    renamed: Option<Session<'a>>,
}

impl<'a> Visit<'a> {
    pub fn new(event: &'a Event, home: &'a Home, config: Config, paused: bool) -> Self {
        let named = Session::new(home, &Tasks::new(home).session(&event.ids));
        let former = event.former_session().map(|id| named.named(id));
        let (session, renamed) = match former.filter(|former| !named.exists() && former.exists()) {
            Some(former) => (former, Some(named)),
            None => (named, None),
        };
        Self {
            event,
            home,
            config,
            paused,
            session: session.original(),
            machine: ThisMachine::default(),
            renamed,
        }
    }

    pub fn observer(&self) -> Result<Observer<'_>> {
        Observer::new(NAME, self.event, self.home, &self.machine)
    }

    pub fn workflows(&self) -> Result<Vec<Workflow>> {
        self.session.workflows(&self.config)
    }

    /// The counts of this turn. A damaged ledger has none, and rejects no less for it.
    pub fn turn(&self) -> Turn {
        let mut turn = self.session.ledger().unwrap_or_default().turn;
        turn.enter(&self.event.ids.turn);
        turn
    }

    pub fn stopped(&self) -> Result<Option<String>> {
        self.session.stopped(&self.event.ids.turn)
    }

    /// Changes the ledger, having moved it on to this event's turn.
    pub fn update(&self, change: impl Fn(&mut Ledger)) -> Result<()> {
        if let Some(renamed) = &self.renamed {
            renamed.update(|ledger| ledger.continues = Some(self.session.id.clone()))?;
        }
        if !self.session.exists() {
            self.session.prune_others();
        }
        if self.session.ledger().is_ok_and(|ledger| ledger.turn.id != self.turn().id) {
            self.session.lift_stop();
        }
        self.session.update(|ledger| {
            ledger.turn.enter(&self.event.ids.turn);
            change(ledger);
        })
    }

    /// Stops the rest of the turn.
    pub fn stop(&self, cause: String) -> Result<()> {
        self.session.stop(&Stop { turn: self.turn().id, cause })
    }

    pub fn pass(self, record: impl FnOnce(&Self) -> Result<()> + 'a) -> Answer<'a> {
        Answer::from(Decision::Pass).then(move || report(record(&self)))
    }

    /// Rejects the call or the answer, more firmly each time, until the budget is used up.
    pub fn reject(self, nudge: Nudge) -> Answer<'a> {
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
            report(self.update(|ledger| {
                ledger.turn.rejections.extend(response);
            }));
            report(cause.map_or(Ok(()), |cause| self.stop(cause)));
        })
    }
}

/// Blocks the call or holds the answer, and logs that.
pub fn refuse<'a>(event: &'a Event, home: &'a Home, rule: &str, message: String) -> Answer<'a> {
    let entry = Entry::call(NAME, Verdict::Block, event).rule(rule).reason(&message);
    let is_call = event.kind == EventKind::BeforeTool;
    let decision = if is_call { Decision::Block(message) } else { Decision::Continue(message) };
    Answer::from(decision).then(move || audit::record(home, entry))
}

/// The answer is already out, so only stderr is left to hear of a failure.
pub fn report(recorded: Result<()>) {
    if let Err(error) = recorded {
        eprintln!("{NAME}: {error:#}");
    }
}
