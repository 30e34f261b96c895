//! What a tool call would do. It knows nothing of policy.
//!
//! A host's adapter turns a call into [`Action`]s: run this command, write that file. [`lower`]
//! follows them without running anything, and gives a list of [`Effect`]s: a [`Verb`], and the
//! [`Target`] that it is done to. Shell commands, inline code and file tools all end up alike.
//!
//! | Part | Job |
//! |---|---|
//! | `bash/` | Walks a script along every path at once, keeping a small set of shell states |
//! | `programs/` | Applies a program's [`spec`], or an analyser where a table cannot say |
//! | `code/` | Reads Python, JavaScript and four more languages |
//! | `flow`, `files`, `scripts` | Follow content from its origin to the model, a file, a request or an interpreter |
//! | `guess` | What the call may do as well, which only the guard looks at |
//! | `lowering` | The state of one walk |
//!
//! ```
//! use herma::engine::context::{Context, Start};
//! use herma::engine::effects::{Action, Effect, Specs, Verb, lower};
//! use herma::engine::{machine::FakeMachine, value::Value};
//!
//! let context = Context {
//!     machine: &FakeMachine::default().with_file("/home/me/logs/old.txt", ""),
//!     history: &(),
//!     credentials: &Default::default(),
//!     start: &Start::at("/home/me", "/home/me/project"),
//! };
//! let command = Value::literal("d=~/logs; cd $d && sudo rm old.txt");
//! let lowered = lower(&[Action::Shell { command, folder: None }], Specs::default(), &context);
//!
//! let deletes = lowered.effects.iter().filter(|effect| effect.verb == Verb::Delete);
//! assert!(deletes.filter_map(Effect::local_path).eq(["/home/me/logs/old.txt"]));
//! ```

mod action;
mod aftermath;
pub(crate) mod arguments;
mod bash;
mod code;
mod effect;
mod files;
mod flatten;
mod flow;
mod guess;
mod input;
mod lower;
mod lowering;
pub(crate) mod paths;
pub(in crate::engine) mod programs;
mod scripts;
pub(in crate::engine) mod spec;
mod verb;

pub use action::Action;
pub use code::Language;
pub use effect::{Effect, Location, ScriptFile, Site, Target};
pub(crate) use flatten::flatten;
pub(crate) use input::{ToolInput, strings};
pub use lower::{Lowered, lower};
pub(crate) use lower::{lower_finished, lower_with_guesses, size_of_actions};
pub use spec::Specs;
pub use verb::{Gap, Verb};

#[cfg(test)]
mod tests;
