//! Walks a bash script the way bash would run it, but along every path at once.
//!
//! It keeps a small set of shell states, and joins them when there are too many, which makes
//! whatever differs unknown.

mod builtins;
mod control;
mod expand;
mod loops;
mod parameters;
mod printing;
mod redirects;
mod simple;
mod state;

pub(super) use simple::is_name;
pub(super) use state::{Jump, State, States, Status};
