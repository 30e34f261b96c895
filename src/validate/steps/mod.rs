//! The order of work: which calls take a step, and which have to wait for one.

mod activity;
mod check;
mod facts;
mod flow;
mod lesson;
mod matching;
mod places;

pub use activity::{Activity, directory};
pub use check::{Checker, Standing};
pub use flow::Hidden;
pub use lesson::{Ending, Lesson};
pub use places::step_place;
