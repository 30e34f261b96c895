//! The inside of Herma's executables. Their JSON and their config files are the public interface;
//! this library is not. `docs/architecture.md` is the map.

pub mod approvals;
pub mod cli;
pub mod config;
pub mod effects;
pub mod evidence;
pub mod guard;
pub mod home;
pub mod hook;
pub mod host;
pub mod install;
pub mod machine;
pub mod packs;
pub mod perception;
pub mod secrets;
pub mod shell;
pub mod store;
pub mod text;
pub mod validate;
pub mod yaml;
