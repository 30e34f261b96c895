//! What every hook shares: one event in, one decision out, and a supervisor in between.

mod decision;
mod event;
mod process;
mod run;
mod supervisor;
pub mod wrap;

pub use decision::{Answer, Decision, RescuedCall};
pub use event::{Event, EventKind, Extra, Ids, Outcome, Status, ToolCall};
pub use run::{Hook, MAX_EVENT_BYTES, Setup};
pub use supervisor::OnFault;
