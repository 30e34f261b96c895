//! The owner's say: requests that wait for them, the grants they give, and pauses.
//!
//! A hook checks [`paused`] before it reads its config. The guard calls [`consult`] on an *ask*
//! verdict and [`settle`] after every call. Those two write, so a dry run skips them.

mod always;
mod decide;
mod denied;
mod gate;
mod notify;
mod owner;
mod pause;
mod review;
mod routes;
mod scoped;
mod settings;
mod spent;
mod store;
mod term;
mod ticket;
mod view;

pub(crate) use always::amend_policy;
use anyhow::{Context, Result, ensure};
pub(crate) use decide::OwnerAnswer;
pub(crate) use gate::{Finding, Request, RequestStatus, UNRECORDED, consult, is_answered};
use jiff::{SignedDuration, Span, SpanRelativeTo};
pub(crate) use notify::notify;
pub(crate) use owner::{ensure_bridge, ensure_owner};
pub(crate) use pause::{pause, paused, paused_until, resume};
pub(crate) use review::{Notice, Review};
pub(crate) use settings::{Owner, Settings};
pub(crate) use spent::{keep_spent, settle};
pub(crate) use store::RequestStore;
pub(crate) use ticket::{Call, State, Subject, Ticket};

/// Reads a length of time such as `90s`, `30m`, `1h30m` or `2 days`.
pub(crate) fn duration(text: &str) -> Result<SignedDuration> {
    let days = SpanRelativeTo::days_are_24_hours();
    let length = text.to_lowercase().parse().and_then(|span: Span| span.to_duration(days));
    let length = length.ok().context("give a number and a unit, as in 90s, 30m, 1h30m or 2d")?;
    ensure!(length.is_positive(), "it must be longer than nothing");
    Ok(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_need_a_unit() {
        for (text, seconds) in [("90s", 90), ("30M", 1800), ("1h30m", 5400), ("2 days", 172_800)] {
            assert_eq!(duration(text).unwrap().as_secs(), seconds);
        }
        for text in ["30", "", "0m", "-5m", "soon", "1 month", "99999999999999999999h"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
