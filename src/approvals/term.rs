//! How long a grant or a pause holds. Setting the clock back must not make that longer.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// Time services step a clock back by about this much, and file times are no finer.
const SLACK: SignedDuration = SignedDuration::from_secs(2);

/// When a term began.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Began {
    at: Timestamp,
    /// How long the machine had been up, which nobody can set. Only Linux tells.
    uptime: Option<SignedDuration>,
}

impl Began {
    pub(super) fn now(at: Timestamp) -> Self {
        Self { at, uptime: uptime() }
    }

    /// For a record that does not say. The term began no earlier than this.
    pub(super) fn after(at: Timestamp) -> Self {
        Self { at, uptime: None }
    }

    /// Whether a term that ends at `until`, and cannot be longer than `longest`, still holds.
    pub(super) fn holds(self, until: Timestamp, longest: SignedDuration, now: Timestamp) -> bool {
        let left = now.duration_until(until);
        // After a restart the difference is too small, never too large.
        let is_up = || {
            let gone = self.uptime.and_then(|then| uptime()?.checked_sub(then));
            gone.is_some_and(|gone| gone >= self.at.duration_until(until))
        };
        left.is_positive()
            && left <= longest + SLACK
            && now.duration_until(self.at) <= SLACK
            && !is_up()
    }
}

/// Time asleep counts.
fn uptime() -> Option<SignedDuration> {
    let seconds = fs::read_to_string("/proc/uptime").ok()?.split(' ').next()?.parse().ok()?;
    SignedDuration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: SignedDuration = SignedDuration::from_hours(1);

    #[test]
    fn a_clock_set_back_ends_the_term() {
        let start = Timestamp::now();
        let holds = |began: Began, now| began.holds(start + HOUR, 24 * HOUR, now);
        assert!(holds(Began::now(start), start + HOUR / 2));
        assert!(!holds(Began::now(start), start + HOUR));
        assert!(!holds(Began::now(start), start - HOUR / 60));
        assert!(!holds(Began::after(Timestamp::UNIX_EPOCH), start - 24 * HOUR));
        // Two hours have gone by, and the clock shows half of one.
        let long_ago = Began { at: start, uptime: uptime().map(|up| up - 2 * HOUR) };
        assert_eq!(holds(long_ago, start + HOUR / 2), !cfg!(target_os = "linux"));
    }
}
