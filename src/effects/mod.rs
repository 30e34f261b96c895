//! What a tool call would do. It knows nothing of policy.
//!
//! Shell commands, inline code and the host's own tools are all lowered to the same [`Effect`]s:
//!
//! ```text
//! let machine = ThisMachine::default();
//! let observer = Observer::new("validate", &event, &home, &machine)?;
//! let lowered = observer.lower_call()?;
//! let written = lowered.effects.iter().filter(|e| e.verb.writes()).filter_map(Effect::local_path);
//! ```
//!
//! To follow the terminal's folder from call to call, hand each after-tool event's
//! [`crate::host::tools::actions`] and their lowering to [`Observer::learn`].

mod action;
pub mod arguments;
mod bash;
mod code;
mod effect;
mod files;
mod flow;
mod lowering;
mod memory;
mod observer;
pub mod paths;
pub mod pattern;
pub mod programs;
mod scripts;
pub mod spec;
pub mod value;

pub use action::Action;
pub use code::Language;
pub use effect::{Effect, Location, REMOTE_HOME, ScriptFile, Site, Target, Verb};
pub use memory::Session;
pub use observer::{Lowered, Observer};
