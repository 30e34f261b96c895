//! What every hook shares: one event in, one decision out, and a supervisor in between.

mod answer;
mod process;
mod run;
mod setup;
mod supervisor;
pub(crate) mod wrap;

pub use answer::Answer;
pub use run::Hook;
pub(crate) use run::MAX_EVENT_BYTES;
pub use setup::Setup;
pub use supervisor::OnFault;

/// Where the perception service listens. One hook asks it, and another keeps the agent from it.
pub const PERCEPTION_PORT: u16 = 8657;
