//! The order of work: which calls take a step, and which have to wait for one.

mod activity;
mod check;
mod commands;
mod facts;
mod files;
mod flow;
mod lesson;
mod matching;
mod places;
mod reach;
mod remedy;

pub use activity::{Activity, directory};
pub use check::Checker;
pub use flow::Hidden;
pub use lesson::{Ending, Lesson};
pub use places::step_place;
