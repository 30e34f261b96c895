//! What is remembered from one call to the next, and gathering it for the engine.

mod milestones;
mod ownership;
mod task_links;
mod terminal;
mod tracker;

pub(crate) use milestones::{Milestone, MilestoneKind, milestones_of};
pub(crate) use task_links::TaskLinks;
pub(crate) use terminal::Finished;
pub(crate) use tracker::Tracker;
