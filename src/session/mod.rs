//! What is remembered from one call to the next, and gathering it for the engine.

mod ownership;
mod task_links;
mod terminal;
mod tracker;

pub(crate) use task_links::TaskLinks;
pub(crate) use tracker::Tracker;
