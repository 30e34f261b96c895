//! The owner's answer to a request.

use anyhow::{Context, Result, bail, ensure};
use jiff::{SignedDuration, Timestamp};

use super::term::Began;
use super::{RequestStore, State, Subject, Ticket, always};
use crate::audit::{self, Entry, Kind};

pub(super) const GRANT: SignedDuration = SignedDuration::from_mins(15);
const COOLDOWN: SignedDuration = SignedDuration::from_hours(1);
pub(super) const LONGEST_GRANT: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OwnerAnswer {
    Once,
    /// Any call with the same rules and targets, for this long.
    For(SignedDuration),
    /// The same, written into the guard's policy.
    Always,
    Deny,
}

impl OwnerAnswer {
    /// Fails with the cause if this cannot be the answer to `ticket`.
    pub(crate) fn check(self, ticket: &Ticket, now: Timestamp) -> Result<()> {
        let code = &ticket.code;
        match (self, &ticket.subject, ticket.state(now)) {
            (Self::Deny, ..) => Ok(()),
            (_, _, State::Used) => bail!("{code} was used; a retry of the call will ask again"),
            (_, _, State::Lapsed) => bail!("{code} has lapsed; it has to be requested again"),
            (Self::For(_) | Self::Always, Subject::Recommendation { .. }, _) => {
                bail!("{code} is a recommendation; --for and --always are for stopped calls")
            }
            (Self::For(length), ..) if length > LONGEST_GRANT => {
                bail!("--for is at most 7 days; use --always for longer")
            }
            (Self::Always, Subject::Call(call), _) => always::check(call),
            (Self::Once | Self::For(_), ..) => Ok(()),
        }
    }
}

impl RequestStore {
    /// Records the answer that `by` gave on seeing `seen`, unless the request has changed since.
    /// The caller has made sure that it is the owner's.
    pub(crate) fn decide(
        &self,
        seen: &Ticket,
        answer: OwnerAnswer,
        by: &str,
        now: Timestamp,
    ) -> Result<Ticket> {
        let _lock = self.lock()?;
        let code = &seen.code;
        let mut ticket = self.records_of(seen).get(&seen.key)?.context("the request is gone")?;
        let unchanged = (ticket.asked, ticket.state) == (seen.asked, seen.state);
        ensure!(unchanged, "{code} changed in the meantime; look at it again");
        answer.check(&ticket, now)?;
        let (state, until) = match (&ticket.subject, answer) {
            (Subject::Recommendation { .. }, OwnerAnswer::Deny) => (State::Denied, None),
            (Subject::Recommendation { .. }, _) => (State::Approved, None),
            (Subject::Call(_), OwnerAnswer::Once) => (State::Approved, Some(now + GRANT)),
            (Subject::Call(call), OwnerAnswer::For(length)) => {
                self.widen(call, code, now, now + length)?;
                (State::Widened, Some(now + length))
            }
            (Subject::Call(call), OwnerAnswer::Always) => {
                always::append(call, code, &self.home, now)?;
                (State::Widened, None)
            }
            (Subject::Call(call), OwnerAnswer::Deny) => {
                self.narrow(call, code);
                self.deny(call, code, now + COOLDOWN)?;
                (State::Denied, Some(now + COOLDOWN))
            }
        };
        if let Subject::Call(call) = &ticket.subject
            && answer != OwnerAnswer::Deny
        {
            self.lift_denial(call);
        }
        ticket.enter(state, until);
        (ticket.decided_by, ticket.began) = (Some(by.into()), Some(Began::now(now)));
        self.save(&ticket)?;
        audit::record(&self.home, entry(&ticket, answer, by));
        Ok(ticket)
    }
}

fn entry(ticket: &Ticket, answer: OwnerAnswer, by: &str) -> Entry<'static> {
    let (verdict, extent) = match answer {
        OwnerAnswer::Once => (Kind::Approve, String::new()),
        OwnerAnswer::For(length) => (Kind::Approve, format!(" for {length:#}")),
        OwnerAnswer::Always => (Kind::Approve, " always".into()),
        OwnerAnswer::Deny => (Kind::Deny, String::new()),
    };
    let reason = format!("by {by}{extent}: {}", ticket.headline());
    Entry::new("herma", verdict).code(&ticket.code).rule(ticket.rule()).reason(reason)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::approvals::{Finding, Request, RequestStatus};
    use crate::engine::redact::Redactor;
    use crate::engine::secrets::Credentials;
    use crate::event::{Ids, ToolCall};
    use crate::home::Home;

    /// A store, with a clock that the test sets in minutes.
    struct Office(RequestStore, tempfile::TempDir);

    fn at(minute: i64) -> Timestamp {
        Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minute)
    }

    impl Office {
        fn new() -> Self {
            let folder = tempfile::tempdir().unwrap();
            let home = Home::of(folder.path());
            Self(RequestStore::new(&home), folder)
        }

        fn ask(&self, minute: i64, fingerprint: &str, targets: &[&str]) -> RequestStatus {
            let finding = |target: &&str| Finding {
                rule: "rule".into(),
                reason: "reason".into(),
                target: (*target).into(),
                bare_target: (*target).into(),
            };
            let request = Request {
                call: &ToolCall::terminal(""),
                ids: &Ids::default(),
                directory: self.1.path(),
                fingerprint,
                findings: &targets.iter().map(finding).collect::<Vec<_>>(),
                policy: &self.0.home.config("guard"),
                redactor: &Redactor::new(Credentials::none()),
                spared_by: None,
            };
            self.0.consult(&request, at(minute)).unwrap().0
        }

        fn runs(&self, minute: i64, fingerprint: &str, targets: &[&str]) -> bool {
            matches!(self.ask(minute, fingerprint, targets), RequestStatus::Granted { .. })
        }

        fn answer(
            &self,
            minute: i64,
            asked: &RequestStatus,
            answer: OwnerAnswer,
        ) -> Result<Ticket> {
            let (requests, ticket) = RequestStore::find(&self.0.home, asked.code())?;
            requests.decide(&ticket, answer, "terminal", at(minute))
        }
    }

    #[test]
    fn a_grant_lapses_after_fifteen_minutes() {
        let office = Office::new();
        let asked = office.ask(0, "a", &["x"]);
        office.answer(0, &asked, OwnerAnswer::Once).unwrap();
        assert_eq!(office.ask(15, "a", &["x"]), asked);
        office.answer(15, &asked, OwnerAnswer::Once).unwrap();
        assert!(office.runs(29, "a", &["x"]));
    }

    #[test]
    fn no_grant_outlives_a_clock_that_is_set_back() {
        for answer in [OwnerAnswer::Once, OwnerAnswer::For(SignedDuration::from_hours(1))] {
            let office = Office::new();
            let asked = office.ask(0, "a", &["x"]);
            office.answer(10, &asked, answer).unwrap();
            assert!(!office.runs(9, "a", &["x"]), "{answer:?}");
        }
    }

    #[test]
    fn a_denial_lasts_an_hour_and_a_request_a_day() {
        let office = Office::new();
        let asked = office.ask(0, "a", &["x"]);
        office.answer(0, &asked, OwnerAnswer::Deny).unwrap();
        assert!(matches!(office.ask(59, "a", &["x"]), RequestStatus::Denied { .. }));
        assert_eq!(office.ask(60, "a", &["x"]), asked);
        let late = office.answer(25 * 60, &asked, OwnerAnswer::Once).unwrap_err();
        assert!(late.to_string().contains("lapsed"));
    }

    #[test]
    fn a_denial_covers_the_same_targets_in_other_words_until_the_owner_relents() {
        let office = Office::new();
        let asked = office.ask(0, "a", &["x", "y"]);
        office.answer(0, &asked, OwnerAnswer::Deny).unwrap();
        assert!(matches!(office.ask(1, "b", &["y", "x"]), RequestStatus::Denied { .. }));
        assert!(matches!(office.ask(1, "c", &["x"]), RequestStatus::Pending { .. }));
        office.answer(2, &asked, OwnerAnswer::Once).unwrap();
        assert!(matches!(office.ask(3, "b", &["y", "x"]), RequestStatus::Pending { .. }));
        assert!(office.runs(3, "a", &["x", "y"]));
    }

    #[test]
    fn a_widened_grant_must_cover_every_finding_and_ends() {
        let office = Office::new();
        let asked = office.ask(0, "a", &["x", "y"]);
        office.answer(0, &asked, OwnerAnswer::For(SignedDuration::from_hours(1))).unwrap();
        assert!(office.runs(1, "b", &["y"]) && office.runs(59, "a", &["x", "y"]));
        assert!(!office.runs(1, "b", &["y", "z"]) && !office.runs(1, "b", &[]));
        assert!(!office.runs(60, "a", &["x", "y"]));
    }

    #[test]
    fn an_answer_to_an_outdated_view_is_refused() {
        let office = Office::new();
        let asked = office.ask(0, "a", &["x"]);
        let (requests, seen) = RequestStore::find(&office.0.home, asked.code()).unwrap();
        office.answer(0, &asked, OwnerAnswer::Deny).unwrap();
        assert!(requests.decide(&seen, OwnerAnswer::Once, "discord:1", at(1)).is_err());
    }
}
