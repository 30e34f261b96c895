//! The order of work: which calls take a step, and which have to wait for one.

mod activity;
mod check;
mod commands;
mod facts;
mod files;
mod flow;
mod matching;
mod places;
mod reach;
mod record;
mod remedy;
mod selection;
pub(crate) mod tested;
mod waiting;

pub(crate) use activity::{Activity, directory};
pub(crate) use check::Checker;
pub(crate) use flow::Hidden;
pub(crate) use places::step_place;
pub(crate) use record::{CallRecord, Ending};
pub(crate) use selection::Selection;
