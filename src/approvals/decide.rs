//! The owner's answer to a request.

use anyhow::{Context, Result, bail, ensure};
use jiff::{SignedDuration, Timestamp};

use super::{Desk, State, Subject, Ticket, always};
use crate::store::audit::{self, Entry, Verdict};

const GRANT: SignedDuration = SignedDuration::from_mins(15);
const COOLDOWN: SignedDuration = SignedDuration::from_hours(1);
const LONGEST_GRANT: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    Once,
    /// Any call with the same rules and targets, for this long.
    For(SignedDuration),
    /// The same, written into the guard's policy.
    Always,
    Deny,
}

impl Ruling {
    /// Fails with the cause if this cannot be the answer to `ticket`.
    pub fn check(self, ticket: &Ticket, now: Timestamp) -> Result<()> {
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

impl Desk {
    /// Records the answer that `by` gave on seeing `seen`, unless the request has changed since.
    /// The caller has made sure that it is the owner's.
    pub fn decide(
        &self,
        seen: &Ticket,
        ruling: Ruling,
        by: &str,
        now: Timestamp,
    ) -> Result<Ticket> {
        let _lock = self.lock()?;
        let code = &seen.code;
        let mut ticket = self.shelf_of(seen).get(&seen.key)?.context("the request is gone")?;
        let unchanged = (ticket.asked, ticket.state) == (seen.asked, seen.state);
        ensure!(unchanged, "{code} changed in the meantime; look at it again");
        ruling.check(&ticket, now)?;
        let (state, until) = match (&ticket.subject, ruling) {
            (Subject::Recommendation { .. }, Ruling::Deny) => (State::Denied, None),
            (Subject::Recommendation { .. }, _) => (State::Approved, None),
            (Subject::Call(_), Ruling::Once) => (State::Approved, Some(now + GRANT)),
            (Subject::Call(call), Ruling::For(length)) => {
                self.widen(call, code, now + length)?;
                (State::Widened, Some(now + length))
            }
            (Subject::Call(call), Ruling::Always) => {
                always::append(call, code, &self.home, now)?;
                (State::Widened, None)
            }
            (Subject::Call(call), Ruling::Deny) => {
                self.narrow(call, code);
                self.deny(call, code, now + COOLDOWN)?;
                (State::Denied, Some(now + COOLDOWN))
            }
        };
        if let Subject::Call(call) = &ticket.subject
            && ruling != Ruling::Deny
        {
            self.lift_denial(call);
        }
        ticket.enter(state, until);
        ticket.decided_by = Some(by.into());
        self.save(&ticket)?;
        audit::record(&self.home, entry(&ticket, ruling, by));
        Ok(ticket)
    }
}

fn entry(ticket: &Ticket, ruling: Ruling, by: &str) -> Entry<'static> {
    let (verdict, extent) = match ruling {
        Ruling::Once => (Verdict::Approve, String::new()),
        Ruling::For(length) => (Verdict::Approve, format!(" for {length:#}")),
        Ruling::Always => (Verdict::Approve, " always".into()),
        Ruling::Deny => (Verdict::Deny, String::new()),
    };
    let reason = format!("by {by}{extent}: {}", ticket.headline());
    Entry::new("herma", verdict).code(&ticket.code).rule(ticket.rule()).reason(reason)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::approvals::{Finding, Request, Standing};
    use crate::home::Home;
    use crate::hook::{Ids, ToolCall};

    /// A desk, with a clock that the test sets in minutes.
    struct Office(Desk, tempfile::TempDir);

    fn at(minute: i64) -> Timestamp {
        Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minute)
    }

    impl Office {
        fn new() -> Self {
            let folder = tempfile::tempdir().unwrap();
            let home = Home { user: folder.path().into(), hermes: folder.path().join(".hermes") };
            Self(Desk::new(&home), folder)
        }

        fn ask(&self, minute: i64, fingerprint: &str, targets: &[&str]) -> Standing {
            let finding = |target: &&str| Finding {
                rule: "rule".into(),
                reason: "reason".into(),
                target: (*target).into(),
            };
            let request = Request {
                call: &ToolCall { name: "tool".into(), input: json!({}) },
                ids: &Ids::default(),
                directory: self.1.path(),
                fingerprint,
                findings: &targets.iter().map(finding).collect::<Vec<_>>(),
                policy: &self.0.home.config("guard"),
            };
            self.0.consult(&request, at(minute)).unwrap()
        }

        fn runs(&self, minute: i64, fingerprint: &str, targets: &[&str]) -> bool {
            matches!(self.ask(minute, fingerprint, targets), Standing::Granted { .. })
        }

        fn answer(&self, minute: i64, asked: &Standing, ruling: Ruling) -> Result<Ticket> {
            let (desk, ticket) = Desk::find(&self.0.home, asked.code())?;
            desk.decide(&ticket, ruling, "terminal", at(minute))
        }
    }

    #[test]
    fn a_grant_lapses_after_fifteen_minutes() {
        let office = Office::new();
        let asked = office.ask(0, "a", &["x"]);
        office.answer(0, &asked, Ruling::Once).unwrap();
        assert_eq!(office.ask(15, "a", &["x"]), asked);
        office.answer(15, &asked, Ruling::Once).unwrap();
        assert!(office.runs(29, "a", &["x"]));
    }

    #[test]
    fn a_denial_lasts_an_hour_and_a_request_a_day() {
        let office = Office::new();
        let asked = office.ask(0, "a", &["x"]);
        office.answer(0, &asked, Ruling::Deny).unwrap();
        assert!(matches!(office.ask(59, "a", &["x"]), Standing::Denied { .. }));
        assert_eq!(office.ask(60, "a", &["x"]), asked);
        let late = office.answer(25 * 60, &asked, Ruling::Once).unwrap_err();
        assert!(late.to_string().contains("lapsed"));
    }

    #[test]
    fn a_denial_covers_the_same_targets_in_other_words_until_the_owner_relents() {
        let office = Office::new();
        let asked = office.ask(0, "a", &["x", "y"]);
        office.answer(0, &asked, Ruling::Deny).unwrap();
        assert!(matches!(office.ask(1, "b", &["y", "x"]), Standing::Denied { .. }));
        assert!(matches!(office.ask(1, "c", &["x"]), Standing::Pending { .. }));
        office.answer(2, &asked, Ruling::Once).unwrap();
        assert!(matches!(office.ask(3, "b", &["y", "x"]), Standing::Pending { .. }));
        assert!(office.runs(3, "a", &["x", "y"]));
    }

    #[test]
    fn a_widened_grant_must_cover_every_finding_and_ends() {
        let office = Office::new();
        let asked = office.ask(0, "a", &["x", "y"]);
        office.answer(0, &asked, Ruling::For(SignedDuration::from_hours(1))).unwrap();
        assert!(office.runs(1, "b", &["y"]) && office.runs(59, "a", &["x", "y"]));
        assert!(!office.runs(1, "b", &["y", "z"]) && !office.runs(1, "b", &[]));
        assert!(!office.runs(60, "a", &["x", "y"]));
    }

    #[test]
    fn an_answer_to_an_outdated_view_is_refused() {
        let office = Office::new();
        let asked = office.ask(0, "a", &["x"]);
        let (desk, seen) = Desk::find(&office.0.home, asked.code()).unwrap();
        office.answer(0, &asked, Ruling::Deny).unwrap();
        assert!(desk.decide(&seen, Ruling::Once, "discord:1", at(1)).is_err());
    }
}
