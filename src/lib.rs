//! The inside of Herma's executables. Their JSON and their config files are the public interface;
//! this library is not. `docs/architecture.md` is the map.

mod approvals;
pub mod audit;
pub mod cli;
mod config;
mod discord;
pub mod engine;
pub mod event;
pub mod evidence;
pub mod guard;
pub mod home;
pub mod hook;
pub mod host;
mod install;
pub mod perception;
pub mod recall;
mod registry;
mod replay;
mod report;
mod session;
mod store;
mod sys;
mod undo;
pub mod validate;
mod yaml;
