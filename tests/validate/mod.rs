//! The `validate` hook and `herma session`, through the real executables.

mod agent;
mod answers;
mod budgets;
mod config;
mod content;
mod evidence;
mod prerequisites;
mod projects;
mod rescue;
mod session;
mod shape;
mod skills;
mod state;
mod workflows;
