//! The owner's say: requests that wait for them, the grants they give, and pauses.
//!
//! A hook checks [`paused`] before it reads its config. The guard calls [`consult`] on an *ask*
//! verdict and [`settle`] after every call. All three may write, so a dry run skips the last two.

mod desk;
mod gate;
mod loan;
mod owner;
mod pause;
mod ticket;
mod widened;

pub use desk::Desk;
pub use gate::{Finding, Request, Standing, UNRECORDED, consult};
pub use loan::settle;
pub use owner::ensure_owner;
pub use pause::{pause, paused, paused_until, resume};
pub use ticket::{Call, State, Subject, Ticket};
