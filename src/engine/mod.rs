//! What a call would do, and what the policy says to that.
//!
//! Nothing here touches a file, the environment, a clock or a process. The world comes in through
//! [`context::Context`], so the same call in the same context always gets the same verdict.
#![forbid(clippy::disallowed_methods, clippy::disallowed_types)]

pub(crate) mod budget;
pub mod context;
pub mod edit;
pub mod effects;
pub mod machine;
pub(crate) mod net;
pub(crate) mod packs;
pub(crate) mod path;
pub mod policy;
pub mod redact;
pub mod secrets;
pub mod shell;
pub(crate) mod switches;
pub mod text;
pub mod value;
